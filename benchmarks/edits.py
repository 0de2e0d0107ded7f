"""Whether the edits keep every label whole, and how often each applies."""

from collections import Counter
from random import Random
from typing import Annotated

import typer

from benchmarks.common import Train, questions, table
from demur.augment.edits import EDITS, Editor
from demur.augment.neighbours import Neighbours
from demur.labels.example import Example, vocabulary
from demur.readers.folder import SHIPPED
from demur.vectors.sources import open_vectors
from demur.vectors.word_vectors import WordVectors


def is_broken(edit: str, clean: Example, edited: Example) -> bool:
    if edit == "remove":
        return edited.answerable or any(text.lower() in edited.context.lower() for text in clean.gold_texts)
    misplaced = any(edited.context[gold.start : gold.end] != gold.text for gold in edited.answers)
    changed = edit != "rename" and edited.gold_texts != clean.gold_texts
    return misplaced or changed or len(edited.answers) != len(clean.answers)


def main(
    train: Train,
    seeds: int = 3,
    vectors: Annotated[str | None, typer.Option(help="Default: those of tiny.")] = None,
) -> None:
    """Applies each edit to every example, once for each seed."""
    examples = questions(train)
    words = open_vectors(vectors, lambda: vocabulary(examples)) if vectors else WordVectors.load(SHIPPED["tiny"])
    editor, answerable = Editor(examples, Neighbours(words)), sum(example.answerable for example in examples)
    applied, broken = Counter[str](), Counter[str]()
    for random in map(Random, range(seeds)):
        for clean in examples:
            for edit in EDITS:
                if edited := editor.apply(edit, clean, random):
                    applied[edit] += clean.answerable
                    broken[edit] += is_broken(edit, clean, edited)
    rows = [[edit, f"{applied[edit] / seeds / answerable:.1%}", broken[edit]] for edit in EDITS]
    print(f"{len(examples):,} examples, {seeds} seeds\n")
    print(table(["edit", "applies to answerable examples", "broken labels"], rows))


if __name__ == "__main__":
    typer.run(main)
