"""Signing in through an institution's OpenID Connect provider. Only those pages import this."""

from typing import Any

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.providers import registry
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from django.conf import settings
from django.contrib.auth.models import User
from django.http import HttpRequest
from django.shortcuts import render
from django.urls import reverse

from sp_portal.accounts.addresses import claimants_of, drop_pending_changes, owner_of

registry.register(OpenIDConnectProvider)


class InstitutionAdapter(DefaultSocialAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest, sociallogin: SocialLogin) -> bool:
        return settings.SIGNUP != "closed"

    def authenticate_by_email(self, sociallogin: SocialLogin) -> tuple[User, str] | None:
        """An address links two accounts only if both the provider and we have verified it."""
        for address in sociallogin.email_addresses:
            if address.verified and (user := owner_of(address.email)):
                return user, address.email
        return None

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        if sociallogin.is_existing or sociallogin.state.get("process") == "connect":
            return
        # A new account takes no address that the provider does not vouch for.
        sociallogin.email_addresses = [address for address in sociallogin.email_addresses if address.verified]
        email = sociallogin.user.email = next((address.email.lower() for address in sociallogin.email_addresses), "")
        if email:
            drop_pending_changes(email)
            if claimants_of(email).exists():
                raise ImmediateHttpResponse(render(request, "accounts/not_linked.html", {"email": email}, status=409))

    def get_connect_redirect_url(self, request: HttpRequest, socialaccount: Any) -> str:
        return reverse("accounts:home")
