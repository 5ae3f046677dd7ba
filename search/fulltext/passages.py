"""The passage of a document that shows why its work was found."""

from collections import Counter
from collections.abc import Sequence

from harvest.bulk import select_in
from harvest.models import Record
from search.fulltext.texts import source_of, unpacked
from search.highlights import Highlighter

FIELD = "fulltext"


def passages_for(works: Sequence[Sequence[Record]], highlighter: Highlighter) -> list[str]:
    """For each work, given as its copies with the shown one first: marked-up text, or "" if the record says it all."""
    if not highlighter.has_full_text:
        return [""] * len(works)
    unseen = [highlighter.unseen(copies[0].description, FIELD) for copies in works]
    rows = select_in(
        "SELECT t.document_id, t.source, t.words, t.passages FROM fulltext_text t"
        " JOIN fulltext_document d ON d.record_id = t.document_id"
        " JOIN fulltext_switch s ON s.repository_id = d.switch_id WHERE s.is_on AND t.document_id IN",
        [copy.pk for copies, sought in zip(works, unseen, strict=True) if sought for copy in copies],
    )
    texts = {pk: rest for pk, *rest in rows}

    def passage(copies: Sequence[Record], sought: list[list[str]]) -> str:
        for copy in copies:
            source, words, passages = texts.get(copy.pk, (None, b"", b""))
            if source == source_of(copy.description) and (line := _best_line(unpacked(words), sought)) is not None:
                return highlighter.snippet(unpacked(passages).split("\n")[line], FIELD)
        return ""

    return list(map(passage, works, unseen))


def _best_line(words: str, sought: list[list[str]]) -> int | None:
    """The first of the lines that have most of the things sought, each in any of its spellings."""
    found: Counter[int] = Counter()
    lines = words.split("\n")
    for spellings in sought:
        present = [spelling for spelling in spellings if spelling in words]
        found.update({number for spelling in present for number, line in enumerate(lines) if spelling in line})
    return min(found, key=lambda number: (-found[number], number), default=None)
