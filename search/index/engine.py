"""What the portal needs of a search engine, and which one it has."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol, cast

import msgspec
from django.conf import settings

from harvest.jobs.locks import Lock
from search.documents import VERSION

if TYPE_CHECKING:
    from search.index.reader import Snapshot


class EngineError(Exception):
    pass


@contextmanager
def engine_errors() -> Iterator[None]:
    """Tantivy reports a failure as a ValueError, or as a panic that is no Exception and cannot be imported."""
    try:
        yield
    except BaseException as error:
        if isinstance(error, ValueError) or type(error).__name__ == "PanicException":
            raise EngineError(str(error)) from error
        raise


class Progress(msgspec.Struct, frozen=True):
    """How far a generation has followed the change log. Neither engine's commits carry such a note."""

    generation: str
    version: int = VERSION
    position: int = 0
    at: str = ""  # the time of that change, which tells this log from that of a restored database


class Writer(Protocol):
    def write(self, outdated: list[int], documents: list[dict[str, Any]], position: int) -> None:
        """Deletes, then adds. `position` is how far the log had been read for this."""

    def commit(self) -> None:
        """Makes all that was written durable and searchable."""

    def close(self, finish_merges: bool) -> None: ...


class Engine(Protocol):
    """An index is a series of generations, named by rising numbers, of which one serves.

    Only the holder of `lock()` writes in a generation. Anyone may create one, which asks for it to be built.
    """

    NAME: str

    def place(self) -> str:
        """Where the index is, fit to be shown."""

    def lock(self) -> Lock: ...

    def generations(self) -> list[str]:
        """The oldest first."""

    def create(self, generation: str) -> None: ...

    def read_progress(self, generation: str = "serving") -> Progress | None:
        """None if there is no such generation, or no writer has begun it."""

    def write_progress(self, progress: Progress) -> None: ...

    def open_writer(self, generation: str, is_new: bool, is_bulk: bool = False) -> Writer:
        """With `is_bulk` there are no readers to give way to."""

    def serve(self, generation: str) -> None:
        """Switches readers over in one step."""

    def retire(self) -> None:
        """Takes away the generation that serves, or what is left of it."""

    def discard(self, generation: str) -> None: ...

    def size(self, generation: str) -> int: ...

    def damage(self, generation: str, is_thorough: bool = True) -> str:
        """What is wrong with a generation, if anything."""

    def suspect(self, is_suspect: bool = True) -> None:
        """Has the indexer look for damage."""

    def is_suspect(self) -> bool: ...

    def snapshot(self) -> "Snapshot": ...


def engine() -> Engine:
    """Each is a package, imported only if it is used."""
    return cast(Engine, import_module(f"search.index.{'opensearch' if settings.SEARCH_URL else 'embedded'}"))
