"""What the pages of this app share."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.translation import get_language, gettext
from django.utils.translation import gettext_lazy as _
from msgspec.structs import asdict

from harvest.metadata.coar import ACCESS
from harvest.metadata.description import Description
from harvest.metadata.languages import language_name
from harvest.staff import staff_page

LABELS = {
    "title": _("Title"),
    "other_titles": _("Other titles"),
    "creators": _("Creators"),
    "contributors": _("Contributors"),
    "orcids": _("ORCID iDs"),
    "date": _("Date"),
    "type": _("Type"),
    "version": _("Version"),
    "languages": _("Languages"),
    "abstract": _("Abstract"),
    "subjects": _("Subjects"),
    "publisher": _("Publisher"),
    "source": _("Source"),
    "access": _("Access"),
    "embargo_end": _("End of embargo"),
    "licence": _("Licence"),
    "rights": _("Rights"),
    "url": _("Landing page"),
    "documents": _("Documents"),
    "doi": _("DOI"),
    "identifiers": _("Identifiers"),
    "relations": _("Relations"),
    "relation_kinds": _("Kinds of relation"),
    "grants": _("Grants"),
    "unmapped": _("Not understood"),
}


def page(request: HttpRequest, template: str, title: object, **context: Any) -> HttpResponse:
    return staff_page(request, f"quality/{template}.html", context | {"title": title})


def shown(description: Description) -> dict[str, list[str]]:
    """The fields that have a value, by label."""
    fields = asdict(description)
    fields["orcids"] = [f"{name}: {orcid}" for name, orcid in description.orcids.items()]
    fields["relation_kinds"] = [f"{kind}: {target}" for target, kind in description.relation_kinds.items()]
    fields["type"] = description.type and gettext(description.type)
    fields["access"] = description.access and gettext(ACCESS[description.access].label)
    pattern = gettext("%s, detected from the text") if description.is_language_detected else "%s"
    fields["languages"] = [
        pattern % f"{language_name(code, get_language())} ({code})" for code in description.languages
    ]
    return {
        str(label): value if isinstance(value, list) else [value]
        for name, label in LABELS.items()
        if (value := fields[name])
    }
