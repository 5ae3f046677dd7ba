"""Where signing in by password departs from allauth's defaults."""

import logging
import secrets
from datetime import timedelta
from typing import Any
from urllib.parse import urljoin, urlsplit

from allauth.account import stages
from allauth.account.adapter import DefaultAccountAdapter
from allauth.core import context, ratelimit
from allauth.core.exceptions import ImmediateHttpResponse
from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest
from django.shortcuts import render
from django.urls import reverse
from django.utils.crypto import salted_hmac

from access_log.clients import client_address
from publish.api.limits import network_of

# No limit by address may span more than this.
KEY_LIFETIME = timedelta(hours=1)

logger = logging.getLogger(__name__)


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return settings.SIGNUP == "open"

    def get_client_ip(self, request: HttpRequest) -> str:
        """allauth stores this beside its counts, so it gets a hash, under a key that is soon thrown away."""
        key = cache.get_or_set("client-key", secrets.token_hex, KEY_LIFETIME.total_seconds())
        return salted_hmac(str(key), network_of(client_address(request)), algorithm="sha256").hexdigest()[:32]

    def get_login_stages(self) -> list[str]:
        return [f"{__name__}.VerificationStage"]

    def get_login_redirect_url(self, request: HttpRequest) -> str:
        return reverse("accounts:home")

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("accounts:home")

    def get_email_confirmation_url(self, request: HttpRequest, emailconfirmation: Any) -> str:
        return _at_our_address(super().get_email_confirmation_url(request, emailconfirmation))

    def get_reset_password_from_key_url(self, key: str) -> str:
        return _at_our_address(super().get_reset_password_from_key_url(key))

    def send_mail(self, template_prefix: str, email: str, values: dict[str, Any]) -> None:
        try:
            super().send_mail(template_prefix, email, values)
        except OSError as error:
            logger.error("The mail server did not take a message about an account: %s", type(error).__name__)
            # Or the next try would be taken for a repeat, and be told that the mail is on its way.
            ratelimit.clear(context.request, action="confirm_email", key=email.lower())
            raise ImmediateHttpResponse(render(context.request, "accounts/mail_failed.html", status=503)) from None


def _at_our_address(url: str) -> str:
    """A link that carries a secret must not follow the Host header."""
    return urljoin(settings.SITE_URL, urlsplit(url).path) if settings.SITE_URL else url


class VerificationStage(stages.EmailVerificationStage):
    """Only those who signed up by themselves must verify first. Staff made the others, perhaps with no address."""

    def handle(self) -> tuple[Any, bool]:
        user = self.login.user
        if user and (user.last_login or not user.emailaddress_set.exists()):
            return None, True
        return super().handle()
