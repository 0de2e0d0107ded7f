"""Typed questions on a folder of real documents, and where each question is lost."""

import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

import demur
from benchmarks.common import Stopwatch, machine, table
from demur.inference.reading import Reading
from demur.labels.example import Example
from demur.labels.labelled.loading import read_labelled
from demur.metrics import judge, normalise
from demur.readers import answering
from demur.readers.answer import Answer
from demur.readers.folder import DEFAULT
from demur.readers.options import Options

OUTCOMES = {
    "right": "answered rightly",
    "extraction": "lost in extraction: the file's text lacks the answer",
    "retrieval": "lost in retrieval: no passage that is read holds it",
    "declined": "read, and declined",
    "wrong span": "read, and answered wrongly",
    "rightly declined": "unanswerable, and declined",
    "false answer": "unanswerable, and answered",
}


def holds(texts: Iterable[str], example: Example) -> bool:
    """As whole words, apart from case, articles and punctuation."""
    golds = [f" {normalise(gold)} " for gold in example.gold_texts]
    return any(gold in f" {normalise(text)} " for text in texts for gold in golds)


def is_from(source: str | None, file: str | None) -> bool:
    return not file or Path(source or "").match(Path(file).name.replace("[", "[[]"))


def was_read(example: Example, file: str | None, reading: Reading) -> bool:
    own = [passage for passage in reading.query.passages if is_from(passage.source, file)]
    return holds((text for one in own for text in (one.text, *(part.text for part in one.excerpts))), example)


def outcome(example: Example, file: str | None, reading: Reading, answer: Answer, documents: demur.Documents) -> str:
    if not example.answerable:
        return "false answer" if answer else "rightly declined"
    if answer and judge(example, answer.text).right:
        return "right"
    if was_read(example, file, reading):
        return "wrong span" if answer else "declined"
    sources = (source for source in documents.collection.sources() if is_from(source, file))
    pages = (page for source in sources for page in documents.collection.document(source).pages)
    return "retrieval" if holds(pages, example) else "extraction"


def main(
    folder: Annotated[Path, typer.Argument(help="Holds documents/ and questions.jsonl (question, answers, file).")],
    model: Annotated[list[str] | None, typer.Option(help="Repeatable.")] = None,
    max_error: float | None = None,
    show: Annotated[list[str] | None, typer.Option(help="List the questions with this outcome. Repeatable.")] = None,
) -> None:
    """Prints how many questions end in each way."""
    examples = read_labelled(folder / "questions.jsonl", contexts=False).examples
    files = [json.loads(line).get("file") for line in (folder / "questions.jsonl").read_text("utf-8").splitlines()]
    documents, options = demur.Documents(folder / "documents"), Options(max_error=max_error)
    models, columns = model or [DEFAULT], []
    for name in models:
        parts, counts = demur.load(name).parts, Counter[str]()
        with Stopwatch() as watch:
            readings = list(
                answering.read(parts, (documents.collection.query(one.question) for one in examples), options)
            )
        for example, file, reading in zip(examples, files, readings, strict=True):
            answer = answering.decide(parts, reading, options)
            counts[found := outcome(example, file, reading, answer, documents)] += 1
            counts["wrong"] += bool(answer) and found != "right"
            place = answer.closest or answer
            if example.answerable:
                counts["read"] += was_read(example, file, reading)
                counts["shown"] += holds([place.context or ""], example) and is_from(place.source, file)
            if found in (show or ()):
                print(f"{found}: {example.question}\n  wanted: {example.gold_texts} in {file}")
                print(f"  best: {reading.best_text!r}, {answer.confidence:.2f}, under {place.section}")
        columns.append({**counts, "time": f"{1000 * watch.seconds / len(examples):.0f} ms"})
    labels = OUTCOMES | {
        "wrong": "wrong answers in all",
        "read": "a passage that is read holds the answer",
        "shown": "the place shown holds the answer",
        "time": "for each question",
    }
    answerable = sum(example.answerable for example in examples)
    print(f"{machine()}\n")
    rows = [[label, *(column.get(key, 0) for column in columns)] for key, label in labels.items()]
    print(table([f"{len(examples)} questions, {answerable} answerable", *models], rows))


if __name__ == "__main__":
    typer.run(main)
