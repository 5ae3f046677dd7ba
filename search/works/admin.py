from django.contrib import admin
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin

from search.works.models import Decision


@admin.register(Decision)
class DecisionAdmin(ModelAdmin):
    """Only a list. Decisions are made on a work's own page, which also tells the indexer."""

    list_display = ["title", "record__repository", "is_split", "is_joined", "decided_at"]
    list_display_links = None
    list_select_related = ["record__repository"]
    ordering = ["-decided_at"]

    @admin.display(description=_("record"))
    def title(self, decision: Decision) -> str:
        record = decision.record
        if not record.encoded:
            return record.oai_identifier
        link = reverse("search:work", args=[record.public_id])
        title = record.description.title or record.oai_identifier
        return format_html('<a href="{}" class="text-primary-600 dark:text-primary-500">{}</a>', link, title[:200])

    @admin.display(description=_("joined"), boolean=True)
    def is_joined(self, decision: Decision) -> bool:
        return decision.joint is not None

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Decision | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Decision | None = None) -> bool:
        return False
