"""Languages as ISO 639-3 codes: from codes, URIs and names, or detected from text."""

import re
import unicodedata
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

import pycld2

from harvest.metadata.memo import Memo
from harvest.metadata.text import fold
from harvest.metadata.vocabulary import LONGEST_TERM, locale_data

# Longer samples cost more and agree less with what repositories state: abstracts are often translations.
SAMPLE_LENGTH = 100
SECOND_SAMPLE_LENGTH = 400

NO_LANGUAGE = {"und", "zxx", "mis", "mul", "other", "others", "otro", "outro", "unknown", "none", "n a", "na", "null"}
NO_LANGUAGE |= {"multiple", "multiple languages", "multilingual", "undetermined", "undefined", "not applicable"}
SAME_AS = (
    # Withdrawn codes.
    {"iw": "heb", "in": "ind", "ji": "yid", "jw": "jav", "mo": "ron", "mol": "ron", "scc": "srp", "scr": "hrv"}
    # The standard forms of macrolanguages, which readers do not tell apart.
    | {"cmn": "zho", "arb": "ara", "pes": "fas", "ekk": "est", "lvs": "lav", "swh": "swa", "zsm": "msa"}
    # Not in ISO 639, but with only one likely meaning.
    | {"jp": "jpn", "cn": "zho", "cz": "ces", "gr": "ell", "dk": "dan", "ua": "ukr", "sp": "spa", "esp": "spa"}
    | {"castellano": "spa", "castilian": "spa", "farsi": "fas", "mandarin": "zho", "bahasa indonesia": "ind"}
)
# Codes of small languages that are far likelier to be a word, a country or a shortened name. Staff can map them.
DOUBTFUL = {"ing", "ale", "jap", "chn", "usa", "bra", "ned", "spn", "ser", "cro", "new", "all", "not", "nil", "yes"}
DOUBTFUL |= {"doc", "txt", "xml", "tbd", "unk", "var", "ch", "kr"}
_TAG = re.compile(r"([a-z]{2,3})(?:[-_](?:[a-z]{2}|[a-z]{4}|\d{3}))*(?:\.utf-?8)?")
_SEPARATOR = re.compile(r"[;,/|+&、]|\s(?:and|und|et|y|e)\s")
_EAST_ASIAN = re.compile("[\u3040-\u9fff\uac00-\ud7af]{5}")
_ENGLISH = re.compile(" (?:[Aa]nd|at|by|[Ff]or|[Ff]rom|of|on|[Tt]he|[Tt]hrough|to|[Uu]sing|[Ww]ith) ")
_REMARK = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")


def language_name(code: str, locale: str = "en") -> str:
    """The name of an ISO 639-3 code in a locale such as "zh-hans", else in English, else the code."""
    return _language_name(code[:8], locale)


@lru_cache(maxsize=2048)
def _language_name(code: str, locale: str) -> str:
    from babel import Locale

    if name := Locale.parse(locale.replace("-", "_")).languages.get(language_tag(code)):
        return str(name)
    return _english_names().get(code, code)


def language_tag(code: str) -> str:
    """The BCP 47 tag of an ISO 639-3 code, for `lang` attributes: "de" for "deu"."""
    from babel.core import get_global

    tag = str(get_global("language_aliases").get(code, code))
    return tag if len(tag) == 2 else code


def _read(value: str) -> tuple[str, ...] | None:
    """The codes that a value names: none if it says there is no one language, and None if it is not understood."""
    if len(value) > LONGEST_TERM:
        return None
    value = unicodedata.normalize("NFKC", value).lower()
    if value.startswith(("http://", "https://", "info:")):
        value = re.split("[/#=]", value.rstrip("/").removesuffix(".html"))[-1]
    if fold(value) in NO_LANGUAGE or not fold(value):
        return ()
    if code := _one(value):
        return (code,)
    parts = [part.strip() for part in _SEPARATOR.split(_REMARK.sub("", value)) if part.strip()]
    if len(parts) == 1 and re.fullmatch(r"[a-z ]+", parts[0]):
        # Codes may be parted by spaces or, in MARC, by nothing.
        run = re.findall("[a-z]{1,3}", parts[0])
        if all(code in _common_codes() for code in run):
            parts = run
    known = {part: code for part in parts if (code := _one(part))}
    if any(part not in known for part in parts):
        # Beside words that we do not know, a name is still a name, but three letters may be anything.
        known = {part: code for part, code in known.items() if len(part) > 3 or not part.isascii()}
    return tuple(dict.fromkeys(known.values())) or None


