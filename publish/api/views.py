from collections.abc import Sequence
from typing import Any

from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse

from access_log.middleware import served
from harvest.export import record_json, with_works
from harvest.models import LogHead, Record, Repository
from publish.api import shapes
from publish.api.filters import ChangesForm, Item, PageForm, chosen_records
from publish.api.replies import ApiError, link, refusal, reply, valid
from publish.oai.rows import first_change
from publish.oai.text import stamp
from search.links.finding import links_json, links_of
from search.models import Collection
from search.works.copies import copies_of


def records(request: HttpRequest) -> HttpResponse:
    found, has_more = valid(PageForm(request.GET)).page(chosen_records(request), "place")
    return reply(shapes.RecordPage(*_next(request, found, has_more), list(map(record_json, found))))


def record(request: HttpRequest, id: str) -> HttpResponse:
    found = _one(with_works(Record.objects.filter(was_live=True, public_id=id)).select_related("repository"), "record")
    if found.status != Record.Status.LIVE:
        raise ApiError(410, "This record has been removed.")
    served(request, [found.repository_id])
    return reply(record_json(found) | {"links": links_json(links_of(copies_of(found)))})


def changes(request: HttpRequest) -> HttpResponse:
    form = valid(ChangesForm(request.GET))
    cursor, since = form.cleaned_data["cursor"], form.cleaned_data["since"]
    if cursor is None:
        cursor = max(first_change(lambda moment: moment >= since)[0] - 1, 0) if since else 0
    elif cursor > LogHead.current():
        # As after a restore from a backup. Waiting at this cursor would skip changes without a word.
        raise refusal("cursor", "It lies beyond the newest change. Read the feed again from its start.")
    form.cleaned_data["cursor"] = cursor
    listed = with_works(Record.objects.filter(was_live=True)).prefetch_related("repository")
    found, has_more = form.page(listed, "last_change")
    cursor = found[-1].last_change if found else cursor
    return reply(shapes.ChangePage(link(request, cursor=cursor), cursor, has_more, list(map(_change, found))))


def repositories(request: HttpRequest) -> HttpResponse:
    found, has_more = valid(PageForm(request.GET)).page(Repository.objects.all())
    return reply(shapes.RepositoryPage(*_next(request, found, has_more), list(map(_repository, found))))


def repository(request: HttpRequest, slug: str) -> HttpResponse:
    return reply(_repository(_one(Repository.objects.filter(slug=slug), "repository")))


def collections(request: HttpRequest) -> HttpResponse:
    found, has_more = valid(PageForm(request.GET)).page(Collection.objects.all())
    return reply(shapes.CollectionPage(*_next(request, found, has_more), list(map(_collection, found))))


def collection(request: HttpRequest, slug: str) -> HttpResponse:
    return reply(_collection(_one(Collection.objects.filter(slug=slug), "collection")))


def _one(items: QuerySet[Item], name: str) -> Item:
    if found := items.first():
        return found
    raise ApiError(404, f"There is no such {name}.")


def _next(request: HttpRequest, found: Sequence[Model], has_more: bool) -> tuple[str | None, Any]:
    return (link(request, cursor=found[-1].pk), found[-1].pk) if has_more else (None, None)


def _change(found: Record) -> shapes.Change:
    is_live = found.status == Record.Status.LIVE
    return shapes.Change(found.public_id, stamp(found.changed_at), not is_live, record_json(found) if is_live else None)


def _repository(found: Repository) -> shapes.Repository:
    return shapes.Repository(
        slug=found.slug,
        name=found.name,
        base_url=found.base_url,
        status=found.status,
        is_sample=found.is_sample,
        records=found.record_count,
        harvested_at=stamp(found.harvested_at) if found.harvested_at else None,
        oai_set=f"repository:{found.slug}",
    )


def _collection(found: Collection) -> shapes.Collection:
    return shapes.Collection(found.slug, found.name, found.description, found.query, f"collection:{found.slug}")
