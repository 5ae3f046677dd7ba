"""allauth's OpenID Connect pages, which by themselves answer a provider that is down with a server error."""

import logging
from collections.abc import Callable

from allauth.socialaccount import views as pages
from allauth.socialaccount.providers.openid_connect import views
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from requests import RequestException

logger = logging.getLogger(__name__)


def _asking_the_provider(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    def guarded(request: HttpRequest, provider_id: str) -> HttpResponse:
        try:
            return view(request, provider_id)
        except RequestException as error:
            logger.error("The OpenID Connect provider could not be asked: %s", error)
            return render(request, "socialaccount/authentication_error.html", status=502)

    return guarded


login = _asking_the_provider(views.login)
callback = _asking_the_provider(views.callback)
cancelled = pages.login_cancelled
connections = pages.connections
