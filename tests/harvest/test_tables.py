from datetime import timedelta
from io import BytesIO

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harvest.durations import DurationField, spell
from harvest.tables import TableError, csv_lines, read_table


def rows(content):
    return [row for _, row in read_table(BytesIO(content), ["base_url"])]


@pytest.mark.parametrize(
    "text",
    [
        "base_url,name\nu,Né\n",
        "\ufeffBase URL;NAME\r\n u ; Né \r\n;\r\n",
        'Our repositories\n\n"base-url"\t"name"\n\nu\t"Né"\n',
        "sep=;\nbase_url;name\ru;Né\rbase_url;name\r",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text):
    assert rows(text.encode()) == [{"base_url": "u", "name": "Né"}]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"url\nu\n", "No header"),
        (b"base_url,name\nu,a,b\n", "Line 2 has more values"),
        (b"base_url,name,Name\n", "appears twice"),
        (b'base_url\n"u\n', "not CSV"),
        (b"base_url\n\xe9\n", "not UTF-8"),
    ],
)
def test_a_bad_table_names_the_cause(content, cause):
    with pytest.raises(TableError, match=cause):
        rows(content)


@given(st.text("=+-@'a \",;\n", max_size=6).map(str.strip))
def test_no_cell_is_a_formula_and_each_reads_back(value):
    written = "".join(csv_lines(["base_url", "name"], [["u", value]]))

    assert not written.split("u,", 1)[1].lstrip('"').startswith(("=", "+", "-", "@"))
    assert rows(written.encode()) == [{"base_url": "u", "name": value}]


@given(st.integers(0, 10**8))
def test_a_spelled_duration_reads_back(seconds):
    assert DurationField().clean(spell(timedelta(seconds=seconds))) == timedelta(seconds=seconds)


@pytest.mark.parametrize("text", ["90m", "1.5h", "1,5 Hours", "1h 30min", "1:30:00", "PT1H30M"])
def test_durations_are_read_as_people_write_them(text):
    assert DurationField().clean(text) == timedelta(minutes=90)
