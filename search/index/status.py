"""How the index stands, for the admin, `doctor` and monitoring."""

from collections.abc import Iterator
from dataclasses import dataclass

from harvest.models import LogHead
from search.index.engine import EngineError, engine
from search.index.reader import snapshot
from search.index.writer import is_current
from search.query.tree import Range

IDS_AT_ONCE = 10_000


@dataclass
class IndexStatus:
    engine: str
    place: str
    problem: str = ""  # why the engine cannot be asked
    position: int | None = None  # None while no generation serves
    behind: int = 0  # entries of the change log
    is_current: bool = False  # built by this version, from this database
    is_rebuilding: bool = False
    size: int = 0


def read() -> IndexStatus:
    index = engine()
    status = IndexStatus(index.NAME, index.place())
    try:
        progress = index.read_progress()
        status.is_rebuilding = any(not progress or name != progress.generation for name in index.generations())
        if progress:
            status.position, status.is_current = progress.position, is_current(progress)
            status.size = index.size(progress.generation)
    except (EngineError, OSError) as error:
        status.problem = str(error)
    status.behind = max(0, LogHead.current() - (status.position or 0))
    return status


def held_ids() -> Iterator[int]:
    """Of all documents, in ascending order."""
    index, after = snapshot(), 0
    while ids := index.hits(Range("id", after + 1, None), IDS_AT_ONCE, sort="id").ids:
        yield from ids
        after = ids[-1]


def is_intact() -> bool:
    """The embedded engine reads the whole index for this. Raises EngineError if OpenSearch does not answer."""
    progress = engine().read_progress()
    return progress is not None and not engine().damage(progress.generation)


def discard_all() -> None:
    """Forgets every generation. The next indexer builds a new one."""
    engine().retire()
    for generation in engine().generations():
        engine().discard(generation)
