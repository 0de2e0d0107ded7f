"""The arguments that several commands share."""

import shlex
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from demur.errors import DemurError
from demur.retrieval.scope import Scope

MODEL_HELP = "base (the default), small, tiny, a reader's folder, or a QA checkpoint's Hub name or folder."

Data = Annotated[
    Path, Argument(metavar="DATA", help="Questions: SQuAD JSON, JSON Lines, CSV, Excel, Parquet and more.")
]
Model = Annotated[str | None, Option(metavar="M", help=MODEL_HELP)]
Precision = Annotated[Literal["int8", "fp32"] | None, Option(help="For a checkpoint. Default: int8.")]
MaxError = Annotated[float | None, Option(metavar="R", help="The share of answers that may be wrong, such as 0.1.")]
MaxAnswerWords = Annotated[
    int | None, Option(metavar="N", help="The longest answer of any kind. Default: 200, and less for a phrase.")
]
TopK = Annotated[int, Option(metavar="N", help="How many answers to give, the best included.")]
DocumentPaths = Annotated[
    list[Path] | None, Option("--documents", metavar="PATH", help="A file or folder that stands in for the contexts.")
]
Include = Annotated[
    list[str] | None,
    Option(metavar="PATTERN", help="Read only the documents that match, as in .gitignore. Repeatable."),
]
Exclude = Annotated[list[str] | None, Option(metavar="PATTERN", help="Leave out those that match. Repeatable.")]
FieldsFile = Annotated[
    Path | None, Option("--fields", metavar="FILE", help="For a table from extract: the TOML file of its fields.")
]
Ray = Annotated[str | None, Option(metavar="ADDRESS", help="Run on a Ray cluster. `local` starts one here.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


def scope_of(paths: list[Path] | None, include: list[str] | None, exclude: list[str] | None) -> Scope:
    if (include or exclude) and not paths:
        raise DemurError("--include and --exclude choose among documents. Name their folder too.")
    return Scope(paths or (), include or (), exclude or ())


def as_model(folder: Path) -> str:
    """How to name `folder` to --model, where a bare name such as `tiny` means the shipped reader."""
    from demur.readers.folder import SHIPPED

    return shlex.quote(f"./{folder}" if str(folder) in SHIPPED else str(folder))