def _one(value: str) -> str | None:
    if value in NO_LANGUAGE or fold(value) in DOUBTFUL:
        return None
    if (tag := _TAG.fullmatch(value)) and (code := SAME_AS.get(tag[1]) or _codes().get(tag[1])):
        return SAME_AS.get(code, code)
    name = fold(value)
    if len(name) < 4 and name.isascii():
        return _codes().get(name)
    code = SAME_AS.get(name) or common_names().get(name) or _local_names().get(name)
    return code and SAME_AS.get(code, code)


def _iso_table(name: str) -> list[list[str]]:
    """One of SIL's tables, as python-iso639 ships it. Importing that package takes a quarter of a second."""
    package = find_spec("iso639")
    assert package and package.origin
    lines = (Path(package.origin).parent / "_data" / f"{name}.tab").read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines[1:] if line]


@cache
def _codes() -> dict[str, str]:
    """Each code of ISO 639-1, -2 and -3, with the 639-3 code that stands for it today."""
    codes = {code: successor or code for code, _, _, successor, *_ in _iso_table("iso-639-3_Retirements")}
    codes |= {code: row[0] for row in _iso_table("iso-639-3") for code in row[:4] if code}
    return codes


@cache
def _common_codes() -> set[str]:
    """All the codes of those languages that have one of two letters."""
    common = {part3 for code, part3 in _codes().items() if len(code) == 2}
    return {code for code, part3 in _codes().items() if part3 in common}


@cache
def _english_names() -> dict[str, str]:
    return {row[0]: row[6] for row in _iso_table("iso-639-3")}


@cache
def common_names() -> dict[str, str]:
    """The codes of the major languages by folded English name. This spares most harvests the long table."""
    return {fold(name): code for code, name in _english_names().items() if code in _common_codes()}


@cache
def _local_names() -> dict[str, str]:
    meanings: dict[str, set[str]] = {}
    for data in locale_data():
        for tag, name in data["languages"].items():
            if (code := _codes().get(tag.partition("_")[0])) and code not in NO_LANGUAGE:
                meanings.setdefault(fold(name), set()).add(SAME_AS.get(code, code))
    names = {fold(name): _codes()[code] for code, name in _english_names().items() if code not in NO_LANGUAGE}
    for name, codes in meanings.items():
        likely = codes & _common_codes() or codes
        if len(likely) == 1:
            names[name] = likely.pop()
    return names


languages_in = Memo(_read)


def detect_language(title: str | None, abstract: str | None) -> str | None:
    """None unless the detector is sure."""
    if title and abstract and title.isascii() and " the " in abstract[:SECOND_SAMPLE_LENGTH] and _ENGLISH.search(title):
        return "eng"  # the commonest case, at a tenth of the detector's cost
    text = f"{title or ''} {abstract[:SECOND_SAMPLE_LENGTH]}" if abstract else title or ""
    return _detect(text[:SAMPLE_LENGTH]) or _detect(text[:SECOND_SAMPLE_LENGTH])


def _detect(sample: str) -> str | None:
    if not sample.isascii() and _EAST_ASIAN.search(sample):
        # Such titles often carry an English gloss, whose many letters would outweigh their few characters.
        sample = re.sub("[A-Za-z]+", "", sample)
    try:
        is_reliable, _, guesses = pycld2.detect(sample, True)  # as plain text
    except pycld2.error:  # it refuses control characters and non-characters
        return None
    _, tag, percent, _ = guesses[0]
    codes = languages_in[tag] if is_reliable and percent >= 50 else None
    return codes[0] if codes else None


def is_language_code(value: str) -> bool:
    """Whether it is a code of ISO 639-1, 639-2 or 639-3."""
    return value.lower() in _codes()
