"""Every table's rows, read from and written to either database in one form.

That form is how SQLite stores a value. Rows travel in packed batches and are never model instances.
"""

import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cached_property
from typing import Any

import msgspec
from django.db import transaction
from django.db.backends.base.base import BaseDatabaseWrapper as Database
from django.db.migrations.loader import MigrationLoader
from django.db.models import Field, Model
from xxhash import xxh3_64_intdigest

BATCH_BYTES = 2_000_000
BATCH_ROWS = 2000

Migration = tuple[str, str]
_pack = msgspec.msgpack.Encoder().encode

_FROM_POSTGRESQL = {
    "BooleanField": "{}::int",
    "DateField": "to_char({}, 'YYYY-MM-DD')",
    "DateTimeField": "to_char({} AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI:SS.US')",
    "TimeField": "replace(to_char({}, 'HH24:MI:SS.US'), '.000000', '')",
    "DurationField": "(extract(epoch FROM {}) * 1000000)::bigint",
    "DecimalField": "{}::float8",
    "UUIDField": "replace({}::text, '-', '')",
    "JSONField": "{}::text",
    "GenericIPAddressField": "host({})",
}


def _moment(text: str) -> str:
    # Django leaves out a fraction of zero, and SQLite compares moments as text.
    if len(text) == 26 and not text.endswith(".000000"):
        return text
    return str(datetime.fromisoformat(text).replace(tzinfo=None))


def _number(text: str) -> float:
    # PostgreSQL writes 1e20 out as an integer, and has no negative zero.
    number = float(text) + 0.0
    return number if abs(number) < 1e16 else int(Decimal(text))


def _document(text: str) -> str:
    # PostgreSQL keeps neither the order of keys nor the spacing.
    return json.dumps(json.loads(text, parse_float=_number), sort_keys=True)


def _escaped(value: object) -> str:
    return str(value).replace("\\", "\\\\").replace("\n", "\\n").replace("\r", "\\r").replace("\t", "\\t")


_TIDY: dict[str, Callable[[Any], Any]] = {"DateTimeField": _moment, "JSONField": _document, "DecimalField": float}
_FOR_COPY: dict[str, Callable[[Any], str]] = {
    "BinaryField": lambda value: rf"\\x{value.hex()}",
    "DurationField": "{} microseconds".format,
}


class Tally(msgspec.Struct):
    """The checksum is a sum over rows, since two databases need not agree on any order."""

    rows: int = 0
    checksum: int = 0

    def add(self, packed_rows: Sequence[bytes]) -> None:
        self.rows += len(packed_rows)
        self.checksum = (self.checksum + sum(map(xxh3_64_intdigest, packed_rows))) % 2**63


@dataclass
class Table:
    model: type[Model]

    @property
    def name(self) -> str:
        return self.model._meta.db_table

    @cached_property
    def fields(self) -> list["Field[Any, Any]"]:
        stored = [field for field in self.model._meta.local_concrete_fields if not field.generated]
        return sorted(stored, key=lambda field: field.column)

    @property
    def columns(self) -> list[str]:
        return [str(field.column) for field in self.fields]

    @property
    def types(self) -> list[str]:
        return list(map(_type_of, self.fields))

    def read(self, database: Database, tally: Tally) -> Iterator[bytes]:
        """Batches, each a MessagePack array of rows. Call it in a transaction."""
        tidying = [(place, _TIDY[kind]) for place, kind in enumerate(self.types) if kind in _TIDY]
        # An expression has no declared type, so SQLite's driver leaves "+column" as it is stored.
        forms = ["+{}" if database.vendor == "sqlite" else _FROM_POSTGRESQL.get(kind, "{}") for kind in self.types]
        # Without "t.", SQLite would take the quoted name of a missing column for a string.
        selected = (form.format(f't."{column}"') for form, column in zip(forms, self.columns, strict=True))
        with database.chunked_cursor() as cursor:
            cursor.execute(f'SELECT {", ".join(selected)} FROM "{self.name}" t')
            wanted = 8
            while rows := list(map(list, cursor.fetchmany(wanted))):
                for place, tidy in tidying:
                    for row in rows:
                        if row[place] is not None:
                            row[place] = tidy(row[place])
                packed = list(map(_pack, rows))
                tally.add(packed)
                yield (batch := _pack(list(map(msgspec.Raw, packed))))
                wanted = min(BATCH_ROWS, 2 * wanted, 1 + wanted * BATCH_BYTES // len(batch))

    def tally(self, database: Database) -> Tally:
        tally = Tally()
        for _ in self.read(database, tally):
            pass
        return tally

    def write(self, database: Database, batches: Iterable[bytes]) -> None:
        target = '"{}" ("{}")'.format(self.name, '", "'.join(self.columns))
        spellings = [_FOR_COPY.get(kind, _escaped) for kind in self.types]
        with database.cursor() as cursor, database.wrap_database_errors:
            for rows in map(msgspec.msgpack.decode, batches):
                if database.vendor == "sqlite":
                    cursor.executemany(f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(spellings))})", rows)
                    continue
                columns = [
                    [r"\N" if value is None else spell(value) for value in values]
                    for spell, values in zip(spellings, zip(*rows, strict=True), strict=True)
                ]
                text = "\n".join(map("\t".join, zip(*columns, strict=True)))
                cursor.copy_expert(f"COPY {target} FROM STDIN", io.BytesIO(f"{text}\n".encode()), BATCH_BYTES)


def _type_of(field: Any) -> str:
    return _type_of(field.target_field) if field.is_relation else field.get_internal_type()


def tables_after(migrations: Iterable[Migration]) -> list[Table]:
    """The tables as these migrations leave them, which need not be as today's models have them."""
    loader = MigrationLoader(None)
    state = loader.project_state([key for key in migrations if key in loader.graph.nodes])
    models = [model for model in state.apps.get_models(include_auto_created=True) if model._meta.managed]
    return sorted((Table(model) for model in models if not model._meta.proxy), key=lambda table: table.name)


@contextmanager
def snapshot(database: Database) -> Iterator[None]:
    """All that is read inside is of one moment, and no writer has to wait."""
    if database.vendor == "sqlite":
        with database.cursor() as cursor:
            cursor.execute("BEGIN DEFERRED")  # `atomic` would take the write lock
        try:
            yield
        finally:
            database.connection.rollback()
    else:
        with transaction.atomic(database.alias):
            with database.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield
