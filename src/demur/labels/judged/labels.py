"""A judged file as a labelled set: a right answer is a label, and so is a correction."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from demur.errors import DemurError, collecting_warnings, count_of, warn
from demur.labels.judged.answer_files import AnswerFile
from demur.labels.judged.judgements import NO_ANSWER, Judgement, judgements_in, unquoted

Contexts = Callable[[Path], Mapping[str, str]]
"""A questions file's contexts, by id."""


def whole_texts(file: Path, contexts_in: Contexts) -> Callable[[Judgement], str | None]:
    """Finds the text that a question was asked of, if its file is still there and still holds the answer."""

    @cache
    def contexts(name: str) -> Mapping[str, str]:
        for path in (Path(name), file.parent / name, file.parent / Path(name).name):
            with suppress(DemurError), collecting_warnings():
                return contexts_in(path) if path.resolve() != file.resolve() else {}
        return {}

    def text_of(one: Judgement) -> str | None:
        text = contexts(one.asked_in).get(one.id) if one.asked_in else None
        return text if text and " ".join(one.answer.split()) in " ".join(text.split()) else None

    return text_of


def labelled_rows(file: AnswerFile, contexts_in: Contexts) -> Iterator[tuple[str, dict[str, Any]]]:
    judged = [one for one in judgements_in(file) if one.correct is not None]
    if cells := sum(bool(one.record) for one in judged):
        warn(f"{file.path}: left out {count_of(cells, 'cell')} of records, whose question fits every line alike.")
        judged = [one for one in judged if not one.record]
    known = [one for one in judged if one.correct or one.correction]
    if not known:
        raise DemurError(f"{file.path} has no answer that is marked correct, and no correction. Judge some first.")
    if unknown := len(judged) - len(known):
        warn(
            f"{file.path}: left out {count_of(unknown, 'wrong answer')}, since no correction gives the right one. "
            "Scores on the remaining questions flatter the reader that answered."
        )
    text_of, rows = whole_texts(file.path, contexts_in), dict[str, tuple[str, dict[str, Any]]]()
    for one in known:
        text = None if one.source else text_of(one)
        place = {"file": one.correction_source or one.source} if one.source else {"context": text or one.context}
        row = rows.setdefault(
            one.id, (one.entry.place, {"id": one.id, "question": one.question, "answers": []} | place)
        )[1]
        if (gold := one.correction or one.answer) and one.correction.lower() != NO_ANSWER:
            row["answers"].append({"text": unquoted(gold), "start": one.start if text and not one.correction else None})
    return iter(rows.values())
