"""The text of a document: plain text, Markdown, HTML, PDF or Word."""

import io
import threading
from collections.abc import Callable
from pathlib import Path

from demur.errors import DemurError, first_line
from demur.files import MEGABYTE, content_suffix, decode, encoded, require_small_unpacked

FILE_LIMIT = 100 * MEGABYTE
UNPACKED_LIMIT = 200 * MEGABYTE

_PDFIUM = threading.Lock()  # PDFium may be used by one thread at a time.


def _plain(content: bytes, name: str) -> list[str]:
    if content.startswith(rb"{\rtf"):
        raise DemurError(f"{name} is in Rich Text Format. Save it as text, PDF or Word (.docx).")
    return [decode(content, name)]


def _html(content: bytes, name: str) -> list[str]:
    from inscriptis.css_profiles import CSS_PROFILES
    from inscriptis.html_engine import Inscriptis
    from inscriptis.model.config import ParserConfig
    from lxml import etree, html

    # Without huge_tree, the parser silently stops at 256 open tags.
    tree = etree.fromstring(encoded(decode(content, name)), html.HTMLParser(encoding="utf-8", huge_tree=True))
    if tree is None:
        return [""]
    # Laid out side by side, the lines of neighbouring cells would break each other's sentences.
    for part in list(tree.iter("table", "tr", "td", "th")):
        part.tag, part.tail = "div" if part.tag in ("table", "tr") else "span", f" {part.tail or ''}"
    try:
        return [Inscriptis(tree, ParserConfig(css=CSS_PROFILES["strict"])).get_text().strip()]
    except RecursionError as error:
        raise DemurError(f"{name} has its tags nested too deeply. Close them, or save it as text or PDF.") from error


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


def is_slow_to_extract(name: str) -> bool:
    return EXTRACTORS.get(content_suffix(Path(name)), _plain) is not _plain


def extract_pages(content: bytes, name: str) -> list[str]:
    """One text for each page of a PDF; one in all for any other file. An unknown suffix is read as plain text."""
    pages = EXTRACTORS.get(content_suffix(Path(name)), _plain)(content, name)
    if not any(page.strip() for page in pages):
        raise DemurError(f"{name} holds no text. Name a file that has some.")
    return pages


def page_numbers(name: str, pages: list[str]) -> list[int | None]:
    return list(range(1, len(pages) + 1)) if content_suffix(Path(name)) == ".pdf" else [None]
