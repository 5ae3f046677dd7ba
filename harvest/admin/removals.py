from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html_join
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise
from unfold.decorators import action, display
from unfold.enums import ActionVariant

from harvest.admin.base import ReadOnlyAdmin, confirmed, link_to
from harvest.models import Removal
from harvest.removals import decide, may_become

Status = Removal.Status
SHOWN = 25
TONES = dict.fromkeys(Status, "") | {Status.HELD: "warning", Status.APPROVED: "info"}


@admin.register(Removal)
class RemovalAdmin(ReadOnlyAdmin):
    list_display = ["name", "state", "size", "store", "created_at", "decided_by"]
    list_filter = ["status"]
    list_select_related = ["store__repository", "decided_by"]
    search_fields = ["store__repository__slug", "store__repository__name"]
    fields = [
        ("owner", "store"),
        ("status", "size"),
        "reason",
        "created_at",
        ("decided_at", "decided_by"),
        "some_records",
    ]
    actions_detail = ["approve", "reject", "undo"]

    @display(description=_("repository"))
    def name(self, removal: Removal) -> str:
        return removal.store.repository.name

    @display(description=_("repository"))
    def owner(self, removal: Removal) -> str:
        return link_to(removal.store.repository)

    @display(description=_("status"), label=TONES)
    def state(self, removal: Removal) -> tuple[str, str]:
        return removal.status, removal.get_status_display()

    @display(description=_("some of the records"))
    def some_records(self, removal: Removal) -> str:
        absences = removal.absences.select_related("original__record")[:SHOWN]
        rows = ((a.original.record.description.title or "", a.original.record, a.get_cause_display()) for a in absences)
        return format_html_join("", '<p class="sample">{} <small>{} · {}</small></p>', rows) or "-"

    def has_approve_permission(self, request: HttpRequest, pk: str) -> bool:
        return self._may(request, pk, Status.APPROVED)

    def has_reject_permission(self, request: HttpRequest, pk: str) -> bool:
        return self._may(request, pk, Status.REJECTED)

    def has_undo_permission(self, request: HttpRequest, pk: str) -> bool:
        return self._may(request, pk, Status.UNDONE)

    @action(description=_("Approve"), permissions=["approve"], icon="check", variant=ActionVariant.PRIMARY)
    def approve(self, request: HttpRequest, object_id: str) -> HttpResponse:
        effect = _("A sweep checks each record again, and deletes those that are still gone. This can be undone.")
        return self._decide(request, object_id, Status.APPROVED, _("Approve"), effect)

    @action(description=_("Reject"), permissions=["reject"], icon="block")
    def reject(self, request: HttpRequest, object_id: str) -> HttpResponse:
        effect = _("The records stay in the portal, and you are not asked about them again.")
        return self._decide(request, object_id, Status.REJECTED, _("Reject"), effect)

    @action(description=_("Undo"), permissions=["undo"], icon="undo")
    def undo(self, request: HttpRequest, object_id: str) -> HttpResponse:
        effect = _("The records return from their stored originals, and later sweeps leave them be.")
        return self._decide(request, object_id, Status.UNDONE, _("Undo"), effect)

    def _may(self, request: HttpRequest, pk: str, status: Status) -> bool:
        removal = self.get_object(request, pk)
        return bool(removal and may_become(removal, status) and self.has_operate_permission(request))

    def _decide(self, request: Any, pk: str, status: Status, verb: StrOrPromise, effect: StrOrPromise) -> HttpResponse:
        return confirmed(self, request, pk, verb, effect, lambda removal: decide(removal, status, request.user))
