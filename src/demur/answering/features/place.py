"""Where a candidate stands, and how the question's words lie in and around it."""

import math
import re
from collections.abc import Sequence
from pathlib import PurePath

from demur.answering.candidate import Candidate
from demur.answering.wording import Wording, terms_in
from demur.retrieval.form import SECTION_SEPARATOR
from demur.retrieval.history import is_history
from demur.retrieval.passage import Passage
from demur.retrieval.query import Query
from demur.retrieval.questions import names_in
from demur.retrieval.terms import term_of

_CONTENTS = re.compile(r"(?i)^(?:table of |general )?(?:contents|index|genindex|navigation|related topics|see also)$")
_SHORT_LINE = 60
_ADJACENT, _NEARBY, _BEGINNING, _TOP, _EARLY = 40, 150, 90, 400, 3000
"""In characters."""


def passage_features(query: Query, passage: Passage, wording: Wording) -> dict[str, float]:
    lines = [line for excerpt in passage.excerpts for line in excerpt.text.splitlines() if line.strip()]
    bare = sum(len(line) for line in lines if len(line) < _SHORT_LINE and line.rstrip()[-1].isalnum())
    ranked = [one for one in query.passages if not one.is_opening]
    return {
        "irrelevance": 0.0 if passage.is_opening else 2 * (1 - passage.relevance),
        "first passage": float(query.retrieved and bool(ranked) and passage is ranked[0]),
        "uncovered": 1
        - (passage.coverage if query.retrieved and not passage.is_opening else wording.share_in(passage.text)),
        "off topic": 2 * passage.off_topic,
        "opening": float(passage.is_opening),
        "a name is missing": float(bool(query.strangers or (not query.retrieved and _lacks_a_name(query, passage)))),
        # Where there is nothing else, the changelog is what was asked.
        "in a changelog": float(is_history(passage) and not all(map(is_history, query.passages))),
        "read whole": float(not query.retrieved),
        "bare lines": bare / max(1, sum(map(len, lines))),
    }


def _lacks_a_name(query: Query, passage: Passage) -> bool:
    return any(term_of(name) not in terms_in(passage.text) for name in names_in(query.question))


def section_features(source: str | None, section: str | None, wording: Wording) -> dict[str, float]:
    headings, path = (section or "").split(SECTION_SEPARATOR), PurePath(source or "")
    return {
        "in a table of contents": float(any(map(_CONTENTS.search, (path.stem, headings[-1])))),
        "question in the heading": wording.share_in(headings[-1]),
        "heading in the question": wording.share_of(headings[-1]),
        "heading is the question": wording.share_in(headings[-1]) * wording.share_of(headings[-1]),
        "heading is a question": float(headings[-1].endswith("?")),
    }


def word_features(candidates: Sequence[Candidate], wording: Wording) -> list[dict[str, float]]:
    rows = []
    for one in candidates:
        text, excerpt = one.text, one.excerpt
        start, end = one.start - excerpt.offset, one.end - excerpt.offset
        before, after = excerpt.text[max(0, start - _NEARBY) : start], excerpt.text[end : end + _NEARBY]
        held, size = wording.held_by(text), math.log(len(text.split()) or 1)
        in_place = held | wording.held_by(excerpt.section or "")
        rows.append(
            {
                one.kind: 1.0,
                "length": size / 2,
                "length squared": (size / 3) ** 2,
                "over 120 words": float(size > math.log(120)),
                "near the top": math.exp(-one.start / _TOP) if (excerpt.page or 1) == 1 else 0.0,
                "early": math.exp(-one.start / _EARLY) if (excerpt.page or 1) == 1 else 0.0,
                "question just before it": wording.share_in(before[-_ADJACENT:]),
                "question in it": wording.share(held),
                "question in its beginning": wording.share_in(text[:_BEGINNING]),
                "question in it or its headings": wording.share(in_place),
                "more of the question before it": wording.share(wording.held_by(before) - in_place),
                "more of the question after it": wording.share(wording.held_by(after) - in_place),
                "echoes the question": wording.share_of(text),
            }
        )
    most = max(row["question in it"] for row in rows)
    first = min(((one.excerpt.page or 1, one.start) for one in candidates if one.found), default=None)
    for one, row in zip(candidates, rows, strict=True):
        row["holds less of the question than another"] = most - row["question in it"]
        row["the first value"] = float((one.excerpt.page or 1, one.start) == first)
    return rows
