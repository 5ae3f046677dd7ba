from typing import Any

from django.contrib import admin
from django.db import models
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin
from unfold.widgets import UnfoldAdminTextInputWidget

from harvest.durations import DurationField
from harvest.scheduling.dashboard.words import period
from harvest.scheduling.models import Options, Plan


class EditOnlyAdmin(ModelAdmin):
    formfield_overrides = {models.DurationField: {"form_class": DurationField, "widget": UnfoldAdminTextInputWidget}}
    actions = None

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        # Only as part of deleting something else: the admin asks this about a repository's plan.
        return bool(request.resolver_match and not (request.resolver_match.url_name or "").startswith("scheduling_"))


@admin.register(Options)
class OptionsAdmin(EditOnlyAdmin):
    fieldsets = [
        (None, {"fields": ["policy", "budget", "fixed_interval"]}),
        (_("Limits"), {"fields": ["shortest", "longest"]}),
        (_("Counting demand"), {"fields": ["window", "least_visits"]}),
    ]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return redirect("admin:scheduling_options_change", 1)

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> Options:
        return Options.current()


@admin.register(Plan)
class PlanAdmin(EditOnlyAdmin):
    list_display = ["repository", "pinned_interval", "interval_in_force", "due_at"]
    list_filter = [("pinned", admin.EmptyFieldListFilter)]
    search_fields = ["repository__name", "repository__slug"]
    ordering = ["repository__name"]
    fields = ["repository", "pinned", "interval_in_force", "due_at"]
    readonly_fields = ["repository", "interval_in_force", "due_at"]

    def get_queryset(self, request: HttpRequest) -> models.QuerySet[Plan]:
        return super().get_queryset(request).select_related("repository").defer("bursts", "blind")

    def save_model(self, request: HttpRequest, obj: Plan, form: Any, change: bool) -> None:
        from harvest.scheduling.windows import pin

        pin(obj, obj.pinned)

    @admin.display(description=_("pinned interval"), ordering="pinned")
    def pinned_interval(self, plan: Plan) -> str:
        return period(plan.pinned)

    @admin.display(description=_("interval in force"), ordering="interval")
    def interval_in_force(self, plan: Plan) -> str:
        address = reverse("dashboard:repository", args=[plan.repository.slug])
        return format_html('<a class="text-primary-600" href="{}">{}</a>', address, period(plan.interval))
