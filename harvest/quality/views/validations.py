from typing import Any

from django.contrib.admin.models import ADDITION
from django.contrib.auth.decorators import permission_required
from django.core.paginator import Paginator
from django.db.models import Max
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext as _

from harvest.audit import log_change
from harvest.models import Repository
from harvest.quality.forms import ValidationForm
from harvest.quality.models import RuleSet, Validation
from harvest.quality.reports import report_csv, results_of
from harvest.quality.views.pages import page
from harvest.staff import csv_download

TREND_LENGTH = 12


@permission_required("quality.view_validation", raise_exception=True)
def overview(request: HttpRequest) -> HttpResponse:
    listed = Paginator(Repository.objects.all(), 50).get_page(request.GET.get("page"))
    repositories = list(listed)
    runs = Validation.objects.filter(base_url__in=[repository.base_url for repository in repositories])
    latest = Validation.objects.filter(
        pk__in=runs.exclude(score=None).values("base_url", "profile").annotate(last=Max("pk")).values("last")
    )
    in_force = (
        RuleSet.objects.filter(repository__in=repositories).values("repository").annotate(last=Max("pk")).values("last")
    )
    rules = dict(RuleSet.objects.filter(pk__in=in_force).values_list("repository_id", "rules"))
    rows = [
        (repository, [run for run in latest if run.base_url == repository.base_url], len(rules.get(repository.pk, [])))
        for repository in repositories
    ]
    recent = Validation.objects.select_related("repository", "job")[:10]
    return page(request, "overview", _("Metadata quality"), rows=rows, listed=listed, recent=recent)


@permission_required("quality.add_validation", raise_exception=True)
def start(request: HttpRequest) -> HttpResponse:
    form = ValidationForm(
        request.POST if request.method == "POST" else None,
        initial=request.GET.dict(),
        may_reach_private=request.user.has_perm("harvest.add_repository"),
    )
    if form.is_valid():
        validation = form.save()
        log_change(request, validation, _("Validate"), ADDITION)
        return redirect(validation)
    return page(
        request,
        "validate",
        _("Validate a repository"),
        form=form,
        repositories=Repository.objects.values_list("slug", "name"),
    )


@permission_required("quality.view_validation", raise_exception=True)
def report(request: HttpRequest, pk: int) -> HttpResponse:
    context = report_context(request, get_object_or_404(Validation, pk=pk))
    links = {"report_route": "quality:report", "csv_route": "quality:csv", "finder": reverse("quality:records")}
    return page(request, "report", _("Validation report"), **context, **links)


def report_context(request: HttpRequest, validation: Validation) -> dict[str, Any]:
    """For quality/_report.html, which also wants to know where its links lead."""
    endpoint, records = results_of(validation)
    runs = list(validation.series()[:TREND_LENGTH])[::-1] if validation.score is not None else []
    trend = [run for run in runs if request.user.has_perm("quality.view_validation", run)]
    return {
        "validation": validation,
        "endpoint": endpoint,
        "records": records,
        "trend": trend,
        "change": (trend[-1].score or 0) - (trend[-2].score or 0) if len(trend) > 1 else None,
        "has_findings": validation.findings.exists(),
        "endpoint_failures": sum(result.failed for result in endpoint),
        "endpoint_checks": sum(result.checked for result in endpoint),
    }


@permission_required("quality.view_validation", raise_exception=True)
def download(request: HttpRequest, pk: int) -> StreamingHttpResponse:
    return csv_response(request, get_object_or_404(Validation, pk=pk))


def csv_response(request: HttpRequest, validation: Validation) -> StreamingHttpResponse:
    return csv_download(f"validation-{validation.pk}", report_csv(validation, request.GET.get("check", "")))
