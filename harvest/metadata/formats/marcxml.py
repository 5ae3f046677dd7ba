"""MARC 21 bibliographic records in MARCXML."""

import re

from harvest.metadata.elements import Element, find_all, labelled, local_name, text_of, with_orcid
from harvest.metadata.fields import Fields, add
from harvest.metadata.names import add_names

NAMESPACES = ["http://www.loc.gov/MARC21/slim"]

# By tag: our field, and the subfields that make one value.
JOINED = {
    "245": ("title", "abnp"),
    "246": ("alternative", "abnp"),
    "242": ("alternative", "abnp"),
    "773": ("source", "tpg"),
    **dict.fromkeys(["600", "610", "611", "630", "648", "650", "651"], ("subject", "abt")),
}
# By tag: our field, and the subfields that are each a value.
SEPARATE = {
    "041": ("language", "a"),
    "269": ("date", "c"),
    "506": ("rights", "afu"),
    "520": ("abstract", "a"),
    "540": ("rights", "afu"),
    "542": ("rights", "l"),
    "653": ("subject", "a"),
    "655": ("type", "a"),
    "980": ("type", "ba"),  # Invenio's collections
    "FFT": ("document", "a"),  # and its files
}
SCHEMES = {"020": "isbn", "022": "issn"}
# By position 6 of the leader, with position 7 for text.
LEADER_TYPES = (
    {"aa": "book part", "am": "book", "ab": "journal article", "as": "periodical", "a": "text", "t": "text"}
    | {"c": "musical notation", "d": "musical notation", "e": "map", "f": "map", "g": "moving image"}
    | {"i": "sound", "j": "sound", "k": "still image"}
)
# Cataloguers end each part with the mark that leads to the next. A stop after an initial is part of the name.
_LAST_STOP = re.compile(r"(?<=[^\s.]{3})\.$")


def read(root: Element) -> Fields:
    if local_name(root) == "collection":
        root = next(iter(find_all(root, "record")), root)
    fields: Fields = {}
    names = []
    leader = root.findtext("{*}leader") or ""
    for field in find_all(root, "datafield"):
        tag = field.get("tag", "")
        if tag in JOINED:
            add(fields, JOINED[tag][0], _trim(" ".join(_subfields(field, JOINED[tag][1]))))
        elif tag in SEPARATE:
            add(fields, SEPARATE[tag][0], *_subfields(field, SEPARATE[tag][1]))
        elif tag in ("100", "110", "111", "700", "710", "711", "720"):
            if not _subfields(field, "t"):  # that would be the author of another work
                names.append(_name(field))
        elif tag in ("260", "264"):
            if tag == "260" or field.get("ind2") in ("0", "1", " ", None):
                add(fields, "publisher", *map(_trim, _subfields(field, "b")))
                add(fields, "issued", *_subfields(field, "c"))
            else:
                add(fields, "date", *_subfields(field, "c"))
        elif tag in ("020", "022", "024"):
            scheme = SCHEMES.get(tag) or "".join(_subfields(field, "2"))
            add(fields, "identifier", *(labelled(scheme, value) for value in _subfields(field, "a")))
        elif tag == "502":
            fields.setdefault("type", []).insert(0, "thesis")
        elif tag == "856":
            # The second indicator 2 marks a related resource, such as a table of contents.
            add(fields, "relation" if field.get("ind2") == "2" else "identifier", *_subfields(field, "u"))
        elif tag == "880" and "".join(_subfields(field, "6")).startswith("245"):  # the title in its own script
            add(fields, "alternative", _trim(" ".join(_subfields(field, "abnp"))))
    add_names(fields, names)
    _fixed_data(root, fields)
    add(fields, "type", LEADER_TYPES.get(leader[6:8]) or LEADER_TYPES.get(leader[6:7]))
    return fields


def _subfields(field: Element, codes: str) -> list[str]:
    return [
        text
        for each in field.iterchildren("{*}subfield")
        if each.get("code") in tuple(codes) and (text := text_of(each))
    ]


def _trim(text: str) -> str:
    # The angle brackets mark an article that sorting skips.
    return _LAST_STOP.sub("", text.rstrip(" /:;,=،").replace("<<", "").replace(">>", ""))


def _name(field: Element) -> tuple[str, list[str]]:
    name = with_orcid(_trim(" ".join(_subfields(field, "ab"))), _subfields(field, "01j"))
    tag = field.get("tag", "")
    if tag.startswith("1"):
        return name, ["cre"]
    # A body that is added with no role is most often the publisher or the host.
    return name, _subfields(field, "e4") or (["ctb"] if tag in ("710", "711") else [])


def _fixed_data(root: Element, fields: Fields) -> None:
    data = next((each.text or "" for each in find_all(root, "controlfield") if each.get("tag") == "008"), "")
    if len(data) < 38:
        return
    # This year is always Gregorian, where the imprint's may be of any calendar.
    if (year := data[7:11]).isdigit() and "1000" <= year < "9999" and data[6] != "b":
        stated = [date for date in fields.get("issued", []) if year in date and not re.search(r"\d{4}.*\d{4}", date)]
        fields["issued"] = stated or [year]
    if data[35:38].isalpha():
        fields.setdefault("language", []).insert(0, data[35:38])
