"""A PDF's page as a picture, and where on it a quote stands."""

import io
from difflib import SequenceMatcher
from typing import Any, NamedTuple

import pypdfium2

from demur.documents.formats.pdf.pages import PDFIUM
from demur.errors import DemurError, first_line

_LONGER_SIDE = 1500
_NEIGHBOURS = 40
_MOST_OCCURRENCES = 500


class Picture(NamedTuple):
    png: bytes
    boxes: list[tuple[float, float, float, float]]
    """Left, top, width and height, as shares of the picture's. Empty if the quote is not found, as on a scan."""


def picture_of(content: bytes, name: str, page_number: int, before: str, quote: str, after: str) -> Picture:
    """`before` and `after` tell the quote from its other occurrences."""
    try:
        with PDFIUM, pypdfium2.PdfDocument(content) as document:
            page = document[page_number - 1]
            bitmap = page.render(scale=_LONGER_SIDE / max(page.get_size()))
            bitmap.to_pil().save(file := io.BytesIO(), "PNG", compress_level=1)
            to_bitmap, boxes = bitmap.get_posconv(page).to_bitmap, []
            for left, bottom, right, top in _rectangles(page.get_textpage(), before, quote, after):
                (x, other_x), (y, other_y) = map(
                    sorted, zip(to_bitmap(left, top), to_bitmap(right, bottom), strict=True)
                )
                boxes.append(
                    (x / bitmap.width, y / bitmap.height, (other_x - x) / bitmap.width, (other_y - y) / bitmap.height)
                )
            return Picture(file.getvalue(), boxes)
    except pypdfium2.PdfiumError as error:
        raise DemurError(f"Page {page_number} of {name} cannot be drawn ({first_line(error)}).") from error


def _rectangles(text_page: Any, before: str, quote: str, after: str) -> list[tuple[float, float, float, float]]:
    """Only letters and digits are compared, since extraction has changed the spaces and the hyphens."""
    characters = (chr(pypdfium2.raw.FPDFText_GetUnicode(text_page, index)) for index in range(text_page.count_chars()))
    kept = [(index, letter) for index, character in enumerate(characters) for letter in _bare(character)]
    letters, wanted = "".join(letter for _, letter in kept), _bare(quote)
    places = [at for at in range(len(letters)) if wanted and letters.startswith(wanted, at)][:_MOST_OCCURRENCES]
    if not places:
        return []
    setting = _bare(before)[-_NEIGHBOURS:] + wanted + _bare(after)[:_NEIGHBOURS]

    def likeness(at: int) -> float:
        return SequenceMatcher(
            None, setting, letters[max(0, at - _NEIGHBOURS) : at + len(wanted) + _NEIGHBOURS]
        ).ratio()

    at = max(places, key=likeness)
    first, last = kept[at][0], kept[at + len(wanted) - 1][0]
    return [text_page.get_rect(number) for number in range(text_page.count_rects(first, last - first + 1))]


def _bare(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
