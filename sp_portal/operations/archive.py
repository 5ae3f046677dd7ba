"""The backup file: a ZIP archive of a manifest and, for each table, a Zstandard frame for each batch of rows."""

import os
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import msgspec
import zstandard
from django.conf import settings
from django.db import connection
from django.utils import timezone

from sp_portal.database import applied_migrations
from sp_portal.operations.masking import is_secret
from sp_portal.operations.tables import Migration, Table, Tally, snapshot, tables_after

FORMAT = 1
MANIFEST = "manifest.json"
IDENTITY = "publish_identity"  # its one row is made with the portal, and never changes
SUFFIX = ".spbackup"
DRAFT = f"{SUFFIX}-part"
_UNREADABLE = BadZipFile, KeyError, EOFError, zlib.error, zstandard.ZstdError, msgspec.DecodeError
# A damaged directory can also ask for a password, an unknown compression or an impossible offset.
_DAMAGE = (*_UNREADABLE, RuntimeError, ValueError, OSError)


class Refused(Exception):
    """Says why, in words for the operator. Nothing has been changed."""


class Edition(msgspec.Struct):
    """What every format's manifest begins with."""

    format: int
    version: str


class Manifest(Edition):
    taken_at: datetime
    secret_key: str
    environment: dict[str, str]
    migrations: list[Migration]
    columns: dict[str, list[str]]
    tallies: dict[str, Tally]


def new_name(folder: Path, reason: str = "portal") -> Path:
    return folder / f"{reason}-{timezone.now():%Y%m%dT%H%M%S.%f}Z{SUFFIX}"


def own_folder() -> Path:
    (folder := settings.HOME / "backups").mkdir(mode=0o700, exist_ok=True)
    return folder


def write_backup(path: Path) -> Manifest:
    with _draft(path) as draft, ZipFile(draft, "w") as archive, snapshot(connection):
        migrations = applied_migrations(connection)
        manifest = Manifest(
            FORMAT, settings.VERSION, timezone.now(), settings.SECRET_KEY, portable_settings(), migrations, {}, {}
        )
        compress = zstandard.ZstdCompressor(level=1).compress
        for table in tables_after(migrations):
            manifest.columns[table.name] = table.columns
            with archive.open(f"tables/{table.name}", "w", force_zip64=True) as member:
                for frame in map(compress, table.read(connection, manifest.tallies.setdefault(table.name, Tally()))):
                    member.write(len(frame).to_bytes(4, "big") + frame)
        archive.writestr(MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)))
    return manifest


def portable_settings() -> dict[str, str]:
    return {
        name: value
        for name, value in sorted(os.environ.items())
        if name.startswith("SP_PORTAL_") and name != "SP_PORTAL_HOME" and not is_secret(name, value)
    }


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    """An owner-only file that gets the name once it is whole and on disk."""
    if path.exists():
        raise Refused(f"{path} exists already. Choose another name.")
    for abandoned in path.parent.glob(f".*{DRAFT}"):  # by a backup that was killed
        with suppress(OSError):
            if abandoned.stat().st_mtime < time.time() - 24 * 3600:
                abandoned.unlink()
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=".", suffix=DRAFT)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        yield Path(name)
        os.fsync(descriptor)
        os.replace(name, path)
        os.fsync(folder)
    finally:
        os.close(descriptor)
        os.close(folder)
        Path(name).unlink(missing_ok=True)


class Backup:
    """A backup file, read through once for damage before anything is made of it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._opened() as archive:
            text = archive.read(MANIFEST)
            if (edition := msgspec.json.decode(text, type=Edition)).format > FORMAT:
                raise Refused(f"{path} was written by a newer version ({edition.version}). Install that one.")
            self.manifest = msgspec.json.decode(text, type=Manifest)
            if damaged := archive.testzip():
                raise BadZipFile(f"{damaged} does not match its checksum")
        self.migrations = self.manifest.migrations

    def batches(self, table: Table) -> Iterator[bytes]:
        if self.manifest.columns.get(table.name) != table.columns:
            raise Refused(f"The table {table.name} in {self.path} is not as version {settings.VERSION} knows it.")
        with self._opened() as archive, archive.open(f"tables/{table.name}") as member:
            while length := member.read(4):
                yield zstandard.decompress(member.read(int.from_bytes(length, "big")))

    def tally(self, table: Table) -> Tally:
        return self.manifest.tallies[table.name]

    @contextmanager
    def _opened(self) -> Iterator[ZipFile]:
        with self.path.open("rb") as file:
            try:
                with ZipFile(file) as archive:
                    yield archive
            except _DAMAGE as error:
                raise Refused(f"{self.path} is damaged, or is not a backup: {error}") from error


def earlier_backups(newest: Backup) -> list[Path]:
    """The same portal's in that folder, newest first. Another's may be the only copy of a database that was lost."""
    found = []
    for path in sorted(set(newest.path.parent.glob(f"portal-????????T*Z{SUFFIX}")) - {newest.path}, reverse=True):
        with suppress(*_DAMAGE), ZipFile(path) as archive:
            tallies = msgspec.json.decode(archive.read(MANIFEST), type=Manifest).tallies
            if tallies[IDENTITY] == newest.manifest.tallies[IDENTITY]:
                found.append(path)
    return found
