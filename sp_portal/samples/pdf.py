"""Writes plain PDF files, for the demo and the tests."""

import ctypes
from io import BytesIO
from textwrap import wrap

WIDTH, HEIGHT, MARGIN = 595, 842, 72


def pdf(title: str, *paragraphs: str) -> bytes:
    """Latin script only, in Times."""
    import pypdfium2
    from pypdfium2 import raw

    lines = [(line, 17) for line in wrap(title, 56)]
    for paragraph in paragraphs:
        lines += [(line, 11) for line in ["", *(row for part in paragraph.splitlines() for row in wrap(part, 95))]]
    document, page, top = pypdfium2.PdfDocument.new(), None, 0.0
    for line, size in lines:
        if page is None or top < MARGIN:
            if page is not None:
                page.gen_content()
            page, top = document.new_page(WIDTH, HEIGHT), HEIGHT - MARGIN
        if line:
            text = raw.FPDFPageObj_NewTextObj(document, b"Times-Roman", size)
            characters = ctypes.create_string_buffer(f"{line}\0".encode("utf-16-le"))
            raw.FPDFText_SetText(text, ctypes.cast(characters, raw.FPDF_WIDESTRING))
            raw.FPDFPageObj_Transform(text, 1, 0, 0, 1, MARGIN, top)
            raw.FPDFPage_InsertObject(page, text)
        top -= 1.4 * size
    (page or document.new_page(WIDTH, HEIGHT)).gen_content()
    document.save(file := BytesIO())
    document.close()
    return file.getvalue()
