"""Requests as the reader made them, whatever a reverse proxy has made of them."""

import logging
from collections.abc import Callable
from ipaddress import ip_address
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.utils.translation import gettext_lazy as _
from django.utils.translation import override
from django_stubs_ext import StrOrPromise

# A monitor asks each server for these by whatever address it has, and without TLS.
PROBES = "/healthz", "/readyz", "/metrics"
UNCOUNTED = _("Requests come through a proxy, but SP_PORTAL_PROXIES is 0, so all readers count as one.")
TOO_MANY = _(
    "Requests name fewer addresses in X-Forwarded-For than SP_PORTAL_PROXIES expects, so all readers count as one. "
    "Have each proxy add to that header, or lower the setting."
)
TOO_FEW = _(
    "X-Forwarded-For shows a further proxy beyond those that SP_PORTAL_PROXIES counts. "
    "If it is yours, raise the setting, or all readers count as one."
)

logger = logging.getLogger(__name__)


def proxy_problem(request: HttpRequest) -> StrOrPromise | None:
    hops = [hop.strip() for hop in request.META.get("HTTP_X_FORWARDED_FOR", "").split(",") if hop.strip()]
    if not settings.PROXIES:
        return UNCOUNTED if hops else None
    if len(hops) < settings.PROXIES:
        is_direct = not hops and request.META.get("HTTP_HOST", "").startswith(("localhost", "127.0.0.1", "[::1]"))
        return None if is_direct else TOO_MANY
    return TOO_FEW if len(hops) > settings.PROXIES and _is_private(hops[-settings.PROXIES]) else None


def _is_private(address: str) -> bool:
    try:
        return not ip_address(address).is_global
    except ValueError:
        return False


class ProxyMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response
        self.has_warned = False

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        meta = request.META
        if request.path in PROBES:
            meta["HTTP_HOST"] = "localhost"
            return self.get_response(request)
        if not self.has_warned and (problem := proxy_problem(request)):
            self.has_warned = True
            with override("en"):
                logger.warning("%s", str(problem))
        if settings.SITE_URL:
            public = urlsplit(settings.SITE_URL)
            if "HTTP_X_FORWARDED_FOR" in meta:
                meta["HTTP_HOST"] = public.netloc
            # Or a proxy that does not say would be redirected to https for ever.
            meta.setdefault("HTTP_X_FORWARDED_PROTO", public.scheme)
        return self.get_response(request)
