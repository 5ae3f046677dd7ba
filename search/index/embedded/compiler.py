"""From a query tree to a Tantivy query.

The index holds each word once, as it is written. A query word is expanded to the indexed forms that share
its stem, and each is weighted as if all had one document frequency: else a rare form would outrank the word.
"""

import math
import threading
from collections.abc import Sequence
from typing import NamedTuple

import tantivy
from tantivy import FieldType, Occur, Query

from search.fields import TEXT_FIELDS
from search.index.forms import (
    LONGEST_PREFIX,
    OTHER_FORM,
    TIE_BREAKER,
    USUAL_FIELDS,
    beginning,
    inflections,
    is_english,
    root_of,
    sharing,
)
from search.query.tree import And, Fuzzy, Node, Not, Or, Phrase, Prefer, Prefix, Range, Some, Value, Word
from search.text import stems, with_and_without_article

SHORTEST_ROOT = 4
MOST_FORMS = 2000
# A partial match must have one of the rarest words, and these are taken until they cover this many records.
CANDIDATES = 20_000
FEW_TERMS = 12
WORDS_REMEMBERED = 4096
LAST_CHARACTER = "\U0010ffff"


class Form(NamedTuple):
    field: str
    text: str
    frequency: int


class Compiler:
    def __init__(self, index: tantivy.Index, searcher: tantivy.Searcher) -> None:
        self.index, self.schema, self.searcher = index, index.schema, searcher
        self.size = searcher.num_docs
        # A portal without full text does not pay for asking it.
        self.fields = [name for name in TEXT_FIELDS if name in USUAL_FIELDS or searcher.doc_freq("has", name)]
        self._known: dict[Word, list[Form]] = {}
        self._looking_up = threading.Lock()

    def __call__(self, node: Node) -> Query:
        match node:
            case Word():
                return self._word(node)
            case Phrase(_, field):
                return self._in_fields([(name, self._phrase(name, node)) for name in self._fields(field)])
            case Prefix(text, field):
                pattern = literal(text[:LONGEST_PREFIX]) + ".*"
                starts = [Query.regex_query(self.schema, name, pattern) for name in self._fields(field)]
                return _boolean(should=[*starts, self._word(Word(text, field))])
            case Fuzzy(text, distance):
                near = [Query.fuzzy_term_query(self.schema, name, text, distance) for name in USUAL_FIELDS]
                return _boolean(should=near)
            case Value("title_key", (str(key),), True):
                return self._title_begins(key)
            case Value(field, values, True):
                return Query.regex_query(
                    self.schema, field, "|".join(beginning(str(value), literal) for value in values)
                )
            case Value(field, values) if len(values) <= FEW_TERMS:
                terms = [Query.term_query(self.schema, field, value, "basic") for value in values]
                return Query.const_score_query(_boolean(should=terms), 1)
            case Value(field, values):
                return Query.const_score_query(Query.term_set_query(self.schema, field, values), 1)
            case Range(field, first, last):
                return Query.range_query(self.schema, field, FieldType.Integer, first, last)
            case And(parts):
                must = [self(part) for part in parts if not isinstance(part, Not)]
                must_not = [self(part.part) for part in parts if isinstance(part, Not)]
                # Negations alone match nothing in Tantivy.
                return _boolean(must or [Query.all_query()], must_not=must_not)
            case Not():
                return self(And((node,)))
            case Or(parts):
                return _boolean(should=[self(part) for part in parts])
            case Some(parts):
                return self._some(parts)
            case Prefer(part, preferred):
                return _boolean([self(part)], [Query.boost_query(self(each), weight) for each, weight in preferred])
        raise TypeError(node)

    def forms(self, word: Word) -> list[Form]:
        # Not `lru_cache`: its reference cycle would keep an old commit's files on disk until a full collection.
        with self._looking_up:  # ranking and counting ask for the same words at the same moment
            if (forms := self._known.get(word)) is None:
                if len(self._known) > WORDS_REMEMBERED:
                    self._known = {}
                forms = self._known[word] = self._forms(word)
        return forms

    def frequency(self, node: Node) -> int:
        """Roughly how many records match."""
        if isinstance(node, Word):
            return _merged([form.frequency for form in self.forms(node)])
        if isinstance(node, Phrase):
            return min(self.frequency(Word(word, node.field)) for word in node.words) // len(node.words)
        return CANDIDATES

    def _word(self, word: Word) -> Query:
        forms = self.forms(word)
        rarity = self._idf(self.frequency(word))
        queries = []
        for field, text, frequency in forms:
            boost = TEXT_FIELDS[field].weight * rarity / self._idf(frequency) * (1 if text == word.text else OTHER_FORM)
            queries.append(Query.boost_query(Query.term_query(self.schema, field, text, "freq"), boost))
        return queries[0] if len(queries) == 1 else Query.disjunction_max_query(queries, TIE_BREAKER)

    def _idf(self, frequency: int) -> float:
        # Frequencies count deleted documents until they are merged away.
        total = max(self.size, frequency)
        return math.log(1 + (total - frequency + 0.5) / (frequency + 0.5))

    def _forms(self, word: Word) -> list[Form]:
        [stem] = stems([word.text])
        root, has_forms = root_of(stem), is_english(word.text)
        guesses = with_and_without_article(word.text)
        if has_forms and len(root) < SHORTEST_ROOT:  # too many words begin so to go through them all
            guesses += sharing(stem, inflections(root))
        found = []
        for field in self._fields(word.field):
            if not TEXT_FIELDS[field].is_stemmed:
                frequencies = {word.text: self.searcher.doc_freq(field, word.text)}
            elif has_forms and len(root) >= SHORTEST_ROOT:
                listed = dict(self.searcher.terms_with_prefix(field, root, limit=MOST_FORMS))
                frequencies = {text: listed[text] for text in sharing(stem, list(listed))}
                if len(listed) == MOST_FORMS:
                    frequencies[word.text] = self.searcher.doc_freq(field, word.text)
            else:
                frequencies = {text: self.searcher.doc_freq(field, text) for text in guesses}
            found += [Form(field, text, frequency) for text, frequency in frequencies.items() if frequency]
        return found

    def _fields(self, field: str | None) -> list[str]:
        return [field] if field else self.fields

    def _phrase(self, field: str, phrase: Phrase) -> Query:
        if len(phrase.words) == 1:  # a phrase of one word panics
            return Query.term_query(self.schema, field, phrase.words[0], "freq")
        if phrase.is_prefix:
            return Query.phrase_prefix_query(self.schema, field, list(phrase.words))
        return Query.phrase_query(self.schema, field, list(phrase.words))

    def _title_begins(self, key: str) -> Query:
        """Only the query language has ranges of text. A key holds nothing that it reads as syntax."""
        return self.index.parse_query(f"title_key:[{key} TO {key}{LAST_CHARACTER}]") if key else Query.empty_query()

    def _in_fields(self, queries: list[tuple[str, Query]]) -> Query:
        weighted = [Query.boost_query(query, TEXT_FIELDS[field].weight) for field, query in queries]
        return Query.disjunction_max_query(weighted, TIE_BREAKER)

    def _some(self, parts: tuple[Node, ...]) -> Query:
        by_rarity = sorted(parts, key=self.frequency)
        covered = count = 0
        while count < len(parts) and covered < CANDIDATES:
            covered += self.frequency(by_rarity[count])
            count += 1
        queries = [self(part) for part in by_rarity]
        return _boolean([_boolean(should=queries[:count])], queries[count:])


def literal(text: str) -> str:
    return "".join(f"\\x{{{ord(character):x}}}" for character in text)


def _merged(frequencies: list[int]) -> int:
    """Records with one form of a word often have another too, so the others count half."""
    return (sum(frequencies) + max(frequencies, default=0)) // 2


def _boolean(must: Sequence[Query] = (), should: Sequence[Query] = (), must_not: Sequence[Query] = ()) -> Query:
    if len(must) + len(should) == 1 and not must_not:
        return [*must, *should][0]
    groups = ((Occur.Must, must), (Occur.Should, should), (Occur.MustNot, must_not))
    return Query.boolean_query([(occur, query) for occur, queries in groups for query in queries])
