"""Every repository's figures from the last window."""

from collections import defaultdict
from operator import attrgetter
from typing import Any

import django_filters
from django.core.paginator import Paginator
from django.db.models import F, FilteredRelation, Q, QuerySet
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from harvest.scheduling.core.hc import Guard
from harvest.scheduling.dashboard import charts, pages, words
from harvest.scheduling.models import Adjustment, Clock, Options, Plan, Window

ROWS_A_PAGE, SPARKLINE_WINDOWS, MOVERS_EACH_WAY = 50, 30, 5
FIGURES = ("dqt", "e", "w", "d", "h", "c", "ar", "guards")
SORTS = ("name", "u", *FIGURES, "interval", "due_at")
KINDS = {
    "shorter": (_("C got shorter"), Q(ar__lte=-0.0005)),
    "longer": (_("C got longer"), Q(ar__gte=0.0005)),
    "pinned": (_("pinned"), Q(pinned__isnull=False)),
    "unread": (_("no visits"), Q(dqt=0)),
}


class IntervalFilters(pages.PlanFilters):
    kind = django_filters.ChoiceFilter(
        label=_("Show"), method="of_kind", empty_label=_("all"), choices=[(key, KINDS[key][0]) for key in KINDS]
    )
    u_source = django_filters.ChoiceFilter(
        label=_("U is"), choices=Plan.Source.choices, empty_label=_("from any source")
    )

    def of_kind(self, plans: QuerySet[Plan], name: str, kind: str) -> QuerySet[Plan]:
        return plans.filter(KINDS[kind][1])


@pages.for_operators
def show(request: HttpRequest) -> HttpResponseBase:
    windows = list(Window.objects.all()[:SPARKLINE_WINDOWS])
    in_last = Q(repository__adjustments__window=windows[0].pk if windows else 0)
    plans = (
        Plan.objects.active()
        .annotate(step=FilteredRelation("repository__adjustments", condition=in_last))
        .annotate(name=F("repository__name"), slug=F("repository__slug"), **{f: F(f"step__{f}") for f in FIGURES})
    )
    order = request.GET.get("order", "")
    order = order if order.removeprefix("-") in SORTS else "-dqt"
    column = F(order.removeprefix("-"))
    filters = IntervalFilters(request.GET, plans)
    rows = filters.rows.order_by((column.desc if order[0] == "-" else column.asc)(nulls_last=True), "name", "pk")
    if pages.wants_csv(request):
        header = ["repository", "name", "u_seconds", "u_source", "interval_seconds", "next_harvest"]
        header += ["dqt", "e", "w", "d", "h_seconds", "c_seconds", "ar", "guards"]
        values = rows.values_list("slug", "name", "u", "u_source", "interval", "due_at", *FIGURES).iterator()
        return pages.export("intervals", filters.errors, header, ((*v[:-1], words.guard_names(v[-1])) for v in values))

    shown = rows.values("pk", "slug", "u_source", "pinned", *SORTS)
    page = Paginator(shown, ROWS_A_PAGE).get_page(request.GET.get("page"))
    _add_trends(list(page), windows)
    options, clock = Options.current(), Clock.objects.first()
    judged = next((window for window in windows if not window.is_merged), None)
    return pages.render(
        request,
        "intervals",
        gettext("Intervals"),
        filters=filters,
        order=order,
        page=page,
        options=options,
        window=windows[0] if windows else None,
        closes_at=clock and options.window_end(clock.window_started_at),
        **(_movers(judged) if judged else {}),
    )


def _add_trends(rows: list[dict[str, Any]], windows: list[Window]) -> None:
    past = Adjustment.objects.filter(window__in=windows, repository__in=[row["pk"] for row in rows])
    trends = defaultdict(list)
    for pk, *figures in past.order_by("window_id").values_list("repository", "e", "c"):
        trends[pk].append(figures)
    for row in rows:
        row["guards"] = (row["guards"] or 0) & ~Guard.NOISE  # it acts on nearly every row, and W = 1 shows it
        row["e_trend"], row["c_trend"] = ([figures[n] for figures in trends[row["pk"]]] for n in (0, 1))


def _movers(window: Window) -> dict[str, str]:
    steps = window.adjustments.select_related("repository").annotate(gain=F("e") - F("reference_e"))
    # The noise of a much read repository can be larger than a real move of a small one.
    steps = steps.annotate(is_noise=F("guards").bitand(int(Guard.NOISE)))
    gainers = steps.filter(gain__gt=0).order_by("is_noise", "-gain")[:MOVERS_EACH_WAY]
    losers = steps.filter(gain__lt=0).order_by("is_noise", "gain")[:MOVERS_EACH_WAY]
    movers = sorted([*gainers, *losers], key=attrgetter("gain"), reverse=True)
    names = [step.repository.name for step in movers]

    def bars(label: object, colour: str, figure: str, test: Any) -> dict[str, Any]:
        points = [(getattr(step, figure), row) for row, step in enumerate(movers) if test(step)]
        return charts.series(label, "bars", colour, points)

    return {
        "shares_chart": charts.chart(
            "percent",
            "name",
            bars(_("Gained"), "main", "gain", lambda step: step.w > 1),
            bars(_("Lost"), "warm", "gain", lambda step: step.w < 1),
            bars(_("Within noise"), "grey", "gain", lambda step: step.is_noise),
            names=names,
        ),
        "intervals_chart": charts.chart(
            "percent",
            "name",
            bars(_("Shorter"), "main", "ar", lambda step: step.ar <= 0 and not step.is_noise),
            bars(_("Longer"), "warm", "ar", lambda step: step.ar > 0 and not step.is_noise),
            bars(_("Easing back to U"), "grey", "ar", lambda step: step.is_noise),
            names=names,
        ),
    }
