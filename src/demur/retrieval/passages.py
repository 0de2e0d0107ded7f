"""Passages: stretches of about a paragraph, which retrieval ranks and a reader reads."""

from collections.abc import Iterator

import regex

from demur.text.sentences import sentence_spans, trim

SHORTEST, LONGEST = 400, 1300
"""In characters: about 65 and 210 words."""

_OVERLAP = 200
_PARAGRAPH = regex.compile(r"(?:[^\n]+|\n(?![ \t\r]*\n))++")


def passage_spans(text: str) -> list[tuple[int, int]]:
    """Short paragraphs are joined, and long ones cut between sentences. No visible character is left out."""
    spans: list[tuple[int, int]] = []
    for paragraph in _PARAGRAPH.finditer(text):
        for start, end in _cut(text, *trim(text, *paragraph.span())):
            if spans and spans[-1][1] - spans[-1][0] < SHORTEST and end - spans[-1][0] <= LONGEST + SHORTEST:
                start = spans.pop()[0]
            spans.append((start, end))
    return spans


def _cut(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while end - start > LONGEST:
        # Aiming at equal parts leaves no stub at the end.
        parts = -((start - end) // LONGEST)
        aim = start + (end - start) // parts
        ends = [start + stop for _, stop in sentence_spans(text[start : start + LONGEST + 50])[:-1] if stop >= SHORTEST]
        if ends:
            stop = following = min(ends, key=lambda place: abs(place - aim))
        else:  # A cut inside a sentence may cut an answer, so the parts overlap.
            stop = _at_space(text, start + LONGEST)
            following = _at_space(text, stop - _OVERLAP)
        yield trim(text, start, stop)
        start = following + len(head := text[following : following + LONGEST]) - len(head.lstrip())
    if start < end:
        yield start, end


def _at_space(text: str, place: int) -> int:
    return found if (found := text.rfind(" ", place - 100, place)) > 0 else place
