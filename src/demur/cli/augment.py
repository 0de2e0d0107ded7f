"""demur augment"""

from collections import Counter
from pathlib import Path
from random import Random
from typing import Annotated, Literal

from typer import Option

from demur.cli.options import Data
from demur.cli.terminal import show_table, with_progress


def augment(
    data: Data,
    out: Annotated[Path, Option(metavar="FILE", help="SQuAD 2.0 JSON, with one example for each in DATA.")],
    vectors: Annotated[str | None, Option(metavar="V", help="For Rename's neighbours. Default: those of tiny.")] = None,
    edit: Annotated[
        Literal["join", "swap", "remove", "rename", "retype", "shout", "shorten", "layout", "distract"] | None,
        Option(case_sensitive=False, help="Default: one of the first four, or none, each with probability 0.2."),
    ] = None,
    seed: Annotated[int, Option(metavar="N")] = 0,
) -> None:
    """Apply label-safe edits to a labelled file."""
    from demur.augment.chances import EVERYDAY_EDITS
    from demur.augment.edits import EDITS, Editor
    from demur.augment.everyday import EverydayEditor
    from demur.augment.neighbours import Neighbours
    from demur.labels.example import vocabulary
    from demur.labels.labelled.loading import read_labelled
    from demur.labels.squad import write_squad
    from demur.readers.folder import SHIPPED
    from demur.tasks.outputs import require_squad_file
    from demur.vectors.sources import open_vectors
    from demur.vectors.word_vectors import WordVectors

    require_squad_file(out, data, [Path(vectors)] if vectors else None)
    examples = read_labelled(data).examples
    table = open_vectors(vectors, lambda: vocabulary(examples)) if vectors else WordVectors.load(SHIPPED["tiny"])
    editor = EverydayEditor(examples) if edit in EVERYDAY_EDITS else Editor(examples, Neighbours(table))
    random, results = Random(seed), []
    drawn, applied = Counter[str | None](), Counter[str | None]()
    for example in with_progress(examples, len(examples)):
        name = edit or Editor.draw(random)
        edited = editor.apply(name, example, random)
        drawn[name] += 1
        applied[name] += edited is not None
        results.append(edited or example)
    write_squad(out, results)
    rows = [[name, f"{drawn[name]:,}", f"{applied[name]:,}"] for name in ([edit] if edit else EDITS)]
    show_table(
        ["edit", "drawn", "applied"], [*rows, ["none", f"{drawn[None]:,}", f"{len(examples) - applied.total():,}"]]
    )
