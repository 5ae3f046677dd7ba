"""allauth's pages that are not always open: those that send mail or say that they have, and a first password."""

from collections.abc import Callable
from typing import Any

from allauth.account import views
from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from sp_portal.accounts.roles import may_choose_password


def _needs_mail(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponse:
        return view(request, **arguments) if settings.MAIL_IS_SET else render(request, "accounts/no_mail.html")

    return guarded


@login_required
def set_password(request: HttpRequest) -> HttpResponse:
    if not may_choose_password(request.user):
        return render(request, "accounts/no_password.html", status=403)
    return views.password_set(request)


email = login_required(_needs_mail(views.email))
verification_sent = _needs_mail(views.email_verification_sent)
reset = _needs_mail(views.password_reset)
reset_sent = _needs_mail(views.password_reset_done)
