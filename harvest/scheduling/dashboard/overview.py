"""What needs an operator, and what is going on now."""

from datetime import datetime, timedelta

import django_filters
from django.db.models import Count, Min
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from harvest.models import Job, LogHead, LogPosition, Worker
from harvest.scheduling import plans
from harvest.scheduling.core.rules import DAY, Rules
from harvest.scheduling.dashboard import charts, pages
from harvest.scheduling.dashboard.problems import Problem, troubled_plans
from harvest.scheduling.models import Clock, Options, Plan, Window

STOPPED_AFTER = timedelta(minutes=5)
ROWS_SHOWN, WINDOWS_SHOWN = 25, 60
MOST_READ = 300


class ProblemFilters(pages.PlanFilters):
    problem = django_filters.ChoiceFilter(label=_("Problem"), choices=Problem.choices, empty_label=_("any"))


@pages.for_operators
def show(request: HttpRequest) -> HttpResponseBase:
    now, options = timezone.now(), Options.current()
    filters = ProblemFilters(request.GET, troubled_plans(now))
    if pages.wants_csv(request):
        columns = ["repository__slug", "repository__name", "problem", "repository__failures", "failure"]
        columns += ["harvested_at", "changed_at", "due_at"]
        header = ["repository", "name", "problem", "failures", "failure", "last_harvest", "last_change", "due"]
        return pages.export("problems", filters.errors, header, filters.rows.values_list(*columns).iterator())

    counts = dict(filters.queryset.order_by().values_list("problem").annotate(Count("pk")))
    troubled = list(filters.rows.select_related("repository").defer("bursts", "blind")[: ROWS_SHOWN + 1])
    clock = Clock.objects.first()
    windows = list(Window.objects.all()[:WINDOWS_SHOWN])[::-1]
    finished = Job.objects.harvests().filter(status=Job.Status.DONE, finished_at__gt=now - timedelta(days=1))
    indexed = LogPosition.objects.filter(follower="index").aggregate(number=Min("number", default=0))["number"]
    return pages.render(
        request,
        "overview",
        gettext("Overview"),
        options=options,
        filters=filters,
        problems=[(value, label, counts.get(value, 0)) for value, label in Problem.choices],
        troubled=[(plan, Problem(plan.problem).label) for plan in troubled[:ROWS_SHOWN]],
        has_more=len(troubled) > ROWS_SHOWN,
        repositories=Plan.objects.active().count(),
        ticked_at=clock and clock.ticked_at,
        is_stopped=not (clock and clock.ticked_at and now - clock.ticked_at < STOPPED_AFTER),
        window=windows[-1] if windows else None,
        harvests=finished.count(),
        planned=Plan.objects.active().harvests_a_day(),
        budget_miss=_budget_miss(options),
        lag=estimated_lag(options.rules, now),
        backlog=max(LogHead.current() - indexed, 0),
        open_jobs=dict(Job.objects.open().order_by().values_list("status").annotate(Count("pk"))),
        jobs=Job.objects.open().select_related("repository").order_by("-status", "not_before")[:10],
        workers=Worker.objects.alive().annotate(at_work=Count("jobs")).order_by("role", "started_at"),
        harvests_chart=charts.chart(
            "time",
            "number",
            charts.series(_("Harvests a day"), "area", "main", _harvests_a_day(windows)),
            charts.series(_("Budget"), "dashed", "warm", [(w.ended_at, w.budget) for w in windows if w.budget]),
        ),
        visits_chart=charts.chart(
            "time",
            "number",
            charts.series(_("Visits"), "area", "green", [(w.ended_at, w.visits) for w in windows]),
            charts.series(
                _("Merged into the next"), "dots", "grey", [(w.ended_at, w.visits) for w in windows if w.is_merged]
            ),
        ),
    )


def estimated_lag(rules: Rules, now: datetime) -> float | None:
    """The lag that a reader can expect now, over the most read repositories."""
    standings = plans.load(Plan.objects.active().filter(harvests__gt=0).order_by("-demand", "pk")[:MOST_READ])
    weights = [standing.demand or 1e-9 for standing in standings]
    lags = [standing.rhythm.expected_lag(standing.u, rules.burst_gap, now.timestamp()) for standing in standings]
    return sum(lag * weight for lag, weight in zip(lags, weights, strict=True)) / sum(weights) if standings else None


def _budget_miss(options: Options) -> int | None:
    """The nearest that limits, pins and rest let the harvests a day come to the budget, if that is not near."""
    if not options.budget:
        return None
    rules, active = options.rules, list(Plan.objects.active().values_list("pinned", "rest"))
    least, most = (
        sum(DAY / max(pinned.total_seconds() if pinned else limit, rest) for pinned, rest in active)
        for limit in (rules.longest, rules.shortest)
    )
    nearest = min(max(options.budget, least), most)
    return round(nearest) if abs(nearest - options.budget) > max(0.05 * options.budget, 0.5) else None


def _harvests_a_day(windows: list[Window]) -> list[tuple[datetime, float]]:
    """A short window holds one harvest or none, so each rate is taken over at least a quarter of an hour."""
    rates = []
    for last in windows:
        recent = [w for w in windows if timedelta(0) <= last.ended_at - w.ended_at < timedelta(minutes=15)]
        days = max(last.ended_at - recent[0].started_at, timedelta(minutes=1)) / timedelta(days=1)
        rates.append((last.ended_at, sum(window.harvests for window in recent) / days))
    return rates
