from typing import Any

from django.contrib import admin
from django.contrib.humanize.templatetags.humanize import intcomma, naturaltime
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin
from unfold.decorators import action, display

from harvest.admin.base import ReadOnlyAdmin
from search.fulltext.models import Document, Switch

Status = Document.Status
TONES = {Status.WAITING: "", Status.READ: "success", Status.FAILED: "danger"}


@admin.register(Switch)
class SwitchAdmin(ModelAdmin):
    list_display = ["repository", "is_on", "searchable", "waiting", "failed", "served_at"]
    list_select_related = ["repository"]
    search_fields = ["repository__slug", "repository__name"]
    fields = ["repository", "is_on"]

    def get_readonly_fields(self, request: HttpRequest, obj: Switch | None = None) -> list[str]:
        return ["repository"] if obj else []

    def has_delete_permission(self, request: HttpRequest, obj: Switch | None = None) -> bool:
        return False  # switching it off is what takes the text out of the index

    def save_model(self, request: HttpRequest, obj: Switch, form: Any, change: bool) -> None:
        from search.fulltext.tasks import switched

        obj.save(update_fields=["is_on"] if change else None)
        switched(obj)

    @display(description=_("searchable"))
    def searchable(self, switch: Switch) -> str:
        return _counted(switch, Status.READ)

    @display(description=_("waiting"))
    def waiting(self, switch: Switch) -> str:
        return _counted(switch, Status.WAITING)

    @display(description=_("failed"))
    def failed(self, switch: Switch) -> str:
        return _counted(switch, Status.FAILED)


def _counted(switch: Switch, status: str) -> str:
    if not (count := switch.counts.get(status)):
        return "0"
    url = f"{reverse('admin:fulltext_document_changelist')}?switch__exact={switch.pk}&status__exact={status}"
    return format_html('<a class="text-primary-600" href="{}">{}</a>', url, intcomma(count))


class RepositoryFilter(admin.SimpleListFilter):
    title = _("repository")
    parameter_name = "switch__exact"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[Any, str]]:
        return list(Switch.objects.values_list("pk", "repository__name"))

    def queryset(self, request: HttpRequest, queryset: QuerySet[Document]) -> QuerySet[Document]:
        value = self.value()
        return queryset.filter(switch=int(value) if value.isdecimal() else 0) if value else queryset


@admin.register(Document)
class DocumentAdmin(ReadOnlyAdmin):
    list_display = ["record", "holder", "state", "outcome", "next_try"]
    list_filter = ["status", RepositoryFilter]
    list_select_related = ["record", "switch__repository"]
    ordering = ["-record_id"]
    sortable_by = ()
    show_facets = admin.ShowFacets.NEVER
    fields = ["history", "switch", "status", "url", "characters", "problem", "failures", ("tried_at", "due_at")]
    actions = ["try_again"]

    @display(description=_("repository"))
    def holder(self, document: Document) -> str:
        return document.switch.repository.slug

    @display(description=_("next try"))
    def next_try(self, document: Document) -> str:
        return str(naturaltime(document.due_at)) if document.due_at > timezone.now() else gettext("now")

    @display(description=_("status"), label=TONES)
    def state(self, document: Document) -> tuple[str, str]:
        return document.status, document.get_status_display()

    @display(description=_("address or problem"))
    def outcome(self, document: Document) -> str:
        return (document.problem or document.url)[:300] or "-"

    @display(description=_("record"))
    def history(self, document: Document) -> str:
        url = reverse("quality:record", args=[document.record.public_id])
        return format_html('<a class="text-primary-600" href="{}">{}</a>', url, document.record)

    @action(description=_("Fetch again now"), permissions=["operate"])
    def try_again(self, request: HttpRequest, queryset: QuerySet[Document]) -> None:
        from search.fulltext.tasks import dispatch

        count = queryset.update(due_at=timezone.now(), failures=0)
        dispatch()
        told = ngettext(
            "%(count)d document will be fetched again.", "%(count)d documents will be fetched again.", count
        )
        self.message_user(request, told % {"count": count})
