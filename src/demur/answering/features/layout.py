"""How a candidate lies in a form: its label, the edges of its lines, its box, and its type."""

import math
from collections.abc import Sequence

from demur.answering.candidate import Candidate
from demur.answering.layout.form import Form, form_under
from demur.answering.layout.labels import SURE_WAYS, Labelled
from demur.answering.wording import Wording

_GOOD_FIT = 0.5
_RUNS_ON = (",", "&", "-", "/")


class Layout:
    def __init__(self, forms: Sequence[Form], wording: Wording) -> None:
        """`forms`: those of one passage."""
        self._forms, self._wording = forms, wording
        labels = {one.label for form in forms for one in form.labelled}
        labels |= {one.label for form in forms for one in form.groups}
        self._fits = {label: math.sqrt(wording.share_of(label) * wording.share_in(label)) for label in labels}
        self._best = max(self._fits.values(), default=0.0)

    def features(self, one: Candidate) -> dict[str, float]:
        if not ((form := form_under(one, self._forms)) and (under := form.lines_under(one.start, one.end))):
            return {}
        if one.kind != "phrase":
            are_bare = all(form.lines[at].is_bare for at in under)
            return {"long quote of bare lines": float(are_bare and one.kind in ("sentence", "section"))}
        labels = form.labels_of(one.start)
        label = max(labels, key=lambda own: (self._fits[own.label], own.way == "by a colon"), default=None)
        found = _of_lines(one, form, under) | self._of_ticks(one, form) | _of_print(one)
        fit = max(self._fits[label.label] if label else 0.0, found.get("ticked under the question's label", 0.0))
        found["a label elsewhere fits better"] = (self._best - fit) * (self._best >= _GOOD_FIT)
        return found | (self._of_label(one, label) if label else {})

    def _of_label(self, one: Candidate, label: Labelled) -> dict[str, float]:
        fit, named = self._fits[label.label], self._wording.share_of(label.label)
        is_value = (one.start, one.end) == label.value[:2]
        is_sure = label.way in SURE_WAYS
        return {
            "labelled": 1.0,
            f"label fits, {label.way}": fit,
            "label in the question": named,
            "question in the label": self._wording.share_in(label.label),
            "label is the question": float(fit > 0.99),
            "label fits best": float(fit == self._best > 0),
            "label says more": float(0 < named < 1),
            "under another label": is_sure * (1 - named),
            "its label's whole value": float(is_value),
            "whole value of a fitting label": is_value * fit,
            "part of a fitting label's value": (one.end <= label.value.end and not is_value) * fit,
        }

    def _of_ticks(self, one: Candidate, form: Form) -> dict[str, float]:
        if not (under := list(form.options_under(one.start, one.end))):
            return {}
        group, option = under[0]
        is_ticked = all(own.is_ticked for _, own in under)
        return {
            "ticked": float(is_ticked),
            "not ticked": float(not is_ticked),
            "a whole ticked option": float(is_ticked and (one.start, one.end) == option.words[:2]),
            "ticked under the question's label": is_ticked * self._fits[group.label],
        }


def _of_lines(one: Candidate, form: Form, under: range) -> dict[str, float]:
    lines = form.lines[under.start : under.stop]
    if not all(line.is_bare for line in lines):
        return {"with a label inside": float(len(lines) > 1 and _holds_a_label(one, form))}
    first, last = lines[0], lines[-1]
    before = form.lines[under.start - 1].whole.text if under.start and not first.after_gap else ""
    after = next((line for line in form.lines[under.stop : under.stop + 1] if not line.after_gap), None)
    values = [own.value for own in form.labelled if own.way != "above its block"]
    opens, closes = one.start == first.whole.start, one.end >= last.whole.end - last.whole.text.endswith(".")
    opens_part = any(part.start == one.start for part in (*first.parts, *values))
    closes_part = closes or any(part.end == one.end for part in (*last.parts, *values))
    is_before_a_label = after and any(
        own.label_start == after.whole.start for own in form.labelled if own.way == "by a colon"
    )
    return {
        "in bare lines": 1.0,
        "in a heading": float(form.is_heading),
        "whole lines": float(opens and closes),
        "closes its line": float(closes),
        "begins inside a part": float(not opens_part),
        "ends inside a part": float(not closes_part),
        "lines": math.log(len(lines)),
        "a ragged block": float(len(lines) > 1 and not (opens_part and closes_part)),
        "over a gap": float(any(line.after_gap for line in lines[1:])),
        "over several parts": float(any(one.start < part.start < one.end for line in lines for part in line.parts[1:])),
        "with a label inside": float(_holds_a_label(one, form)),
        "with a bare number's line": float(len(lines) > 1 and any(_is_a_number(line.whole.text) for line in lines)),
        "ends in brackets": float(one.text.endswith((")", ">", "]"))),
        "goes on below": float(last.whole.text.endswith(_RUNS_ON) and after is not None),
        "goes on from above": float(before.endswith(_RUNS_ON)),
        "closes its block": float(closes and (not after or bool(is_before_a_label))),
        "opens its block": float(opens and (not before or before.endswith(":"))),
    }


def _holds_a_label(one: Candidate, form: Form) -> bool:
    sure = (own for own in form.labelled if own.way in SURE_WAYS)
    return any(one.start <= own.label_start and own.value.start < one.end for own in sure) or one.text.endswith(":")


def _is_a_number(line: str) -> bool:
    return 2 * sum(map(str.isdigit, line)) > len(line)


def _of_print(one: Candidate) -> dict[str, float]:
    """For a PDF or a scan."""
    prints = (own for own in one.passage.prints if own.page == one.excerpt.page)
    if not (under := [own for own in prints if own.start < one.end and one.start < own.end]):
        return {}
    sizes, lefts = [own.size for own in under], [own.left for own in under]
    return {
        "larger type": min(1.0, math.log(max(1.0, min(sizes)))),
        "in several sizes of type": float(max(sizes) > 1.1 * min(sizes)),
        "high on its page": max(0.0, 1 - 4 * under[0].top),
        "on the right of its page": float(min(lefts) > 0.5),
    }
