"""Mends the bytes of a reply that is not well-formed, so that it can be parsed strictly after all.

lxml's own recovery is no substitute: after one error it silently drops text from later, sound records.
"""

import re
from html import escape
from html.entities import html5

from harvest.oai.failures import BrokenReply

_ROOT = re.compile(rb"<((?:[\w.-]{1,40}:)?OAI-PMH)[\s>]")
# A declaration that can be read as ASCII is not UTF-16, whatever it says.
_DECLARED = re.compile(rb"(?i)<\?xml[^>]{0,80}encoding\s*=\s*[\"'](?!utf-?16)([\w.-]+)")
_ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_MARKUP = re.compile(
    r"(?P<literal><!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z))"
    r"|&#(?P<high>x[dD][89abAB][0-9a-fA-F]{2}|5[56][0-9]{3});&#(?P<low>x[dD][c-fC-F][0-9a-fA-F]{2}|5[67][0-9]{3});"
    r"|&#(?P<number>x[0-9a-fA-F]{1,8}|[0-9]{1,10});"
    r"|&(?!(?:amp|lt|gt|quot|apos);)(?P<entity>\w{1,32};)?"
    r"|<(?=[\s\d=])|\]\]>",
    re.DOTALL,
)
_USUAL_NAMESPACES = {
    "xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "dc": "http://purl.org/dc/elements/1.1/",
    "oai_dc": "http://www.openarchives.org/OAI/2.0/oai_dc/",
}


def refuse_doctype() -> BrokenReply:
    return BrokenReply("The reply declares a DTD, which OAI-PMH has no use for and we never read.", may_pass=False)


def repair(body: bytes, complaint: str) -> tuple[bytes, set[str]] | None:
    """The mended document and what was wrong with it, or None if it is not OAI-PMH at all."""
    if not (root := _ROOT.search(body)):
        return None
    prolog, closing = body[: root.start()], b"</%b>" % root[1]
    if b"<!DOCTYPE" in prolog:
        raise refuse_doctype()
    if (end := body.rfind(closing)) < 0:
        raise BrokenReply("The reply was cut off before its end.")
    end += len(closing)
    repairs = set()
    if re.sub(rb"^<\?xml[^>]*>\s*(<\?[^>]*>\s*)*", b"", prolog) or body[end:].strip():
        repairs.add("text around the document")

    declared = _DECLARED.search(prolog)
    try:
        text = body[root.start() : end].decode(declared[1].decode() if declared else "utf-8", "replace")
    except (LookupError, UnicodeError):
        raise BrokenReply("The reply declares an encoding that does not exist.", may_pass=False) from None
    if "\ufffd" in text:
        repairs.add("invalid bytes")
    text, illegal = _ILLEGAL.subn("", text)
    if illegal:
        repairs.add("illegal characters")
    text = _MARKUP.sub(lambda match: _mended(match, repairs), text)

    if "Namespace prefix" in complaint:
        repairs.add("undeclared namespaces")
        name_end, root_tag = len(root[1]) + 1, text[: text.index(">")]
        missing = (f' xmlns:{name}="{uri}"' for name, uri in _USUAL_NAMESPACES.items() if f":{name}=" not in root_tag)
        text = text[:name_end] + "".join(missing) + text[name_end:]
    return text.encode(), repairs


def _code(reference: str) -> int:
    return int(reference[1:], 16) if reference[0] == "x" else int(reference)


def _mended(match: re.Match[str], repairs: set[str]) -> str:
    if match["literal"]:
        return match[0]
    if match["high"]:  # Java writes a character beyond U+FFFF as two references
        repairs.add("illegal characters")
        pair = chr(_code(match["high"])) + chr(_code(match["low"]))
        return pair.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    if match["number"]:
        code = _code(match["number"])
        if code <= 0x10FFFF and not _ILLEGAL.match(chr(code)):
            return match[0]
        repairs.add("illegal characters")
        return ""
    if match["entity"] in html5:
        repairs.add("HTML entities")
        return escape(html5[match["entity"]])
    repairs.add("unescaped & or <")
    return escape(match[0])
