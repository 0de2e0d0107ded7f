"""A passage, seen as a form."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from demur.answering.candidate import Candidate
from demur.answering.layout.labels import Labelled, labelled_in
from demur.answering.layout.lines import lines_of
from demur.answering.layout.ticks import Group, Option, groups_in
from demur.retrieval.form import SECTION_SEPARATOR
from demur.retrieval.passage import Excerpt, Passage

_AROUND = 300
"""In characters: a label, or the rest of an address, may stand just outside the passage."""


class Form:
    """Of one section's text on one page, or of one heading."""

    def __init__(self, excerpt: Excerpt, low: int, high: int, heading: str = "", is_heading: bool = False) -> None:
        self.excerpt, self.low, self.high, self.is_heading = excerpt, low, high, is_heading
        text = excerpt.text
        first = text.rfind("\n", 0, max(0, low - excerpt.offset - _AROUND)) + 1
        last = text.find("\n", high - excerpt.offset + _AROUND)
        self.lines = lines_of(text[first : last if last > 0 else None], excerpt.offset + first)
        self.labelled = labelled_in(self.lines, "" if first else heading)
        self.groups = groups_in(self.lines)

    def lines_under(self, start: int, end: int) -> range:
        first = bisect_right(self.lines, start, key=lambda line: line.whole.end)
        return range(first, bisect_left(self.lines, end, key=lambda line: line.whole.start))

    def labels_of(self, start: int) -> list[Labelled]:
        return [one for one in self.labelled if one.value.start <= start < one.value.end]

    def options_under(self, start: int, end: int) -> Iterator[tuple[Group, Option]]:
        for group in self.groups:
            yield from ((group, one) for one in group.options if one.words.start < end and start < one.words.end)


def forms_of(passage: Passage) -> list[Form]:
    if not passage.pieces:
        return [Form(Excerpt(passage.text), 0, len(passage.text))]
    forms = [
        Form(one.excerpt, *one.own, (one.excerpt.section or "").split(SECTION_SEPARATOR)[-1] if one.opens else "")
        for one in passage.vicinities
    ]
    for excerpt in passage.excerpts:
        place = excerpt.offset, excerpt.offset + len(excerpt.text)
        if excerpt.indivisible and (excerpt.section or "").endswith(" ".join(excerpt.text.split())):
            forms.append(Form(excerpt, *place, is_heading=True))
    return forms


def is_unticked(candidate: Candidate, forms: Sequence[Form]) -> bool:
    """Whether it only names options whose boxes are empty."""
    form = form_under(candidate, forms)
    options = [one for _, one in form.options_under(candidate.start, candidate.end)] if form else []
    return bool(options) and not any(one.is_ticked for one in options)


def form_under(candidate: Candidate, forms: Sequence[Form]) -> Form | None:
    for form in forms:
        is_there = form.lines and form.lines[0].whole.start <= candidate.start < form.lines[-1].whole.end
        if is_there and form.excerpt.page == candidate.excerpt.page:
            return form
    return None
