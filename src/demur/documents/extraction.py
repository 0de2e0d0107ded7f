"""From a file's bytes to a document. A new format is a file in `formats/`, and a line in `FORMATS`."""

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name

from demur import __version__
from demur.documents.blocks import ParsedDocument
from demur.errors import DemurError, first_line
from demur.files import content_suffix

FORMATS = {
    "plain": ("", ".txt", ".text", ".log"),
    "markdown": (".md", ".markdown", ".mdx", ".qmd", ".rmd"),
    "rst": (".rst", ".rest"),
    "asciidoc": (".adoc", ".asciidoc"),
    "notebook": (".ipynb",),
    "rtf": (".rtf",),
    "open_document": (".odt", ".odp"),
    "epub": (".epub",),
    "outlook": (".msg",),
    "html": (".html", ".htm", ".xhtml"),
    "pdf.pages": (".pdf",),
    "word": (".docx",),
    "slides": (".pptx",),
    "sheets": (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods"),
    "mail": (".eml",),
    "image": (".png", ".jpg", ".jpeg", ".tif", ".tiff"),
}
"""Each module has a function `read(content, name)`. It is imported, with its library, when a file needs it."""

KINDS = "text, Markdown, HTML, PDF, Office or e-mail"

_REVISION = 10
_BY_SUFFIX = {suffix: module for module, suffixes in FORMATS.items() for suffix in suffixes}
_OF_SPHINX = (".rst.txt", ".rst.inc")
"""Its copies of the sources, and the parts that those include."""
_SAVE_AS = {".doc": ".docx", ".ppt": ".pptx", ".pages": ".docx", ".key": ".pptx", ".mobi": ".epub"}


def extraction_version() -> str:
    """It changes whenever a file may give other text than before, as when OCR is installed."""
    return f"{__version__} {_REVISION} {bool(find_spec('rapidocr'))}"


def is_document(name: str) -> bool:
    return Path(name).suffix.lower() in _BY_SUFFIX or name.lower().endswith(_OF_SPHINX)


def is_plain(name: str) -> bool:
    return _format_of(name) == "plain"


def _format_of(name: str) -> str:
    return "rst" if name.lower().endswith(_OF_SPHINX) else _BY_SUFFIX.get(content_suffix(Path(name)), "plain")


def not_a_document(name: str) -> str:
    remedy = _SAVE_AS.get(content_suffix(Path(name)))
    return f"{name} is not of a kind that demur reads." + (f" Save it as {remedy}." if remedy else "")


def extract(content: bytes, name: str) -> ParsedDocument:
    """The suffix of `name` tells the format. An unknown one is read as plain text."""
    if content_suffix(Path(name)) in _SAVE_AS and b"\0" in content[:1000]:
        raise DemurError(not_a_document(name))
    read: Callable[[bytes, str], ParsedDocument] = resolve_name(f"demur.documents.formats.{_format_of(name)}:read")
    try:
        document = read(content, name)
    except DemurError:
        raise
    except Exception as error:  # A library can fail in any way on a strange file, and the other files must be read.
        raise DemurError(f"{name} cannot be read ({first_line(error)}). Save it again, or as text.") from error
    if not document.blocks:
        raise DemurError(" ".join(document.notices) or f"{name} holds no text.")
    return document
