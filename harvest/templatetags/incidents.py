from typing import Any

from django import template

from harvest.models import Event

SHOWN = 3

register = template.Library()


@register.inclusion_tag("admin/harvest/incidents.html", takes_context=True)
def incident_banner(context: template.Context) -> dict[str, Any]:
    request = context.get("request")
    if not (request and request.user.has_perm("harvest.view_event")):
        return {}
    incidents = Event.objects.open_incidents().select_related("repository")
    shown = list(incidents[: SHOWN + 1])
    return {"incidents": shown[:SHOWN], "more": incidents.count() - SHOWN if len(shown) > SHOWN else 0}
