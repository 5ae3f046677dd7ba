import re
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from sp_portal.home import secret_key
from sp_portal.settings.environment import env
from sp_portal.settings.site import HOME, PROXIES, SITE_LOGO, SITE_URL

SECRET_KEY = secret_key(HOME)
METRICS_TOKEN = env.str("SP_PORTAL_METRICS_TOKEN", "")
DEBUG = env.bool("SP_PORTAL_DEBUG", False)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if SITE_URL:
    # Not a system check, which would come after the first command has fixed our OAI namespace for good.
    if not re.fullmatch(r"https?://([\w.-]+|\[[0-9a-fA-F:.]+\])(:[0-9]{1,5})?", SITE_URL):
        raise ImproperlyConfigured("SP_PORTAL_URL must be like https://search.example.org, with no path.")
    _public = urlsplit(SITE_URL)
    ALLOWED_HOSTS.append(_public.hostname or "")
    CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"]

if SITE_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = LANGUAGE_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_REDIRECT_EXEMPT = ["^(healthz|readyz|metrics)$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # They ask for HSTS on subdomains and in browsers' preload lists, which would bind hosts that are not ours.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

if PROXIES or SITE_URL.startswith("https:"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")

_logo = urlsplit(SITE_LOGO)
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'none'"],
        "script-src": ["'self'"],
        "style-src": ["'self'"],
        "font-src": ["'self'"],
        "connect-src": ["'self'"],
        "img-src": ["'self'", *([f"{_logo.scheme}://{_logo.netloc}"] if _logo.scheme and _logo.netloc else [])],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

GUARD_MIDDLEWARE = [
    *(["sp_portal.operations.metrics.MetricsMiddleware"] if METRICS_TOKEN else []),
    "sp_portal.operations.logs.RequestMiddleware",
    "sp_portal.operations.proxies.ProxyMiddleware",
    "sp_portal.operations.policy.PolicyMiddleware",
]
