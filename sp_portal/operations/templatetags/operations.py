from django import template
from django.http import HttpRequest

from sp_portal.operations.checklist import Step, open_steps
from sp_portal.operations.policy import USES_THEME

register = template.Library()


@register.simple_tag(takes_context=True)
def allow_theme(context: template.Context) -> str:
    """Widens this page's content security policy by what the admin's theme needs."""
    if request := context.get("request"):
        request.META[USES_THEME] = True
    return ""


@register.inclusion_tag("operations/checklist.html")
def checklist(request: HttpRequest) -> dict[str, list[Step]]:
    return {"steps": list(open_steps(request))}
