from typing import Any
from urllib.parse import unquote

from django.contrib import messages
from django.contrib.auth.decorators import permission_required
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from lxml import etree

from harvest.audit import DECIDED, log_change, signed
from harvest.bulk import batches
from harvest.metadata.fields import FIELDS
from harvest.metadata.formats import read_fields
from harvest.models import Job, Original, Record, Repository, Retry
from harvest.oai.xml import parse_element
from harvest.quality.forms import ReasonForm
from harvest.quality.takedowns import put_back, take_down
from harvest.quality.views.pages import page, shown
from harvest.records import TAKEN_DOWN

# Each decision's permission, name and effect.
DECISIONS = {
    "take-down": (
        "quality.take_down_record",
        gettext_lazy("Take down"),
        gettext_lazy(
            "It leaves the portal, the API, OAI-PMH and dumps at once, and stays out whatever the repository "
            "sends. You can put it back."
        ),
    ),
    "erase": (
        "quality.erase_record",
        gettext_lazy("Take down and erase"),
        gettext_lazy(
            "It is taken down, and its originals are deleted and never stored again. Only its identifier and its "
            "history remain. Earlier backups still hold it."
        ),
    ),
    "put-back": (
        "quality.take_down_record",
        gettext_lazy("Put back"),
        gettext_lazy(
            "It is public again, if the repository still offers it. If it was erased, a sweep fetches it anew."
        ),
    ),
}


@permission_required("quality.view_recordhistory", raise_exception=True)
def find(request: HttpRequest) -> HttpResponse:
    identifier = request.GET.get("identifier", "").replace("\0", "").strip()
    found = records_named(identifier, Repository.objects.all()) if identifier else []
    if len(found) == 1:
        return redirect("quality:record", found[0].public_id)
    waiting = Retry.objects.filter(oai_identifier=identifier).select_related("store__repository") if identifier else []
    taken_down = Record.objects.filter(status__in=TAKEN_DOWN).select_related("repository").order_by("-pk")
    listed = Paginator(taken_down, 50).get_page(request.GET.get("page")) if "down" in request.GET else None
    return page(
        request, "records", _("Record history"), identifier=identifier, found=found, waiting=waiting, listed=listed
    )


def records_named(text: str, among: QuerySet[Repository]) -> list[Record]:
    """By the repository's OAI identifier, or by our id, alone or at the end of a URL or of our own OAI identifier."""
    ids = [Record.public_id_for(slug, text) for slug in among.values_list("slug", flat=True)]
    ids.append(unquote(text).replace("\0", "").partition("?")[0].rstrip("/").rpartition("/")[2].rpartition(":")[2])
    return [
        record
        for some in batches(ids)
        for record in Record.objects.filter(public_id__in=some, repository__in=among).select_related("repository")
    ]


@permission_required("quality.view_recordhistory", raise_exception=True)
def history(request: HttpRequest, public_id: str) -> HttpResponse:
    record = get_object_or_404(Record.objects.select_related("repository"), public_id=public_id)
    decisions = [
        (action, DECISIONS[action][1]) for action in _open_to(record) if request.user.has_perm(DECISIONS[action][0])
    ]
    return page(request, "record", _("Record history"), decisions=decisions, **history_context(request, record))


def history_context(request: HttpRequest, record: Record) -> dict[str, Any]:
    """For quality/_history.html."""
    originals = list(record.originals.select_related("store").order_by("-store__is_primary", "store__prefix"))
    wanted = request.GET.get("format")
    original = next((each for each in originals if each.store.prefix == wanted), originals[0] if originals else None)
    listed = Paginator(record.changes.order_by("-pk"), 50).get_page(request.GET.get("page"))
    jobs = Job.objects.in_bulk([change.job_id for change in listed if change.job_id])
    # The reasons for decisions are for those who may see every record's history, not only their own records'.
    hidden = () if request.user.has_perm("quality.view_recordhistory") else DECIDED
    return {
        "record": record,
        "cleaned": shown(record.description),
        "originals": originals,
        "original": original,
        "listed": listed,
        "changes": [(each, "" if each.cause in hidden else each.note, jobs.get(each.job_id)) for each in listed],
        **(_read(original) if original else {}),
    }


def _read(original: Original) -> dict[str, object]:
    root = parse_element(original.xml)
    raw = {_(FIELDS[name]): values for name, values in read_fields(root).items()}
    etree.indent(root)
    return {"xml": etree.tostring(root, encoding="unicode"), "raw": raw}


def _open_to(record: Record) -> list[str]:
    if record.status == Record.Status.ERASED:
        return ["put-back"]
    return ["put-back" if record.status == Record.Status.DOWN else "take-down", "erase"]


def decide(request: HttpRequest, public_id: str, action: str) -> HttpResponse:
    if action not in DECISIONS:
        raise Http404
    permission, name, effect = DECISIONS[action]
    if not request.user.has_perm(permission):
        raise PermissionDenied
    record = get_object_or_404(Record, public_id=public_id)
    if action not in _open_to(record):
        return redirect("quality:record", public_id)
    form = ReasonForm(request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return page(request, "decide", name, record=record, form=form, effect=effect, action=action)
    note = signed(request, form.cleaned_data["reason"])
    was_erased = record.status == Record.Status.ERASED
    if action == "put-back":
        put_back(record, note)
    else:
        take_down(record, note, erase=action == "erase")
    log_change(request, record, name)
    record.refresh_from_db()
    if action == "put-back" and was_erased and record.repository.status != Repository.Status.RETIRED:
        messages.success(request, _("The record will be back when a sweep has fetched it again."))
    else:
        messages.success(request, _("The record is now %s.") % record.get_status_display())
    return redirect("quality:record", public_id)
