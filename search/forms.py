import re
from collections.abc import Iterable
from copy import copy
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from search.fields import BASIC_FACETS, FACETS, SORTS, TEXT_FIELDS
from search.models import Collection
from search.query.parser import MAX_LENGTH, QUOTES, parse, parse_years, self_contained, unquoted
from search.state import DEFAULT_SIZE, MAX_DEPTH, MAX_SIZE, SearchState

MAX_FILTERS = 50
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ufffe\uffff]")


class TypedText(forms.CharField):
    def to_python(self, value: Any) -> str:
        """Pasted text brings line breaks and control characters along."""
        return " ".join(_UNPRINTABLE.sub(" ", super().to_python(value) or "").split())


class Values(forms.Field):
    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[str]:
        values = [value] if isinstance(value, str) else value or []
        return list(dict.fromkeys(each.replace("\0", " ") for each in values if each))


class SearchForm(forms.Form):
    """Reads a search from a URL's parameters."""

    q = TypedText(required=False)
    collection = TypedText(label=_("Collection"), required=False)  # any of several, with commas between them
    starts = TypedText(label=_("First letters"), required=False, max_length=20)
    year_from = forms.IntegerField(label=_("From year"), required=False, min_value=0, max_value=9999)
    year_to = forms.IntegerField(label=_("To year"), required=False, min_value=0, max_value=9999)
    sort = forms.ChoiceField(label=_("Sort by"), required=False, choices=[(name, name) for name in SORTS])
    page = forms.IntegerField(label=_("Page"), required=False, min_value=1)
    size = forms.IntegerField(label=_("Results per page"), required=False, min_value=0, max_value=MAX_SIZE)
    after = forms.IntegerField(required=False, min_value=0, max_value=2**62)

    def __init__(self, *args: Any, collections: Iterable[str] | None = None, **kwargs: Any) -> None:
        """Several forms may share the `collections` that there are, by slug."""
        super().__init__(*args, **kwargs)
        self._collections = Collection.slugs() if collections is None else collections
        self.fields.update({name: Values(required=False) for name in FACETS})

    def clean_q(self) -> str:
        parse(self.cleaned_data["q"])
        return self.cleaned_data["q"]

    def clean_collection(self) -> str:
        slugs = list(dict.fromkeys(filter(None, self.cleaned_data["collection"].split(","))))
        _refuse_too_many(len(slugs))
        if slugs and not set(self._collections).issuperset(slugs):
            raise ValidationError(_("There is no such collection."))
        return ",".join(slugs)

    def clean_year(self) -> list[str]:
        if not all(map(parse_years, self.cleaned_data["year"])):
            raise ValidationError(_("Give a year such as 2020, or a range such as 2010..2020."))
        return self.cleaned_data["year"]

    def clean(self) -> None:
        data = self.cleaned_data
        if (data.get("page") or 1) * (data.get("size") or DEFAULT_SIZE) > MAX_DEPTH:
            raise ValidationError(
                _("Only the first %(limit)s results can be paged through. Please narrow the search or sort it."),
                params={"limit": f"{MAX_DEPTH:,}"},
            )
        _refuse_too_many(sum(len(data.get(name, ())) for name in FACETS))

    def state(self) -> SearchState:
        data = self.cleaned_data
        first, last = ("" if data[name] is None else data[name] for name in ("year_from", "year_to"))
        if first != "" or last != "":
            data = data | {"year": [str(first) if first == last else f"{first}..{last}"]}
        return SearchState(
            q=data["q"],
            filters=tuple((name, value) for name in FACETS for value in data[name]),
            collection=data["collection"],
            starts=data["starts"],
            sort="id" if data["after"] is not None else data["sort"] or "relevance",
            page=data["page"] or 1,
            size=DEFAULT_SIZE if data["size"] is None else data["size"],
            after=data["after"],
        )


class AdvancedForm(forms.Form):
    """Writes a query for a reader who would rather not learn its syntax."""

    every = TypedText(label=_("All of these words"), required=False, max_length=MAX_LENGTH)
    phrase = TypedText(label=_("This exact phrase"), required=False, max_length=MAX_LENGTH)
    some = TypedText(label=_("Any of these words"), required=False, max_length=MAX_LENGTH)
    none = TypedText(label=_("None of these words"), required=False, max_length=MAX_LENGTH)

    def __init__(self, *args: Any, choices: dict[str, list[tuple[str, str]]], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.label_suffix = ""
        for name, field in TEXT_FIELDS.items():
            self.fields[name] = TypedText(label=field.label, required=False, max_length=MAX_LENGTH)
        for name in ("year_from", "year_to"):
            self.fields[name] = copy(SearchForm.base_fields[name])
        for name, values in choices.items():
            options = [("", _("Any")), *values]
            self.fields[name] = forms.CharField(
                label=FACETS[name].label, required=False, widget=forms.Select(None, options)
            )

    def parameters(self) -> dict[str, Any]:
        data = self.cleaned_data
        phrase = unquoted(data["phrase"])
        in_fields = {name: self_contained(data[name]) for name in TEXT_FIELDS}
        parts = [
            self_contained(data["every"]),
            phrase and f'"{phrase}"',
            data["some"] and f"({' OR '.join(_terms(data['some']))})",
            *(f"{name}:({text})" if " " in text else f"{name}:{text}" for name, text in in_fields.items() if text),
            *(f"NOT {term}" for term in _terms(data["none"])),
        ]
        others = {name: data.get(name) for name in ("year_from", "year_to", *BASIC_FACETS)}
        return {name: value for name, value in {"q": " ".join(filter(None, parts)), **others}.items() if value}


def _refuse_too_many(filters: int) -> None:
    if filters > MAX_FILTERS:
        raise ValidationError(_("Please choose at most %(limit)s filters."), params={"limit": MAX_FILTERS})


def _terms(text: str) -> list[str]:
    """Words and quoted phrases, without the operators that a reader may have typed between them."""
    terms = re.findall(f"[{QUOTES}][^{QUOTES}]+[{QUOTES}]|[^\\s(){QUOTES}]+", text)
    return [term for term in terms if term not in ("AND", "OR", "NOT")]
