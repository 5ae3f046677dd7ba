from collections.abc import Callable
from functools import cached_property
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.html import format_html
from django_stubs_ext import StrOrPromise
from unfold.admin import ModelAdmin

from harvest.staff import staff_page


class CappedPaginator(Paginator):
    """Counting every row of a long table would take longer than the page."""

    @cached_property
    def count(self) -> int:
        return self.object_list[:100_000].count()  # type: ignore[attr-defined]


class ReadOnlyAdmin(ModelAdmin):
    """For what the portal itself writes. The change permission allows the actions, never an edit."""

    paginator = CappedPaginator
    show_full_result_count = False
    list_per_page = 50

    def has_add_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_operate_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm(f"{self.opts.app_label}.change_{self.opts.model_name}")


def admin_url(row: Model) -> str:
    return reverse(f"admin:{row._meta.app_label}_{row._meta.model_name}_change", args=[row.pk])


def link_to(row: Model | None, text: object = None) -> str:
    return format_html('<a class="text-primary-600" href="{}">{}</a>', admin_url(row), text or row) if row else "-"


def confirmed(
    admin: ModelAdmin,
    request: HttpRequest,
    pk: str,
    verb: StrOrPromise,
    effect: StrOrPromise,
    act: Callable[[Any], Any],
) -> HttpResponse:
    """The theme's buttons are links, and a GET must change nothing: so it shows the effect, and the POST acts."""
    row = get_object_or_404(admin.model, pk=pk if pk.isdecimal() else 0)
    if request.method == "POST":
        result = act(row)
        admin.log_change(request, row, str(verb))
        return redirect(admin_url(result if isinstance(result, Model) else row))
    context = {"title": f"{verb}: {row}", "verb": verb, "effect": effect, "back": admin_url(row), "opts": admin.opts}
    return staff_page(request, "admin/harvest/confirm.html", context)
