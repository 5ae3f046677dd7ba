from django.conf import settings
from django.db import Error
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from harvest.models import LogHead


@require_safe
@never_cache
def readiness(request: HttpRequest) -> HttpResponse:
    from search.index.reader import IndexUnavailable, snapshot

    try:
        LogHead.current()
        snapshot()
    except Error:
        return _plain("The database does not answer.", 503)
    except IndexUnavailable:
        return _plain("The search index does not answer, or is not built yet.", 503)
    return _plain("ok", 200)


@require_safe
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        raise Http404
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not constant_time_compare(token, settings.METRICS_TOKEN):
        refusal = _plain("Send SP_PORTAL_METRICS_TOKEN as a bearer token.", 401)
        refusal["WWW-Authenticate"] = "Bearer"
        return refusal
    from sp_portal.operations.metrics import exposition

    return HttpResponse(exposition(), content_type="text/plain; version=0.0.4; charset=utf-8")


def _plain(text: str, status: int) -> HttpResponse:
    return HttpResponse(f"{text}\n", content_type="text/plain", status=status)
