"""The query tree, which knows no engine. Its words are already normalised."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Word:
    """A word in any of its forms. Without a `field`, in any text field."""

    text: str
    field: str | None = None


@dataclass(frozen=True)
class Prefix:
    text: str
    field: str | None = None


@dataclass(frozen=True)
class Fuzzy:
    """Any word within this many edits."""

    text: str
    distance: int


@dataclass(frozen=True)
class Phrase:
    """One or more words, in exactly these forms and in this order."""

    words: tuple[str, ...]
    field: str | None = None
    is_prefix: bool = False  # the last of two or more words is only a beginning


@dataclass(frozen=True)
class Value:
    """A keyword field has one of these whole values, or with `is_prefix` begins with one, case and accents aside."""

    field: str
    values: tuple[str, ...] | tuple[int, ...]
    is_prefix: bool = False


@dataclass(frozen=True)
class Range:
    field: str
    first: int | None
    last: int | None


@dataclass(frozen=True)
class And:
    parts: tuple["Node", ...]


@dataclass(frozen=True)
class Or:
    parts: tuple["Node", ...]


@dataclass(frozen=True)
class Some:
    """An `Or` of which only the best matches are wanted, so an engine may pass over the poor ones."""

    parts: tuple["Node", ...]


@dataclass(frozen=True)
class Not:
    part: "Node"


@dataclass(frozen=True)
class Prefer:
    """Matches what `part` does, and ranks higher what also matches a (node, weight) of `preferred`."""

    part: "Node"
    preferred: tuple[tuple["Node", float], ...]


Node = Word | Prefix | Fuzzy | Phrase | Value | Range | And | Or | Some | Not | Prefer
Text = Word | Prefix | Phrase

EVERYTHING = And(())
NOTHING = Or(())


def all_of(nodes: Iterable[Node]) -> Node:
    parts = tuple(dict.fromkeys(part for node in nodes for part in (node.parts if isinstance(node, And) else [node])))
    return parts[0] if len(parts) == 1 else And(parts)


def any_of(nodes: Iterable[Node]) -> Node:
    parts = tuple(dict.fromkeys(nodes))
    return parts[0] if len(parts) == 1 else Or(parts)


def leaves(node: Node) -> Iterator[Node]:
    if isinstance(node, And | Or | Some):
        for part in node.parts:
            yield from leaves(part)
    elif isinstance(node, Not | Prefer):
        yield from leaves(node.part)
    else:
        yield node


def sought(node: Node) -> Iterator[Text]:
    """The words, prefixes and phrases that a match may contain: all but the negated ones."""
    if isinstance(node, Text):
        yield node
    elif isinstance(node, And | Or | Some):
        for part in node.parts:
            yield from sought(part)
    elif isinstance(node, Prefer):
        yield from sought(node.part)
