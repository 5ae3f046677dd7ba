"""Facets and chips as a page shows them. Each is a link to another state."""

from typing import NamedTuple

from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise

from search.charts import Histogram, year_histogram
from search.documents import MAX_VALUE
from search.fields import FACETS
from search.index.reader import Count
from search.labels import labels
from search.query.parser import parse_years
from search.state import SearchState

SHOWN = 5
MOST = 50


class Choice(NamedTuple):
    label: str
    query_string: str
    total: int | None = None
    is_chosen: bool = False


class Group(NamedTuple):
    label: StrOrPromise
    shown: list[Choice]
    more: list[Choice]


class Years(NamedTuple):
    histogram: Histogram | None
    first: int | None
    last: int | None
    others: SearchState  # what the form of years must carry along


def groups(state: SearchState, facets: dict[str, list[Count]]) -> dict[str, Group | Years]:
    found: dict[str, Group | Years] = {}
    for name, counts in facets.items():
        chosen = state.chosen(name)
        if name == "year" and (counts or chosen):
            span = parse_years(chosen[0]) if len(chosen) == 1 else None
            first, last = (span.first, span.last) if span else (None, None)
            found[name] = Years(year_histogram(counts, state), first, last, state.without(name))
        elif counts:
            totals = {value: count for value, count in counts if len(value) <= MAX_VALUE}
            values = sorted(totals, key=lambda value: value not in chosen)[:MOST]
            choices = [
                Choice(text, state.toggled(name, value).query_string, totals[value], value in chosen)
                for value, text in labels(name, values).items()
            ]
            # "One more" would take the room of the value itself.
            cut = len(choices) if len(choices) <= SHOWN + 1 else max(SHOWN, len(chosen))
            found[name] = Group(FACETS[name].label, choices[:cut], choices[cut:])
    return found


def chips(state: SearchState) -> list[tuple[StrOrPromise, Choice]]:
    found = [
        (facet.label, Choice(text, state.toggled(name, value).query_string))
        for name, facet in FACETS.items()
        for value, text in labels(name, state.chosen(name)).items()
    ]
    if state.starts:
        found.append((_("Title begins with"), Choice(state.starts, state.but(starts="").query_string)))
    return found
