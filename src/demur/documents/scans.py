"""Text from pictures, through the optional ocr extra. Its models come in its package."""

import threading
from functools import cache
from importlib.util import find_spec
from statistics import median
from typing import Any

from demur.documents.formats.pdf.fragments import Fragment, Page

LONGER_SIDE = 2000
"""In pixels. A page is read at this size: about 170 dots to the inch on A4."""

_POINTS = 842
_SAME_SIZE = 1.45
_ENGINE = threading.Lock()


def available() -> bool:
    return find_spec("rapidocr") is not None


def remedy() -> str:
    if available():
        return "What is there is blank, or too faint for OCR."
    return 'A scan needs OCR. Install it from demur\'s folder: pip install ".[ocr]"'


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "critical"})


def read_scan(picture: Any) -> Page:
    """`picture`: Pillow's."""
    with _ENGINE:
        found = _engine()(picture.convert("RGB"))
    scale, fragments = _POINTS / max(picture.size), []
    for corners, text in zip(() if found.boxes is None else found.boxes * scale, found.txts or (), strict=False):
        (left, top), (right, _), (_, lower_right), (_, bottom) = corners.tolist()
        if text.strip():
            fragments.append(Fragment(text.strip(), left, right, (bottom + lower_right) / 2, 0.8 * (bottom - top)))
    # A box's height varies with its letters, and only a much taller one means larger type.
    usual = round(median(one.size for one in fragments)) if fragments else 0
    for one in fragments:
        one.size = max(1, usual if one.size < _SAME_SIZE * usual else round(one.size))
    return Page(fragments, picture.size[1] * scale)
