from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any
from urllib.parse import quote_plus

DEFAULT_SIZE = 20
MAX_SIZE = 100
# The engine holds every hit up to the page asked for. Deeper reading goes by cursor.
MAX_DEPTH = 10_000


@dataclass(frozen=True)
class SearchState:
    """All that says which results a page shows. `SearchForm` makes one, and it makes every link."""

    q: str = ""
    filters: tuple[tuple[str, str], ...] = ()  # (facet, value): any value of a facet, and all facets
    collection: str = ""
    starts: str = ""  # how the title begins
    sort: str = "relevance"
    page: int = 1
    size: int = DEFAULT_SIZE
    after: int | None = None  # the cursor, when sorted by id

    def chosen(self, facet: str) -> list[str]:
        return [value for name, value in self.filters if name == facet]

    def but(self, **changes: Any) -> "SearchState":
        """Another search, from its first page unless a page is given."""
        return replace(self, **{"page": 1, "after": None, **changes})

    def toggled(self, facet: str, value: str) -> "SearchState":
        others = tuple(pair for pair in self.filters if pair != (facet, value))
        return self.but(filters=others if others != self.filters else (*others, (facet, value)))

    def without(self, facet: str) -> "SearchState":
        return self.but(filters=tuple(pair for pair in self.filters if pair[0] != facet))

    @property
    def parameters(self) -> list[tuple[str, str]]:
        names = ("collection", "starts", "sort", "size", "page", "after")
        changed = [(name, str(getattr(self, name))) for name in names if getattr(self, name) != getattr(_BLANK, name)]
        return [*([("q", self.q)] if self.q else []), *self.filters, *changed]

    @property
    def query_string(self) -> str:
        return "&".join(map(_encoded, self.parameters))


@lru_cache(maxsize=256)
def _encoded(parameter: tuple[str, str]) -> str:
    """A page has a hundred links, which differ in one parameter."""
    return f"{parameter[0]}={quote_plus(parameter[1])}"


_BLANK = SearchState()
