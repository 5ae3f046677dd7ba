import time
from collections.abc import Callable, Iterable

from django.http import HttpRequest, HttpResponse

from access_log.clients import client_address, is_prefetch
from access_log.counter import Visit, counter

SERVED = "access_log.served"


def served(request: HttpRequest, repository_ids: Iterable[int]) -> None:
    """Called by a view to say whose records it is serving to a reader. Feeds, dumps and OAI-PMH do not call it."""
    request.META.setdefault(SERVED, set()).update(repository_ids)


class DemandMiddleware:
    """Adds one to the demand (DQT) of each repository whose records a request served."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        repository_ids = request.META.get(SERVED)
        if repository_ids and response.status_code < 400 and request.method != "HEAD" and not is_prefetch(request):
            counter.add(
                Visit(
                    second=int(time.time()),
                    address=client_address(request)[:64],
                    user_agent=request.META.get("HTTP_USER_AGENT", "")[:400],
                    uses_api=response.get("Content-Type", "").startswith("application/json"),
                    repository_ids=repository_ids,
                )
            )
        return response
