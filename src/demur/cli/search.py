"""demur search"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import demur
from demur.cli.options import Exclude, Include, Json, Model, Precision
from demur.cli.terminal import indented, place_of, say, show_json


def search(
    question: Annotated[str, Argument(metavar="QUESTION")],
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Documents, or folders of them.")],
    top_k: Annotated[int, Option(metavar="N", help="How many passages to list.")] = 5,
    model: Model = None,
    precision: Precision = None,
    json: Json = False,
    include: Include = None,
    exclude: Exclude = None,
) -> None:
    """List the passages that best fit a question, without answering it."""
    documents = demur.Documents(paths, include=include, exclude=exclude)
    hits = demur.load(model, precision=precision).search(question, documents, top_k=top_k)
    if json:
        return show_json([asdict(hit) for hit in hits])
    if not hits:
        say("No passage shares a word with the question.")
    for number, hit in enumerate(hits, 1):
        gap = "\n" * (number > 1)
        print(f"{gap}{number}. {', '.join(place_of(hit))}; score {hit.score:.2f}\n{indented(hit.context)}")
