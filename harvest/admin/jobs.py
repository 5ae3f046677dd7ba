from typing import Any

from django.contrib import admin
from django.contrib.humanize.templatetags.humanize import intcomma, naturaltime
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action, display
from unfold.enums import ActionVariant

from harvest.admin.base import ReadOnlyAdmin, confirmed, link_to
from harvest.harvesting.requests import request_harvest
from harvest.jobs import queue
from harvest.models import Job, Repository, Retry, Worker

TONES = {
    Job.Status.ASSIGNED: "",
    Job.Outcome.CANCELLED: "",
    Job.Status.ONGOING: "info",
    Job.Outcome.COMPLETE: "success",
    Job.Outcome.PARTIAL: "warning",
    Job.Outcome.HELD: "warning",
    Job.Outcome.INCOMPLETE: "danger",
}


@admin.register(Job)
class JobAdmin(ReadOnlyAdmin):
    list_display = ["title", "repository", "state", "progress", "added", "updated", "deleted", "created"]
    list_filter = ["status", "outcome", "kind"]
    list_select_related = ["repository"]
    search_fields = ["repository__slug", "repository__name"]
    actions = ["cancel_selected"]
    actions_detail = ["cancel", "resume"]

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        trouble = (_("What went wrong"), {"fields": ["problem", "advice", "request", "reply_received"]})
        return [
            (None, {"fields": ["owner", "standing", "progress", ("added", "updated", "deleted"), "remedies"]}),
            *([trouble] if obj and obj.problem else []),
            (
                _("Timing"),
                {
                    "fields": [
                        ("created_at", "not_before"),
                        ("started_at", "finished_at"),
                        ("duration", "slices", "requests"),
                        "worker",
                    ]
                },
            ),
        ]

    @display(description=_("job"), ordering="id")
    def title(self, job: Job) -> str:
        return str(job).capitalize()

    @display(description=_("repository"))
    def owner(self, job: Job) -> str:
        return link_to(job.repository)

    @display(description=_("status"), label=TONES)
    def state(self, job: Job) -> tuple[str, str]:
        return job.outcome or job.status, job.state

    @display(description=_("status"))
    def standing(self, job: Job) -> str:
        return ", ".join(filter(None, [job.get_status_display(), job.get_outcome_display()]))

    @display(description=_("progress"))
    def progress(self, job: Job) -> str:
        if job.percent is None or job.status == Job.Status.DONE:
            return intcomma(job.received)
        return f"{intcomma(job.received)} / {intcomma(job.expected)} ({job.percent}%)"

    @display(description=_("created"), ordering="id")
    def created(self, job: Job) -> str:
        return naturaltime(job.created_at)

    @display(description=_("time at work"))
    def duration(self, job: Job) -> str:
        return _("%s s") % f"{job.seconds:,.1f}"

    @display(description=_("repairs"))
    def remedies(self, job: Job) -> str:
        return format_html_join("", "<div>{}: {}</div>", job.repairs.items()) or "-"

    @display(description=_("reply"))
    def reply_received(self, job: Job) -> str:
        return format_html('<pre class="excerpt">{}</pre>', job.reply) if job.reply else "-"

    @admin.action(description=_("Cancel"), permissions=["operate"])
    def cancel_selected(self, request: HttpRequest, chosen: QuerySet[Job]) -> None:
        for job in chosen.filter(finished_at=None):
            if queue.cancel(job):
                self.log_change(request, job, str(_("Cancel")))

    def has_cancel_permission(self, request: HttpRequest, pk: str) -> bool:
        job = self.get_object(request, pk)
        return bool(job and job.is_open and self.has_operate_permission(request))

    def has_resume_permission(self, request: HttpRequest, pk: str) -> bool:
        job = self.get_object(request, pk)
        if not (job and job.status == Job.Status.FAILED and self.has_operate_permission(request)):
            return False
        if job.is_harvest:
            return job.repository.status == Repository.Status.ACTIVE
        # Resuming a repository cancels its retirement, which must then stay cancelled.
        return job.kind != "retire" or job.repository.status == Repository.Status.RETIRED

    @action(description=_("Cancel job"), permissions=["cancel"], icon="stop")
    def cancel(self, request: HttpRequest, object_id: str) -> HttpResponse:
        effect = _("The job stops. What it has stored stays, and it can be resumed from there.")
        return confirmed(self, request, object_id, _("Cancel job"), effect, queue.cancel)

    @action(description=_("Resume"), permissions=["resume"], icon="play_arrow", variant=ActionVariant.PRIMARY)
    def resume(self, request: HttpRequest, object_id: str) -> HttpResponse:
        return confirmed(self, request, object_id, _("Resume"), _("A new job goes on where this one ended."), _resume)


def _resume(job: Job) -> Job | None:
    if job.is_harvest and job.repository:
        return request_harvest(job.repository, sweep=job.kind == Job.SWEEP and not job.repository.is_mid_list)
    return queue.assign(job.kind, job.repository, **job.arguments)


@admin.register(Worker)
class WorkerAdmin(ReadOnlyAdmin):
    list_display = fields = ["role", "host", "pid", "started_at", "seen_at"]


@admin.register(Retry)
class RetryAdmin(ReadOnlyAdmin):
    list_display = fields = ["oai_identifier", "owner", "store", "problem", "tried_at"]
    list_select_related = ["store__repository"]
    search_fields = ["oai_identifier", "store__repository__slug"]

    @display(description=_("repository"))
    def owner(self, retry: Retry) -> str:
        return link_to(retry.store.repository)
