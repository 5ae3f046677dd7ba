"""The landing page and the documents among a record's links."""

import re
from urllib.parse import quote

LONGEST_URL = 2000

_URL = re.compile(r"""(?i:https?)://[\w\[][\w.:\[\]-]*+(?:[/?#][^<>"\x00-\x20\x7f-\xa0\u2000-\u202f\u3000]*+)?""")
_FILE_ENDINGS = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".epub", ".ps", ".ps.gz", ".djvu", ".txt", ".ppt", ".pptx")
_PICTURE_ENDINGS = (".jpg", ".jpeg", ".png", ".gif")
_FILE_PATH = re.compile(r"/(?:bitstreams?/|article/download/|viewcontent(?:\.cgi|/)|pdf/\d|document$)")
_EPRINTS_PAGE = re.compile(r"https?://[^/]+/(?:id/eprint/)?\d+/")
RESOLVERS = {
    "doi": "https://doi.org/",
    "hdl": "https://hdl.handle.net/",
    "arxiv": "https://arxiv.org/abs/",
    "pmid": "https://pubmed.ncbi.nlm.nih.gov/",
}


def web_address(value: str) -> str | None:
    """The value if it is an http or https URL. Nothing else may become a link."""
    if len(value) > LONGEST_URL:
        return None
    if " " in value and value.lower().endswith(_FILE_ENDINGS) and value.count("://") == 1:
        value = value.replace(" ", "%20")
    if not _URL.fullmatch(value):
        return None
    if not value.startswith(("https:", "http:")):
        value = value[:5].lower() + value[5:]
    return value.replace("&amp;", "&") if "&" in value else value


def link_to(identifier: str) -> str | None:
    """Where a "scheme:value" of `Description.identifiers` or `.relations` leads, if anywhere."""
    scheme, _, value = identifier.partition(":")
    if scheme == "url":
        return value
    if identifier.startswith("urn:nbn:"):
        return f"https://nbn-resolving.org/{quote(identifier, safe=':/')}"
    return RESOLVERS[scheme] + quote(value, safe="/:();") if scheme in RESOLVERS else None


def is_document(url: str) -> bool:
    path = url.partition("?")[0].lower()
    return (path.endswith(_FILE_ENDINGS) or _FILE_PATH.search(path) is not None) and not is_picture(path)


def is_picture(url: str) -> bool:
    return url.lower().endswith(_PICTURE_ENDINGS) or "/thumbnail" in url


def sort_links(own: list[str], related: list[str]) -> tuple[str | None, list[str]]:
    """The landing page and the documents, from a record's own URLs and those that it calls related."""
    if len(own) == 1 and not related:
        return (None, own) if is_document(own[0]) else (own[0], [])
    pages, documents = [], []
    for url in own:
        if is_document(url):
            documents.append(url)
        elif not is_picture(url):
            pages.append(url)
    if len(pages) > 1:
        pages.sort(key=_page_rank)
    page = pages[0] if pages and "doi.org/" not in pages[0] else None
    for url in related:
        if page and url.startswith(page.rstrip("/") + "/") and url.rstrip("/") != page.rstrip("/"):
            documents.append(url)  # as OJS lists its files
        elif not page and (_is_page_of(url, documents[0]) if documents else _EPRINTS_PAGE.fullmatch(url)):
            page = url  # as EPrints gives its page
    return page or next(iter(pages), None), documents


def _page_rank(url: str) -> tuple[bool, bool, bool]:
    # The repository's own page has the copy that it holds, where a DOI may lead to a paywall.
    is_home_page = url.rstrip("/").count("/") == 2
    return is_home_page, "doi.org/" in url, "handle" not in url


def _is_page_of(url: str, document: str) -> bool:
    return document.startswith(url.rstrip("/") + "/") and url.rstrip("/").count("/") > 2
