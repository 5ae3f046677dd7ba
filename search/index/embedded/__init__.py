"""Tantivy, in the data folder. This package is a `search.index.engine.Engine`."""

# ruff: noqa: F401
from search.index.embedded.folders import (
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
from search.index.embedded.reader import snapshot
from search.index.embedded.writer import FolderWriter

NAME = "embedded"
open_writer = FolderWriter
