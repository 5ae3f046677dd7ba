"""Creating and opening a Tantivy index."""

from pathlib import Path

import tantivy
from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

from search.fields import KEY_FIELDS, KEYWORD_FIELDS, LOOKUP_FIELDS, NUMBER_FIELDS, TEXT_FIELDS
from search.text import ANALYZER

_WHOLE = TextAnalyzerBuilder(Tokenizer.raw()).build()
_NOTHING = TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.remove_long(0)).build()


def create_index(folder: Path) -> tantivy.Index:
    builder = tantivy.SchemaBuilder()
    for name in TEXT_FIELDS:
        builder.add_text_field(name, tokenizer_name="words")
    for name in (*KEYWORD_FIELDS, *LOOKUP_FIELDS):
        tokenizer = "column" if name == "title_key" else "raw"
        builder.add_text_field(name, fast=name in KEYWORD_FIELDS, tokenizer_name=tokenizer, index_option="basic")
    for name in KEY_FIELDS:
        builder.add_integer_field(name, indexed=True)
    for name in NUMBER_FIELDS:
        # Deletion by term needs the id signed and indexed.
        builder.add_integer_field(name, indexed=name == "id", fast=True)
    return _prepared(tantivy.Index(builder.build(), str(folder), reuse=False))


def open_index(folder: Path) -> tantivy.Index:
    return _prepared(tantivy.Index.open(str(folder)))


def start_writing(index: tantivy.Index, heap_bytes: int, threads: int) -> tantivy.IndexWriter:
    # The title's key gets a column but no terms. Long ones that only one record has are dear to index and to search.
    index.register_tokenizer("column", _NOTHING)
    return index.writer(heap_bytes, threads)


def _prepared(index: tantivy.Index) -> tantivy.Index:
    index.register_tokenizer("words", ANALYZER)
    index.register_tokenizer("column", _WHOLE)  # for the bounds of a range
    index.register_fast_field_tokenizer("column", _WHOLE)
    # Tantivy's own watcher lags behind a commit, and stops in a forked child.
    index.config_reader(reload_policy="manual")
    return index
