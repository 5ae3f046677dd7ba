"""The names that readers see for records and coded values."""

from collections.abc import Iterable

from django.utils.text import Truncator, capfirst
from django.utils.translation import get_language, gettext

from harvest.metadata.coar import ACCESS, TYPES
from harvest.metadata.description import Description
from harvest.metadata.languages import language_name
from harvest.models import Repository

LONGEST_TITLE = 300


def title_of(about: Description, length: int = LONGEST_TITLE) -> str:
    title = about.title or gettext("Untitled")
    return title if len(title) <= length else Truncator(title).chars(length)


def label(facet: str, value: str) -> str:
    if facet == "language" and len(value) == 3:
        return language_name(value, get_language())
    if facet == "type" and value in TYPES:
        return capfirst(gettext(value))
    if facet == "access" and value in ACCESS:
        return capfirst(gettext(ACCESS[value].label))
    if facet == "year":
        return value.replace("..", "–")
    return value


def labels(facet: str, values: Iterable[str]) -> dict[str, str]:
    named = {value: label(facet, value) for value in values}
    if facet == "repository" and named:
        named.update(Repository.objects.filter(slug__in=named).order_by().values_list("slug", "name"))
    return named
