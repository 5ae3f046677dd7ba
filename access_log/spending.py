"""Counters that the web servers of all hosts share, in PostgreSQL."""

from collections.abc import Mapping

from django.db import connection
from django.utils.crypto import salted_hmac

from access_log.models import Spending

_newest: dict[str, int] = {}


def slot_of(client: str, number: int, slots: int) -> int:
    """The same on every host, and another in each round. Far more addresses share a slot than it could tell apart."""
    digest = salted_hmac(f"spending {number}", client.encode(errors="replace"), algorithm="sha256").digest()
    return int.from_bytes(digest[:8]) % slots


def spend(purpose: str, number: int, amounts: Mapping[int, int]) -> dict[int, int]:
    """Adds to slots in the round of this number, and returns their totals. Earlier rounds are forgotten."""
    if number != _newest.get(purpose):
        Spending.objects.filter(purpose=purpose, round__lt=number).delete()
        _newest[purpose] = number
    slots = sorted(amounts)  # so that no two hosts wait for each other
    with connection.cursor() as cursor:
        cursor.execute(
            "INSERT INTO access_log_spending (purpose, round, slot, count)"
            " SELECT %s, %s, * FROM unnest(%s::bigint[], %s::bigint[]) ON CONFLICT (purpose, round, slot)"
            " DO UPDATE SET count = access_log_spending.count + excluded.count RETURNING slot, count",
            [purpose, number, slots, [amounts[slot] for slot in slots]],
        )
        return dict(cursor.fetchall())
