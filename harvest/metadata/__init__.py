"""From a record's XML to its cleaned description."""

from lxml import etree

from harvest.metadata.description import Description


def describe(root: etree._Element) -> Description:
    values: dict[str, list[str]] = {}
    for element in root.iterchildren("{*}*"):
        if element.text and element.text.strip():
            values.setdefault(element.tag.rpartition("}")[2], []).append(element.text.strip())
    return Description(
        title=next(iter(values.get("title", [])), None),
        creators=values.get("creator", []),
        subjects=values.get("subject", []),
        abstract=next(iter(values.get("description", [])), None),
    )
