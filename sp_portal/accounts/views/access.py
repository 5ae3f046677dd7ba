from collections.abc import Callable
from typing import Any, TypeVar

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db.models import Model
from django.http import HttpRequest, QueryDict
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import never_cache

M = TypeVar("M", bound=Model)


def permitted(permission: str, model: type[M]) -> Callable[[Callable[[HttpRequest, M], Any]], Callable[..., Any]]:
    """Gives the view the resource that its URL names, if the user has this permission over it."""

    def decorate(view: Callable[[HttpRequest, M], Any]) -> Callable[..., Any]:
        def guarded(request: HttpRequest, **lookup: Any) -> Any:
            resource = get_object_or_404(model, **lookup)
            require(request, permission, resource)
            return view(request, resource)

        return never_cache(login_required(guarded))

    return decorate


def require(request: HttpRequest, permission: str, resource: Model | None = None) -> None:
    if not request.user.has_perm(permission, resource):
        raise PermissionDenied


def posted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None
