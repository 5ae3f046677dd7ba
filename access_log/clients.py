"""Who is asking, as far as a request tells."""

import re
from functools import lru_cache

from django.conf import settings
from django.http import HttpRequest

# On a page these are scrapers, but they are how any program calls the API.
HTTP_LIBRARY = re.compile(
    r"(curl|wget|httpie|python-(requests|httpx|urllib3?)|axios|node(-fetch)?|okhttp|go-http-client|java(-http-client)?"
    r"|guzzlehttp|faraday|libcurl|postmanruntime)(/[\w.+-]+)?( r-curl/\S+ httr/\S+)?",
    re.IGNORECASE,
)
HARVESTER = re.compile(r"harvest|\boai\b|sickle|metha/|sp[- ]portal", re.IGNORECASE)


def client_address(request: HttpRequest) -> str:
    """The address that the outermost of our `settings.PROXIES` proxies saw. A client can forge any before it."""
    forwarded = [part.strip() for part in request.META.get("HTTP_X_FORWARDED_FOR", "").split(",")]
    if 0 < settings.PROXIES <= len(forwarded) and forwarded[-settings.PROXIES]:
        return forwarded[-settings.PROXIES]
    return request.META.get("REMOTE_ADDR", "")


def is_prefetch(request: HttpRequest) -> bool:
    purposes = (
        request.META.get(name, "") for name in ("HTTP_SEC_PURPOSE", "HTTP_PURPOSE", "HTTP_X_PURPOSE", "HTTP_X_MOZ")
    )
    return any(purpose.lower().startswith(("prefetch", "preview")) for purpose in purposes)


@lru_cache(maxsize=2048)
def is_robot(user_agent: str, uses_api: bool) -> bool:
    from crawlerdetect import CrawlerDetect

    if uses_api and HTTP_LIBRARY.fullmatch(user_agent):
        return False
    return bool(HARVESTER.search(user_agent)) or CrawlerDetect().is_crawler(user_agent)
