"""The ways from a record to the work itself, best first."""

from typing import NamedTuple
from urllib.parse import unquote

from django.utils.translation import gettext as _

from harvest.metadata.description import Description
from harvest.metadata.links import link_to

MOST_DOCUMENTS = 20


class Way(NamedTuple):
    label: str
    url: str

    @property
    def host(self) -> str:
        return self.url.split("/")[2].removeprefix("www.")

    @property
    def file_name(self) -> str:
        return unquote(self.url.partition("?")[0].rstrip("/").rpartition("/")[2])


def ways_to(about: Description) -> list[Way]:
    documents = [
        Way(_("Full text (PDF)") if url.lower().endswith(".pdf") else _("Full text"), url)
        for url in about.documents[:MOST_DOCUMENTS]
    ]
    pages = []
    if about.url and about.url not in about.documents and not (about.doi and "doi.org/" in about.url):
        pages.append(Way(_("Read at the source") if about.access == "open" else _("View at the source"), about.url))
    if doi := about.doi and link_to(f"doi:{about.doi}"):
        pages.append(Way(_("View by DOI"), doi))
    # A file that is not open leads to a login; its page says how to get it.
    return documents + pages if about.access in ("open", None) else pages + documents
