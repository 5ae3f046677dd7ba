from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import permission_required
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from harvest.audit import log_change
from harvest.metadata.description import Description, Dropped
from harvest.metadata.xpath import PREFIXES
from harvest.models import LogHead, Repository
from harvest.quality.cleaners import StoredRules, rules_of
from harvest.quality.forms import RuleFormSet
from harvest.quality.models import RuleSet
from harvest.quality.preview import Effect, preview
from harvest.quality.requests import RECLEAN, request_reclean
from harvest.quality.views.pages import page, shown

EXAMPLES = 8
VALUES_SHOWN = 4
VERSIONS_SHOWN = 20


@permission_required("quality.view_ruleset", raise_exception=True)
def edit(request: HttpRequest, slug: str) -> HttpResponse:
    repository = get_object_or_404(Repository, slug=slug)
    rules, context = rules_of(repository), {}
    formset: Any = RuleFormSet(initial=rules)
    if request.method == "POST":
        # Even a preview runs the XPath that it is given.
        if not request.user.has_perm("quality.change_ruleset"):
            raise PermissionDenied
        formset = RuleFormSet(request.POST)
        if formset.is_valid():
            rules = formset.rules()
            if "save" in request.POST and _save(request, repository, rules):
                return redirect("quality:rules", slug)
            formset = RuleFormSet(initial=rules)  # in their new order, with fresh empty rows
            context = _preview(preview(repository, rules, request.POST.get("identifier", "").strip()))
    versions = list(repository.rule_sets.all()[:VERSIONS_SHOWN])
    newest = _newest(repository)
    return page(
        request,
        "rules",
        _("Cleaning rules"),
        repository=repository,
        formset=formset,
        versions=versions,
        based_on=newest if "save" in request.POST and context else request.POST.get("based_on", newest),
        job=repository.jobs.filter(kind=RECLEAN).first(),
        prefixes=", ".join(PREFIXES),
        **context,
    )


@permission_required("quality.change_ruleset", raise_exception=True)
@require_POST
def restore(request: HttpRequest, slug: str) -> HttpResponse:
    """Saves an earlier version again. Version 0 has no rules."""
    repository = get_object_or_404(Repository, slug=slug)
    version = request.POST.get("version", "")
    number = int(version) if version.isdecimal() and len(version) < 18 else -1
    _save(request, repository, get_object_or_404(repository.rule_sets, pk=number).rules if number else [])
    return redirect("quality:rules", slug)


def _newest(repository: Repository) -> str:
    return str(repository.rule_sets.values_list("pk", flat=True).first() or 0)


@transaction.atomic
def _save(request: HttpRequest, repository: Repository, rules: StoredRules) -> bool:
    LogHead.lock()
    if request.POST.get("based_on") != _newest(repository):
        messages.error(
            request, _("Someone else has saved rules meanwhile, so nothing was saved. See the versions below.")
        )
        return False
    if rules != rules_of(repository):
        RuleSet.objects.create(repository=repository, rules=rules, author=request.user.get_username())
    request_reclean(repository)
    log_change(request, repository, _("Saved its cleaning rules."))
    messages.success(request, _("The rules are saved. The records are being cleaned again."))
    return True


def _preview(effects: list[Effect]) -> dict[str, Any]:
    changed = [effect for effect in effects if effect.before != effect.after]
    dropped = [effect for effect in changed if isinstance(effect.after, Dropped)]
    kept = [effect for effect in changed if not isinstance(effect.after, Dropped)]
    examples = dropped[: max(EXAMPLES - len(kept), EXAMPLES // 2)] + kept
    return {
        "is_preview": True,
        "tried": len(effects),
        "changed": len(kept),
        "dropped": len(dropped),
        "examples": [(effect.record, _differences(effect.before, effect.after)) for effect in examples[:EXAMPLES]],
    }


def _differences(before: Description | Dropped, after: Description | Dropped) -> list[tuple[str, list[str], list[str]]]:
    if isinstance(before, Dropped) or isinstance(after, Dropped):
        old, new = ({_("Record"): [_summary(each)]} for each in (before, after))
    else:
        old, new = shown(before), shown(after)
    pairs = ((label, old.get(label, []), new.get(label, [])) for label in old | new)
    return [(label, _only_in(was, now), _only_in(now, was)) for label, was, now in pairs if was != now]


def _only_in(values: list[str], others: list[str]) -> list[str]:
    shared = set(others) if set(others) != set(values) else set()  # then it is their order that differs
    own = [value for value in values if value not in shared]
    return own if len(own) <= VALUES_SHOWN else [*own[:VALUES_SHOWN], "…"]


def _summary(result: Description | Dropped) -> str:
    return _("Dropped. %s") % result.reason if isinstance(result, Dropped) else result.title or _("(no title)")
