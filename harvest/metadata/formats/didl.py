"""MPEG-21 DIDL, as DSpace, EPrints and the DRIVER profile use it: wrapped metadata, a start page and files."""

from harvest.metadata.elements import Element, find_all, text_of, texts
from harvest.metadata.fields import Fields, add
from harvest.metadata.formats import read_wrapped
from harvest.metadata.relations import add_file, add_relations

NAMESPACES = ["urn:mpeg:mpeg21:2002:02-DIDL-NS"]
IS_CONTAINER = True


def read(root: Element) -> Fields:
    wrapped = map(read_wrapped, root.iter("{*}Statement", "{*}Resource"))
    fields = next((each for each in wrapped if "title" in each), {})
    for item in find_all(root, "Item"):
        add(fields, "identifier", *texts(item, "Descriptor/Statement/Identifier"))
    access: list[str] = []
    for item in root.iter("{*}Item"):
        role = _role(item)
        if kind := _kind_of_part(item, role):
            names = texts(item, "Descriptor/Statement/Identifier")
            add_relations(fields, kind, *(names or (each.get("ref") for each in find_all(item, "Component/Resource"))))
            continue
        for resource in find_all(item, "Component/Resource"):
            if "humanstartpage" in role:
                add(fields, "landing", resource.get("ref"))
            elif "objectfile" in role or not (role or resource.get("mimeType", "").endswith(("html", "xml"))):
                add_file(fields, resource.get("ref"), resource.get("mimeType", ""), role)
            elif not role and resource.get("mimeType", "").endswith("html"):
                add(fields, "identifier", resource.get("ref"))
        if "objectfile" in role:
            access += texts(item, "Descriptor/Statement/accessRights")
            add(fields, "embargo", *texts(item, "Descriptor/Statement/available"))
    # One open file makes the work open.
    add(fields, "rights", *([each for each in access if each.lower().endswith("openaccess")] or access))
    return fields


def _kind_of_part(item: Element, role: str) -> str | None:
    """An inner item that is no file, page or metadata of the work is a work of its own."""
    is_inner = next(item.iterancestors("{*}Item"), None) is not None
    if not is_inner or any(name in role for name in ("objectfile", "humanstartpage", "descriptivemetadata")):
        return None
    if kind := next((kind for kind in ("dataset", "software") if kind in role), None):
        return kind
    is_named = bool(find_all(item, "Descriptor/Statement/Identifier"))
    return "has-part" if is_named and (role or not find_all(item, "Component/Resource")) else None


def _role(item: Element) -> str:
    """DRIVER's profile gives it in dip:ObjectType, and its successor in rdf:type."""
    kinds = find_all(item, "Descriptor/Statement/ObjectType") + find_all(item, "Descriptor/Statement/type")
    return " ".join(str(value) for kind in kinds for value in [text_of(kind), *kind.values()] if value).lower()
