"""The text of a document: plain text, Markdown, HTML, PDF or Word."""

import io
import threading
from collections.abc import Callable
from pathlib import Path

from demur.errors import DemurError, first_line
from demur.files import MEGABYTE, decode, require_small_unpacked

FILE_LIMIT = 100 * MEGABYTE
UNPACKED_LIMIT = 200 * MEGABYTE

_PDFIUM = threading.Lock()  # PDFium may be used by one thread at a time.


def _plain(content: bytes, name: str) -> list[str]:
    return [decode(content, name)]


def _html(content: bytes, name: str) -> list[str]:
    from inscriptis import get_text
    from inscriptis.css_profiles import CSS_PROFILES
    from inscriptis.model.config import ParserConfig

    return [get_text(decode(content, name), ParserConfig(css=CSS_PROFILES["strict"])).strip()]


def _pdf(content: bytes, name: str) -> list[str]:
    import pypdfium2

    try:
        with _PDFIUM, pypdfium2.PdfDocument(content) as document:
            pages = []
            for page in document:
                # PDFium marks a hyphen at which it has joined a word's two halves.
                pages.append(page.get_textpage().get_text_range().replace("\r\n", "\n").replace("\ufffe", ""))
                page.close()
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise DemurError(f"{name} is encrypted. Save a copy without a password.") from error
        raise DemurError(f"{name} is damaged, or is no PDF ({first_line(error)}). Get a fresh copy.") from error
    if not any(page.strip() for page in pages):
        raise DemurError(f"{name} has no text; it may be a scan. Run OCR on it first.")
    return pages


def _word(content: bytes, name: str) -> list[str]:
    from docx2python import docx2python

    require_small_unpacked(content, name, UNPACKED_LIMIT)
    try:
        with docx2python(io.BytesIO(content), duplicate_merged_cells=False) as document:
            return [document.text]
    except Exception as error:  # Zip, XML and missing-part errors share no other base.
        raise DemurError(
            f"{name} is encrypted or damaged ({first_line(error)}). Save it again as .docx, without a password."
        ) from error


EXTRACTORS: dict[str, Callable[[bytes, str], list[str]]] = {
    **dict.fromkeys(("", ".txt", ".text", ".md", ".markdown", ".rst"), _plain),
    **dict.fromkeys((".html", ".htm", ".xhtml"), _html),
    ".pdf": _pdf,
    ".docx": _word,
}


def is_slow_to_extract(suffix: str) -> bool:
    return EXTRACTORS.get(suffix, _plain) is not _plain


def extract_pages(content: bytes, name: str) -> list[str]:
    """One text for each page of a PDF; one in all for any other file. An unknown suffix is read as plain text."""
    pages = EXTRACTORS.get(Path(name).suffix.lower(), _plain)(content, name)
    if not any(page.strip() for page in pages):
        raise DemurError(f"{name} holds no text. Name a file that has some.")
    return pages


def page_numbers(name: str, pages: list[str]) -> list[int | None]:
    return list(range(1, len(pages) + 1)) if Path(name).suffix.lower() == ".pdf" else [None]
