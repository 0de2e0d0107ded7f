"""Typed questions on a folder of real documents: where each is lost, beside simply quoting BM25's first passage."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

import demur
from benchmarks.common import Stopwatch, machine, table
from demur.answering.answer import Answer
from demur.answering.deciding import Decision
from demur.answering.options import Options
from demur.answering.request import request_on
from demur.labels.example import Example
from demur.metrics import judge, normalise
from demur.readers import answering, thresholds
from demur.readers.folder import DEFAULT
from demur.readers.search import own_words
from demur.retrieval.collection import Collection
from recipes.scorer.folders import collection_of, labelled

OUTCOMES = {
    "right": "answered rightly",
    "retrieval": "lost: no passage that is read holds the answer",
    "declined": "read, and declined",
    "wrong quote": "read, and answered wrongly",
    "rightly declined": "unanswerable, and declined",
    "false answer": "unanswerable, and answered",
}
_WORDS_THAT_LOCATE = 8


def holds(texts: Iterable[str], example: Example) -> bool:
    """As whole words, apart from case, articles and punctuation. Of a long answer, any few words in a row."""
    golds = [normalise(gold).split() for gold in example.gold_texts]
    size = _WORDS_THAT_LOCATE
    runs = [" ".join(gold[at : at + size]) for gold in golds for at in range(0, max(1, len(gold) - size + 1), size)]
    return any(f" {run} " in text for text in (f" {normalise(text)} " for text in texts) for run in runs)


def outcome(example: Example, decision: Decision, answer: Answer) -> str:
    if not example.answerable:
        return "false answer" if answer else "rightly declined"
    if judge(example, answer.text).right:
        return "right"
    read = [passage for one in decision.readings for passage in one.query.passages[: one.passages]]
    if holds((text for one in read for text in (one.text, own_words(one))), example):
        return "wrong quote" if answer else "declined"
    return "retrieval"


def first_passages(examples: list[Example], documents: Collection) -> Counter[str]:
    """What a user would have without a reader. It never declines."""
    quotes = (own_words(documents.query(one.question, one.file or None).passages[0]) for one in examples)
    right = sum(judge(one, quote).right for one, quote in zip(examples, quotes, strict=True))
    return Counter({"right": right, "wrong": len(examples) - right})


def main(
    folder: Annotated[Path, typer.Argument(help="Holds documents/ and questions.jsonl (id, question, answers, kind).")],
    model: Annotated[list[str] | None, typer.Option(help="Repeatable.")] = None,
    max_error: float | None = None,
    show: Annotated[list[str] | None, typer.Option(help="List the questions with this outcome. Repeatable.")] = None,
) -> None:
    """Prints how many questions end in each way."""
    examples = list(labelled(folder / "documents", folder / "questions.jsonl"))
    documents, options = collection_of(folder / "documents"), Options(max_error=max_error)
    columns = {"BM25's first passage": {**first_passages(examples, documents)}}
    for name in model or [DEFAULT]:
        parts, counts = demur.load(name).parts, Counter[str]()
        requests = (request_on(one.question, documents, one.file or None) for one in examples)
        with Stopwatch() as watch:
            decided = list(answering.decisions(parts, requests, options))
        for example, (request, decision) in zip(examples, decided, strict=True):
            answer = decision.answer(thresholds.for_regime(parts, request.regime, options), 1)
            counts[found := outcome(example, decision, answer)] += 1
            counts["wrong"] += bool(answer) and found != "right"
            if found in (show or ()):
                print(f"{found}: {example.question}\n  wanted: {example.gold_texts}")
                print(f"  best: {decision.best_text!r}, {answer.confidence:.2f}")
        columns[name] = {**counts, "time": f"{1000 * watch.seconds / len(examples):.0f} ms"}
    labels = OUTCOMES | {"wrong": "wrong answers in all", "time": "for each question"}
    print(f"{machine()}\n")
    rows = [[label, *(column.get(key, "") for column in columns.values())] for key, label in labels.items()]
    print(table([f"{len(examples)} questions, {sum(one.answerable for one in examples)} answerable", *columns], rows))


if __name__ == "__main__":
    typer.run(main)
