from django.core.exceptions import ImproperlyConfigured

from sp_portal.settings.environment import env

KEEP_DAYS = env.int("SP_PORTAL_KEEP_DAYS", 90)

_FORMATTERS = {"text": "sp_portal.operations.logs.TextFormatter", "json": "sp_portal.operations.logs.JSONFormatter"}
LOG_FORMAT = env.str("SP_PORTAL_LOG_FORMAT", "text").lower() or "text"
if LOG_FORMAT not in _FORMATTERS:
    raise ImproperlyConfigured(f"SP_PORTAL_LOG_FORMAT must be text or json, not {LOG_FORMAT!r}.")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"ours": {"class": _FORMATTERS[LOG_FORMAT]}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "ours"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"level": "WARNING"},
        # Its warnings are one line for each 404.
        "django.request": {"level": "ERROR"},
        # Its own handler would write the query of a request that fails.
        "gunicorn.error": {"level": "ERROR", "propagate": True},
    },
}
