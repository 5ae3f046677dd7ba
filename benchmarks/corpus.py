"""Turns a corpus of Dublin Core records (JSON Lines, xz-compressed) into sample repositories."""

import json
import lzma
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

from sp_portal.samples.provider import SampleRepository, dublin_core

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
Fields = dict[str, Any]


def read_fields(path: Path, limit: int | None = None, copies: int = 1, first_copy: int = 0) -> Iterator[Fields]:
    """Copy 0 is the corpus itself, and each other one a simulated variation of it."""
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        records = [json.loads(line) for line in islice(lines, limit)]
    by_source = defaultdict(list)
    for record in records:
        by_source[record["source"]].append(record)
    if not first_copy:
        yield from records
    for copy in range(first_copy or 1, first_copy + copies):
        for number, record in enumerate(records):
            kin = by_source[record["source"]]
            yield _varied(record, copy, kin[(number + 7919 * copy) % len(kin)], kin[(number * 31 + copy) % len(kin)])


def _varied(record: Fields, copy: int, second: Fields, third: Fields) -> Fields:
    """Another work in the same words: half its title is a second record's, and its creators are a third's."""
    title = " ".join(_halves(record)[:1] + _halves(second)[1:])
    names = [f"{name}-{copy}" for name in record.get("identifier", []) if name.startswith(("http", "10.", "doi"))]
    changed = {"id": f"{record['id']}/{copy}", "title": [title], "creator": third.get("creator", [])}
    return record | changed | {"identifier": names}


def _halves(record: Fields) -> list[str]:
    title = record.get("title", [""])[0]
    middle = max(title.find(" ", len(title) // 2), 0) or len(title) // 2
    return [title[:middle], title[middle:].strip()]


def read_corpus(
    path: Path, limit: int | None = None, copies: int = 1, first_copy: int = 0
) -> Iterator[tuple[str, str, str]]:
    """Yields each record's OAI identifier, source and oai_dc XML."""
    for record in read_fields(path, limit, copies, first_copy):
        fields = {name: values for name, values in record.items() if name not in ("id", "source")}
        yield f"oai:corpus.example.org:{record['id']}", record["source"], NOT_IN_XML.sub(" ", dublin_core(**fields))


def corpus_repositories(
    path: Path, count: int = 1, limit: int | None = None, copies: int = 1, first_copy: int = 0
) -> list[SampleRepository]:
    """The corpus and its variations, dealt out to `count` repositories."""
    repositories = [SampleRepository(name=f"Corpus {number + 1}") for number in range(count)]
    first = datetime(2020, 1, 1, tzinfo=UTC)
    for number, (identifier, source, xml) in enumerate(read_corpus(path, limit, copies, first_copy)):
        repository = repositories[number % count]
        repository.sets[source] = source
        repository.put(identifier, xml, first + timedelta(minutes=number), [source])
    return repositories
