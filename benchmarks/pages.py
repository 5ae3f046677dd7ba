"""The pages that are timed, each asked in as many ways as it has."""

import random
from collections.abc import Iterable
from string import ascii_lowercase, ascii_uppercase
from urllib.parse import quote

from benchmarks.searching import queries

ASKED = 40
PLAIN = """/ /statistics /repositories/ /collections/ /search/advanced /browse/subjects /browse/creators /browse/dates
    /browse/types /browse/languages /communities/ /sitemap.xml /sitemap-1.xml /healthz /api/v1/records /api/v1/changes
    /api/v1/repositories /oai?verb=Identify /oai?verb=ListSets /oai?verb=ListIdentifiers&metadataPrefix=oai_dc
    /search /search?sort=title /search?sort=newest /search?page=500 /api/v1/search"""
STAFF = """/admin/ /dashboard/ /dashboard/intervals/ /dashboard/what-if/ /quality/ /quality/values/ /quality/records/"""


def public_pages() -> dict[str, list[str]]:
    from harvest.models import LogHead, Record, Repository

    chance, last = random.Random(5), LogHead.current()
    ids = [chance.randint(1, last) for _ in range(ASKED)]
    records = list(Record.objects.filter(pk__in=ids))
    slugs = list(Repository.objects.values_list("slug", flat=True)) * 4
    asked: dict[str, Iterable[object]] = {
        "/search?q={}": queries(11, 5 * ASKED),
        "/search?q={}&language=eng&year=2015..2025": queries(12, ASKED),
        "/search?q={}&sort=title": queries(13, ASKED),
        "/search?page=1&q={}": [record.description.title or "" for record in records],
        "/search?size=20&q={}": ascii_lowercase,
        "/search?q={}*": [q[:4] for q in queries(14, ASKED)],
        "/search?q={}x": queries(15, ASKED),
        "/search?q=model&page={}": range(460, 500),
        "/search?repository={}": slugs,
        "/search/suggest?q={}": [q[: chance.randint(3, 9)] for q in queries(16, ASKED)],
        "/search/feed.atom?q={}": queries(17, ASKED),
        "/search/export.csv?q={}": queries(18, ASKED),
        "/records/{}": [record.public_id for record in records],
        "/api/v1/records/{}": [record.public_id for record in records],
        "/repositories/{}": slugs,
        "/browse/titles?starts={}": ascii_uppercase,
        "/browse/creators?starts={}": ascii_uppercase,
        "/browse/subjects?starts={}": ascii_uppercase,
    }
    remarks = {"/search?page=1&q={}": "/search?q=<a pasted title>", "/search?size=20&q={}": "/search?q=<one letter>"}
    return {
        remarks.get(path, path): [path.format(quote(str(value))) for value in values] for path, values in asked.items()
    } | {path: [path] * ASKED for path in PLAIN.split()}


def staff_pages() -> dict[str, list[str]]:
    from django.contrib import admin
    from django.urls import reverse

    from harvest.models import Repository

    admin.autodiscover()
    lists = [f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist" for model in admin.site._registry]
    first = Repository.objects.earliest("pk")
    paths = [
        *STAFF.split(),
        reverse("dashboard:repository", args=[first.slug]),
        reverse("quality:rules", args=[first.slug]),
        reverse("admin:harvest_repository_change", args=[first.pk]),
        *map(reverse, lists),
    ]
    paths.remove("/admin/scheduling/options/")  # it only redirects to its one row
    return {path: [path] * (ASKED // 2) for path in paths}
