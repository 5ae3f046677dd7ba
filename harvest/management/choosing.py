from django.core.management.base import CommandError

from harvest.models import Repository


def repositories_named(slugs: list[str]) -> list[Repository]:
    found = Repository.objects.in_bulk(slugs, field_name="slug")
    if unknown := [slug for slug in slugs if slug not in found]:
        known = ", ".join(Repository.objects.order_by("slug").values_list("slug", flat=True)[:30]) or "none yet"
        raise CommandError(f"No repository has the slug “{unknown[0]}”. Registered: {known}.")
    return [found[slug] for slug in dict.fromkeys(slugs)]
