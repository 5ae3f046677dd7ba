"""Settings come from the environment; docs/settings.md lists them."""

import django_stubs_ext
from django.utils.translation import gettext_lazy as _

from sp_portal.settings.accounts import *
from sp_portal.settings.logs import *
from sp_portal.settings.security import *
from sp_portal.settings.services import *
from sp_portal.settings.site import *
from sp_portal.theme import UNFOLD

django_stubs_ext.monkeypatch()

INSTALLED_APPS = [
    "sp_portal",
    "sp_portal.accounts",
    "sp_portal.operations",
    "community",
    "publish",
    "search",
    "search.fulltext",
    "search.links",
    "search.works",
    "harvest",
    "harvest.quality",
    "harvest.scheduling",
    "access_log",
    "unfold",
    "django.contrib.admin.apps.SimpleAdminConfig",  # the URLs load the admin, so that a harvest need not
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_filters",
    "django_q",
    *ACCOUNT_APPS,
]

MIDDLEWARE = [
    *GUARD_MIDDLEWARE,
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    *ACCOUNT_MIDDLEWARE,
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "access_log.middleware.DemandMiddleware",
]

# By name, since `harvest` may not import `publish`.
OWN_OAI_PREFIX = "sp_portal.identity.own_oai_prefix"

ROOT_URLCONF = "sp_portal.urls"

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
