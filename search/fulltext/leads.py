"""Where a record's document may be: what the record says, and what its landing page says."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from requests.utils import parse_header_links

from harvest.metadata.description import Description
from harvest.metadata.links import is_picture
from search.fulltext.extraction import Content
from search.fulltext.fetching import absolute

MOST_DOCUMENTS = 3
PAGE, FILE = "page", "file"
KINDS = {"application/pdf": "pdf", "text/html": "html", "application/xhtml+xml": "html", "text/plain": "plain"}
_BY_ENDING = {"pdf": "pdf", "html": "html", "htm": "html", "xhtml": "html", "txt": "plain"}
_BY_META = {
    "citation_pdf_url": "pdf",
    "bepress_citation_pdf_url": "pdf",
    "eprints.document_url": None,
    "citation_fulltext_html_url": "html",
}
_ORDER = ("pdf", FILE, "html", "plain")
# Files that accompany a work, and formats that we cannot read.
_USELESS = re.compile(
    r"/(?:licen[cs]e|readme)(?:_\w+|\.\w+)?$|\.(?:docx?|odt|rtf|epub|ps|gz|djvu|pptx?|xlsx?|zip|csv|mp[34])$"
)
# How DSpace and OJS link a record's own files. Any other PDF on a page may be the site's policy or a cited work.
_DOWNLOAD = re.compile(r"/bitstreams?/|/article/download/")


class Lead(NamedTuple):
    url: str
    kind: str  # what it is said to be: one of KINDS' values, a FILE of some kind, or only a PAGE about the work


def in_record(about: Description) -> list[Lead]:
    pages = [Lead(about.url, PAGE)] if about.url and about.url not in about.documents else []
    return _best([_lead(url) for url in about.documents]) + pages


def in_page(url: str, link_header: str, page: Content) -> list[Lead]:
    """By Signposting and the tags that Google Scholar reads; failing those, the page's one download."""
    base = absolute(url, page.base) or url
    named = [(content, _BY_META[name]) for name, content in page.metas if name in _BY_META]
    for link in [*parse_header_links(link_header), *page.links]:
        relations, media_type = link.get("rel", "").lower().split(), link.get("type", "").partition(";")[0].lower()
        is_item = "item" in relations and "anchor" not in link and (not media_type or media_type in KINDS)
        if is_item or ("alternate" in relations and media_type == "application/pdf"):
            named.append((link.get("url") or link.get("href", ""), KINDS.get(media_type)))
    if leads := _best([_lead(found, kind) for link, kind in named if link and (found := absolute(base, link))]):
        return leads
    anchors = filter(None, (absolute(base, anchor) for anchor in page.anchors))
    downloads = {each.partition("?")[0]: each for each in anchors if _is_download(each, url) and _is_useful(each)}
    return [_lead(each) for each in downloads.values()] if len(downloads) == 1 else []


def _lead(url: str, kind: str | None = None) -> Lead:
    return Lead(url, kind or _BY_ENDING.get(_path(url).rpartition(".")[2], FILE))


def _best(leads: list[Lead]) -> list[Lead]:
    useful = [lead for lead in dict.fromkeys(leads) if _is_useful(lead.url)]
    return sorted(useful, key=lambda lead: _ORDER.index(lead.kind))[:MOST_DOCUMENTS]


def _is_useful(url: str) -> bool:
    return not _USELESS.search(_path(url)) and not is_picture(_path(url))


def _is_download(url: str, page: str) -> bool:
    is_below = url.startswith(page.rstrip("/") + "/") and _path(url).endswith(".pdf") and _path(page).strip("/") != ""
    return is_below or (urlsplit(url).netloc == urlsplit(page).netloc and _DOWNLOAD.search(_path(url)) is not None)


def _path(url: str) -> str:
    return "/" + re.split("[?#]", url)[0].partition("://")[2].partition("/")[2].lower()
