"""Keeps the works in step with the change log. Only the indexer calls it, for each batch that it reads."""

import secrets
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from django.db import DatabaseError, connection, transaction

from harvest.bulk import ROWS_A_STATEMENT, select_in, update, upsert
from search.changes import Changed, changed_records
from search.works.directory import Directory
from search.works.keys import VERSION, keys_of
from search.works.models import Copy, KeyPage, Progress
from search.works.regrouping import Regrouping
from search.works.rules import CROWD

_remembered: dict[int, Directory] = {}  # one at most, by its stamp


def follow(changed: Sequence[Changed], after: int, until: int) -> None:
    """Groups the records that changed in this stretch of the log. For a stretch that is done, it does nothing."""
    position, stamp = _progress()
    if position >= until:
        return
    directory = _take(stamp)
    while position < after and (missed := changed_records(position, ROWS_A_STATEMENT, after)):
        position = missed[-1].number
        stamp = _group(directory, missed, stamp, position, until)
    stamp = _group(directory, [each for each in changed if each.number > position], stamp, until, until)
    _remembered[stamp] = directory


def get_ready() -> None:
    """Loads the keys, which takes seconds in a large portal. Or the first change would wait for that."""
    _, stamp = _progress()
    _remembered[stamp] = _take(stamp)


def _take(stamp: int) -> Directory:
    """It is not remembered while it may be ahead of the database, in case the grouping fails."""
    directory = _remembered.get(stamp)
    _remembered.clear()
    return directory or _load(stamp)


def _progress() -> tuple[int, int]:
    with connection.cursor() as cursor:
        cursor.execute("SELECT position, stamp FROM works_progress WHERE version = %s", [VERSION])
        if row := cursor.fetchone():
            return row
    with transaction.atomic():
        KeyPage.objects.all().delete()
        Progress(pk=1, position=0, version=VERSION, stamp=(stamp := secrets.randbits(62))).save()
    return 0, stamp


def _load(stamp: int) -> Directory:
    directory = Directory(map(bytes, KeyPage.objects.order_by("-pk").values_list("pairs", flat=True).iterator(10)))
    if directory.is_wasteful:
        with transaction.atomic():
            _claim(stamp, stamp=stamp)
            KeyPage.objects.all().delete()
            for page in directory.pages():
                upsert(KeyPage, "pairs", [(page,)])
    return directory


def _group(directory: Directory, changed: Sequence[Changed], stamp: int, position: int, regrouped: int) -> int:
    new = {each.id: keys_of(each.about) if each.about else [] for each in changed}
    older = [each.id for each in changed if each.id != each.number]
    old = directory.keys_of(older)
    # Not only its matches: a record that comes or goes may make a crowd, or end a doubt.
    touched = Counter(chain(chain.from_iterable(new.values()), chain.from_iterable(old.values())))
    before = directory.holders(touched, CROWD + 1)
    moved = {pk: keys for pk, keys in new.items() if (pk not in old or old[pk] != set(keys))}
    page = directory.replace({pk: keys for pk, keys in old.items() if pk in moved}, moved)
    after = directory.holders({key for key, count in touched.items() if count > 1} | before.keys(), CROWD + 1)
    blocks = chain(before.values(), after.values())
    seeds = set().union(*(block for block in blocks if 1 < len(block) <= CROWD))
    for table in ("works_copy", "works_decision"):
        seeds.update(row[0] for row in select_in(f"SELECT record_id FROM {table} WHERE record_id IN", older))
    rows = Regrouping(directory).rows(seeds)
    with transaction.atomic():
        _claim(stamp, position=position, stamp=(stamp := secrets.randbits(62)))
        upsert(KeyPage, "pairs", [(page,)] if page else [])
        upsert(Copy, "record_id work name regrouped", [(*row, regrouped) for row in rows], key="record_id")
    return stamp


def _claim(expected: int, /, **values: int) -> None:
    if not update(Progress, values, stamp=expected):
        raise DatabaseError("Another process is grouping the records too.")
