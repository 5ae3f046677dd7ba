from difflib import get_close_matches

from django.contrib import messages
from django.contrib.admin.models import ADDITION, DELETION
from django.contrib.auth.decorators import permission_required
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Count, Exists, Min, OuterRef, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from harvest.audit import log_change
from harvest.metadata.languages import common_names, language_name
from harvest.metadata.vocabulary import term_key, terms
from harvest.models import LogHead, Record, Repository
from harvest.quality.forms import MappingForm, meaning_label, meanings
from harvest.quality.models import MappedField, UnmappedValue, ValueMapping
from harvest.quality.requests import request_reclean
from harvest.quality.unmapped import catch_up
from harvest.quality.views.pages import page

COUNTING_SECONDS = 0.2


@permission_required("quality.view_valuemapping", raise_exception=True)
def unmapped(request: HttpRequest) -> HttpResponse:
    is_counted = catch_up(COUNTING_SECONDS)
    field = wanted if (wanted := request.GET.get("field")) in MappedField.values else MappedField.TYPE.value
    slug = request.GET.get("repository", "").replace("\0", "")
    repository = get_object_or_404(Repository, slug=slug) if slug else None
    values = UnmappedValue.objects.filter(field=field)
    mappings = ValueMapping.objects.filter(field=field).select_related("repository")
    # A value leaves the list as it is mapped, though its records take a moment longer.
    covering = mappings.filter(Q(repository=None) | Q(repository=OuterRef("repository")), value=OuterRef("value"))
    values = values.exclude(Exists(covering))
    if repository:
        values, mappings = (
            values.filter(repository=repository),
            mappings.filter(Q(repository=None) | Q(repository=repository)),
        )
    counts = values.values("value").annotate(
        records=Count("record"), repositories=Count("repository", distinct=True), example=Min("record")
    )
    listed = Paginator(counts.order_by("-records", "value"), 25).get_page(request.GET.get("page"))
    examples = dict(Record.objects.filter(pk__in=[row["example"] for row in listed]).values_list("pk", "public_id"))
    return page(
        request,
        "values",
        _("Unmapped values"),
        is_counted=is_counted,
        field=field,
        fields=MappedField.choices,
        repository=repository,
        repositories=Repository.objects.values_list("slug", "name"),
        listed=listed,
        rows=[{**row, "example": examples[row["example"]], "guess": _guess(field, row["value"])} for row in listed],
        meanings=meanings(field),
        mappings=[(mapping, meaning_label(mapping)) for mapping in mappings],
    )


def _guess(field: str, value: str) -> str:
    """A near spelling, offered so that one click accepts it."""
    known = (
        common_names() if field == MappedField.LANGUAGE else terms("types" if field == MappedField.TYPE else "access")
    )
    key = term_key(value)
    # A word more, or another beginning, is no slip: "not open access", "unrestricted".
    alike = [term for term in known if term.count(" ") == key.count(" ") and term[:1] == key[:1]]
    if not (near := get_close_matches(key, alike, n=1, cutoff=0.82)):
        return ""
    return language_name(known[near[0]], get_language()) if field == MappedField.LANGUAGE else known[near[0]]


@permission_required("quality.change_valuemapping", raise_exception=True)
@require_POST
def save(request: HttpRequest) -> HttpResponse:
    form = MappingForm(request.POST)
    mapping = form.instance
    if form.is_valid():
        mapping.author = request.user.get_username()
        with transaction.atomic():
            LogHead.lock()
            ValueMapping.objects.filter(
                repository=mapping.repository, field=mapping.field, value=mapping.value
            ).delete()
            mapping.save()
            log_change(request, mapping, _("Mapped a value."), ADDITION)
            _reclean(mapping)
        messages.success(request, _("“%s” is mapped. Its records are being cleaned again.") % mapping.value)
    else:
        messages.error(request, " ".join(str(error) for errors in form.errors.values() for error in errors))
    return _back(mapping)


@permission_required("quality.change_valuemapping", raise_exception=True)
@require_POST
def undo(request: HttpRequest, pk: int) -> HttpResponse:
    mapping = get_object_or_404(ValueMapping, pk=pk)
    with transaction.atomic():
        LogHead.lock()
        log_change(request, mapping, _("Undid a mapping."), DELETION)
        mapping.delete()
        _reclean(mapping)
    messages.success(request, _("“%s” is no longer mapped. Its records are being cleaned again.") % mapping.value)
    return _back(mapping)


def _reclean(mapping: ValueMapping) -> None:
    """Wherever the mapping holds, since the value may also be in records that did not need it. Known cases first."""
    listed = UnmappedValue.objects.filter(repository=OuterRef("pk"), field=mapping.field, value=mapping.value)
    affected = Repository.objects.exclude(status=Repository.Status.RETIRED)
    if mapping.repository:
        affected = affected.filter(pk=mapping.repository.pk)
    for repository in affected.order_by(Exists(listed).desc()):
        request_reclean(repository)


def _back(mapping: ValueMapping) -> HttpResponse:
    query = {"field": mapping.field, "repository": mapping.repository.slug if mapping.repository else ""}
    return redirect(f"{reverse('quality:values')}?{urlencode(query)}")
