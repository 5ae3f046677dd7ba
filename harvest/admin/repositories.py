"""Every command imports this, so what brings the OAI-PMH client is imported where it is used."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.humanize.templatetags.humanize import intcomma, naturaltime
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin
from unfold.decorators import action, display
from unfold.enums import ActionVariant
from unfold.widgets import UnfoldAdminFileFieldWidget, UnfoldBooleanSwitchWidget

from harvest.admin.base import confirmed
from harvest.harvesting.requests import request_harvest, request_harvests
from harvest.models import Repository, Retry
from harvest.staff import csv_download, staff_page
from harvest.tables import TableError

ACTIVE, PAUSED, RETIRED = Repository.Status.values
# Each is probed while the browser waits. The command takes longer lists.
MAX_UPLOADED_ROWS = 1000


class ImportForm(forms.Form):
    file = forms.FileField(label=_("CSV file"), widget=UnfoldAdminFileFieldWidget)
    dry_run = forms.BooleanField(
        label=_("Dry run: ask each repository and report, but save nothing"),
        required=False,
        initial=True,
        widget=UnfoldBooleanSwitchWidget,
    )


class _OutsideTransaction(admin.ModelAdmin):
    def changeform_view(
        self, request: HttpRequest, object_id: str | None = None, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        # Django would hold SQLite's write lock while the form waits for the repository.
        return self._changeform_view(request, object_id, form_url, extra_context)  # type: ignore[attr-defined]


@admin.register(Repository)
class RepositoryAdmin(ModelAdmin, _OutsideTransaction):
    list_display = ["name", "slug", "state", "records", "last_harvest"]
    list_filter = ["status"]
    search_fields = ["name", "slug", "base_url"]
    actions = ["harvest_selected", "sweep_selected", "pause_selected", "resume_selected"]
    actions_list = ["import_csv", "export_csv"]
    actions_detail = ["harvest_now", "sweep_now", "pause", "resume", "retire"]
    fieldsets = [
        (None, {"fields": ["base_url", "name", "slug"]}),
        (_("What to harvest"), {"fields": ["sets", "format", "other_formats"]}),
        (
            _("When and how"),
            {
                "classes": ["collapse"],
                "fields": [
                    "update_period",
                    "start_time",
                    "quiet_from",
                    "quiet_until",
                    "request_pause",
                    "overlap",
                    "verify_tls",
                ],
            },
        ),
    ]

    def get_form(self, request: HttpRequest, obj: Repository | None = None, change: bool = False, **kwargs: Any) -> Any:
        from harvest.admin.repository_form import AdminRepositoryForm

        return super().get_form(request, obj, change, form=AdminRepositoryForm, **kwargs)

    def get_readonly_fields(self, request: HttpRequest, obj: Repository | None = None) -> list[str]:
        return ["slug"] if obj else []

    def get_fieldsets(self, request: HttpRequest, obj: Repository | None = None) -> Any:
        if obj and not self.has_change_permission(request, obj):
            return [(None, {"fields": ["base_url", "name", "slug", "sets"]})]
        return self.fieldsets

    def has_delete_permission(self, request: HttpRequest, obj: Repository | None = None) -> bool:
        return False  # those who harvest us need the tombstones, so it is retired instead

    def save_model(self, request: HttpRequest, obj: Repository, form: Any, change: bool) -> None:
        form.store()
        if not change:
            request_harvest(obj)

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        if repository := context["original"]:
            context["jobs"] = repository.jobs.all()[:5]
            context["retries"] = Retry.objects.filter(store__repository=repository).count()
        return super().render_change_form(request, context, *args, **kwargs)

    @display(
        description=_("status"),
        ordering="status",
        label={ACTIVE: "success", "failing": "danger", PAUSED: "warning", RETIRED: ""},
    )
    def state(self, repository: Repository) -> tuple[str, str]:
        if repository.status == ACTIVE and repository.failures:
            return "failing", gettext("failing")
        return repository.status, repository.get_status_display()

    @display(description=_("records"), ordering="record_count")
    def records(self, repository: Repository) -> str:
        return intcomma(repository.record_count)

    @display(description=_("last complete harvest"), ordering="harvested_at")
    def last_harvest(self, repository: Repository) -> str:
        return naturaltime(repository.harvested_at) if repository.harvested_at else "-"

    @admin.action(description=_("Harvest now"), permissions=["change"])
    def harvest_selected(self, request: HttpRequest, chosen: QuerySet[Repository], sweep: bool = False) -> None:
        queued = request_harvests(chosen, sweep)
        for job in queued:
            self.log_change(request, job.repository, gettext("Sweep now") if sweep else gettext("Harvest now"))
        count = len(queued)
        self.message_user(request, ngettext("%d job is queued.", "%d jobs are queued.", count) % count)

    @admin.action(description=_("Sweep now"), permissions=["change"])
    def sweep_selected(self, request: HttpRequest, chosen: QuerySet[Repository]) -> None:
        self.harvest_selected(request, chosen, sweep=True)

    @admin.action(description=_("Pause"), permissions=["change"])
    def pause_selected(self, request: HttpRequest, chosen: QuerySet[Repository]) -> None:
        from harvest import lifecycle

        for repository in chosen.filter(status=ACTIVE):
            lifecycle.pause(repository)
            self.log_change(request, repository, gettext("Pause"))

    @admin.action(description=_("Resume"), permissions=["change"])
    def resume_selected(self, request: HttpRequest, chosen: QuerySet[Repository]) -> None:
        from harvest import lifecycle

        for repository in chosen.filter(status=PAUSED):
            lifecycle.resume(repository)
            self.log_change(request, repository, gettext("Resume"))

    def has_active_permission(self, request: HttpRequest, pk: str) -> bool:
        return self._may_act(request, pk, ACTIVE)

    def has_resume_permission(self, request: HttpRequest, pk: str) -> bool:
        return self._may_act(request, pk, PAUSED, RETIRED)

    def has_retire_permission(self, request: HttpRequest, pk: str) -> bool:
        return self._may_act(request, pk, ACTIVE, PAUSED) and request.user.has_perm("harvest.delete_repository")

    def _may_act(self, request: HttpRequest, pk: str, *statuses: str) -> bool:
        repository = self.get_object(request, pk)
        return bool(repository and repository.status in statuses and self.has_change_permission(request, repository))

    @action(description=_("Harvest now"), permissions=["active"], icon="sync", variant=ActionVariant.PRIMARY)
    def harvest_now(self, request: HttpRequest, object_id: str) -> HttpResponse:
        effect = _("Fetches what has changed since the last harvest, or goes on with one that was interrupted.")
        return confirmed(self, request, object_id, _("Harvest now"), effect, request_harvest)

    @action(description=_("Sweep now"), permissions=["active"], icon="compare_arrows")
    def sweep_now(self, request: HttpRequest, object_id: str) -> HttpResponse:
        effect = _("Lists the whole repository, to find silent deletions and edits under an old datestamp.")
        return confirmed(self, request, object_id, _("Sweep now"), effect, lambda row: request_harvest(row, sweep=True))

    @action(description=_("Pause"), permissions=["active"], icon="pause")
    def pause(self, request: HttpRequest, object_id: str) -> HttpResponse:
        from harvest import lifecycle

        effect = _("Harvesting stops until you resume it. Its records stay searchable.")
        return confirmed(self, request, object_id, _("Pause"), effect, lifecycle.pause)

    @action(description=_("Resume"), permissions=["resume"], icon="play_arrow", variant=ActionVariant.PRIMARY)
    def resume(self, request: HttpRequest, object_id: str) -> HttpResponse:
        from harvest import lifecycle

        effect = _("Harvesting starts again at once. A retired repository's records return under their old addresses.")
        return confirmed(self, request, object_id, _("Resume"), effect, lifecycle.resume)

    @action(description=_("Retire"), permissions=["retire"], icon="archive")
    def retire(self, request: HttpRequest, object_id: str) -> HttpResponse:
        from harvest import lifecycle

        effect = _("Harvesting stops and all its records leave the portal, each leaving a tombstone.")
        return confirmed(self, request, object_id, _("Retire"), effect, lifecycle.retire)

    @action(description=_("Export CSV"), permissions=["view"], icon="download")
    def export_csv(self, request: HttpRequest) -> HttpResponseBase:
        from harvest.repository_list import export_list

        return csv_download("repositories", export_list())

    @action(description=_("Import CSV"), permissions=["add", "change"], icon="upload")
    def import_csv(self, request: HttpRequest) -> HttpResponse:
        from harvest.repository_list import COLUMNS, import_list

        form, rows = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm(), []
        if form.is_valid():
            try:
                rows = import_list(form.cleaned_data["file"].file, form.cleaned_data["dry_run"], MAX_UPLOADED_ROWS)
            except TableError as error:
                form.add_error("file", str(error))
        if rows and not form.cleaned_data["dry_run"]:
            saved = [row.form.instance for row in rows if row.form and not row.problems]
            for repository in saved:
                self.log_change(request, repository, gettext("Import CSV"))
            messages.success(
                request, ngettext("%d row was imported.", "%d rows were imported.", len(saved)) % len(saved)
            )
            if len(saved) == len(rows):
                return redirect("admin:harvest_repository_changelist")
        context = {"title": _("Import CSV"), "form": form, "rows": rows, "columns": COLUMNS, "opts": self.opts}
        return staff_page(request, "admin/harvest/import.html", context)
