"""Opening a PDF. Its pages without text are read as scans, where the ocr extra is installed."""

import re
import threading
from itertools import islice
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
_FEWEST_CHARACTERS, _LONGEST_STAMP = 40, 150
"""A page with a picture may be a scan under so much real text, and one that is all picture under so much more."""
_EDGE = 0.08
"""Of the page's height. Stamps and page numbers there are not counted."""


def opened(content: bytes) -> Any:
    document = pypdfium2.PdfDocument(content)
    if document.get_formtype() == pypdfium2.raw.FORMTYPE_ACRO_FORM:
        document.init_forms()
    return document


def read(content: bytes, name: str) -> ParsedDocument:
    try:
        with PDFIUM, opened(content) as document:
            pages = [_page(page, name, number) for number, page in enumerate(document, 1)]
            title, bookmarks = document.get_metadata_value("Title"), _bookmarks(document)
            is_dynamic = document.get_formtype() == pypdfium2.raw.FORMTYPE_XFA_FULL
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise DemurError(f"{name} is encrypted. Save a copy without a password.") from error
        raise DemurError(f"{name} is damaged, or is no PDF ({first_line(error)}). Get a fresh copy.") from error
    if not any(page.fragments or page.is_hard_to_read for page in pages):
        raise DemurError(f"{name} has no text; it may be a scan. {scans.remedy()}")
    blank = [number for number, page in enumerate(pages, 1) if page.scanned or not page.fragments]
    advice = scans.remedy() if any(page.scanned for page in pages) else "No scan is there; they may just be blank."
    notice = f"{name} has {count_of(len(blank), 'page')} without text: {some_of(blank, 20)}. {advice}"
    notices = [notice] * bool(blank) + scans.doubts_about(pages, name)
    notices += [f"{name} is an XFA form, whose fields are not read. Print it to a new PDF."] * is_dynamic
    return lay_out(pages, bookmarks, title="" if _NO_TITLE.search(title) else title, notices=notices)


def _page(source: Any, name: str, number: int) -> Page:
    page = read_page(source)
    inner = (one for one in page.fragments if _EDGE < one.baseline / page.height < 1 - _EDGE)
    typed = sum(len(one.text) for one in islice(inner, _LONGEST_STAMP))
    if typed < _LONGEST_STAMP and _share_of_pictures(source) > (0.1 if typed < _FEWEST_CHARACTERS else 0.8):
        page.scanned = True
        if scans.available():
            tell(f"Reading page {number} of {name} by OCR.")
            seen = scans.read_scan(source.render(scale=scans.LONGER_SIDE / max(source.get_size())).to_pil())
            own, found = (
                sum(len(text) for text in (*(one.text for one in some.fragments), *some.asides))
                for some in (page, seen)
            )
            # Where the picture holds no more words, the page's own are the exact ones.
            page = seen if found > 1.1 * own or (seen.is_hard_to_read and not own) else page
            page.scanned &= not own
    source.close()
    AFTER_EACH_PAGE.get()()
    return page


def _share_of_pictures(page: Any) -> float:
    boxes = [image.get_bounds() for image in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])]
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return float(covered / (page.get_width() * page.get_height()))


def _bookmarks(document: Any) -> Bookmarks:
    places = ((mark, mark.get_dest()) for mark in document.get_toc())
    return {(place.get_index(), bookmark_key(mark.get_title())): mark.level for mark, place in places if place}
