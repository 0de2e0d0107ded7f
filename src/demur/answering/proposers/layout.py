"""What a form's layout proposes: a label's value, a whole line, a block of lines, a ticked option."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from demur.answering.candidate import Candidate
from demur.answering.fields import Field
from demur.answering.layout.form import Form, form_under
from demur.answering.layout.ticks import SEVERAL_TICKED
from demur.answering.wording import Wording
from demur.retrieval.passage import Passage
from demur.values.found import Found

_LONGEST_BLOCK, _BEYOND_A_SPAN = 6, 3
"""In lines."""
_TOP = 120
"""In characters. What heads a page has no label."""
_REMARK = re.compile(r"\s*[(<\[][^()<\[]*\d[^()<\[]*[)>\]]$")

Range = tuple[int, int]


def laid_out(passage: Passage, form: Form, spans: Sequence[Candidate], wording: Wording) -> Iterator[Candidate]:
    """Only around what the network points at, what the question names, and the top of the document."""
    pointed = [(one.start, one.end) for one in spans if one.excerpt.page == form.excerpt.page]
    named = [one.value for one in form.labelled if wording.share_of(one.label) >= 0.5]
    places = {
        (one.value.start, one.value.end)
        for one in form.labelled
        if one.value in named or any(one.value.start < end and start < one.value.end for start, end in pointed)
    }
    places |= {(one.words.start, one.words.end) for group in form.groups for one in group.ticked}
    for start, end in pointed:
        if under := form.lines_under(start, end):
            firsts = range(max(0, under[0] - _BEYOND_A_SPAN + 1), under.stop)
            places.update(
                place for first in firsts for place in _blocks(form, first, under[0], under[-1] + _BEYOND_A_SPAN)
            )
    tops = form.lines_under(0, _TOP) if (form.excerpt.page or 1) == 1 else ()
    for first in (*tops, *(form.lines_under(one.start, one.end)[0] for one in named)):
        places.update(_blocks(form, first, first, first + _LONGEST_BLOCK))
    for start, end in sorted(places):
        if start < form.high and form.low < end:
            yield Candidate(passage=passage, excerpt=form.excerpt, start=start, end=end, traits={"laid out": 1.0})


def _blocks(form: Form, first: int, least: int, most: int) -> Iterator[Range]:
    """From the line `first`, or from its value, to the end of each line from `least` to `most`."""
    line = form.lines[first].whole.without_full_stop
    values = (one.value for one in form.labelled if one.way == "by a colon" and one.value.end == line.end)
    starts = [line.start, *(one.start for one in values)]
    for at, last in enumerate(form.lines[first : min(most + 1, first + _LONGEST_BLOCK)], first):
        if not last.is_bare:
            return
        remark = _REMARK.search(last.whole.text)
        ends = [
            last.whole.without_full_stop.end,
            *([last.whole.start + remark.start()] if remark and remark.start() else []),
        ]
        yield from ((start, end) for start in starts for end in ends if at >= least)


def with_every_tick(candidate: Candidate, forms: Sequence[Form], field: Field) -> Candidate:
    """Where one value is wanted, to point at one of several ticks is to point at them all."""
    form = None if field.many or field.type != "text" or candidate.kind != "phrase" else form_under(candidate, forms)
    for group, option in form.options_under(candidate.start, candidate.end) if form else ():
        names_it = field.choices or (group.label and 2 * len(candidate.text) > len(option.words.text))
        if form and names_it and option.is_ticked and (ticked := group.ticked)[1:]:
            start, end = ticked[0].start, ticked[-1].end
            found = Found(start, end, None, SEVERAL_TICKED)
            every = replace(candidate, excerpt=form.excerpt, start=start, end=end, found=found)
            return replace(candidate, given_as=every)
    return candidate
