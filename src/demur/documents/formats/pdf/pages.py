"""Opening a PDF. Its pages without text are read as scans, where the ocr extra is installed."""

import re
import threading
from typing import Any

import pypdfium2

from demur.documents import scans
from demur.documents.blocks import ParsedDocument
from demur.documents.formats.pdf.characters import read_page
from demur.documents.formats.pdf.fragments import Page
from demur.documents.formats.pdf.layout import Bookmarks, bookmark_key, lay_out
from demur.documents.limits import AFTER_EACH_PAGE
from demur.errors import DemurError, count_of, first_line, some_of, tell

PDFIUM = threading.Lock()  # PDFium may be used by one thread at a time.

_NO_TITLE = re.compile(r"(?i)untitled|anonymous|^document\d*$|^microsoft |\.\w{3,4}$")
_FEWEST_CHARACTERS = 40
"""A scan may carry this much real text, such as a stamp or a page number."""


def read(content: bytes, name: str) -> ParsedDocument:
    try:
        with PDFIUM, pypdfium2.PdfDocument(content) as document:
            pages = [_page(page, name, number) for number, page in enumerate(document, 1)]
            title, bookmarks = document.get_metadata_value("Title"), _bookmarks(document)
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise DemurError(f"{name} is encrypted. Save a copy without a password.") from error
        raise DemurError(f"{name} is damaged, or is no PDF ({first_line(error)}). Get a fresh copy.") from error
    if not any(page.fragments for page in pages):
        raise DemurError(f"{name} has no text; it may be a scan. {scans.remedy()}")
    blank = [number for number, page in enumerate(pages, 1) if page.scanned or not page.fragments]
    advice = scans.remedy() if any(page.scanned for page in pages) else "No scan is there; they may just be blank."
    notice = f"{name} has {count_of(len(blank), 'page')} without text: {some_of(blank, 20)}. {advice}"
    return lay_out(pages, bookmarks, title="" if _NO_TITLE.search(title) else title, notices=[notice] * bool(blank))


def _page(source: Any, name: str, number: int) -> Page:
    page = read_page(source)
    if sum(len(one.text) for one in page.fragments[:_FEWEST_CHARACTERS]) < _FEWEST_CHARACTERS and _is_picture(source):
        page.scanned = True
        if scans.available():
            tell(f"Reading page {number} of {name} by OCR.")
            picture = source.render(scale=scans.LONGER_SIDE / max(source.get_size())).to_pil()
            page = seen if (seen := scans.read_scan(picture)).fragments else page
    source.close()
    AFTER_EACH_PAGE.get()()
    return page


def _is_picture(page: Any) -> bool:
    """Whether images cover much of it."""
    boxes = [image.get_bounds() for image in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])]
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(covered > 0.1 * page.get_width() * page.get_height())


def _bookmarks(document: Any) -> Bookmarks:
    places = ((mark, mark.get_dest()) for mark in document.get_toc())
    return {(place.get_index(), bookmark_key(mark.get_title())): mark.level for mark, place in places if place}
