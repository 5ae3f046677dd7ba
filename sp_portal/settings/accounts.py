"""Signing in, by django-allauth; docs/accounts.md describes it."""

import os
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from sp_portal.settings.site import MAIL_IS_SET, SITE_NAME, SITE_URL, env

SIGNUP = env.str("SP_PORTAL_SIGNUP", "").strip().lower() or "closed"
if SIGNUP not in ("closed", "institution", "open"):
    raise ImproperlyConfigured(f"SP_PORTAL_SIGNUP must be closed, institution or open, not “{SIGNUP}”.")

INSTITUTION: dict[str, str] = {}
SOCIALACCOUNT_PROVIDERS: dict[str, Any] = {}
if _issuer := env.str("SP_PORTAL_OIDC_URL", "").rstrip("/"):
    # The provider's answers are trusted because of the connection that they come by.
    if urlsplit(_issuer).scheme != "https" and urlsplit(_issuer).hostname not in ("localhost", "127.0.0.1", "::1"):
        raise ImproperlyConfigured("SP_PORTAL_OIDC_URL must begin with https://.")
    INSTITUTION = {"provider_id": "institution", "name": env.str("SP_PORTAL_OIDC_NAME", "") or urlsplit(_issuer).netloc}
    _provider = {
        **INSTITUTION,
        "client_id": env.str("SP_PORTAL_OIDC_CLIENT_ID"),
        # `env` would take a secret that begins with $ for the name of another variable.
        "secret": os.environ.get("SP_PORTAL_OIDC_SECRET") or env.str("SP_PORTAL_OIDC_SECRET"),
        "settings": {"server_url": _issuer, "oauth_pkce_enabled": True},
    }
    SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [_provider]}}

# The provider's own app is left out: it would load requests, jwt and cryptography into every command.
ACCOUNT_APPS = ["allauth", "allauth.account", "allauth.socialaccount"]
ACCOUNT_MIDDLEWARE = [
    "allauth.account.middleware.AccountMiddleware",
    "sp_portal.accounts.middleware.StaffLogMiddleware",
]
AUTHENTICATION_BACKENDS = ["sp_portal.accounts.roles.RoleBackend"]

LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "admin:index"  # from the admin's own door
ACCOUNT_SIGNUP_REDIRECT_URL = "accounts:home"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

ACCOUNT_ADAPTER = "sp_portal.accounts.adapter.AccountAdapter"
ACCOUNT_FORMS = {
    "login": "sp_portal.accounts.forms.LoginForm",
    "signup": "sp_portal.accounts.forms.SignupForm",
    "reset_password": "sp_portal.accounts.forms.ResetPasswordForm",
}
# By name too: the first admin may have no address.
ACCOUNT_LOGIN_METHODS = {"email", "username"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*", "password2*"]
ACCOUNT_USERNAME_BLACKLIST = ["admin"]
ACCOUNT_CHANGE_EMAIL = True
ACCOUNT_EMAIL_VERIFICATION = "mandatory" if MAIL_IS_SET else "none"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_SUBJECT_PREFIX = f"[{SITE_NAME}] "
ACCOUNT_DEFAULT_HTTP_PROTOCOL = "https" if SITE_URL.startswith("https:") else "http"
ACCOUNT_RATE_LIMITS = {
    "login_failed": "10/m/ip,100/h/ip,5/5m/key",
    "reset_password": "20/h/ip,5/h/key",
    "signup": "20/m/ip,100/h/ip",
    "manage_email": "10/h/user",
    "propose": "10/h/user,30/h/ip",
    "ask_repository": "10/h/key",
}

SOCIALACCOUNT_ADAPTER = "sp_portal.accounts.institution.InstitutionAdapter"
# The provider vouches for the person, with or without an address.
SOCIALACCOUNT_EMAIL_REQUIRED = False
SOCIALACCOUNT_EMAIL_VERIFICATION = "none"
SOCIALACCOUNT_EMAIL_AUTHENTICATION_AUTO_CONNECT = True

CACHES = {
    # allauth counts attempts in the default cache, and every process on every host must see the same counts.
    # Nothing may be evicted early, or a flood of attempts would clear them.
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "accounts_cacheentry",
        "OPTIONS": {"MAX_ENTRIES": 1_000_000},
    },
    "local": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"},
}
