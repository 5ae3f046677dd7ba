"""The pages of those who manage a repository."""

from typing import Any

from allauth.core.ratelimit import consume_or_429
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from harvest.audit import log_change, signed
from harvest.harvesting.requests import request_harvest
from harvest.models import Record, Repository, Retry
from harvest.quality.forms import ReasonForm
from harvest.quality.models import Validation
from harvest.quality.requests import request_validation
from harvest.quality.takedowns import take_down
from harvest.quality.views.records import history_context, records_named
from harvest.quality.views.validations import csv_response, report_context
from harvest.records import TAKEN_DOWN
from harvest.scheduling.dashboard.pages import export
from harvest.scheduling.models import Plan
from sp_portal.accounts.proposals import GuidelineForm
from sp_portal.accounts.roles import managed_by
from sp_portal.accounts.usage import history_of, visits_by_day
from sp_portal.accounts.views.access import permitted, posted, require

SHOWN = 10
RECORDS_SHOWN = 25


def _page(request: HttpRequest, name: str, repository: Repository | None, **context: Any) -> HttpResponse:
    return render(request, f"accounts/manage/{name}.html", {"repository": repository, "tab": name} | context)


@login_required
def repositories(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/manage/repositories.html", {"repositories": managed_by(request.user)})


@permitted("harvest.view_repository", Repository)
def status(request: HttpRequest, repository: Repository) -> HttpResponse:
    return _page(
        request,
        "status",
        repository,
        jobs=list(repository.jobs.harvests()[:SHOWN]),
        due_at=Plan.objects.active().filter(repository=repository).values_list("due_at", flat=True).first(),
        validation=repository.validations.exclude(score=None).first(),
        usage=history_of(repository),
        retries=Retry.objects.filter(store__repository=repository).order_by("-pk")[:SHOWN],
        may_harvest=request.user.has_perm("harvest.add_job", repository),
    )


@permitted("harvest.add_job", Repository)
@require_POST
def harvest(request: HttpRequest, repository: Repository) -> HttpResponse:
    if refusal := consume_or_429(request, action="ask_repository", key=repository.slug):
        return refusal
    if request_harvest(repository, sweep="sweep" in request.POST):
        log_change(request, repository, _("Sweep now") if "sweep" in request.POST else _("Harvest now"))
        messages.success(request, _("The harvest is queued."))
    else:
        messages.error(request, _("It is %s, so it cannot be harvested.") % repository.get_status_display())
    return redirect("accounts:repository", repository.slug)


@permitted("quality.view_validation", Repository)
def quality(request: HttpRequest, repository: Repository) -> HttpResponse:
    last = repository.validations.first()
    may_validate = request.user.has_perm("quality.add_validation", repository) and not (last and last.is_running)
    form = GuidelineForm(posted(request), initial={"profile": last and last.profile})
    if request.method == "POST":
        require(request, "quality.add_validation", repository)
    if form.is_valid():
        if may_validate:
            if refusal := consume_or_429(request, action="ask_repository", key=repository.slug):
                return refusal
            request_validation(form.cleaned_data["profile"], repository)
            log_change(request, repository, _("Validate"))
        return redirect("accounts:quality", repository.slug)
    context = report_for(request, last) if last else {}
    return _page(request, "quality", repository, form=form if may_validate else None, **context)


@permitted("quality.view_validation", Validation)
def report(request: HttpRequest, validation: Validation) -> HttpResponse:
    if not validation.repository and (proposal := validation.proposals.first()):
        return redirect(proposal)
    if not validation.repository:
        return redirect(validation)
    return _page(request, "quality", validation.repository, **report_for(request, validation))


def report_for(request: HttpRequest, validation: Validation) -> dict[str, Any]:
    links = {"report_route": "accounts:report", "csv_route": "accounts:csv", "finder": ""}
    if validation.repository:
        links["finder"] = reverse("accounts:records", args=[validation.repository.slug])
    return report_context(request, validation) | links


@permitted("quality.view_validation", Validation)
def failures(request: HttpRequest, validation: Validation) -> HttpResponseBase:
    return csv_response(request, validation)


@permitted("quality.view_recordhistory", Repository)
def records(request: HttpRequest, repository: Repository) -> HttpResponse:
    identifier = request.GET.get("identifier", "").replace("\0", "").strip()
    if identifier and (found := records_named(identifier, Repository.objects.filter(pk=repository.pk))):
        return redirect("accounts:record", found[0].public_id)
    # The condition of the index of tombstones, so that no live record is read.
    gone = repository.records.filter(was_live=True).exclude(status=Record.Status.LIVE)
    listed = gone if "gone" in request.GET else repository.records.all()
    before = request.GET.get("before", "")
    if before.isdecimal() and len(before) < 18:
        listed = listed.filter(last_change__lt=int(before))
    rows = list(listed.order_by("-last_change")[: RECORDS_SHOWN + 1])
    older = rows[RECORDS_SHOWN - 1].last_change if len(rows) > RECORDS_SHOWN else None
    return _page(request, "records", repository, identifier=identifier, records=rows[:RECORDS_SHOWN], older=older)


@permitted("quality.view_recordhistory", Record)
def record(request: HttpRequest, record: Record) -> HttpResponse:
    may_take_down = record.status not in TAKEN_DOWN and request.user.has_perm("quality.take_down_record", record)
    return _page(request, "record", record.repository, may_take_down=may_take_down, **history_context(request, record))


@permitted("quality.take_down_record", Record)
def take_record_down(request: HttpRequest, record: Record) -> HttpResponse:
    form = ReasonForm(posted(request))
    if record.status not in TAKEN_DOWN:
        if not form.is_valid():
            return _page(request, "take_down", record.repository, record=record, form=form)
        take_down(record, signed(request, form.cleaned_data["reason"]))
        log_change(request, record, _("Take down"))
        messages.success(request, _("The record is taken down."))
    return redirect("accounts:record", record.public_id)


@permitted("harvest.view_repository", Repository)
def usage(request: HttpRequest, repository: Repository) -> HttpResponse:
    return _page(request, "usage", repository, usage=history_of(repository))


@permitted("harvest.view_repository", Repository)
def usage_csv(request: HttpRequest, repository: Repository) -> HttpResponseBase:
    rows = ((day.isoformat(), visits) for day, visits in visits_by_day(repository).items())
    return export(f"{repository.slug}-visits", None, ["day", "visits"], rows)
