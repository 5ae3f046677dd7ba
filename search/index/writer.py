"""Feeds one generation of the index from the change log."""

import time

from harvest.models import Change, LogHead
from search.documents import VERSION
from search.feed import BATCH, next_batch
from search.index.engine import Progress, engine


def time_of(change: int) -> str:
    at = Change.objects.filter(pk=change).values_list("at", flat=True).first()
    return at.isoformat() if at else ""


def follows_this_log(progress: Progress) -> bool:
    return progress.position <= LogHead.current() and time_of(progress.position) == progress.at


def is_current(progress: Progress) -> bool:
    return progress.version == VERSION and follows_this_log(progress)


def request_generation() -> str:
    """Has the indexer build a new generation beside the one that serves."""
    generation = str(max([time.time_ns(), *(int(name) + 1 for name in engine().generations())]))
    engine().create(generation)
    return generation


class Feed:
    def __init__(self, generation: str, is_bulk: bool = False) -> None:
        progress = engine().read_progress(generation)
        self.writer = engine().open_writer(generation, is_new=progress is None, is_bulk=is_bulk)
        # The last writer may have died between a commit and its note, so anything logged may be in the index.
        self.unsure_until = LogHead.current() if progress else 0
        if not progress:
            engine().write_progress(progress := Progress(generation))
        self.progress = progress
        self.read_until = progress.position
        self.waiting_since: float | None = None
        self.seconds_behind = 0.0  # at the pace of the last batch
        self.looked_at = time.monotonic()

    def read(self) -> bool:
        """Takes in the next batch of changed records, and says whether more are waiting."""
        # What is new may have been stored just after the last look, such as during a commit.
        last_look, self.looked_at = self.looked_at, time.monotonic()
        head = LogHead.current()
        if head <= self.read_until:
            self.seconds_behind = 0
            return False
        self.waiting_since = self.waiting_since or last_look
        batch = next_batch(self.read_until, max(self.read_until, self.unsure_until), head)
        self.writer.write(batch.outdated, batch.documents, batch.position)
        pace = (time.monotonic() - self.looked_at) / max(batch.position - self.read_until, BATCH // 10)
        self.seconds_behind = pace * (LogHead.current() - batch.position)
        self.read_until = batch.position
        return batch.has_more

    def has_waited(self, seconds: float) -> bool:
        return self.waiting_since is not None and time.monotonic() - self.waiting_since >= seconds

    def commit(self) -> None:
        if self.waiting_since is None:
            return
        self.writer.commit()
        progress = Progress(self.progress.generation, position=self.read_until, at=time_of(self.read_until))
        engine().write_progress(progress)
        self.progress, self.waiting_since = progress, None

    def close(self, finish_merges: bool = False) -> None:
        self.writer.close(finish_merges)
