"""Small readers of XML that the formats share."""

from lxml import etree

from harvest.metadata.identifiers import split_orcid

Element = etree._Element

XLINK_HREF = "{http://www.w3.org/1999/xlink}href"


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def namespace_of(element: Element) -> str:
    return element.tag.rpartition("}")[0][1:]


def text_of(element: Element | None) -> str:
    if element is None:
        return ""
    return ("".join(map(str, element.itertext())) if len(element) else element.text or "").strip()


def find_all(element: Element, path: str) -> list[Element]:
    """The elements at a path of local names, such as "originInfo/publisher", in whatever namespace."""
    found = [element]
    for step in path.split("/"):
        found = [child for parent in found for child in parent.iterchildren("{*}" + step)]
    return found


def texts(element: Element, path: str) -> list[str]:
    return [text for found in find_all(element, path) if (text := text_of(found))]


def first_text(element: Element, path: str) -> str:
    return next(iter(texts(element, path)), "")


def labelled(scheme: str | None, value: str) -> str:
    """An identifier with its scheme in front, as cleaning knows it, unless it names its own."""
    if (
        not scheme
        or not value
        or value.lower().startswith(("http:", "https:", "urn:", "ark:", "info:", f"{scheme.lower()}:"))
    ):
        return value
    return f"{scheme}:{value}"


def with_orcid(name: str, identifiers: list[str]) -> str:
    """Cleaning finds an ORCID iD in a name, where Dublin Core has to put it."""
    orcids = (split_orcid(identifier)[1] for identifier in identifiers if "orcid" in identifier.lower())
    orcid = next(filter(None, orcids), None)
    return f"{name} {orcid}" if name and orcid else name
