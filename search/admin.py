from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin

from harvest.admin.base import admin_url
from harvest.models import Job, Worker
from harvest.staff import staff_page
from search.models import Collection


@admin.register(Collection)
class CollectionAdmin(ModelAdmin):
    list_display = ["name", "slug", "query", "size"]
    search_fields = ["name", "slug"]
    fields = ["name", "slug", "query", "description"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Collection]:
        members = Q(memberships__is_current=True, memberships__record__status="live")
        return super().get_queryset(request).annotate(size=Count("memberships", filter=members))

    @admin.display(description=_("records"), ordering="size")
    def size(self, collection: Any) -> str:
        return f"{collection.size:,}" if collection.query == collection.settled_query else str(_("being counted"))

    def get_readonly_fields(self, request: HttpRequest, obj: Collection | None = None) -> list[str]:
        return ["slug"] if obj else []

    def get_prepopulated_fields(self, request: HttpRequest, obj: Collection | None = None) -> dict[str, Any]:
        return {} if obj else {"slug": ["name"]}

    def save_model(self, request: HttpRequest, obj: Collection, form: Any, change: bool) -> None:
        # The indexer writes the other fields meanwhile.
        obj.save(update_fields=form.changed_data if change else None)

    def get_urls(self) -> list[URLPattern]:
        return [path("index/", self.admin_site.admin_view(self.index_view), name="search_index"), *super().get_urls()]

    def index_view(self, request: HttpRequest) -> HttpResponse:
        from search.index import status
        from search.reindexing import request_reindex

        may_rebuild = request.user.has_perm("harvest.change_job")
        if not (may_rebuild if request.method == "POST" else request.user.has_perm("harvest.view_job")):
            raise PermissionDenied
        if request.method == "POST":
            return redirect(admin_url(request_reindex()))
        context = {
            "title": _("Search index"),
            "index": status.read(),
            "indexer": Worker.objects.alive().filter(role=Worker.Role.INDEXER).last(),
            "job": Job.objects.filter(kind="reindex").first(),
            "may_rebuild": may_rebuild,
        }
        return staff_page(request, "search/index_status.html", context)
