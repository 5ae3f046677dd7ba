"""What to ask an engine, given what a reader typed."""

from search.query.parser import name_orders
from search.query.tree import (
    And,
    Node,
    Not,
    Or,
    Phrase,
    Prefer,
    Range,
    Some,
    Value,
    Word,
    all_of,
    any_of,
    leaves,
    sought,
)
from search.text import STOP_WORDS, identifier_key, title_key, words

# A whole value scores its weight, and this one is more than any words can score.
CERTAIN = 1000.0
LONGEST_PHRASE = 12
# With fewer words, "cats NOT dogs" is more likely a query than a title.
SHORTEST_TITLE = 4


def matching(tree: Node, text: str) -> Node:
    """A title may hold what reads as syntax ("To be OR NOT to be"), and is still found when pasted."""
    title = _as_title(tree, text) if len(words(text)) >= SHORTEST_TITLE else None
    return any_of([_with_apostrophes(tree), title]) if title else _with_apostrophes(tree)


def ranked(node: Node, text: str) -> Node:
    """Puts first the work with this very title or identifier, then titles and names with these words in a row."""
    typed = tuple(words(text))
    preferred: list[tuple[Node, float]] = [(_titled(text), CERTAIN)]
    preferred += [(part, CERTAIN) for part in leaves(node) if isinstance(part, Value) and part.field == "identifier"]
    if 1 < len(typed) <= LONGEST_PHRASE:
        preferred.append((Phrase(typed, "title"), 0.5))
    preferred += [(name, 1.5) for name in name_orders(text)]
    return Prefer(node, tuple(preferred))


def loosened(tree: Node, text: str) -> Node | None:
    """Matches some of the words, or this very title, however short."""
    near = list(filter(None, [_some_words(tree), _as_title(tree, text)]))
    return any_of(near) if near else None


def _as_title(tree: Node, text: str) -> Node | None:
    if _is_plain(tree) or not (typed := tuple(words(text))):
        return None
    # The key covers only the start of a long title, and must not excuse a record from what is typed after it.
    return all_of([_titled(text), Phrase(typed, "title")])


def _titled(text: str) -> Node:
    return Value("title_hash", (identifier_key(title_key(text)),))


def _some_words(tree: Node) -> Node | None:
    """What the reader ruled out or tied to a facet still holds."""
    if isinstance(tree, Or) and any(isinstance(part, Value) for part in tree.parts):  # a citation with a DOI
        tree = next((part for part in tree.parts if isinstance(part, And)), tree)
    if not isinstance(tree, And):
        return None
    optional = [part for part in tree.parts if any(sought(part))]
    telling = [part for part in optional if not (isinstance(part, Word) and part.text in STOP_WORDS)]
    if len(optional) < 2 or not telling:
        return None
    return all_of([Some(tuple(telling)), *(part for part in tree.parts if part not in optional)])


def _with_apostrophes(node: Node) -> Node:
    """The index holds O'Brien as two words. Not D'Arcy too, or "data" would find D. Ata."""
    if isinstance(node, And | Or):
        return type(node)(tuple(map(_with_apostrophes, node.parts)))
    if isinstance(node, Word) and node.field in (None, "creator") and node.text[0] == "o" and len(node.text) > 4:
        return any_of([node, Phrase(("o", node.text[1:]), "creator")])
    return node


def _is_plain(tree: Node) -> bool:
    parts = tree.parts if isinstance(tree, And) else (tree,)
    return not any(isinstance(part, Not | Or | Value | Range) or getattr(part, "field", None) for part in parts)
