"""Keeps a text that may no longer be used from finding its work while the index still holds it."""

from dataclasses import replace

from django.db import connection

from harvest.models import Change
from search.fulltext.passages import FIELD
from search.index.forms import USUAL_FIELDS
from search.index.reader import Snapshot
from search.query.tree import EVERYTHING, NOTHING, And, Node, Not, Or, Text, Value, any_of

MOST_EDITED = 10_000


def by_usable_text(query: Node, doubts: list[Value]) -> Node:
    """A condition: a work whose text is in doubt must match `query` by its metadata alone."""
    return any_of([Not(any_of(doubts)), _in_metadata(query)]) if doubts else EVERYTHING


def texts_in_doubt(index: Snapshot) -> list[Value]:
    """Of repositories switched off but not yet cleared, and of records edited (perhaps closed) since the commit."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT r.slug FROM fulltext_switch s JOIN harvest_repository r ON r.id = s.repository_id"
            " WHERE NOT s.is_on AND EXISTS (SELECT 1 FROM fulltext_document WHERE switch_id = s.repository_id)"
        )
        slugs = tuple(row[0] for row in cursor.fetchall())
        # Second, since clearing a repository turns its documents into edits.
        cursor.execute(
            "SELECT record_id FROM harvest_change WHERE id > %s AND kind = %s AND cause <> %s LIMIT %s",
            [index.position, Change.Kind.UPDATED.value, Change.Cause.COLLECTION.value, MOST_EDITED],
        )
        ids = tuple(row[0] for row in cursor.fetchall())
    doubts = [Value("repository", slugs), Value("id", ids), Value("copy", tuple(map(str, ids)))]
    return [each for each in doubts if each.values]


def _in_metadata(node: Node) -> Node:
    if isinstance(node, And | Or):
        return type(node)(tuple(map(_in_metadata, node.parts)))
    if not isinstance(node, Text):
        return node
    if node.field:
        return NOTHING if node.field == FIELD else node
    return any_of(replace(node, field=name) for name in USUAL_FIELDS)
