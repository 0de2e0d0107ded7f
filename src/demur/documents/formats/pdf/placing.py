"""Finding each fragment again in its page's text, so that the text keeps its place on the page."""

import dataclasses
import re
from collections.abc import Iterator, Sequence

from demur.documents.boxes import Box
from demur.documents.builder import folded
from demur.documents.formats.pdf.fragments import Fragment
from demur.documents.wording import BULLETS

BULLET = re.compile(rf"[{BULLETS}]\s+")
DOTS = re.compile(r" ?(?:\. ?){5,}")
"""They lead from a label to its value, as in a price list."""
_FURTHEST_SKIP = 4000


def _without_dots(one: Fragment) -> list[Fragment]:
    if "." not in one.text[-25:] or not (dots := DOTS.search(one.text)):
        return [one]
    step, after = (one.right - one.left) / len(one.text), one.first_character + dots.end() * (one.first_character >= 0)
    label = dataclasses.replace(one, text=one.text[: dots.start()], right=one.left + step * dots.start())
    return [
        label,
        dataclasses.replace(one, text=one.text[dots.end() :], left=one.left + step * dots.end(), first_character=after),
    ]


def boxes_in(text: str, start: int, fragments: Sequence[Fragment]) -> Iterator[Box]:
    """The fragments were written in this order, less a bullet before or a hyphen after."""
    for one in (side for whole in fragments for part in whole.parts or [whole] for side in _without_dots(part)):
        words = folded(one.text)
        if (at := text.find(words, start, start + len(words) + _FURTHEST_SKIP)) < 0:
            words = folded(BULLET.sub("", one.text, 1) if BULLET.match(one.text) else one.text).removesuffix("-")
            at = text.find(words, start, start + len(words) + _FURTHEST_SKIP) if len(one.text) > 1 else -1
        if at >= 0 and words:
            left, right, baseline, size = (round(10 * own) for own in (one.left, one.right, one.baseline, one.size))
            dropped = one.text.find(words[0]) if one.first_character >= 0 else 0
            yield Box(at, start := at + len(words), left, right, baseline, size, one.first_character + max(0, dropped))
