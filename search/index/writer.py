"""Feeds one generation of the index from the change log."""

import logging
import time

import msgspec
from django.db import connection

from harvest.models import Change, LogHead, Record
from search.documents import VERSION, document
from search.index import folders
from search.index.engine import create_index, open_index
from search.index.folders import Progress

BATCH = 250
HEAP_BYTES = 128_000_000
# Fewer commits make fewer segments to merge; this many seconds still leave a page searchable within five.
COMMIT_SECONDS = 3.4
MANY_SEGMENTS = 24

logger = logging.getLogger(__name__)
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
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT r.last_change, r.id, r.status, r.encoded,"
                " (SELECT slug FROM harvest_repository WHERE id = r.repository_id)"
                " FROM harvest_record r WHERE r.last_change > %s ORDER BY r.last_change LIMIT %s",
                [self.read_until, BATCH],
            )
            rows = cursor.fetchall()
        # A record's id is the number of its first change, so one with a higher id than this is not in the index.
        known_until = max(self.read_until, self.unsure_until)
        add, live = self.writer.add_json, Record.Status.LIVE.value
        for _, record_id, status, encoded, slug in rows:
            if record_id <= known_until:
                self.writer.delete_documents_by_term("id", record_id)
            if status == live:
                try:
                    add(_encode(document(record_id, slug, bytes(encoded))).decode())
                except msgspec.DecodeError as error:  # one damaged row must not hold up all the others
                    logger.error("Record %s cannot be read, and is left out of the index: %s", record_id, error)
        if len(rows) == BATCH:
            self.read_until = rows[-1][0]
            return True
        self.read_until = max(head, rows[-1][0] if rows else 0)
        return False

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
