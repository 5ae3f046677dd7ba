import datetime as dt
import json
import uuid
from decimal import Decimal

import msgspec
import pytest
from django.apps import apps
from django.db import connection, models, transaction
from django.test.utils import isolate_apps
from hypothesis import given, settings
from hypothesis import strategies as st

from sp_portal.database import applied_migrations
from sp_portal.operations.tables import BATCH_BYTES, Table, Tally, tables_after

text = st.text(st.characters(codec="utf-8", exclude_characters="\0") | st.sampled_from("\\\n\r\t.N"), max_size=8)
floats = st.floats(allow_nan=False, allow_infinity=False)
documents = st.recursive(
    st.booleans() | st.integers() | floats.filter(lambda number: abs(number) < 1e15) | text,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(text, inner, max_size=3),
    max_leaves=5,
)
VALUES = {
    "text": text,
    "data": st.binary(max_size=8),
    "flag": st.booleans(),
    "number": st.integers(-(2**63), 2**63 - 1),
    "real": floats,
    "moment": st.datetimes(dt.datetime(1000, 1, 1), timezones=st.just(dt.UTC)),  # noqa: DTZ001
    "day": st.dates(),
    "clock": st.times(),
    "period": st.timedeltas(dt.timedelta(days=-9999), dt.timedelta(days=9999)),
    "key": st.uuids(),
    "document": documents,
}


@pytest.fixture
def table(transactional_db):
    with isolate_apps("sp_portal.operations"):

        class Everything(models.Model):  # noqa: DJ008
            text = models.TextField(null=True)  # noqa: DJ001
            data = models.BinaryField(null=True)
            flag = models.BooleanField(null=True)
            number = models.BigIntegerField(null=True)
            real = models.FloatField(null=True)
            moment = models.DateTimeField(null=True)
            day = models.DateField(null=True)
            clock = models.TimeField(null=True)
            period = models.DurationField(null=True)
            key = models.UUIDField(null=True)
            document = models.JSONField(null=True)
            price = models.DecimalField(null=True, max_digits=6, decimal_places=2)
            address = models.GenericIPAddressField(null=True)

            class Meta:
                app_label = "operations"

    with connection.schema_editor() as editor:
        editor.create_model(Everything)
    yield Table(Everything)
    with connection.schema_editor() as editor:
        editor.delete_model(Everything)


@settings(max_examples=60)
@given(st.fixed_dictionaries({}, optional=VALUES))
def test_any_row_is_written_back_as_it_was_read(table, values):
    rows = table.model.objects
    with transaction.atomic():
        rows.all().delete()
        rows.create(**values)
        before, batches = rows.values().get(), list(table.read(connection, tally := Tally()))
        rows.all().delete()

        table.write(connection, batches)

        assert rows.values().get() == before
        assert table.tally(connection) == tally


def test_both_databases_give_a_row_in_the_same_form(table):
    table.model.objects.create(
        id=1,
        text="\\.",
        data=b"\0",
        flag=True,
        real=2.0,
        moment=dt.datetime(2026, 1, 2, 3, 4, 5, tzinfo=dt.UTC),
        day=dt.date(2026, 1, 2),
        clock=dt.time(3, 4),
        period=dt.timedelta(days=40, microseconds=1),
        key=uuid.UUID(int=1),
        document={"long": 1e22, "a": -0.0, "b": 1.0},
        price=Decimal("3.00"),
        address="::1",
    )

    with transaction.atomic():
        [[row]] = map(msgspec.msgpack.decode, table.read(connection, Tally()))

    assert repr(dict(zip(table.columns, row, strict=True))) == repr(
        {
            "address": "::1",
            "clock": "03:04:00",
            "data": b"\0",
            "day": "2026-01-02",
            "document": json.dumps({"a": 0.0, "b": 1.0, "long": 10**22}),
            "flag": 1,
            "id": 1,
            "key": f"{1:032}",
            "moment": "2026-01-02 03:04:05",
            "number": None,
            "period": 40 * 86_400_000_000 + 1,
            "price": 3.0,
            "real": 2.0,
            "text": "\\.",
        }
    )


def test_large_rows_travel_few_at_a_time(table):
    table.model.objects.bulk_create(table.model(data=bytes(200_000)) for _ in range(100))

    with transaction.atomic():
        assert max(map(len, table.read(connection, Tally()))) < 1.2 * BATCH_BYTES


@pytest.mark.django_db
def test_every_installed_model_has_its_table_copied():
    installed = [model for model in apps.get_models(include_auto_created=True) if model._meta.managed]

    copied = {table.name for table in tables_after(applied_migrations(connection))}

    assert copied == {model._meta.db_table for model in installed}
