from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from unfold.admin import ModelAdmin

from harvest.staff import staff_page
from publish.models import Token


@admin.register(Token)
class TokenAdmin(ModelAdmin):
    list_display = ["name", "created_at"]
    search_fields = ["name"]

    def response_add(self, request: HttpRequest, obj: Token, post_url_continue: str | None = None) -> HttpResponse:
        # A page of its own: a message would carry the secret in a cookie.
        context = {"title": _("New API token"), "token": obj, "secret": request.META["publish.secret"]}
        return staff_page(request, "publish/token.html", context)

    def save_model(self, request: HttpRequest, obj: Token, form: Any, change: bool) -> None:
        if change:
            obj.save()
        else:
            request.META["publish.secret"] = obj.issue()
