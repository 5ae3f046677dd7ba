"""Records with exactly the description that a test gives, and searches as a URL would ask for them."""

from urllib.parse import urlencode

from django.http import QueryDict

from harvest.metadata.description import Description
from harvest.models import Change, Record, Repository
from harvest.records import cleaned, write_records
from search.fields import FACETS
from search.forms import SearchForm
from search.service import search
from tests.factories import make_repository


def add_many(descriptions, slug="sample", keys=None):
    repository = Repository.objects.filter(slug=slug).first() or make_repository(slug)
    first = repository.records.count()
    keys = keys or [f"oai:{slug}:{first + number}" for number in range(len(descriptions))]
    edits = [
        cleaned(Description(**fields), Record.public_id_for(slug, key), key, "2026-01-01")
        for key, fields in zip(keys, descriptions, strict=True)
    ]
    return list(write_records(repository, edits, Change.Cause.HARVEST).ids.values())


def add(title, slug="sample", key=None, **fields):
    return Record.objects.get(pk=add_many([{"title": title, **fields}], slug, key and [key])[0])


def find(q="", **parameters):
    form = SearchForm(QueryDict(urlencode({"q": q, **parameters}, doseq=True)))
    assert form.is_valid(), form.errors
    return search(form.state(), list(FACETS))


def titles(q="", **parameters):
    return [record.description.title for record in find(q, **parameters).records]
