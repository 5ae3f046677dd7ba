"""What the personal pages share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponseBase, QueryDict
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from community.models import Reader
from search.views.base import explained

View = Callable[..., HttpResponseBase]


def personal(*methods: str) -> Callable[[View], View]:
    """For those signed in. The view is also given their `Reader`."""

    def decorate(view: View) -> View:
        @never_cache
        @login_required
        @require_http_methods([*methods, "HEAD"] if "GET" in methods else list(methods))
        @explained
        @wraps(view)
        def answer(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
            return view(request, Reader.of(request.user), **kwargs)

        return answer

    return decorate


def posted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None
