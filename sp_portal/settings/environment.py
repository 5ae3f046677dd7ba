"""Reads environment variables. A refusal names the variable, and never quotes a URL, which may hold a password."""

import re
from typing import Any

import environ
from django.core.exceptions import ImproperlyConfigured

_OPTIONS = re.compile(r"\?\w+=.*")
_MARK_IN_PASSWORD = re.compile(r"://.*[/?#].*@")


class Environment(environ.Env):
    def get_value(self, var: str, cast: Any = None, default: Any = environ.Env.NOTSET, *rest: Any, **more: Any) -> Any:
        if cast in (int, float) and not self.ENVIRON.get(var, "").strip():
            return default  # a line such as NAME= in a file of settings
        try:
            return super().get_value(var, cast, default, *rest, **more)
        except ValueError:
            kind = "a whole number" if cast is int else "a number"
            raise ImproperlyConfigured(f"{var} must be {kind}, not “{self.ENVIRON[var]}”.") from None

    def database(self, name: str) -> dict[str, Any]:
        refusal = ImproperlyConfigured(f"{name} must be like postgres://user:password@host:5432/database.")
        if not (url := self._url(name)).startswith(("postgres://", "postgresql://", "sqlite:///")):
            raise refusal
        try:
            config: dict[str, Any] = self.db_url_config(url)
        except ValueError:
            raise refusal from None
        if config["NAME"] in ("", ":memory:"):
            raise refusal
        return config

    def mail(self, name: str) -> dict[str, Any]:
        refusal = ImproperlyConfigured(f"{name} must be like smtp+tls://user:password@host:587.")
        url = self._url(name)
        try:
            config: dict[str, Any] = self.email_url_config(url)
        except (ValueError, ImproperlyConfigured):
            raise refusal from None
        if url.startswith("smtp") and not config["EMAIL_HOST"]:
            raise refusal
        return config

    def _url(self, name: str) -> str:
        url: str = self.str(name).strip()
        # Parsed as it stands, the user's name would be taken for the host.
        if _MARK_IN_PASSWORD.search(_OPTIONS.sub("", url)):
            raise ImproperlyConfigured(f"{name} has /, ? or # in its password: write them as %2F, %3F and %23.")
        return url


env = Environment()
