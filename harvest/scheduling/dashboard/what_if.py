"""The policies replayed on this installation's history."""

from hashlib import sha256
from itertools import groupby

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import permission_required
from django.core.cache import caches
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from harvest.audit import log_change
from harvest.scheduling.comparison import compare
from harvest.scheduling.dashboard import charts, pages
from harvest.scheduling.models import Options, Window

COLOURS = {"hc": "main", "fixed": "warm", "freshness": "green"}
CACHE_SECONDS = 600


class BudgetForm(forms.Form):
    budget = forms.IntegerField(label=_("Harvests a day"), required=False, min_value=1, max_value=5_000_000)


class AdoptionForm(forms.ModelForm):
    class Meta:
        model = Options
        fields = ["policy", "budget"]


@pages.for_operators
def show(request: HttpRequest) -> HttpResponseBase:
    options, form = Options.current(), BudgetForm(request.GET)
    comparison = None
    if form.is_valid():
        budget = form.cleaned_data["budget"]
        key = sha256(repr((options.rules, budget, Window.objects.first())).encode()).hexdigest()
        comparison = caches["local"].get_or_set(f"what-if:{key}", lambda: compare(options, budget), CACHE_SECONDS)
    trials = comparison.trials if comparison else []
    if pages.wants_csv(request):
        rows = ((t.policy.value, t.budget, t.harvests_a_day, t.lag, t.missed) for t in trials)
        return pages.export(
            "what-if", form.errors, ["policy", "budget", "harvests_a_day", "lag_seconds", "missed"], rows
        )

    def against_spending(measure: str, unit: str) -> str:
        curves = [
            charts.series(
                policy.label,
                "curve",
                COLOURS[policy],
                sorted((t.harvests_a_day, getattr(t, measure)) for t in trials if t.policy == policy and t.budget),
            )
            for policy in Options.Policy
        ]
        return charts.chart("number", unit, *curves, xTitle=gettext("Harvests a day"))

    return pages.render(
        request,
        "what_if",
        gettext("What if"),
        options=options,
        form=form,
        comparison=comparison,
        groups=[(budget, list(group)) for budget, group in groupby(trials, lambda trial: trial.budget)],
        lag_chart=against_spending("lag", "period"),
        missed_chart=against_spending("missed", "number"),
    )


@permission_required("scheduling.change_options", raise_exception=True)
@require_POST
def adopt(request: HttpRequest) -> HttpResponse:
    form = AdoptionForm(request.POST, instance=Options.current())
    if not form.is_valid():
        return HttpResponseBadRequest(form.errors.as_text(), content_type="text/plain; charset=utf-8")
    options = form.save()
    said = (
        gettext("The %(policy)s policy applies from the next minute, with a budget of %(budget)s harvests a day.")
        if options.budget
        else gettext("The %(policy)s policy applies from the next minute, with no budget.")
    ) % {"policy": options.get_policy_display(), "budget": f"{options.budget or 0:,}"}
    log_change(request, options, said)
    messages.success(request, said)
    return redirect("dashboard:what-if")
