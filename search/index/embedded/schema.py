"""Creating and opening a Tantivy index."""

from pathlib import Path

import tantivy

from search.fields import KEY_FIELDS, KEYWORD_FIELDS, LOOKUP_FIELDS, NUMBER_FIELDS, TEXT_FIELDS
from search.text import ANALYZER


def create_index(folder: Path) -> tantivy.Index:
    builder = tantivy.SchemaBuilder()
    for name in TEXT_FIELDS:
        builder.add_text_field(name, tokenizer_name="words")
    for name in (*KEYWORD_FIELDS, *LOOKUP_FIELDS):
        builder.add_text_field(name, fast=name in KEYWORD_FIELDS, tokenizer_name="raw", index_option="basic")
    for name in KEY_FIELDS:
        builder.add_integer_field(name, indexed=True)
    for name in NUMBER_FIELDS:
        # Deletion by term needs the id signed and indexed.
        builder.add_integer_field(name, indexed=name == "id", fast=True)
    return _prepared(tantivy.Index(builder.build(), str(folder), reuse=False))


def open_index(folder: Path) -> tantivy.Index:
    return _prepared(tantivy.Index.open(str(folder)))


def _prepared(index: tantivy.Index) -> tantivy.Index:
    index.register_tokenizer("words", ANALYZER)
    # Tantivy's own watcher lags behind a commit, and stops in a forked child.
    index.config_reader(reload_policy="manual")
    return index
