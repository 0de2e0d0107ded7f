"""Scans and photographs of text. Each frame of a TIFF is a page."""

import io

from demur.documents import scans
from demur.documents.blocks import ParsedDocument
from demur.documents.formats.pdf.layout import lay_out
from demur.documents.limits import AFTER_EACH_PAGE, PIXEL_LIMIT
from demur.errors import DemurError, first_line, tell


def read(content: bytes, name: str) -> ParsedDocument:
    if not scans.available():
        raise DemurError(f"{name} is a picture. {scans.remedy()}")
    from PIL import Image, ImageSequence

    pages = []
    try:
        for frame in ImageSequence.Iterator(Image.open(io.BytesIO(content))):
            if frame.width * frame.height > PIXEL_LIMIT:
                raise Image.DecompressionBombError
            tell(f"Reading {name} by OCR.")
            pages.append(scans.read_scan(scans.on_white(frame)))
            AFTER_EACH_PAGE.get()()
    except Image.DecompressionBombError as error:
        raise DemurError(f"{name} is over the limit of {PIXEL_LIMIT:,} pixels. Scale it down.") from error
    except (OSError, SyntaxError, ValueError) as error:
        raise DemurError(f"{name} is damaged, or is no picture ({first_line(error)}). Get a fresh copy.") from error
    return lay_out(pages, {}, title="", notices=scans.doubts_about(pages, name), numbered=len(pages) > 1)
