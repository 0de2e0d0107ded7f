"""A page of a PDF or a scan as a picture, and where on it a stretch of its text stands."""

import io
from collections.abc import Iterator
from typing import Any, NamedTuple

import pypdfium2

from demur.documents import scans
from demur.documents.boxes import Box, Sheet
from demur.documents.formats.pdf.characters import LIGATURES
from demur.documents.formats.pdf.pages import PDFIUM, opened
from demur.errors import DemurError, first_line

_LONGER_SIDE = 1500
_ASCENT, _DESCENT = 0.85, 0.25

Shares = tuple[float, float, float, float]
"""Left, top, width and height, as shares of the picture's."""


class Picture(NamedTuple):
    png: bytes
    boxes: list[Shares]


def picture_of(content: bytes, name: str, index: int, sheet: Sheet, text: str, start: int, end: int) -> Picture:
    """`index`, `sheet` and `text` are the page's. `start` and `end` count in `text`."""
    boxes = list(sheet.boxes_between(start, end))
    found = [_estimated(box, sheet, start, end) for box in boxes]
    if name.lower().endswith(".pdf"):
        try:
            with PDFIUM, opened(content) as document:
                bitmap = (page := document[index]).render(scale=_LONGER_SIDE / max(page.get_size()))
                picture, characters = bitmap.to_pil().copy(), page.get_textpage()
                exact = (_measured(characters, bitmap, page, box, text, start, end) for box in boxes)
                found = [own or estimate for own, estimate in zip(exact, found, strict=True)]
        except pypdfium2.PdfiumError as error:
            raise DemurError(f"Page {index + 1} of {name} cannot be drawn ({first_line(error)}).") from error
    else:
        from PIL import Image

        (frames := Image.open(io.BytesIO(content))).seek(index)
        (picture := scans.on_white(frames)).thumbnail((_LONGER_SIDE, _LONGER_SIDE))
    picture.save(file := io.BytesIO(), "PNG", compress_level=1)
    return Picture(file.getvalue(), found)


def _estimated(box: Box, sheet: Sheet, start: int, end: int) -> Shares:
    """As if all letters were equally wide."""
    step = (box.right - box.left) / (box.end - box.start)
    across = (box.left + step * (min(max(at, box.start), box.end) - box.start) for at in (start, end))
    down = box.baseline - _ASCENT * box.size, box.baseline + _DESCENT * box.size
    corners = [(x / sheet.width, y / sheet.height) for x, y in zip(across, down, strict=True)]
    for _ in range(sheet.turns):
        corners = [(1 - y, x) for x, y in corners]
    return _spanning(corners)


def _measured(characters: Any, bitmap: Any, page: Any, box: Box, text: str, start: int, end: int) -> Shares | None:
    if box.first_character < 0:
        return None
    first, after = (len("".join(text[box.start : max(box.start, min(at, box.end))].split())) for at in (start, end))
    to_bitmap, corners = bitmap.get_posconv(page).to_bitmap, []
    for index in list(_letters(characters, box.first_character, after))[first:]:
        left, bottom, right, top = characters.get_charbox(index, loose=True)
        corners += [(x / bitmap.width, y / bitmap.height) for x, y in (to_bitmap(left, top), to_bitmap(right, bottom))]
    return _spanning(corners) if corners else None


def _letters(characters: Any, index: int, count: int) -> Iterator[int]:
    """The character behind each of the next letters. A ligature is one character for several."""
    while count > 0 and index < characters.count_chars():
        letters = chr(pypdfium2.raw.FPDFText_GetUnicode(characters, index)).strip().translate(LIGATURES)[:count]
        yield from [index] * len(letters)
        index, count = index + 1, count - len(letters)


def _spanning(corners: list[tuple[float, float]]) -> Shares:
    across, down = zip(*corners, strict=True)
    return min(across), min(down), max(across) - min(across), max(down) - min(down)
