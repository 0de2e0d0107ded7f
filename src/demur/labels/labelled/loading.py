"""Reading a labelled file of any format: its examples, what was repaired, and what could not be."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from demur.errors import DemurError, count_of, some_of, warn
from demur.files import content_suffix, decode, read_bytes
from demur.labels.example import Example
from demur.labels.judged.judgements import judged_file
from demur.labels.judged.labels import labelled_rows
from demur.labels.labelled.layouts import flatten
from demur.labels.labelled.records import Record, ShapeError, known_columns, record_of
from demur.labels.labelled.repair import SEVERAL_PLACES, place_answer
from demur.spreadsheets import tables

DUPLICATE_ID = "duplicate id"
_EMPTY_QUESTION, _EMPTY_CONTEXT, _UNLABELLED = "question is empty", "context is empty", "question has no label"
_CONTRADICTION = "is_impossible contradicts the answers"
_HEAD = 100_000
_FATAL = (DUPLICATE_ID, _EMPTY_QUESTION, _EMPTY_CONTEXT, _UNLABELLED)


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    id: str
    place: str
    kind: str
    repaired: bool


@dataclass(kw_only=True)
class Labelled:
    path: Path
    examples: list[Example] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    unusable: set[str] = field(default_factory=set)
    """The ids of the examples that cannot be trained on."""

    def usable(self) -> list[Example]:
        return [
            replace(one, unplaced=()) if one.unplaced else one for one in self.examples if one.id not in self.unusable
        ]


def inspect_labelled(path: Path, *, answers: bool = True, contexts: bool = True) -> Labelled:
    """`answers` and `contexts` say what the file must have; what is not needed is not looked at."""
    records = _records(path, contexts)
    if not records:
        raise DemurError(f"{path} holds no questions. Name a file with at least one.")
    contexts = contexts and not (any(one.file for one in records) and not any(one.context for one in records))
    for needed, name, values in (
        (contexts, "context", (one.context for one in records)),
        (answers, "answer", (one.answers for one in records)),
    ):
        if needed and all(value is None for value in values):
            raise DemurError(
                f"{path} has no {name}s. The columns found are: {', '.join(records[0].fields)}. "
                "Name them question, context and answer."
            )
    labelled, taken, seen = Labelled(path=path), {record.id for record in records}, set()
    for number, record in enumerate(records, 1):
        name = record.id if record.id and record.id not in seen else _free_id(record.id or str(number), taken)
        if record.id in seen:
            labelled.findings.append(Finding(id=record.id, place=record.place, kind=DUPLICATE_ID, repaired=False))
        seen.add(name)
        _add(labelled, replace(record, id=name), answers, contexts)
    return labelled


def read_labelled(path: Path, *, answers: bool = True, contexts: bool = True) -> Labelled:
    """For every command but `check`: refuses what cannot be worked with, and says what was repaired."""
    report_findings(labelled := inspect_labelled(path, answers=answers, contexts=contexts))
    return labelled


def report_findings(labelled: Labelled) -> None:
    path, remedy = labelled.path, f"demur check {labelled.path}"
    if fatal := [finding for finding in labelled.findings if finding.kind in _FATAL]:
        more = f", and {count_of(len(fatal) - 1, 'more such fault')}" if fatal[1:] else ""
        raise DemurError(
            f"{path}, {fatal[0].place} (id {fatal[0].id}): {fatal[0].kind}{more}. "
            f"Correct the file, or write a clean copy with: {remedy} --out FILE"
        )
    if repairs := sum(finding.repaired for finding in labelled.findings):
        warn(f"{path}: repaired {count_of(repairs, 'answer')}. For details, run: {remedy}")
    for kind, count in Counter(finding.kind for finding in labelled.findings if not finding.repaired).items():
        ids = [finding.id for finding in labelled.findings if finding.kind == kind]
        warn(f"{path}: {kind}, in {count_of(count, 'case')} (id {some_of(ids)}). For details, run: {remedy}")


def contexts_in(path: Path) -> dict[str, str]:
    return {example.id: example.context for example in inspect_labelled(path, answers=False).examples}


def trainable(labelled: Labelled) -> list[Example]:
    if len(labelled.unusable) == len(labelled.examples):
        raise DemurError(f"{labelled.path} has no question that can be trained on. Run: demur check {labelled.path}")
    if labelled.unusable:
        warn(f"{labelled.path}: left out {count_of(len(labelled.unusable), 'question')} with such a fault.")
    return labelled.usable()


def _free_id(wanted: str, taken: set[str]) -> str:
    name, suffix = wanted, 1
    while name in taken:
        suffix += 1
        name = f"{wanted}-{suffix}"
    taken.add(name)
    return name


def _add(labelled: Labelled, record: Record, answers: bool, contexts: bool) -> None:
    def note(kind: str, repaired: bool = False) -> None:
        labelled.findings.append(Finding(id=record.id, place=record.place, kind=kind, repaired=repaired))

    context, given = record.context or "", (record.answers or []) if answers else []
    faults = {
        _EMPTY_QUESTION: not record.question.strip(),
        _EMPTY_CONTEXT: contexts and not context.strip(),
        _UNLABELLED: answers and record.answers is None,
        _CONTRADICTION: answers and record.answers is not None and record.impossible == bool(given),
    }
    for kind in filter(faults.get, faults):
        note(kind)
        labelled.unusable.add(record.id)
    placed, unplaced = [], []
    for text, start in given:
        placement = place_answer(context, text, start)
        if placement.gold:
            placed.append(placement.gold)
        else:
            unplaced.append(text)
        # Training takes the first answer, so where a later one stands matters to nobody.
        if contexts and placement.finding and not (placement.finding == SEVERAL_PLACES and placed[1:]):
            note(placement.finding, placement.certain)
    if unplaced and not placed and contexts:
        labelled.unusable.add(record.id)
    labelled.examples.append(
        Example(
            id=record.id,
            question=record.question,
            context=context,
            answers=tuple(placed),
            unplaced=tuple(unplaced),
            article=record.article,
            file=record.file,
            kind="" if contexts else record.kind,
        )
    )


def _records(path: Path, contexts: bool) -> list[Record]:
    if content_suffix(path) == ".toml":
        raise DemurError(
            f"{path} is TOML, and not labelled questions. Only --train takes a mixture: name one of its files."
        )
    try:
        return list(_parsed(_rows(path, contexts)))
    except ShapeError as error:
        raise DemurError(f"{path}, {error}") from error
    except RecursionError as error:
        raise DemurError(f"{path} is nested too deeply to be a labelled file. Check the path.") from error


def _parsed(rows: Iterable[tuple[str, object]]) -> Iterator[Record]:
    for place, row in rows:
        try:
            yield record_of(place or "the top level", row)
        except ShapeError as error:
            raise ShapeError(f"{place or 'the top level'}: {error}") from error


def _rows(path: Path, contexts: bool) -> Iterable[tuple[str, object]]:
    content, suffix = read_bytes(path, tables.LIMIT), content_suffix(path)
    may_be_judged = suffix == ".xlsx" or b"confidence" in content[:_HEAD].replace(b"\0", b"").lower()
    if may_be_judged and (file := judged_file(path)):
        return labelled_rows(file, contexts_in)
    if suffix in tables.WORKBOOKS:
        return tables.workbook_rows(content, path, known_columns)
    if suffix == ".parquet":
        return tables.parquet_rows(content, path)
    if suffix in tables.DELIMITED:
        return tables.delimited_rows(content, path, known_columns)
    text = decode(content, path)
    if suffix == ".txt" and not re.match(r"[\s\[]*\{", text):
        if contexts or known_columns(text.partition("\n")[0].split("\t")) > 1:
            return tables.delimited_rows(content, path, known_columns)
        return [
            (f"line {n}", {"question": line.strip()}) for n, line in enumerate(text.splitlines(), 1) if line.strip()
        ]
    values = tables.json_values(text, path)
    return (row for line, value in values for row in flatten(f"line {line}" if values[1:] else "", value))
