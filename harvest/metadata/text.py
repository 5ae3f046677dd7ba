"""Repairs of running text: markup, double escaping, mojibake and white space."""

import html
import re
import unicodedata
from html.entities import html5

_INLINE = "a|b|i|u|em|strong|span|font|sub|sup|inf|small|big|tt|code|cite|italic|bold|sc|scp|underline|ext-link|img"
_BLOCK = "p|br|div|li|ul|ol|h[1-6]|hr|blockquote|pre|table|tbody|thead|tr|td|th|sec|title|abstract|body|html|center"
# Only known names with well-formed attributes count as tags, so that "n<k and m>2" and "a<b or c>d" are kept.
_ATTRIBUTES = r"""(?:\s++[\w:-]++\s*+=\s*+(?:"[^"<>]*+"|'[^'<>]*+'|[^\s"'<>]++))*+\s*+/?>"""
# A <p> in the middle of a sentence is the mean of p, and a <title> there is being talked about.
_IN_SENTENCE = "(?<=[a-z] <)(?:p|title|table|div|body|html)> (?-i:[a-z])"
_BLOCK_TAG = re.compile(rf"<(?=[/a-z])(?!{_IN_SENTENCE})/?(?:jats:|o:)?(?:{_BLOCK}){_ATTRIBUTES}", re.I)
_INLINE_TAG = re.compile(rf"<(/?)((?:jats|mml|st1):[\w-]++|{_INLINE}){_ATTRIBUTES}", re.I)
# Without its tags, ten to the third would read as 103.
_EXPONENT = re.compile(r"(?<=\d)<(?:jats:)?sup>([-−–+]?[0-9]{1,4})</(?:jats:)?sup>", re.I)
_RAISED = str.maketrans("0123456789-−–+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁻⁺")
_HIDDEN = re.compile(r"<(script|style)\b[^<>]*+>[^<]*+</\1>|<!--[^<>]*?-->", re.I)
_ENTITY = re.compile(r"&(?:amp;)*+(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z][A-Za-z0-9]{1,31};)?")
_ENTITY_START = re.compile(r"&[#\w]{2,32};")
_PARAGRAPH = re.compile(r"\n[ \t\r]*+\n")
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\ufeff\ufffe\uffff]")

# UTF-8 that was read as Latin-1 or Windows-1252, as it looks when encoded again. A search of bytes
# that starts with one literal is several times quicker than a search of text for a class.
_TRAIL = rb"(?:\xc2[\x80-\xbf]|\xe2[\x80\x82\x84].|\xc5[\x92\x93\xa0\xa1\xb8\xbd\xbe]|\xc6\x92|\xcb[\x86\x9c])"
_MOJIBAKE = re.compile(rb"\xc3(?:[\x82-\x9b]%b|[\xa0-\xb0]%b%b)" % (_TRAIL, _TRAIL, _TRAIL))
_C1_CONTROL = re.compile(rb"\xc2[\x80-\x9f]")
ACCENT = 0xCC  # the first byte of the combining accents
_PIECES = re.compile(r".{1,200}\S{0,100}", re.S)
_WORDS = re.compile(r"[^\W_]+")


def needs_repair(text: str) -> bool:
    """A cheap test that lets most text by. Each search is for one character, which is done at memory speed."""
    if (
        ("<" in text and ">" in text)
        or "\n" in text
        or "\t" in text
        or "\r" in text
        or ("&" in text and _ENTITY_START.search(text))
    ):
        return True
    if text.isascii():
        return False
    encoded = text.encode()
    return ACCENT in encoded or "\xad" in text or "\ufeff" in text or _is_garbled(encoded)


def _is_garbled(encoded: bytes) -> bool:
    return bool((0xC3 in encoded and _MOJIBAKE.search(encoded)) or (0xC2 in encoded and _C1_CONTROL.search(encoded)))


def clean_lines(values: list[str]) -> list[str]:
    """Each value as one line of plain text. Those that come to nothing are left out."""
    joined = "|".join(values)
    if "  " not in joined and not needs_repair(joined):
        return values
    lines = (" ".join((_repair(value) if needs_repair(value) else value).split()) for value in values)
    return [line for line in lines if line]


def clean_paragraphs(text: str) -> str:
    if not needs_repair(text):
        return text
    # Runs of mere spaces are kept here too, as they are in text that is let by: looking for them is slow.
    paragraphs = (
        " ".join(filter(None, map(str.strip, paragraph.replace("\t", "\n").splitlines())))
        for paragraph in _PARAGRAPH.split(_repair(text))
    )
    return "\n\n".join(filter(None, paragraphs))


def _repair(text: str) -> str:
    if "&" in text:
        text = _ENTITY.sub(_unescape, text)
    if "<" in text and ">" in text:
        text = _strip_markup(text)
    if text.isascii():
        return text
    if _is_garbled(text.encode()):
        from ftfy import fix_encoding

        text = _CONTROL.sub("", fix_encoding(text))
    text = text.replace("\xad", "").replace("\ufeff", "")
    return compose(text) if ACCENT in text.encode() else text


def compose(text: str) -> str:
    """NFC, a few words at a time: Python's is quadratic in a run of accents."""
    return "".join(unicodedata.normalize("NFC", piece) for piece in _PIECES.findall(text))


def _unescape(match: re.Match[str]) -> str:
    # html.unescape alone would also take "&copy=1" in a URL, and the start of "&notes;".
    name = match[1] or ""
    if name.startswith("#"):
        return _CONTROL.sub(" ", html.unescape(f"&{name}"))
    return html5.get(name, f"&{name}")


def _strip_markup(text: str) -> str:
    text = _BLOCK_TAG.sub("\n\n", _HIDDEN.sub("", text))
    if "sup>" in text or "SUP>" in text:
        text = _EXPONENT.sub(lambda exponent: exponent[1].translate(_RAISED), text)
    closed = {name.lower() for slash, name in _INLINE_TAG.findall(text) if slash}
    # A bare tag that is never closed is more likely notation, such as the mean <u>.
    return _INLINE_TAG.sub(lambda tag: "" if tag[2].lower() in closed or tag[0] != f"<{tag[2]}>" else tag[0], text)


def fold(value: str) -> str:
    """The form in which terms are compared: lower-case words without accents or punctuation."""
    if value.isascii():
        return " ".join(_WORDS.findall(value.lower()))
    letters = "".join(c for c in unicodedata.normalize("NFKD", value.casefold()) if unicodedata.category(c)[0] != "M")
    return " ".join(_WORDS.findall(unicodedata.normalize("NFC", letters).replace("ı", "i")))


def distinct(values: list[str]) -> list[str]:
    return list(dict.fromkeys(values)) if len(values) > 1 else values
