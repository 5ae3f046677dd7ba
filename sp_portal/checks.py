"""Refuses a setup that cannot work. `serve` runs these checks, and so does `check --database default`."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from django.conf import settings
from django.core import checks
from django.db import connection

from sp_portal.models import Host

# Datestamps, leases and the edges of windows are set by each host's own clock.
MOST_SECONDS_APART = 5
GUIDE = "See several-machines.md in the docs."


@checks.register("hosts")
def search_engine(databases: Sequence[str] | None = None, **_: Any) -> list[checks.CheckMessage]:
    if not settings.SEARCH_URL:
        return []
    from search.index.engine import EngineError
    from search.index.opensearch import address, indices

    try:
        address.parse_address(settings.SEARCH_URL)
        if databases and _is_installed():
            indices.refuse_foreign()
    except address.BadAddress as error:
        return [checks.Error(str(error), "Its form is https://user:password@host:9200/name.", id="sp_portal.E001")]
    except indices.ForeignIndex as error:
        hint = "End SEARCH_URL with a name for this portal's index, as in https://host:9200/name."
        return [checks.Error(str(error), hint, id="sp_portal.E002")]
    except EngineError as error:
        hint = "Harvesting goes on meanwhile, and the index catches up when OpenSearch answers."
        return [checks.Warning(str(error), hint, id="sp_portal.W001")]
    return []


@checks.register("hosts")
def other_hosts(databases: Sequence[str] | None = None, **_: Any) -> list[checks.CheckMessage]:
    if not (databases and _is_installed()):
        return []
    from sp_portal import hosts

    if not (others := hosts.others()):
        return []
    here = hosts.describe()
    at_odds = hosts.still_running(other for other in others if any(_conflicts(here, other)))
    return [error for other in at_odds[:1] for error in _conflicts(here, other)]


@checks.register("hosts")
def clock(databases: Sequence[str] | None = None, **_: Any) -> list[checks.CheckMessage]:
    if not databases or connection.vendor != "postgresql":
        return []
    with connection.cursor() as cursor:
        before = datetime.now(UTC)
        cursor.execute("SELECT clock_timestamp()")
        [theirs] = cursor.fetchone()
    if (apart := max(before - theirs, theirs - datetime.now(UTC)).total_seconds()) <= MOST_SECONDS_APART:
        return []
    message = f"This host's clock is {apart:.0f} s away from the database's."
    return [checks.Error(message, "Keep the clocks of all hosts in time with NTP.", id="sp_portal.E008")]


def _conflicts(here: Host, other: Host) -> Iterator[checks.Error]:
    def error(number: int, message: str, hint: str) -> checks.Error:
        return checks.Error(
            f"This portal also runs on {other}, {message}.", f"{hint} {GUIDE}", id=f"sp_portal.E00{number}"
        )

    is_apart = here.folder != other.folder
    if is_apart and connection.vendor == "sqlite":
        yield error(3, "and SQLite cannot be shared", "Stop that one, or move to PostgreSQL.")
    elif is_apart and not (here.index or other.index):
        hint = "Stop that one, or set SEARCH_URL to the same OpenSearch on all hosts."
        yield error(4, "and each would have an embedded index of its own", hint)
    elif here.index != other.index or len({here.cluster, other.cluster} - {""}) > 1:
        yield error(5, "with another search index", "Give all hosts the same SEARCH_URL.")
    if here.key != other.key:
        hint = "Copy the file secret-key from that data folder, or give all hosts the same SP_PORTAL_SECRET_KEY."
        yield error(6, "with another secret key, so sign-ins and tasks would fail", hint)
    if here.version != other.version:
        yield error(7, f"in version {other.version}", "Stop every host, upgrade them all, and start them again.")


def _is_installed() -> bool:
    return Host._meta.db_table in connection.introspection.table_names()
