"""Text from pictures, through the optional ocr extra. Its models come in its package."""

import threading
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from statistics import median
from typing import Any

import numpy as np

from demur.documents.formats.pdf.fragments import Fragment, Page
from demur.errors import some_of

LONGER_SIDE = 2000
"""In pixels. A page is read at this size: about 170 dots to the inch on A4."""

_POINTS = 842
_SAME_SIZE = 1.45
_LEAST_SCORE, _SURE_SCORE = 0.5, 0.9
_MOST_DOUBTFUL = 0.25
"""The share of a page's lines that may be under the sure score before the page is called hard to read."""
_MOST_INK_LEFT_OVER, _SHORTEST_LINE = 0.05, 5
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

    return RapidOCR(params={"Global.log_level": "critical", "Global.use_cls": False, "Global.text_score": 0.0})


def on_white(frame: Any) -> Any:
    """Pillow's picture, as a viewer shows it."""
    from PIL import Image, ImageOps

    picture = ImageOps.exif_transpose(frame)
    if picture.mode.startswith(("I", "F")):  # Pillow would clip its 16 or 32 bits to 8, and not scale them.
        values = np.asarray(picture, np.float32)
        picture = Image.fromarray((values * 255 / max(1e-9, float(values.max()))).clip(0).astype(np.uint8))
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA")).convert("RGB")


def _lines_in(picture: Any) -> list[tuple[Any, str, float]]:
    with _ENGINE:
        found = _engine()(picture, use_rec=True)
    return list(zip(found.boxes, found.txts, found.scores, strict=True)) if getattr(found, "txts", None) else []


def _upright(picture: Any) -> tuple[int, list[tuple[Any, str, float]]]:
    """The quarter turns to the left that set it upright, and its lines then. Only a doubtful page is read twice."""
    tries = {0: (lines := _lines_in(picture))}
    is_sideways = 2 * sum(np.ptp(corners[:, 1]) > 1.5 * np.ptp(corners[:, 0]) for corners, *_ in lines) > len(lines)
    if is_sideways:
        tries = {turns: _lines_in(picture.rotate(90 * turns, expand=True)) for turns in (1, 3)}
    elif lines and median(score for *_, score in lines) < _SURE_SCORE:
        tries[2] = _lines_in(picture.rotate(180))
    return max(tries.items(), key=lambda tried: sum(len(text) * score**4 for _, text, score in tried[1]))


def read_scan(picture: Any) -> Page:
    """`picture`: Pillow's."""
    (turns, lines), scale, fragments = _upright(picture.convert("RGB")), _POINTS / max(picture.size), []
    for corners, text, score in lines:
        (left, top), (right, _), (_, lower_right), (_, bottom) = (corners * scale).tolist()
        if text.strip() and score >= _LEAST_SCORE:
            baseline = (bottom + lower_right) / 2 - 0.2 * (bottom - top)
            fragments.append(Fragment(text.strip(), left, right, baseline, 0.8 * (bottom - top)))
    # A box's height varies with its letters, and only a much taller one means larger type.
    usual = round(median(one.size for one in fragments)) if fragments else 0
    for one in fragments:
        one.size = max(1, usual if one.size < _SAME_SIZE * usual else round(one.size))
    width, height = (side * scale for side in picture.size[:: -1 if turns % 2 else 1])
    # Lines in a script that the engine does not know come out as a few letters, with little confidence.
    doubts = [score < _SURE_SCORE or len(text) < _aspect(corners) / 2 for corners, text, score in lines]
    is_hard = sum(doubts) > _MOST_DOUBTFUL * len(doubts) or _has_unread_lines(
        picture.rotate(90 * turns, expand=True), lines
    )
    return Page(fragments, width, height, turns, is_hard_to_read=is_hard)


def _has_unread_lines(picture: Any, lines: list[tuple[Any, str, float]]) -> bool:
    """The engine leaves out the lines that it can make nothing of. They are looked for where much ink is left over."""
    left_over = np.array(picture.convert("L"))
    ink = (left_over < 128).sum()
    for corners, *_ in lines:
        (left, top), (right, bottom) = corners.min(0).astype(int).clip(0), corners.max(0).astype(int)
        left_over[top : bottom + 1, left : right + 1] = 255
    if (left_over < 128).sum() <= _MOST_INK_LEFT_OVER * ink:
        return False
    with _ENGINE:
        found = getattr(_engine()(picture.convert("RGB"), use_rec=False), "boxes", None)
    long = [
        sum(_aspect(one) > _SHORTEST_LINE for one in boxes)
        for boxes in (() if found is None else found, [line[0] for line in lines])
    ]
    return long[0] > long[1]


def _aspect(corners: Any) -> float:
    return float(np.ptp(corners[:, 0]) / max(1, np.ptp(corners[:, 1])))


def doubts_about(pages: Sequence[Page], name: str) -> list[str]:
    hard = [number for number, page in enumerate(pages, 1) if page.is_hard_to_read]
    return [
        f"{name} has text that OCR could not read well, on page {some_of(hard)}. "
        "It may be faint, handwritten, or in another script than Latin or Chinese."
    ] * bool(hard)
