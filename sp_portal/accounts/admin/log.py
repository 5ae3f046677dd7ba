from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.utils.translation import gettext_lazy as _
from unfold.decorators import display

from harvest.admin.base import ReadOnlyAdmin


@admin.register(LogEntry)
class StaffLogAdmin(ReadOnlyAdmin):
    list_display = fields = ["action_time", "user", "action_flag", "kind", "subject", "what"]
    list_filter = ["action_flag"]
    list_select_related = ["user", "content_type"]
    search_fields = ["user__username", "object_repr", "change_message"]
    ordering = ["-id"]

    @display(description=_("kind"))
    def kind(self, entry: LogEntry) -> str:
        return entry.content_type.name if entry.content_type else "-"

    @display(description=_("subject"))
    def subject(self, entry: LogEntry) -> str:
        return entry.object_repr

    @display(description=_("change"))
    def what(self, entry: LogEntry) -> str:
        return entry.get_change_message()
