from collections.abc import Callable
from typing import Any

from django.http import HttpRequest
from django.utils.module_loading import import_string


def lazy_view(name: str) -> Callable[..., Any]:
    """The view of this dotted name, imported on first use: every command loads the URLs, and few need the views.

    What the view declares by attribute, such as `csrf_exempt`, has to be declared again around this one.
    """

    def view(request: HttpRequest, **arguments: Any) -> Any:
        return import_string(name)(request, **arguments)

    return view
