"""Pages of different harvests that wait at the desk together share one transaction.

A commit writes every block that it touched, and all harvests touch the same ones at the ends of tables and indexes.
"""

from collections.abc import Callable
from concurrent.futures import Future

from django.db import Error, connection, connections, transaction

from harvest.harvesting import desk

Write = Callable[[], None]

_prepared: dict[Future[None], Write] = {}  # only the desk's thread uses it


def submit(prepare: Callable[[], Write], after: Future[None] | None) -> Future[None]:
    """`prepare` runs outside the write lock, and what it returns inside. That must undo its own work if it fails."""
    committed: Future[None] = Future()

    def pass_on_failure(joined: Future[None]) -> None:
        if error := joined.exception():
            committed.set_exception(error)

    desk.submit(_join, prepare, after, committed).add_done_callback(pass_on_failure)
    return committed


def _join(prepare: Callable[[], Write], after: Future[None] | None, committed: Future[None]) -> None:
    if after:
        if after in _prepared:  # preparing may read what that page writes
            _commit()
        after.result()  # if it failed, this page's checkpoint would skip it
    write = prepare()
    if not desk.is_crowded():  # it would seldom find company, and a savepoint is not free
        write()
        committed.set_result(None)
        return
    if not _prepared:
        desk.submit(_commit)  # behind the pages that wait now, and no others
    _prepared[committed] = write


def _commit() -> None:
    if not (pages := _prepared.copy()):
        return
    _prepared.clear()
    try:
        errors = _write(pages)
    except Exception as error:
        errors = dict.fromkeys(pages, error)
    if any(isinstance(error, Error) for error in errors.values()):
        connections.close_all()
    for page in pages:
        if page in errors:
            page.set_exception(errors[page])
        else:
            page.set_result(None)


@transaction.atomic
def _write(pages: dict[Future[None], Write]) -> dict[Future[None], Exception]:
    if connection.vendor == "sqlite":
        # Or blocks would go to the log early, and be read back. Only here, since `serve` has many connections.
        connection.cursor().execute("PRAGMA cache_size=-6000")
    errors = {}
    for page, write in pages.items():
        try:
            write()
        except Exception as error:
            if transaction.get_rollback():  # a full disk or a lost connection takes the others with it
                raise
            errors[page] = error
    return errors
