"""Files that hold one article: web pages, PDF and Word."""

from __future__ import annotations

import io
import threading
import warnings

from ..errors import InputError
from ..records import Document
from .limits import Allowance, check_length
from .published import printed_date

_PDFIUM = threading.Lock()  # PDFium must never run on two threads at once.


def web_page(html: str, name: str) -> Document:
    with warnings.catch_warnings(action="ignore"):  # It warns about proxies, and we download nothing with it.
        import trafilatura

    if not html.strip():
        return Document(name, "")
    # The extensive search takes any year on the page, such as the copyright line's, for a date.
    dating = {"extensive_search": False, "original_date": True}
    page = trafilatura.bare_extraction(html, with_metadata=True, include_comments=False, date_extraction_params=dating)
    if not isinstance(page, trafilatura.settings.Document) or not page.text:
        raise InputError("no article text was found. If a script writes the page, save it again from the browser.")
    repeated = not page.title or page.text.casefold().startswith(page.title.casefold())
    text = page.text if repeated else f"{page.title}\n{page.text}"
    return Document(name, text, page.date or printed_date(text), page.title, page.url, page.sitename)


def pdf(data: bytes, name: str) -> tuple[Document, list[int]]:
    """The text, and the numbers of the pages that are only pictures."""
    import pypdfium2

    pages, scanned, length = [], [], 0
    with _PDFIUM, pypdfium2.PdfDocument(data) as file:
        for number, page in enumerate(file, 1):
            # PDFium marks a hyphen that only breaks a word over two lines with U+FFFE or U+0002.
            text = (
                page.get_textpage().get_text_bounded().replace("\r\n", "\n").replace("\ufffe", "").replace("\x02", "")
            )
            if not text.strip() and any(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])):
                scanned.append(number)
            pages.append(text)
            length += len(text)
            check_length(length)
            page.close()
    text = "\n".join(pages)
    if not text.strip():
        raise InputError("it has no text, so it is probably a scan. Run OCR on it first, for instance with ocrmypdf.")
    return Document(name, text, printed_date(text)), scanned


def word(data: bytes, name: str, allowance: Allowance) -> Document:
    from docx2python import docx2python

    allowance.open_zip(data)
    with docx2python(io.BytesIO(data), duplicate_merged_cells=False) as file:
        return Document(name, file.text, printed_date(file.text))
