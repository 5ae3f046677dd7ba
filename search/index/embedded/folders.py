"""The index on disk: a folder for each generation, and a link to the one that serves."""

import os
import shutil
import zlib
from contextlib import suppress
from pathlib import Path

import msgspec
from django.conf import settings

from harvest.jobs.locks import FolderLock, Lock
from search.index.embedded.schema import open_index
from search.index.engine import EngineError, Progress, engine_errors

# A larger index is verified only after a failure, since that takes about a second a gigabyte.
ALWAYS_VERIFIED = 2**30
_FOOTER_END = 8  # the footer's length and a magic number


def root() -> Path:
    return settings.HOME / "index"


def place() -> str:
    return str(root())


def lock() -> Lock:
    return FolderLock("index")


def read_progress(generation: str = "serving") -> Progress | None:
    try:
        return msgspec.json.decode((root() / generation / "progress.json").read_bytes(), type=Progress)
    except (FileNotFoundError, NotADirectoryError, msgspec.DecodeError):
        return None


def write_progress(progress: Progress) -> None:
    draft = root() / progress.generation / "progress.new"
    with draft.open("wb") as file:
        file.write(msgspec.json.encode(progress))
        file.flush()
        os.fsync(file.fileno())
    draft.replace(draft.with_suffix(".json"))


def generations() -> list[str]:
    return sorted((path.name for path in root().glob("*") if path.name.isdecimal()), key=int)


def create(generation: str) -> None:
    (root() / generation).mkdir(parents=True)


def serve(generation: str) -> None:
    link, serving = root() / "serving.new", root() / "serving"
    link.unlink(missing_ok=True)
    link.symlink_to(generation)
    if serving.is_dir() and not serving.is_symlink():  # copied by a tool that follows links
        shutil.rmtree(serving)
    link.replace(serving)


def retire() -> None:
    if (link := root() / "serving").is_symlink():
        discard(link.readlink().name)
        link.unlink()


def discard(generation: str) -> None:
    # Searches that are under way keep their mapped files.
    shutil.rmtree(root() / generation, ignore_errors=True)


def suspect(is_suspect: bool = True) -> None:
    with suppress(OSError):
        (root() / "suspect").touch() if is_suspect else (root() / "suspect").unlink()


def is_suspect() -> bool:
    return (root() / "suspect").exists()


def size(generation: str) -> int:
    total = 0
    for path in (root() / generation).glob("*"):
        with suppress(FileNotFoundError):  # merged away meanwhile
            total += path.stat().st_size
    return total


def damage(generation: str, is_thorough: bool = True) -> str:
    try:
        with engine_errors():
            open_index(root() / generation).searcher()
    except EngineError as error:
        return str(error)
    if (is_thorough or size(generation) < ALWAYS_VERIFIED) and not _is_intact(generation):
        return "a file does not match its checksum"
    return ""


def _is_intact(generation: str) -> bool:
    """Checks each committed file against the checksum in its footer. It reads the whole index."""
    folder = root() / generation
    try:
        for segment in msgspec.json.decode((folder / "meta.json").read_bytes())["segments"]:
            name = segment["segment_id"].replace("-", "")
            if not all(_matches_checksum(path) for path in folder.glob(f"{name}.*")):
                return False
    except (FileNotFoundError, msgspec.DecodeError, KeyError, TypeError):
        return False
    return True


def _matches_checksum(path: Path) -> bool:
    with path.open("rb") as file:
        size = file.seek(0, os.SEEK_END) - _FOOTER_END
        file.seek(max(size, 0))
        footer_size = int.from_bytes(file.read(4), "little")
        if not 0 < footer_size <= min(size, 50_000):
            return False
        left = file.seek(size - footer_size)
        expected, checksum = msgspec.json.decode(file.read(footer_size))["crc"], 0
        file.seek(0)
        while left and (block := file.read(min(left, 1 << 20))):
            checksum, left = zlib.crc32(block, checksum), left - len(block)
        return checksum == expected
