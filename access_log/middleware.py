from collections.abc import Callable, Iterable

from django.http import HttpRequest, HttpResponse


def served(request: HttpRequest, repository_ids: Iterable[int]) -> None:
    """Called by a view to say whose records it is serving to a reader."""
    request.META.setdefault("access_log.served", set()).update(repository_ids)


class DemandMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self.get_response(request)
