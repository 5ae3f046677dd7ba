from django import template

from sp_portal.operations.policy import USES_THEME

register = template.Library()


@register.simple_tag(takes_context=True)
def allow_theme(context: template.Context) -> str:
    """Widens this page's content security policy by what the admin's theme needs."""
    if request := context.get("request"):
        request.META[USES_THEME] = True
    return ""
