"""Why an interval is what it is, in sentences."""

from django.utils.translation import gettext as _

from harvest.scheduling.core.hc import Guard
from harvest.scheduling.dashboard.words import percent, period
from harvest.scheduling.models import Adjustment, Options, Plan

NOTICEABLE = 0.02  # a smaller change in a period is not worth a sentence


def reason(step: Adjustment) -> list[str]:
    """Why the H/C model made C what it is, a sentence for each cause."""
    guards = step.acting_guards
    numbers = {
        "before": percent(step.reference_e),
        "share": percent(step.e),
        "old": period(step.previous_c),
        "new": period(step.c),
        "formula": period(step.unguarded_c),
        "u": period(step.u),
        "visits": f"{step.window.visits:,}",
    }
    stays = numbers["old"] == numbers["new"]
    if Guard.MERGED in guards:
        sentences = [
            _(
                "The window had %(visits)s visits in all, too few to judge, so it was merged into the next and "
                "the interval stayed at %(new)s."
            )
        ]
    elif Guard.FIRST in guards:
        sentences = [_("It had %(share)s of visits in its first window, so the interval starts at %(new)s.")]
    elif Guard.NOISE in guards:
        sentences = [
            _(
                "Its share of visits, %(share)s, is within counting noise of the earlier %(before)s, "
                "so the interval stayed at %(new)s."
            )
            if stays
            else _(
                "Its share of visits, %(share)s, is within counting noise of the earlier %(before)s, "
                "so the interval eased from %(old)s to %(new)s, towards its update period of %(u)s."
            )
        ]
    elif stays or (step.w > 1) != (step.c < step.previous_c):
        sentences = [
            _("Its share of visits went from %(before)s to %(share)s, but the interval stayed at %(new)s.")
            if stays
            else _(
                "Its share of visits went from %(before)s to %(share)s, but the pull of its update period "
                "of %(u)s was stronger, and the interval went from %(old)s to %(new)s."
            )
        ]
        if step.d < 0.05:
            sentences.append(_("It changes least often of all, or nearly, so the model gives its demand no weight."))
    elif step.w > 1:
        sentences = [
            _("Its share of visits rose from %(before)s to %(share)s, so the interval went from %(old)s to %(new)s.")
        ]
    else:
        sentences = [
            _("Its share of visits fell from %(before)s to %(share)s, so the interval went from %(old)s to %(new)s.")
        ]
    notes = {
        Guard.W_LIMIT: _("One window counts as at most a doubling or halving of demand."),
        Guard.U_RANGE: _("The interval is kept between half and four times its update period of %(u)s."),
        Guard.DRIFT: _(
            "The formula alone gives %(formula)s, but its share is not far enough above its usual one to go below "
            "%(new)s."
        ),
        Guard.LIMITS: _("The limits in the scheduling options allow it to go no further."),
    }
    if Guard.DRIFT in guards:
        del notes[Guard.U_RANGE]  # the tighter bound is the one that held
    return [text % numbers for text in sentences + [note for guard, note in notes.items() if guard in guards]]


def in_force(plan: Plan, options: Options, last: Adjustment | None, demand: float, has_habit: bool) -> str:
    """What overrides the last window's C, if anything does. `demand` is that of all active repositories."""
    numbers = {
        "interval": period(plan.interval),
        "share": percent(plan.demand / demand if demand else 0),
        "u": period(plan.u),
        "old_u": period(last.u if last else None),
        "budget": f"{options.budget or 0:,}",
    }
    if plan.rest >= plan.interval:
        text = _("It rests for %(interval)s, ten times as long as its last routine harvest took.")
    elif plan.pinned:
        text = _("It is pinned, so it is harvested every %(interval)s.")
    elif options.policy == Options.Policy.FIXED:
        text = _("The fixed policy harvests every repository every %(interval)s.")
    elif options.policy == Options.Policy.FRESHNESS and has_habit:
        text = _(
            "It has %(share)s of recent visits and changes about every %(u)s, so the freshness policy harvests it "
            "about every %(interval)s, soon after the times at which it tends to change."
        )
    elif options.policy == Options.Policy.FRESHNESS:
        text = _(
            "It has %(share)s of recent visits and changes about every %(u)s, so the freshness policy harvests it "
            "every %(interval)s."
        )
    elif options.budget:
        text = _("To spend the budget of %(budget)s harvests a day, it is harvested every %(interval)s.")
    elif last and numbers["old_u"] != numbers["u"] and abs(plan.interval / last.c - 1) > NOTICEABLE:
        text = _(
            "Since the last window its update period has gone from %(old_u)s to %(u)s, "
            "so it is harvested every %(interval)s."
        )
    else:
        return ""
    return text % numbers
