"""Reads one untrusted file from standard input and prints what it holds, as JSON.

It runs as a process of its own, under caps that it sets before it opens the file, and imports nothing of the portal.
"""

import json
import os
import resource
import sys
from typing import Any

MOST_LINKS = 2000
NOT_THE_TEXT = ("head", "script", "style", "template", "noscript", "nav", "svg", "button", "select")
BLOCKS = "p div br li dt dd td th h1 h2 h3 h4 h5 h6 section blockquote pre figcaption header footer".split()  # noqa: SIM905


def read_pdf(data: bytes, most: int) -> dict[str, Any]:
    import pypdfium2

    pages, length = [], 0
    for page in pypdfium2.PdfDocument(data):
        # PDFium puts one of these in place of the hyphen of a word that is broken across lines.
        text = page.get_textpage().get_text_range().replace("\ufffe", "").replace("\x02", "")
        page.close()
        pages.append(text)
        if (length := length + len(text)) > most:
            break
    return {"text": "\n".join(pages)}


def read_html(source: str) -> dict[str, Any]:
    from lxml import etree, html

    root: Any = html.document_fromstring(source.encode(), parser=html.HTMLParser(encoding="utf-8"))
    page = {
        "base": root.xpath("string(//base/@href)"),
        "metas": [(each.get("name", "").lower(), each.get("content", "")) for each in root.iter("meta")][:MOST_LINKS],
        "links": [dict(each.attrib) for each in root.iter("link")][:MOST_LINKS],
        "anchors": list(dict.fromkeys(root.xpath("//a/@href")))[:MOST_LINKS],
        "has_login": any(each.get("type", "").lower() == "password" for each in root.iter("input")),
    }
    etree.strip_elements(root, *NOT_THE_TEXT, with_tail=False)
    main = next(root.iter("main"), root)
    main.tail, pieces = None, []
    for event, element in etree.iterwalk(main, events=("start", "end", "comment", "pi")):
        pieces += [" " * (element.tag in BLOCKS), element.text if event == "start" else element.tail]
    return page | {"text": "".join(filter(None, pieces))}


def read(data: bytes, kind: str, charset: str, most: int) -> dict[str, Any]:
    if kind == "pdf":
        return read_pdf(data, most)
    from w3lib.encoding import html_to_unicode

    source = html_to_unicode(f"charset={charset}", data)[1]
    return read_html(source) if kind == "html" else {"text": source}


def main(kind: str, charset: str, characters: str, memory: str, seconds: str) -> None:
    os.nice(10)
    # The limit on processor time ends us even if the worker that should has itself been killed.
    caps = {resource.RLIMIT_AS: int(memory), resource.RLIMIT_CPU: int(seconds) + 1, resource.RLIMIT_CORE: 0}
    for name, cap in caps.items():
        resource.setrlimit(name, (cap, cap))
    try:
        found = read(sys.stdin.buffer.read(), kind, charset, int(characters))
        text = " ".join(found["text"][: 4 * int(characters)].split())[: int(characters)]
        found["text"] = "".join(filter(str.isprintable, text))
    except MemoryError:
        sys.exit(1)
    except Exception as error:
        found = {"problem": str(error)[:300] or type(error).__name__}
    sys.stdout.buffer.write(json.dumps(found, ensure_ascii=False).encode(errors="replace"))


if __name__ == "__main__":
    main(*sys.argv[1:])
