"""The page on which staff split a work or join two."""

import re
from contextlib import suppress
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import permission_required
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods

from harvest.audit import log_change
from harvest.models import Record
from harvest.staff import staff_page
from search import hints
from search.forms import TypedText
from search.index.reader import IndexUnavailable, snapshot
from search.works import decisions
from search.works.copies import copies_of
from search.works.models import Decision, Progress

DONE = {
    "split": _("%(other)s was split off."),
    "join": _("%(other)s was joined to %(record)s."),
    "forget": _("%(other)s is left to the rules again."),
}


class DecisionForm(forms.Form):
    action = forms.ChoiceField(choices=[(name, name) for name in DONE])
    other = TypedText(max_length=2000, error_messages={"required": _("Give the address or the id of a record.")})

    def __init__(self, data: Any, record: Record) -> None:
        super().__init__(data)
        self.record = record

    def clean_other(self) -> Record:
        text = self.cleaned_data["other"]
        public_id = found[1] if (found := re.search(r"/(?:records|works)/([\w-]+)", text)) else text
        if not (other := Record.objects.live().filter(public_id=public_id).first()):
            raise ValidationError(_("No public record has this address or id."))
        if other == self.record and self.cleaned_data.get("action") == "join":
            raise ValidationError(_("That is this very record."))
        return other


@permission_required("works.view_decision", raise_exception=True)
@require_http_methods(["GET", "HEAD", "POST"])
def work(request: HttpRequest, public_id: str) -> HttpResponse:
    may_decide = request.user.has_perm("works.change_decision")
    if request.method == "POST" and not may_decide:
        raise PermissionDenied
    record = get_object_or_404(Record.objects.live(), public_id=public_id)
    form = DecisionForm(request.POST if request.method == "POST" else None, record)
    if form.is_valid():
        _decide(request, record, **form.cleaned_data)
        return redirect(request.path)
    copies, similar = copies_of(record), []
    with suppress(IndexUnavailable):
        [similar] = hints.similar([record], snapshot())
    decided = Decision.objects.in_bulk([each.pk for each in (*copies, *similar)])
    context = {
        "title": _("Split or join"),
        "record": record,
        "copies": [(each, decided.get(each.pk)) for each in copies],
        "similar": [(each, decided.get(each.pk)) for each in similar],
        "is_waiting": not Progress.objects.filter(position__gte=max(each.last_change for each in copies)).exists(),
        "may_decide": may_decide,
        "form": form,
    }
    return staff_page(request, "search/work.html", context)


@transaction.atomic
def _decide(request: HttpRequest, record: Record, action: str, other: Record) -> None:
    message = DONE[action] % {"record": record.public_id, "other": other.public_id}
    if action == "join":
        decisions.join(record, other, message)
    else:
        (decisions.split if action == "split" else decisions.forget)(other, message)
    log_change(request, other, message)
    messages.success(request, message)
