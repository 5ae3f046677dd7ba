"""A reply as a page that a person can read. It is made on the server, as browsers are dropping XSLT."""

from typing import Any

from django.http import HttpRequest
from lxml import etree

from harvest.oai.items import HEADER, METADATA, OAI, read_item
from harvest.oai.xml import parse_element
from publish.oai import provenance

PAGE_SIZE = 20


def is_browser(request: HttpRequest) -> bool:
    """Accept alone does not tell: Java's HTTP client, which many harvesters use, asks for HTML too."""
    headers = request.headers
    navigates = headers.get("Sec-Fetch-Dest") == "document" or "Upgrade-Insecure-Requests" in headers
    return navigates and "text/html" in headers.get("Accept", "")


def read_reply(xml: bytes) -> dict[str, Any]:
    root = parse_element(xml)
    _, request, answer = root
    context: dict[str, Any] = {"base_url": request.text, "arguments": _attributes(request), "verb": _name(answer)}
    if context["verb"] == "error":
        context["error"] = {"code": answer.get("code"), "message": answer.text}
    elif context["verb"] == "Identify":
        context["fields"] = _fields(answer)
    elif context["verb"] in ("ListSets", "ListMetadataFormats"):
        context["entries"] = [dict(_fields(entry)) for entry in answer]
    else:
        token = answer.find(f"{OAI}resumptionToken")
        context["records"] = [_record(entry) for entry in answer if entry is not token]
        if token is not None:
            first = int(token.get("cursor", 0))
            context["page"] = {
                "first": first + 1,
                "last": first + len(context["records"]),
                "size": token.get("completeListSize"),
                "token": token.text,
            }
    etree.indent(root)
    return context | {"xml": etree.tostring(root, encoding="unicode")}


def _record(entry: etree._Element) -> dict[str, Any]:
    metadata = entry.find(METADATA) if entry.tag != HEADER else None
    origins = entry.iterfind(f"{OAI}about//{{{provenance.NAMESPACE}}}originDescription")
    return {
        "header": read_item(entry),
        "fields": [] if metadata is None else _fields(metadata),
        "origins": [{_name(part): part.text for part in origin} | _attributes(origin) for origin in origins],
    }


def _fields(parent: etree._Element) -> list[tuple[str, str]]:
    return [(_name(leaf), leaf.text) for leaf in parent.iterdescendants("{*}*") if leaf.text and leaf.text.strip()]


def _attributes(element: etree._Element) -> dict[str, Any]:
    return {str(name): value for name, value in element.items()}


def _name(element: etree._Element) -> str:
    return etree.QName(element).localname
