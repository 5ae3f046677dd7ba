"""A document's text as it is stored, and the one rule for whether it may be used."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import zstandard
from xxhash import xxh3_64_hexdigest

from harvest.bulk import select_in
from harvest.metadata.description import Description
from search.text import words

LONGEST_WORD = 100
HEADER_BYTES = 18  # at most, of a Zstandard frame
NOT_TEXTS = ("dataset", "software", "sound", "image", "still image", "moving image", "video")
# Up to the end of a sentence if there is one near, and otherwise of a word.
_PASSAGE = re.compile(r".{1,1200}$|.{600,1200}(?:[.!?] |[。！？])|.{600,1200} |.{1200}")


def source_of(about: Description) -> str:
    """Stands for the links that lead to an open-access record's document. Empty if none may be fetched."""
    if about.access != "open" or not about.url or about.type in NOT_TEXTS:
        return ""
    return xxh3_64_hexdigest("\n".join([about.url, *about.documents]).encode())


class Words(NamedTuple):
    source: str
    compressed: bytes

    def of(self, encoded: bytes | memoryview) -> str:
        """The text as folded words, unless the record is no longer live and open, or now has other links."""
        if not encoded or source_of(Description.decode(encoded)) != self.source:
            return ""
        return unpacked(self.compressed)


def words_of(record_ids: Sequence[int]) -> dict[int, Words]:
    rows = select_in("SELECT document_id, source, words FROM fulltext_text WHERE document_id IN", record_ids)
    return {pk: Words(source, bytes(compressed)) for pk, source, compressed in rows}


def sizes_of(record_ids: Sequence[int]) -> dict[int, int]:
    """The bytes that their words take when unpacked, which a frame's header tells."""
    sql = f"SELECT document_id, substr(words, 1, {HEADER_BYTES}) FROM fulltext_text WHERE document_id IN"
    return {pk: zstandard.frame_content_size(bytes(header)) for pk, header in select_in(sql, record_ids)}


def packed(text: str) -> dict[str, bytes]:
    """`Text.passages` and `Text.words`, whose lines correspond."""
    passages = [passage.strip() for passage in _PASSAGE.findall(" ".join(text.split()))]
    folded = (" ".join(word for word in words(passage) if len(word) <= LONGEST_WORD) for passage in passages)
    return {
        "passages": zstandard.compress("\n".join(passages).encode()),
        "words": zstandard.compress("\n".join(f" {line} " for line in folded).encode()),
    }


def unpacked(compressed: bytes | memoryview) -> str:
    return zstandard.decompress(compressed).decode()
