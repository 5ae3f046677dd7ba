"""Feeds one generation of the index from the change log."""

import time

import msgspec

from harvest.models import Change, LogHead
from search.documents import VERSION
from search.feed import next_batch
from search.index import folders
from search.index.engine import create_index, open_index
from search.index.folders import Progress

HEAP_BYTES = 128_000_000
# Fewer commits make fewer segments to merge; this many seconds still leave a page searchable within five.
COMMIT_SECONDS = 3.4
MANY_SEGMENTS = 24

_encode = msgspec.json.Encoder().encode


def time_of(change: int) -> str:
    at = Change.objects.filter(pk=change).values_list("at", flat=True).first()
    return at.isoformat() if at else ""


def follows_this_log(progress: Progress) -> bool:
    # An empty time is that of an entry which has been pruned.
    return progress.position <= LogHead.current() and time_of(progress.position) in ("", progress.at)


def is_current(progress: Progress) -> bool:
    return progress.version == VERSION and follows_this_log(progress)


class Feed:
    def __init__(self, generation: str) -> None:
        folder = folders.root() / generation
        if progress := folders.read_progress(generation):
            self.index = open_index(folder)
            # The last writer may have died between a commit and its note, so anything logged may be in the index.
            self.unsure_until = LogHead.current()
        else:
            for leftover in folder.iterdir():
                leftover.unlink()
            self.index = create_index(folder)
            self.unsure_until = 0
            folders.write_progress(progress := Progress(generation))
        self.progress = progress
        self.read_until = progress.position
        self.waiting_since: float | None = None
        self.looked_at = time.monotonic()
        self.writer = self.index.writer(HEAP_BYTES, 1)
        self.writer.garbage_collect_files()

    def read(self) -> bool:
        """Takes in the next batch of changed records, and says whether more are waiting."""
        # What is new may have been stored just after the last look, such as during a commit.
        last_look, self.looked_at = self.looked_at, time.monotonic()
        head = LogHead.current()
        if head <= self.read_until:
            return False
        self.waiting_since = self.waiting_since or last_look
        batch = next_batch(self.read_until, max(self.read_until, self.unsure_until), head)
        for outdated in batch.outdated:
            self.writer.delete_documents_by_term("id", outdated)
        for fields in batch.documents:
            self.writer.add_json(_encode(fields).decode())
        self.read_until = batch.position
        return batch.has_more

    def has_waited(self, seconds: float) -> bool:
        return self.waiting_since is not None and time.monotonic() - self.waiting_since >= seconds

    def commit(self) -> None:
        if self.waiting_since is None:
            return
        self.writer.commit()
        progress = Progress(self.progress.generation, position=self.read_until, at=time_of(self.read_until))
        folders.write_progress(progress)
        self.progress, self.waiting_since = progress, None

    def close(self, finish_merges: bool = False) -> None:
        """Drops what is not committed. Merges are left to the next writer, unless they have been left too often."""
        writer = self.writer
        del self.writer
        if finish_merges:
            self.index.reload()
            if self.index.searcher().num_segments > MANY_SEGMENTS:
                writer.wait_merging_threads()
