"""How a record is related to another work. A raw relation may say so in front, as in "IsCitedBy: doi:10.1234/5"."""

import re

from harvest.metadata.fields import Fields, add

# By our kind: its names in DataCite (the first is the one that we publish), DCMI Terms, MODS and eu-repo.
_NAMES = {
    "cites": "Cites References reference",
    "cited-by": "IsCitedBy IsReferencedBy",
    "part-of": "IsPartOf IsPublishedIn host series",
    "has-part": "HasPart constituent",
    "version": "IsVersionOf HasVersion IsNewVersionOf IsPreviousVersionOf IsVariantFormOf IsOriginalFormOf "
    "IsIdenticalTo Obsoletes IsObsoletedBy IsTranslationOf HasTranslation replaces isReplacedBy isFormatOf hasFormat "
    "otherVersion otherFormat original",
    "supplement-to": "IsSupplementTo",
    "supplement": "IsSupplementedBy",
    "dataset": "IsSupplementedBy",
    "software": "IsSupplementedBy",
}
KINDS = tuple(_NAMES)
_KIND_BY_NAME = {name.lower(): kind for kind in reversed(KINDS) for name in [kind, *_NAMES[kind].split()]}
# What the other work would say of this one.
INVERSES = {
    "cites": "cited-by",
    "cited-by": "cites",
    "part-of": "has-part",
    "has-part": "part-of",
    "version": "version",
    **dict.fromkeys(["supplement", "dataset", "software"], "supplement-to"),
    "supplement-to": "supplement",
}
_STATED = re.compile(r"([A-Za-z-]{4,20}): +|info:eu-repo/semantics/(reference|dataset)/(url/)?")
_DATA = re.compile(
    r"csv|tab-separated|spreadsheet|ms-excel|netcdf|hdf|parquet|spss|stata|matlab-data|sqlite|geo\+json|fits$"
)
_SOFTWARE = re.compile(r"python|ipynb|java-|x-r$|r-source|r-syntax|x-c$|x-c\+\+|x-sh$|fortran")


def add_relations(fields: Fields, name: str | None, *values: str | None) -> None:
    """`name` is the format's word for how they are related. One that we do not know leaves them simply related."""
    kind = _KIND_BY_NAME.get((name or "").lower())
    add(fields, "relation", *(f"{kind}: {value}" if kind else value for value in values if value and value.strip()))


def add_file(fields: Fields, url: str | None, media_type: str = "", role: str = "") -> None:
    """A file is the text of the work, unless its role or media type makes it data or software."""
    role, media_type = role.lower(), media_type.lower()
    if "dataset" in role or _DATA.search(media_type):
        add_relations(fields, "dataset", url)
    elif "software" in role or _SOFTWARE.search(media_type):
        add_relations(fields, "software", url)
    else:
        add(fields, "document", url)


def split_kind(value: str) -> tuple[str | None, str]:
    """The kind that a raw relation states, and the rest of it."""
    if (match := _STATED.match(value)) and (kind := _KIND_BY_NAME.get((match[1] or match[2]).lower())):
        return kind, value[match.end() :] if match[1] or match[3] else value
    return None, value


def datacite_name(kind: str) -> str:
    return _NAMES[kind].split()[0]
