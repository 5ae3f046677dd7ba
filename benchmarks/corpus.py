"""Turns a corpus of Dublin Core records (JSON Lines, xz-compressed) into sample repositories."""

import json
import lzma
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

from sp_portal.samples.provider import SampleRepository, dublin_core

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def read_corpus(path: Path, limit: int | None = None) -> Iterator[tuple[str, str, str]]:
    """Yields each record's OAI identifier, source and oai_dc XML."""
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        for line in islice(lines, limit):
            fields = json.loads(line)
            identifier, source = f"oai:corpus.example.org:{fields.pop('id')}", fields.pop("source")
            yield identifier, source, NOT_IN_XML.sub(" ", dublin_core(**fields))


def corpus_repositories(
    path: Path, count: int = 1, limit: int | None = None, copies: int = 1
) -> list[SampleRepository]:
    """The corpus dealt out to `count` repositories, `copies` times over under other identifiers."""
    repositories = [SampleRepository(name=f"Corpus {number + 1}") for number in range(count)]
    first = datetime(2020, 1, 1, tzinfo=UTC)
    for number, (identifier, source, xml) in enumerate(read_corpus(path, limit)):
        repository = repositories[number % count]
        repository.sets[source] = source
        for copy in range(copies):
            repository.put(
                f"{identifier}/{copy}" if copy else identifier, xml, first + timedelta(minutes=number), [source]
            )
    return repositories
