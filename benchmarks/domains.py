"""Readers on the mixture's held-out sets, on other labelled files, and on SQuAD's questions as people retype them."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

import demur
from benchmarks.common import questions, table
from demur.augment.layouts import shout
from demur.labels.example import Example
from demur.metrics import judge_all, summarise
from recipes.scorer.held_out import SQUAD, held_out_of, sample_of


def _opened(opening: str, one: Example) -> Example:
    return replace(one, question=opening + one.question[0].lower() + one.question[1:])


_RETYPED: dict[str, Callable[[Example], Example]] = {
    "as it is": lambda one: one,
    "question in lower case": lambda one: replace(one, question=one.question.lower().rstrip("?")),
    "polite opening": lambda one: _opened("Hello, could you kindly tell me ", one),
    "an opening that demur does not drop": lambda one: _opened("Help me settle an argument: ", one),
    "text in capitals": lambda one: shout(one) or one,
}


def scores(reader: demur.Reader, examples: list[Example]) -> dict[str, float | None]:
    answers = reader.ask_many((one.question, one.context) for one in examples)
    return summarise(judge_all(examples, [answer.text for answer in answers]))


def main(
    mixture: Annotated[Path, typer.Argument(help="The mixture.toml that recipes.mixture wrote.")],
    model: Annotated[list[str], typer.Option(help="Repeatable.")],
    other: Annotated[list[Path] | None, typer.Option(help="A set that no reader was trained on. Repeatable.")] = None,
    only: Annotated[list[str] | None, typer.Option(help="Of the mixture's sets, these. Repeatable.")] = None,
    count: Annotated[int, typer.Option(help="The most questions of each set.")] = 300,
) -> None:
    """Prints F1, and for the retyped questions the share that is answered rightly."""
    readers, held_out = [demur.load(name) for name in model], held_out_of(mixture)
    sets = {name: sample_of(own, count) for name, own in held_out.items() if name in (only or held_out)}
    sets |= {path.name: questions(path, count) for path in other or ()}
    rows = [[name, len(own), *(f"{scores(reader, own)['f1']:.1f}" for reader in readers)] for name, own in sets.items()]
    print(table(["F1", "questions", *model], rows), flush=True)
    answerable = sample_of([one for one in held_out[SQUAD] if one.answerable], count)
    rows = [
        [name, *(f"{scores(reader, list(map(edit, answerable)))['yield']:.0%}" for reader in readers)]
        for name, edit in _RETYPED.items()
    ]
    print(table([f"right, of {len(answerable)} answerable SQuAD questions", *model], rows))


if __name__ == "__main__":
    typer.run(main)
