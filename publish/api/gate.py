"""What every call of the API passes through: its token, its rate limit, its route and its errors."""

import logging

from django.conf import settings
from django.core.exceptions import SuspiciousOperation
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import Resolver404, resolve

from access_log.clients import client_address
from publish.api.limits import count_request, network_of
from publish.api.replies import ApiError
from publish.models import Token

# The API is public and read-only, and knows nobody by a cookie, so a page of any site may call it.
CROSS_ORIGIN = {"Access-Control-Allow-Origin": "*", "Access-Control-Expose-Headers": "*"}
# The wildcard does not cover Authorization.
PREFLIGHT = {"Access-Control-Allow-Headers": "Authorization, *", "Access-Control-Max-Age": "86400"}

logger = logging.getLogger(__name__)


def enter(request: HttpRequest, route: str) -> HttpResponseBase:
    is_preflight = request.method == "OPTIONS" and "Access-Control-Request-Method" in request.headers
    response = HttpResponse(status=204, headers=PREFLIGHT) if is_preflight else _answer(request, route)
    for name, value in CROSS_ORIGIN.items():
        response[name] = value
    return response


def _answer(request: HttpRequest, route: str) -> HttpResponseBase:
    try:
        _admit(request)
        match = resolve(f"/{route.removesuffix('/')}", "publish.api.endpoints")
        if request.method not in ("GET", "HEAD"):
            raise ApiError(405, "The API is read-only: use GET.", headers={"Allow": "GET, HEAD"})
        return match.func(request, **match.kwargs)
    except ApiError as error:
        return error.response
    except Resolver404:
        return ApiError(404, "There is no such endpoint. /api/v1/docs lists them.").response
    except SuspiciousOperation as error:
        return ApiError(400, str(error)).response
    except Exception:
        logger.exception("An API call failed")
        return ApiError(500, "The fault is ours, and has been logged.").response


def _admit(request: HttpRequest) -> None:
    # Other schemes are left alone: a proxy in front of the portal may ask for a password.
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    digest = Token.digest_of(secret.strip()) if scheme.lower() == "bearer" else None
    has_token = digest is not None and Token.objects.filter(digest=digest).exists()
    caller = digest if digest and has_token else network_of(client_address(request))
    count, seconds_left = count_request(caller, has_token)
    limit = settings.API_TOKEN_RATE if has_token else settings.API_RATE
    if count > limit:
        advice = "" if has_token else " A token from the portal's staff raises it."
        message = f"The limit is {limit} requests a minute.{advice}"
        raise ApiError(429, message, headers={"Retry-After": str(seconds_left)})
    if digest and not has_token:
        challenge = {"WWW-Authenticate": 'Bearer error="invalid_token"'}
        raise ApiError(
            401, "This token is unknown or was withdrawn. The API also works without one.", headers=challenge
        )
