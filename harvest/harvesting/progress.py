"""Where the harvest of one store stands. It is saved as `Store.checkpoint` with every page."""

from datetime import UTC, datetime
from enum import StrEnum

from msgspec import Struct

from harvest.models import Removal, Store
from harvest.oai.datestamps import format_datestamp
from harvest.oai.listing import RECORDS, Gap, ListState, Query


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
    starts: dict[str, str]  # the `from` of each set's list
    lists: list[ListState]  # still to finish
    approved: list[int] = []  # the removals that it is to check and apply
    heir_id: int = 0  # of the job that took it over
    is_first: bool = False  # nothing was held, so nothing can be missing
    deletions: int = 0  # announced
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

    @property
    def is_sweep(self) -> bool:
        return not any(self.starts.values())


def begin(store: Store, job_id: int, is_sweep: bool) -> Progress:
    repository = store.repository
    starts = dict.fromkeys(repository.sets or [""], "")
    for spec in starts.keys() & store.watermarks.keys() if not is_sweep else ():
        since = datetime.fromisoformat(store.watermarks[spec]) - repository.overlap
        starts[spec] = format_datestamp(since, repository.has_seconds)
    progress = Progress(job_id, datetime.now(UTC), starts, lists_from(starts, RECORDS))
    progress.is_first = progress.is_sweep and not store.originals.exists()
    if progress.is_sweep and not progress.is_first:
        progress.approved = list(store.removals.filter(status=Removal.Status.APPROVED).values_list("pk", flat=True))
    return progress


def lists_from(starts: dict[str, str], verb: str) -> list[ListState]:
    return [ListState(spec, start, [Query(start, verb=verb)]) for spec, start in starts.items()]
