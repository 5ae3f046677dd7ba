"""OpenSearch, at SEARCH_URL. This package is a `search.index.engine.Engine`."""

# ruff: noqa: F401
from search.index.opensearch.indices import (
    create,
    damage,
    discard,
    generations,
    is_suspect,
    lock,
    place,
    read_progress,
    retire,
    serve,
    size,
    suspect,
    write_progress,
)
from search.index.opensearch.reader import snapshot
from search.index.opensearch.writer import BulkWriter

NAME = "OpenSearch"
open_writer = BulkWriter
