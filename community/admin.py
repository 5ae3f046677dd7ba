from typing import Any

from django.contrib import admin
from django.db.models import Count, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin

from community.models import Community


@admin.register(Community)
class CommunityAdmin(ModelAdmin):
    """Makes a community and names its curators. Its collections are chosen on its own page."""

    list_display = ["name", "slug", "members"]
    search_fields = ["name", "slug"]
    fields = ["name", "slug", "description", "curators"]
    autocomplete_fields = ["curators"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Community]:
        return super().get_queryset(request).annotate(members=Count("subscriptions"))

    @admin.display(description=_("members"), ordering="members")
    def members(self, community: Any) -> int:
        return community.members

    def get_readonly_fields(self, request: HttpRequest, obj: Community | None = None) -> list[str]:
        return ["slug"] if obj else []

    def get_prepopulated_fields(self, request: HttpRequest, obj: Community | None = None) -> dict[str, Any]:
        return {} if obj else {"slug": ["name"]}
