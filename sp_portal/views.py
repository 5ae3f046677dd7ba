from django.db import Error
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache

from harvest.models import LogHead


@never_cache
def health(request: HttpRequest) -> HttpResponse:
    try:
        LogHead.current()
    except Error:
        return HttpResponse("The database does not answer.\n", content_type="text/plain", status=503)
    return HttpResponse("ok\n", content_type="text/plain")
