from collections.abc import Sequence
from datetime import datetime

from django import template
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import format_html
from django.utils.translation import gettext as _

from harvest.scheduling.dashboard import words

register = template.Library()
register.filter(words.period)
register.filter(words.percent)
register.filter(words.change)
register.filter(words.guard_names)


@register.filter
def when(moment: datetime | None) -> str:
    if not moment:
        return words.NOTHING
    ahead = (moment - timezone.now()).total_seconds()
    text = (_("in %(period)s") if ahead > 0 else _("%(period)s ago")) % {"period": words.period(round(abs(ahead)))}
    title = date_format(timezone.localtime(moment), "DATETIME_FORMAT")
    return format_html('<time datetime="{}" title="{}">{}</time>', moment.isoformat(), title, text)


@register.filter
def sparkline(values: Sequence[float]) -> str:
    if len(values) < 2:
        return ""
    low, high = min(values), max(values)
    # At least half of the level, so that a steady value looks steady.
    middle, height = (low + high) / 2, max(high - low, high / 2) or 1
    points = " ".join(
        f"{1 + 62 * number / (len(values) - 1):.1f},{10 - 16 * (value - middle) / height:.1f}"
        for number, value in enumerate(values)
    )
    return format_html(
        '<svg class="d-spark" viewBox="0 0 64 20" aria-hidden="true"><polyline points="{}"/></svg>', points
    )


@register.inclusion_tag("dashboard/sort.html", takes_context=True)
def sort(context: template.Context, key: str, label: str, hint: str = "") -> dict[str, object]:
    order = context["order"]
    direction = {key: "ascending", f"-{key}": "descending"}.get(order)
    then = f"-{key}" if order == key else key
    return {"request": context["request"], "label": label, "hint": hint, "direction": direction, "then": then}
