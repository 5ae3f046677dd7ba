"""Settings come from the environment; docs/settings.md lists them."""

import sys
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ
import pysqlite3
from django.utils.translation import gettext_lazy as _

from sp_portal import __version__
from sp_portal.home import open_home, secret_key
from sp_portal.theme import UNFOLD  # noqa: F401

# The system's SQLite may predate 3.51.3, whose WAL has a race between processes that can corrupt the file.
sys.modules["sqlite3"] = pysqlite3
sys.modules["sqlite3.dbapi2"] = pysqlite3.dbapi2

django_stubs_ext.monkeypatch()
env = environ.Env()

VERSION = __version__
HOME = open_home()
# A wheel keeps templates and static files inside this package; a checkout keeps them beside it.
_package = Path(__file__).resolve().parent
ASSETS = _package if (_package / "templates").is_dir() else _package.parent

SITE_NAME = env.str("SP_PORTAL_NAME", "SP Portal")
SITE_LOGO = env.str("SP_PORTAL_LOGO", "")
SITE_COLOUR = env.str("SP_PORTAL_COLOUR", "#14577a")
SITE_URL = env.str("SP_PORTAL_URL", "").rstrip("/")
CONTACT_EMAIL = env.str("SP_PORTAL_CONTACT", "")
IS_DEMO = env.bool("SP_PORTAL_DEMO", False)
RETRY_SECONDS = env.float("SP_PORTAL_RETRY_SECONDS", 5.0)
VISITS_PER_CLIENT = env.int("SP_PORTAL_VISITS_PER_CLIENT", 50)
PROXIES = env.int("SP_PORTAL_PROXIES", 0)
API_RATE = env.int("SP_PORTAL_API_RATE", 3000)
API_TOKEN_RATE = env.int("SP_PORTAL_API_TOKEN_RATE", 30000)
DUMPS_AT_ONCE = env.int("SP_PORTAL_DUMPS_AT_ONCE", 2)

SECRET_KEY = secret_key(HOME)
DEBUG = env.bool("SP_PORTAL_DEBUG", False)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if SITE_URL:
    _public = urlsplit(SITE_URL)
    ALLOWED_HOSTS.append(_public.hostname or "")
    CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"]
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _public.scheme == "https"

if PROXIES:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")

INSTALLED_APPS = [
    "sp_portal",
    "publish",
    "search",
    "harvest",
    "harvest.quality",
    "harvest.scheduling",
    "access_log",
    "unfold",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_filters",
    "django_q",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "access_log.middleware.DemandMiddleware",
]

# By name, since `harvest` may not import `publish`.
OWN_OAI_PREFIX = "sp_portal.identity.own_oai_prefix"

ROOT_URLCONF = "sp_portal.urls"
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "sp_portal.context.site",
            ]
        },
    }
]

DATABASES: dict[str, dict[str, Any]]
if env.str("DATABASE_URL", ""):
    DATABASES = {"default": env.db_url("DATABASE_URL")}
else:
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "portal.sqlite3"}}
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"] == "django.db.backends.sqlite3":
    DATABASES["default"]["OPTIONS"] = {
        # A transaction that starts as a read cannot wait for the write lock later.
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA page_size=16384; PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL;"
        "PRAGMA secure_delete=ON; PRAGMA wal_autocheckpoint=2500; PRAGMA journal_size_limit=67108864",
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

Q_CLUSTER = {
    "name": "sp-portal",
    "orm": "default",
    # At most two run jobs (see harvest.jobs.tasks), so scheduling never waits behind harvests.
    "workers": 3,
    "queue_limit": 1,
    "timeout": 3600,
    "retry": 4 * 3600,
    "max_attempts": 1,
    "ack_failures": True,
    "catch_up": False,
    "poll": 0.5,
    "save_limit": -1,
    "max_rss": 300_000,
}

MAIL_IS_SET = bool(env.str("EMAIL_URL", ""))
if MAIL_IS_SET:
    vars().update(env.email_url("EMAIL_URL"))
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = CONTACT_EMAIL or "sp-portal@localhost"

LANGUAGE_CODE = "en"
LANGUAGES = [("en", _("English")), ("zh-hans", _("Simplified Chinese"))]
LOCALE_PATHS = [ASSETS / "locale"]
TIME_ZONE = env.str("SP_PORTAL_TIME_ZONE", "UTC")
USE_TZ = True

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
# Served from where they are installed, so that there is no collectstatic step.
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 3600

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"level": "WARNING"},
        # Its warnings are one line for each 404, with the path that a reader asked for.
        "django.request": {"level": "ERROR"},
    },
}
