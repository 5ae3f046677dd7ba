"""Long reads, a query for each page. A single one would hold back the database's clean-up and miss take-downs."""

from collections.abc import Iterator
from typing import TypeVar

from django.db.models import Model, QuerySet

Row = TypeVar("Row", bound=Model)


def pages(rows: QuerySet[Row], size: int, key: str = "pk") -> Iterator[list[Row]]:
    """In the order of `key`, which is a unique, positive number."""
    after = 0
    while page := list(rows.filter(**{f"{key}__gt": after}).order_by(key)[:size]):
        yield page
        after = getattr(page[-1], key)
