"""allauth's routes are listed one by one: its URLconf would import all its views, and open flows that we do not use."""

from collections.abc import Callable
from typing import Any

from django.urls import include, path, re_path

from harvest.lazy import lazy_view


def _ours(name: str) -> Callable[..., Any]:
    return lazy_view(f"sp_portal.accounts.views.{name}")


def _allauth(name: str) -> Callable[..., Any]:
    return lazy_view(f"allauth.account.views.{name}")


signing_in = [
    path("login/", _allauth("login"), name="account_login"),
    path("logout/", _allauth("logout"), name="account_logout"),
    path("signup/", _allauth("signup"), name="account_signup"),
    path("inactive/", _allauth("account_inactive"), name="account_inactive"),
    path("email/", _ours("signing_in.email"), name="account_email"),
    path("confirm-email/", _ours("signing_in.verification_sent"), name="account_email_verification_sent"),
    re_path(r"^confirm-email/(?P<key>[-:\w]+)/$", _allauth("confirm_email"), name="account_confirm_email"),
    path("password/change/", _allauth("password_change"), name="account_change_password"),
    path("password/set/", _ours("signing_in.set_password"), name="account_set_password"),
    path("password/reset/", _ours("signing_in.reset"), name="account_reset_password"),
    path("password/reset/done/", _ours("signing_in.reset_sent"), name="account_reset_password_done"),
    path(
        "password/reset/key/done/",
        _allauth("password_reset_from_key_done"),
        name="account_reset_password_from_key_done",
    ),
    re_path(
        r"^password/reset/key/(?P<uidb36>[0-9A-Za-z]+)-(?P<key>.+)/$",
        _allauth("password_reset_from_key"),
        name="account_reset_password_from_key",
    ),
    path("oidc/<slug:provider_id>/login/", _ours("institution.login"), name="openid_connect_login"),
    path("oidc/<slug:provider_id>/login/callback/", _ours("institution.callback"), name="openid_connect_callback"),
    path("oidc/cancelled/", _ours("institution.cancelled"), name="socialaccount_login_cancelled"),
    path("oidc/", _ours("institution.connections"), name="socialaccount_connections"),
]

own = [
    path("accounts/", _ours("own.home"), name="home"),
    path("accounts/export.json", _ours("own.export"), name="export"),
    path("accounts/delete/", _ours("own.delete"), name="delete"),
    path("proposals/new/", _ours("proposing.propose"), name="propose"),
    path("proposals/<int:pk>/", _ours("proposing.proposal"), name="proposal"),
    path("manage/", _ours("managing.repositories"), name="repositories"),
    path("manage/repositories/<slug:slug>/", _ours("managing.status"), name="repository"),
    path("manage/repositories/<slug:slug>/harvest/", _ours("managing.harvest"), name="harvest"),
    path("manage/repositories/<slug:slug>/quality/", _ours("managing.quality"), name="quality"),
    path("manage/repositories/<slug:slug>/records/", _ours("managing.records"), name="records"),
    path("manage/repositories/<slug:slug>/usage/", _ours("managing.usage"), name="usage"),
    path("manage/repositories/<slug:slug>/usage.csv", _ours("managing.usage_csv"), name="usage-csv"),
    path("manage/reports/<int:pk>/", _ours("managing.report"), name="report"),
    path("manage/reports/<int:pk>/failures.csv", _ours("managing.failures"), name="csv"),
    path("manage/records/<slug:public_id>/", _ours("managing.record"), name="record"),
    path("manage/records/<slug:public_id>/take-down/", _ours("managing.take_record_down"), name="take-down"),
]

urlpatterns = [path("accounts/", include(signing_in)), path("", include((own, "accounts")))]
