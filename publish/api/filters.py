"""The parameters of lists, and reading a list by cursor."""

from typing import Any, TypeVar

import django_filters
from django import forms
from django.db.models import F, Model, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from harvest.export import with_works
from harvest.models import Record, Repository
from harvest.oai.datestamps import parse_datestamp
from publish.api.replies import valid
from search.models import Collection

Item = TypeVar("Item", bound=Model)
DEFAULT_SIZE, MAX_SIZE = 100, 1000


class PageForm(forms.Form):
    size = forms.IntegerField(
        required=False, min_value=1, max_value=MAX_SIZE, initial=DEFAULT_SIZE, help_text=_("Results on a page.")
    )
    cursor = forms.IntegerField(
        required=False, min_value=0, max_value=2**53, help_text=_("The next_cursor of the page before.")
    )

    def page(self, items: QuerySet[Item], key: str = "id") -> tuple[list[Item], bool]:
        """The page's items, in the order of their unique `key`, and whether more follow."""
        size = self.cleaned_data["size"] or DEFAULT_SIZE
        found = list(items.filter(**{f"{key}__gt": self.cleaned_data["cursor"] or 0}).order_by(key)[: size + 1])
        return found[:size], len(found) > size


class MomentField(forms.CharField):
    """ISO 8601, and UTC unless it says otherwise. Django's own field follows the caller's language and our zone."""

    def to_python(self, value: Any) -> Any:
        if not (text := super().to_python(value)):
            return None
        if moment := parse_datestamp(text):
            return moment
        raise forms.ValidationError(_("Give a date or time in ISO 8601, such as 2026-01-31T12:00:00Z."))


class ChangesForm(PageForm):
    since = MomentField(required=False, help_text=_("Start at this date or time (ISO 8601; UTC unless it has a zone)."))


class RecordFilter(django_filters.FilterSet):
    repository = django_filters.ModelChoiceFilter(
        queryset=Repository.objects.all(),
        to_field_name="slug",
        help_text=_("A repository's slug."),
        error_messages={"invalid_choice": _("No repository has this slug.")},
    )
    collection = django_filters.ModelChoiceFilter(
        queryset=Collection.objects.all(),
        to_field_name="slug",
        method="in_collection",
        help_text=_("A collection's slug."),
        error_messages={"invalid_choice": _("No collection has this slug.")},
    )

    class Meta:
        model = Record
        fields: list[str] = []

    def in_collection(self, records: QuerySet[Any], name: str, collection: Collection) -> QuerySet[Any]:
        members = records.filter(memberships__collection=collection, memberships__is_current=True)
        # The same number as the id, but SQLite would sort the whole collection to order it by that.
        return members.annotate(place=F("memberships__record_id"))


def chosen_records(request: HttpRequest) -> QuerySet[Any]:
    """The live records of the request's repository and collection. Read them by `place`, which is their id."""
    live = with_works(Record.objects.live()).annotate(place=F("id")).prefetch_related("repository")
    chosen = RecordFilter(request.GET, live)
    valid(chosen.form)
    return chosen.qs
