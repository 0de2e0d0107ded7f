"""Writes the mixture's sets, and the mixture.toml that names them."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from demur.labels.squad import write_squad
from recipes.mixture import contracts, generated, labelled, public, whole
from recipes.mixture.debian import Manuals

_AS_THEY_ARE = {
    "squad2/train.json.gz": "squad-train.json.gz",
    "squad2/dev.json": "squad-dev.json",
    "mixture/nq-train.json.gz": "queries.json.gz",
    "mixture/nq-dev.json.gz": "queries-dev.json.gz",
    "mixture/fairytaleqa.json.gz": "stories.json.gz",
    "mixture/molweni.json.gz": "chats.json.gz",
}


def main(
    data: Annotated[Path, typer.Argument(help="The public sets. README.md beside this file lists them.")],
    out: Annotated[Path, typer.Argument(help="The folder to write. Debian's packages are unpacked into it.")],
) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for source, name in _AS_THEY_ARE.items():
        shutil.copyfile(data / source, out / name)
    manuals, cuad = Manuals(out / "packages"), public.examples_in(data / "mixture/cuad-train.json.gz")
    sets = {
        "manuals": labelled.on_manuals(manuals),
        "documents": labelled.on_invented_documents(),
        "whole": whole.whole_answers(manuals),
        "sentences": public.examples_in(data / "mixture/clapnq.json.gz"),
        "lists": public.with_parts_joined(public.examples_in(data / "mixture/multispanqa.json.gz")),
        "agreements": labelled.on_contracts(cuad),
        "generated": generated.from_structure(manuals),
        "clauses": contracts.in_everyday_words(cuad),
        "tables": public.tables(public.examples_in(data / "mixture/tatqa-dev.json.gz")),
        "papers": public.in_passages(public.examples_in(data / "domains/covid-qa.json")),
    }
    for name, found in sets.items():
        write_squad(out / f"{name}.json", examples := list(found))
        print(f"{name}: {len(examples):,} questions, {sum(not one.answerable for one in examples):,} unanswerable")
    shutil.copyfile(Path(__file__).with_name("mixture.toml"), out / "mixture.toml")


typer.run(main)
