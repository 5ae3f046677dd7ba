"""The peer: Sickle, PostgreSQL and OpenSearch, put together as their manuals suggest, with no cleaning."""

import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from typing import Any

import environ
import msgspec
import psycopg2
import urllib3
from psycopg2.extras import Json, execute_values
from sickle import Sickle

BATCH = 1000
TEXT = ("title", "creator", "subject", "description", "publisher")
FACETS = {"repository": 1000, "language": 200, "type": 200, "year": 3000, "access": 10}
MAPPING = {
    "dynamic": False,
    "properties": {name: {"type": "text"} for name in TEXT} | {name: {"type": "keyword"} for name in FACETS},
}
Document = tuple[str, dict[str, Any]]


def document(repository: str, fields: dict[str, Any]) -> dict[str, Any]:
    years = [date[:4] for date in fields.get("date", []) if date]
    # Raw statements of rights would make a far longer facet than our four levels of access.
    return fields | {"repository": repository, "year": years, "access": "stated" if "rights" in fields else None}


class Index:
    def __init__(self, search_url: str, name: str) -> None:
        self._name = name
        self._pool = urllib3.connection_from_url(search_url, timeout=1800)

    def create(self) -> None:
        self.delete()
        self._ask("PUT", "", {"settings": {"number_of_shards": 1, "number_of_replicas": 0}, "mappings": MAPPING})

    def delete(self) -> None:
        self._ask("DELETE", "?ignore_unavailable=true")

    def count(self) -> int:
        return self._ask("GET", "/_count?ignore_unavailable=true")["count"]

    def add(self, documents: Iterable[Document]) -> None:
        lines = [line for name, fields in documents for line in ({"index": {"_id": name}}, fields)]
        assert not self._ask("POST", "/_bulk?filter_path=errors", msgspec.json.Encoder().encode_lines(lines))["errors"]

    def refresh(self) -> None:
        self._ask("POST", "/_refresh")

    def load(self, documents: Iterator[Document]) -> None:
        self.create()
        while batch := list(islice(documents, BATCH)):
            self.add(batch)
        self.refresh()
        while self._ask("GET", "/_stats/merge")["_all"]["total"]["merges"]["current"]:
            time.sleep(1)

    def search(self, q: str, size: int) -> dict[str, Any]:
        """All the words, in any fields; an exact total, a page of records and five facets."""
        query = {"multi_match": {"query": q, "fields": TEXT, "type": "cross_fields", "operator": "and"}}
        facets = {name: {"terms": {"field": name, "size": most}} for name, most in FACETS.items()}
        return self._ask("POST", "/_search", {"query": query, "size": size, "track_total_hits": True, "aggs": facets})

    def _ask(self, method: str, path: str, body: Any = None) -> dict[str, Any]:
        encoded = body if body is None or isinstance(body, bytes) else msgspec.json.encode(body)
        reply = self._pool.request(
            method, f"/{self._name}{path}", body=encoded, headers={"Content-Type": "application/json"}
        )
        assert reply.status < 300, reply.data
        return msgspec.json.decode(reply.data)


def harvest(urls: list[str], database_url: str, index: Index) -> float:
    """Seconds until every record is stored, as raw XML and fields, and searchable."""
    index.create()
    config = environ.Env.db_url_config(database_url)  # as the portal would read it
    address = {name.lower(): config[name] for name in ("USER", "PASSWORD", "HOST", "PORT") if config[name]}
    with closing(psycopg2.connect(dbname=config["NAME"], **address)) as database, database.cursor() as cursor:
        cursor.execute("CREATE TABLE peer_record (id text PRIMARY KEY, datestamp text, xml text, fields jsonb)")
        began = time.perf_counter()
        for url in urls:
            records = iter(Sickle(url).ListRecords(metadataPrefix="oai_dc"))
            while batch := list(islice(records, BATCH)):
                execute_values(
                    cursor,
                    "INSERT INTO peer_record VALUES %s ON CONFLICT (id) DO UPDATE"
                    " SET datestamp = excluded.datestamp, xml = excluded.xml, fields = excluded.fields",
                    [(each.header.identifier, each.header.datestamp, each.raw, Json(each.metadata)) for each in batch],
                    page_size=BATCH,
                )
                database.commit()
                index.add((each.header.identifier, document(url, each.metadata)) for each in batch)
        index.refresh()
        seconds = time.perf_counter() - began
        cursor.execute("DROP TABLE peer_record")
        database.commit()
    return seconds
