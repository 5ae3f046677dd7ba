from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from harvest.jobs.priority import take_spare_time
from search.index.embedded import folders
from search.index.embedded.schema import create_index, open_index, start_writing

HEAP_BYTES = 128_000_000
# Each costs every search time. Up to so many, a command leaves its merges to the next writer.
MANY_SEGMENTS = 12
# Tantivy queues thousands of documents, whatever their size, and only a commit waits for them.
QUEUED_CHARACTERS = 32_000_000

_encode = msgspec.json.Encoder().encode


class FolderWriter:
    def __init__(self, generation: str, is_new: bool, is_bulk: bool = False) -> None:
        folder = folders.root() / generation
        if is_new:
            for leftover in folder.iterdir():
                leftover.unlink()
        self.index = create_index(folder) if is_new else open_index(folder)
        self.writer = start_writing(self.index, HEAP_BYTES, 2 if is_bulk else 1)
        self.writer.garbage_collect_files()
        self.is_bulk, self.queued = is_bulk, 0

    def write(self, outdated: list[int], documents: list[dict[str, Any]], position: int) -> None:
        for pk in outdated:
            self.writer.delete_documents_by_term("id", pk)
        for fields in documents:
            self.writer.add_json(_encode(fields).decode())
        self.queued += sum(len(text) for fields in documents for text in fields.get("fulltext", ()))
        if self.queued > QUEUED_CHARACTERS:
            self.commit()

    def commit(self) -> None:
        if not self.is_bulk:
            _put_merges_last()
        self.writer.commit()
        self.queued = 0

    def close(self, finish_merges: bool) -> None:
        """Drops what is not committed."""
        writer = self.writer
        del self.writer
        if finish_merges:
            self.index.reload()
            if self.index.searcher().num_segments > MANY_SEGMENTS:
                writer.wait_merging_threads()


def _put_merges_last() -> None:
    """Or their four threads would hold up the one that makes new records searchable."""
    for thread in Path("/proc/self/task").glob("*"):
        with suppress(OSError):  # it has ended
            if (thread / "comm").read_text().startswith("merge_thread"):
                take_spare_time(int(thread.name))
