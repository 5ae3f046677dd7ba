"""Where the harvest of one store stands. It is saved as `Store.checkpoint` with every page."""

from datetime import UTC, datetime
from enum import StrEnum

from msgspec import Struct

from harvest.models import Removal, Store
from harvest.oai.datestamps import format_datestamp
from harvest.oai.listing import IDENTIFIERS, RECORDS, Gap, ListState, Query


class Stage(StrEnum):
    LIST = "list"
    RETRY = "retry"
    NOTE = "note"  # which records seem to be gone
    CHECK = "check"  # each of them, by GetRecord
    RELIST = "relist"  # where GetRecord could not tell
    REMOVE = "remove"


class Progress(Struct, omit_defaults=True):
    job_id: int  # of the job that began it
    began: datetime
    is_sweep: bool
    lists: list[ListState]  # still to finish
    approved: list[int] = []  # the removals that it is to check and apply
    stage: Stage = Stage.LIST
    listing: int = 0  # how many are finished
    watermarks: dict[str, str] = {}
    gaps: list[Gap] = []
    listed: int = 0  # headers in the finished lists
    nameless: int = 0
    witness: str = ""  # a record known to be live, to test GetRecord with
    checked_to: int = 0
    confirmed: int = 0
    skipped: int = 0  # left out of the list, yet live
    is_undecided: bool = False
    is_unchecked: bool = False
    relisted: int = 0
    removal_id: int = 0


def begin(store: Store, job_id: int, is_sweep: bool) -> Progress:
    repository = store.repository
    starts = dict.fromkeys(repository.sets or [""], "")
    for spec in starts.keys() & store.watermarks.keys() if not is_sweep else ():
        since = datetime.fromisoformat(store.watermarks[spec]) - repository.overlap
        starts[spec] = format_datestamp(since, repository.has_seconds)
    lists = [ListState(spec, start, [Query(start, verb=RECORDS)]) for spec, start in starts.items()]
    is_sweep = not any(starts.values())
    approved = store.removals.filter(status=Removal.Status.APPROVED).values_list("pk", flat=True) if is_sweep else []
    return Progress(job_id, datetime.now(UTC), is_sweep, lists, list(approved))


def second_lists(store: Store) -> list[ListState]:
    return [ListState(spec, "", [Query(verb=IDENTIFIERS)]) for spec in store.repository.sets or [""]]
