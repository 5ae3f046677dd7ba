"""The field table as a mapping, and a document as OpenSearch gets it.

Text is cut into words here, by the code that serves the embedded engine, and OpenSearch only splits at spaces.
It cannot list the forms of a word, so each stemmed field has a twin that holds the stems.
"""

from typing import Any

from search.fields import KEY_FIELDS, KEYWORD_FIELDS, LOOKUP_FIELDS, NUMBER_FIELDS, TEXT_FIELDS
from search.index.forms import USUAL_FIELDS
from search.index.opensearch.address import Address
from search.text import ANALYZER, stems

# The usual text fields in one. A query may have only 1,024 clauses, too few to ask each field for each word.
ANYWHERE = "anywhere"
# Lucene refuses a term of 32 kB.
LONGEST_WORD = 8000


def stem_field(name: str) -> str:
    return f"{name}_stem"


def definition(address: Address) -> dict[str, Any]:
    words = {"type": "text", "analyzer": "words"}
    unordered = words | {"index_options": "freqs"}
    fields: dict[str, Any] = {ANYWHERE: words, stem_field(ANYWHERE): unordered}
    for name, field in TEXT_FIELDS.items():
        fields[name] = words | {"copy_to": [ANYWHERE] if name in USUAL_FIELDS else []}
        if field.is_stemmed:
            fields[stem_field(name)] = unordered | {"copy_to": [stem_field(ANYWHERE)] if name in USUAL_FIELDS else []}
    for name in (*KEYWORD_FIELDS, *LOOKUP_FIELDS, *KEY_FIELDS):
        fields[name] = {"type": "keyword", "doc_values": name in KEYWORD_FIELDS}
    fields |= {name: {"type": "long"} for name in NUMBER_FIELDS}
    settings = {
        "number_of_shards": address.shards,
        "auto_expand_replicas": f"0-{address.replicas}",
        "refresh_interval": -1,  # the indexer says when
        "gc_deletes": "10m",  # for this long, a deposed indexer cannot bring a deleted document back
        "max_result_window": 1_000_000,  # our own limits are lower
        "max_regex_length": 100_000,
        "analysis": {
            "tokenizer": {"spaces": {"type": "whitespace", "max_token_length": LONGEST_WORD}},
            "analyzer": {"words": {"tokenizer": "spaces"}},
        },
    }
    # The database holds the records, so the index keeps no copy.
    return {"settings": settings, "mappings": {"dynamic": False, "_source": {"enabled": False}, "properties": fields}}


def analysed(document: dict[str, Any]) -> dict[str, Any]:
    fields = dict(document)
    for name in TEXT_FIELDS.keys() & document:
        texts = [document[name]] if isinstance(document[name], str) else document[name]
        values = [ANALYZER.analyze(text) for text in texts]
        fields[name] = [" ".join(words) for words in values]
        if TEXT_FIELDS[name].is_stemmed:
            fields[stem_field(name)] = [" ".join(stems(words)) for words in values]
    return fields
