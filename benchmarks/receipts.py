"""`extract` on labelled receipts. A value must be right letter for letter, but for spaces and punctuation."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

import demur
from benchmarks.common import table

SCORED = 60
"""The first receipts. Those for learning from corrections are the last."""
Folder = Annotated[Path, typer.Argument(help="Holds documents/, fields.toml and gold.jsonl.")]


def golds_in(folder: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (folder / "gold.jsonl").read_text("utf-8").splitlines()]


def is_exact(answer: str, golds: Iterable[str]) -> bool:
    """A sum is right with or without its currency."""
    return _letters(answer) in map(_letters, golds)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", re.sub(r"^\D{0,4}(?=[\d,]+\.\d\d$)", "", text.lower()))


def f1_of(right: int, given: int, present: int) -> float:
    return 200 * right / max(1, given + present)


def scores_of(reader: demur.Reader, folder: Path, show: bool = False) -> str:
    counts: dict[str, Counter[str]] = {}
    for gold in golds_in(folder)[:SCORED]:
        for row in reader.extract(folder / "fields.toml", demur.Documents(folder / "documents" / gold["file"])):
            right = bool(row["answer"]) and is_exact(row["answer"], gold[row["field"]])
            counts.setdefault(row["field"], Counter()).update(right=right, given=bool(row["answer"]), present=1)
            if show and not right:
                print(f"{gold['file']}, {row['field']}: {row['answer']!r}; labelled {gold[row['field']]}")
    counts["all"] = sum(counts.values(), Counter())
    rows = [
        [name, own["right"], own["given"] - own["right"], f"{f1_of(own['right'], own['given'], own['present']):.0f}"]
        for name, own in counts.items()
    ]
    return table([f"{SCORED} receipts", "right", "wrong", "F1"], rows)


def main(
    folder: Folder, model: str | None = None, show: Annotated[bool, typer.Option(help="Lists the misses.")] = False
) -> None:
    print(scores_of(demur.load(model), folder, show))


if __name__ == "__main__":
    typer.run(main)
