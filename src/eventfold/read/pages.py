"""Files that hold one article: web pages, PDF and Word."""

from __future__ import annotations

import email
import email.policy
import io
import plistlib
import threading
import warnings
from typing import Any

from ..errors import InputError
from ..records import Document
from .limits import Allowance, check_length
from .published import printed_date

_PDFIUM = threading.Lock()  # PDFium must never run on two threads at once.


#: The parts of a page whose dates are not its article's: the masthead, teasers for other articles, and comments.
_ELSEWHERE = """
    //body//*[
        self::aside or self::nav or self::li[.//a] or self::article[not(ancestor::article)][//article//h1]
        or (self::header | self::footer)[not(ancestor::article or ancestor::main)]
        or re:test(concat(@class, ' ', @id), 'masthead|sidebar|related|recommend|popular|trending|teaser|comment', 'i')
    ][not(descendant-or-self::h1[not(a)])]
"""


def _page_date(html: str) -> str | None:
    import htmldate
    import trafilatura

    tree = trafilatura.load_html(html)
    assert tree is not None
    for element in tree.xpath(_ELSEWHERE, namespaces={"re": "http://exslt.org/regular-expressions"}):
        element.clear(keep_tail=True)
    # The extensive search takes any year on the page for a date.
    return htmldate.find_date(tree, extensive_search=False, original_date=True)


def web_page(html: str, name: str, url: str | None = None) -> Document:
    with warnings.catch_warnings(action="ignore"):  # It warns about proxies, and we download nothing with it.
        import trafilatura

    if not html.strip():
        return Document(name, "")
    page = trafilatura.bare_extraction(
        html, with_metadata=True, include_comments=False, date_extraction_params={"extensive_search": False}
    )
    if not isinstance(page, trafilatura.settings.Document) or not page.text:
        raise InputError("no article text was found. If a script writes the page, save it again from the browser.")
    repeated = not page.title or page.text.casefold().startswith(page.title.casefold())
    text = page.text if repeated else f"{page.title}\n{page.text}"
    return Document(name, text, _page_date(html) or printed_date(text), page.title, page.url or url, page.sitename)


def saved_page(data: bytes, suffix: str) -> tuple[bytes, str | None]:
    """The HTML and the address of a page that a browser saved as one file."""
    if suffix == ".webarchive":
        page = plistlib.loads(data)["WebMainResource"]
        return page["WebResourceData"], page.get("WebResourceURL")
    part: Any = email.message_from_bytes(data, policy=email.policy.default).get_body(["html"])
    if part is None:
        raise InputError("it holds no web page. Save it again from the browser.")
    return part.get_payload(decode=True), part["Content-Location"] and str(part["Content-Location"])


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
