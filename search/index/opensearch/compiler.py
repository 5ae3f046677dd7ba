"""From a query tree to OpenSearch's query language. No text is ever read as syntax."""

from collections.abc import Sequence
from typing import Any

from search.fields import TEXT_FIELDS
from search.index.forms import LONGEST_PREFIX, OTHER_FORM, TIE_BREAKER, USUAL_FIELDS, beginning, is_english
from search.index.opensearch.schema import ANYWHERE, stem_field
from search.query.tree import And, Fuzzy, Node, Not, Or, Phrase, Prefer, Prefix, Range, Some, Value, Word
from search.text import stems, with_and_without_article

# So many words and phrases of a query are scored field by field, and the rest in all fields as one.
MOST_WEIGHED = 24

Query = dict[str, Any]


class Compiler:
    """For one query. `optional` names the optional text fields that the index has."""

    def __init__(self, optional: Sequence[str], is_scored: bool) -> None:
        self._optional = optional
        self._left_to_weigh = MOST_WEIGHED if is_scored else 0

    def __call__(self, node: Node) -> Query:
        match node:
            case Word():
                return self._word(node)
            case Phrase(words, field):
                kind = "phrase_prefix" if node.is_prefix else "phrase"
                return _in_fields(kind, " ".join(words), self._weights(field))
            case Prefix(text, field):
                names = [field] if field else [ANYWHERE, *self._optional]
                starts = [{"prefix": {name: text[:LONGEST_PREFIX]}} for name in names]
                return _any([*starts, self._word(Word(text, field))])
            case Fuzzy(text, distance):
                return {"fuzzy": {ANYWHERE: {"value": text, "fuzziness": distance, "rewrite": "constant_score"}}}
            case Value(field, values, True):
                return _any([{"regexp": {field: beginning(str(value), literal)}} for value in values])
            case Value(field, values):
                return {"terms": {field: values}}
            case Range(field, first, last):
                return {"range": {field: {"gte": first, "lte": last}}}
            case And(parts):
                must = [self(part) for part in parts if not isinstance(part, Not)]
                must_not = [self(part.part) for part in parts if isinstance(part, Not)]
                return {"bool": {"must": must or [{"match_all": {}}], "must_not": must_not}}
            case Not():
                return self(And((node,)))
            case Or(parts) | Some(parts):
                return _any([self(part) for part in parts])
            case Prefer(part, preferred):
                should = [{"bool": {"must": self(each), "boost": weight}} for each, weight in preferred]
                return {"bool": {"must": self(part), "should": should}}
        raise TypeError(node)

    def _weights(self, field: str | None) -> dict[str, float]:
        names = [field] if field else [*(USUAL_FIELDS if self._left_to_weigh > 0 else [ANYWHERE]), *self._optional]
        self._left_to_weigh -= 1
        return {name: TEXT_FIELDS[name].weight if name in TEXT_FIELDS else 1 for name in names}

    def _word(self, word: Word) -> Query:
        is_weighed, weights = self._left_to_weigh > 0, self._weights(word.field)
        if not is_english(word.text):
            forms = with_and_without_article(word.text)
            if len(forms) > 1 and not is_weighed:
                return _any([{"terms": {name: forms}} for name in weights])
            shares = {form: 1 if form == word.text else OTHER_FORM for form in forms}
            return _any([_in_fields("cross_fields", form, weights, share) for form, share in shares.items()])
        stemmed = {name: weight for name, weight in weights.items() if name == ANYWHERE or TEXT_FIELDS[name].is_stemmed}
        exact = {name: weight for name, weight in weights.items() if name not in stemmed}
        if ANYWHERE in weights:
            exact |= {name: TEXT_FIELDS[name].weight for name in USUAL_FIELDS if not TEXT_FIELDS[name].is_stemmed}
        if is_weighed:  # the form that was typed earns the rest of the score
            exact |= {name: weight * (1 - OTHER_FORM) for name, weight in stemmed.items()}
        twins = {stem_field(name): weight * OTHER_FORM for name, weight in stemmed.items()}
        asked = (stems([word.text])[0], twins), (word.text, exact)
        return _any([_in_fields("cross_fields", text, fields) for text, fields in asked if fields])


def literal(text: str) -> str:
    # A backslash before a letter would name a class.
    return "".join(character if character.isalnum() else f"\\{character}" for character in text)


def _in_fields(kind: str, text: str, weights: dict[str, float], boost: float = 1) -> Query:
    """With "cross_fields" a word is equally rare in all, or the field where it is rarest would outrank the title."""
    fields = [f"{name}^{weight:.3f}" for name, weight in weights.items()]
    return {"multi_match": {"type": kind, "query": text, "fields": fields, "tie_breaker": TIE_BREAKER, "boost": boost}}


def _any(queries: list[Query]) -> Query:
    if len(queries) == 1:
        return queries[0]
    return {"bool": {"should": queries}} if queries else {"match_none": {}}
