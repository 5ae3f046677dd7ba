from typing import Any

from django.conf import settings
from django.core.checks import CheckMessage, Tags, Warning, register

SHORTEST_TOKEN = 16


@register(Tags.security, deploy=True)
def check_deployment(**_: Any) -> list[CheckMessage]:
    found: list[CheckMessage] = []
    if not settings.SITE_URL.startswith("https:"):
        hint = "Setting it settles Django's warnings about HSTS, redirects and cookies too."
        found.append(Warning("SP_PORTAL_URL is not an https address.", hint, id="operations.W001"))
    elif not settings.PROXIES:
        message = "SP_PORTAL_PROXIES is 0, but https needs a proxy. All readers count as one."
        found.append(Warning(message, "Set it to the number of proxies in front.", id="operations.W002"))
    if 0 < len(settings.METRICS_TOKEN) < SHORTEST_TOKEN:
        found.append(Warning(f"SP_PORTAL_METRICS_TOKEN has under {SHORTEST_TOKEN} characters.", id="operations.W003"))
    return found
