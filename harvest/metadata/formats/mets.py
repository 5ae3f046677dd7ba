"""METS: the descriptive metadata that it wraps, and its files."""

from harvest.metadata.elements import XLINK_HREF, Element, find_all, texts
from harvest.metadata.fields import Fields, add
from harvest.metadata.formats import read_wrapped
from harvest.metadata.relations import add_file, add_relations

NAMESPACES = ["http://www.loc.gov/METS/"]
IS_CONTAINER = True

# Groups of files that are made from the work, or accompany it.
NOT_THE_WORK = {"text", "license", "cc-license", "thumbnail", "thumbs", "preview", "teaser", "fulltext", "ore", "sword"}


def read(root: Element) -> Fields:
    sections = find_all(root, "dmdSec")
    # Other sections describe chapters or pages. The outermost division names the whole work's.
    whole = next((div.get("DMDID", "") for div in root.iter("{*}div") if div.get("DMDID")), "").split()
    sections.sort(key=lambda section: section.get("ID") not in whole[:8])
    holders = (holder for section in sections for holder in find_all(section, "mdWrap/xmlData"))
    fields = next(filter(None, map(read_wrapped, holders)), {})
    # The DFG Viewer's profile keeps the landing page here.
    add(fields, "landing", *texts(root, "amdSec/digiprovMD/mdWrap/xmlData/links/presentation"))
    add(fields, "identifier", root.get("OBJID") if ":" in root.get("OBJID", "") else None)
    for group in root.iter("{*}fileGrp"):
        use = group.get("USE", "").lower()
        for file in find_all(group, "file"):
            media_type = file.get("MIMETYPE", "")
            is_page_scan = media_type.startswith("image/") and use != "original"
            if not is_page_scan and (use not in NOT_THE_WORK or (use, media_type) == ("fulltext", "application/pdf")):
                for place in find_all(file, "FLocat"):
                    add_file(fields, place.get(XLINK_HREF), media_type, f"{use} {file.get('USE', '')}")
    _pointers(root, whole, fields)
    return fields


def _pointers(root: Element, whole: list[str], fields: Fields) -> None:
    """A division may point to another METS document: a part, or the whole if the work's own division is inside it."""
    own = next((div for div in root.iter("{*}div") if whole and div.get("DMDID")), None)
    around = set() if own is None else set(own.iterancestors())
    for pointer in root.iter("{*}mptr"):
        if (division := pointer.getparent()) is not None and division is not own:
            nature = division.get("TYPE", "").lower()
            kind = "part-of" if division in around else nature if nature in ("dataset", "software") else "has-part"
            add_relations(fields, kind, pointer.get(XLINK_HREF))
