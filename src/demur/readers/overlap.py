"""Questions that a reader was trained on, which would flatter any score or error rate."""

from collections.abc import Sequence

from demur.errors import count_of, some_of, warn
from demur.labels.example import Example
from demur.readers.folder import answer_mark, question_mark, trained_questions
from demur.readers.parts import Parts


def overlap(parts: Parts, examples: Sequence[Example]) -> str | None:
    """Says which of the examples the reader, or a member of an ensemble, was trained on. None if there are none."""
    marks = [question_mark(one) if one.context or not one.answerable else answer_mark(one) for one in examples]
    members = {
        f"Member {number} of {parts.name}": parts.folder / member.folder
        for number, member in enumerate(parts.manifest.members, 1)
    }
    for name, folder in (members or {parts.name: parts.folder}).items():
        trained = trained_questions(folder)
        if seen := [example.id for example, mark in zip(examples, marks, strict=True) if mark in trained]:
            return f"{name} was trained on {count_of(len(seen), 'question')} of these (id {some_of(seen)})"
    return None


def warn_of_overlap(parts: Parts, examples: Sequence[Example]) -> None:
    if found := overlap(parts, examples):
        warn(f"{found}, which flatters its scores.")
