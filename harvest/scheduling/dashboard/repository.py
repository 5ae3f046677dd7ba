"""One repository over time, and the reason for its interval."""

from datetime import datetime

import django_filters
from django import forms
from django.core.paginator import Paginator
from django.db.models import Sum
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from access_log.visits import uncollected
from harvest.models import Job
from harvest.scheduling import plans
from harvest.scheduling.dashboard import charts, pages, reasons, words
from harvest.scheduling.models import Adjustment, Options, Plan

ROWS_A_PAGE, WINDOWS_DRAWN, MOST_MARKS = 15, 60, 1000


class WindowFilters(pages.Filters):
    since = django_filters.DateFilter(
        "window__ended_at", "date__gte", label=_("From"), widget=forms.DateInput({"type": "date"})
    )
    until = django_filters.DateFilter(
        "window__ended_at", "date__lte", label=_("To"), widget=forms.DateInput({"type": "date"})
    )


@pages.for_operators
def show(request: HttpRequest, slug: str) -> HttpResponseBase:
    plan = get_object_or_404(Plan.objects.select_related("repository"), repository__slug=slug)
    history = plan.repository.adjustments.select_related("window").order_by("-window_id")
    filters = WindowFilters(request.GET, history)
    steps = list(filters.rows)
    if pages.wants_csv(request):
        header = ["window_start", "window_end", "dqt", "e", "reference_e", "w", "d", "l", "ar"]
        header += ["u_seconds", "h_seconds", "c_seconds", "interval_seconds", "guards"]
        figures = [name.removesuffix("_seconds") for name in header[2:-1]]
        rows = (
            [s.window.started_at, s.window.ended_at, *(getattr(s, f) for f in figures), words.guard_names(s.guards)]
            for s in steps
        )
        return pages.export(slug, filters.errors, header, rows)

    options = Options.current()
    rhythm, gap = plans.load(Plan.objects.filter(pk=plan.pk))[0].rhythm, options.rules.burst_gap
    last, before = [*history[:2], None, None][:2]
    # Most windows change nothing, so the one that last did is the likelier answer to "why?".
    turn = history.exclude(w=1).first()
    demand = Plan.objects.active().aggregate(total=Sum("demand", default=0))["total"]
    drawn = steps if filters.form.has_changed() else steps[:WINDOWS_DRAWN]
    end = drawn[0].window.ended_at if drawn and drawn[0] != last else timezone.now()
    return pages.render(
        request,
        "repository",
        plan.repository.name,
        plan=plan,
        options=options,
        filters=filters,
        last=last,
        before=before if last and before and abs(last.u / before.u - 1) > reasons.NOTICEABLE else None,
        reason=reasons.reason(last) if last else [],
        turn=turn if turn != last else None,
        turn_reason=reasons.reason(turn) if turn else [],
        in_force=reasons.in_force(plan, options, last, demand, has_habit=rhythm.profile(gap) is not None),
        visits=plan.new_visits + uncollected(plan.pk),
        page=Paginator(steps, ROWS_A_PAGE).get_page(request.GET.get("page")),
        **(_charts(plan, drawn[::-1], end, rhythm.updates(gap).tolist()) if drawn else {}),
    )


def _charts(plan: Plan, steps: list[Adjustment], end: datetime, updates: list[float]) -> dict[str, str]:
    start = steps[0].window.started_at
    span = [start.timestamp(), end.timestamp()]
    harvests = plan.repository.jobs.harvests().filter(status=Job.Status.DONE, finished_at__range=(start, end))
    changes = [time for time in updates if span[0] <= time <= span[1]]

    def over_time(figure: str) -> list[tuple[datetime, float]]:
        return [(step.window.ended_at, getattr(step, figure)) for step in steps]

    is_overridden = any(abs(step.interval - step.c) > 1 for step in steps)
    return {
        "periods_chart": charts.chart(
            "time",
            "period",
            charts.series(_("C, interval"), "line", "main", over_time("c")),
            charts.series(_("H, first adjustment"), "thin", "violet", over_time("h")),
            charts.series(_("U, update period"), "dashed", "grey", over_time("u")),
            charts.series(_("In force"), "line", "green", over_time("interval") if is_overridden else []),
            charts.series(
                _("Harvests"),
                "marks",
                "main",
                [(t, 1) for t in harvests.values_list("finished_at", flat=True)[:MOST_MARKS]],
            ),
            charts.series(_("Changes"), "marks", "warm", [(time, 0) for time in changes[-MOST_MARKS:]]),
            span=span,
        ),
        "demand_chart": charts.chart(
            "time", "percent", charts.series(_("E, share of visits"), "area", "green", over_time("e")), span=span
        ),
    }
