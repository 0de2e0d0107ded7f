"""Runs a named study, and writes its table and plot. After an interruption, the same command resumes."""

import os
import sys
from pathlib import Path
from typing import Annotated

import matplotlib
import torch
import typer
from typer import Argument, Option

from benchmarks.common import RUNS, questions
from benchmarks.studies import edits_and_mixing, few_labels, published, qanet
from benchmarks.studies.against_published import DEV_ARTICLES
from benchmarks.studies.runs import Bench
from demur.cores import usable_cores
from demur.downloads import squad_file
from demur.errors import DemurError, unknown_name
from demur.saving import write_text

STUDIES = {
    "published": published.whole_table,
    "two-cores": published.on_two_cores,
    "qanet": qanet.study,
    "edits-and-mixing": edits_and_mixing.study,
    "few-labels": few_labels.study,
}
_RUNS_ON_A_GPU = 6
"""These networks are too small for one of them to keep a GPU busy."""


def main(
    name: Annotated[str, Argument(help=f"One of: {', '.join(STUDIES)}.")],
    train: Annotated[Path | None, Argument(help="SQuAD 2.0 training questions. Default: downloaded.")] = None,
    dev: Annotated[Path | None, Argument(help="Test questions. Default: the studies' 16 articles.")] = None,
    keep: Annotated[Path | None, Option(help="Results, and carried runs, that outlive the machine.")] = None,
    domain: Annotated[Path | None, Option(help="Labelled questions of another domain, for few-labels.")] = None,
    out: Annotated[Path, Option(help="Each study gets a folder in here.")] = RUNS,
    workers: Annotated[
        int | None, Option(min=1, help="Runs at once. Default: one for each core, or 6 on a GPU.")
    ] = None,
    settings: Annotated[list[str] | None, Option("--set", help="KEY=VALUE for every run, as in demur train.")] = None,
) -> None:
    """Prints the study's table, and writes it as results.md beside plot.png and the runs."""
    if name not in STUDIES:
        raise unknown_name("study", name, STUDIES)
    train = train or squad_file("train")
    tests = questions(dev) if dev else [one for one in questions(squad_file("dev")) if one.article in DEV_ARTICLES]
    workers = workers or min(usable_cores(), _RUNS_ON_A_GPU if torch.cuda.is_available() else usable_cores())
    cores = usable_cores() if torch.cuda.is_available() else workers  # A GPU's batches are prepared on all of them.
    os.environ["OMP_NUM_THREADS"] = "1"  # A worker reads on its own core, too.
    (folder := out / name).mkdir(parents=True, exist_ok=True)
    overrides = dict(setting.partition("=")[::2] for setting in settings or ())
    bench = Bench(
        folder=folder,
        train=train,
        dev=tests,
        domain=domain,
        kept=keep,
        workers=workers,
        cores=cores,
        overrides=overrides,
    )
    with matplotlib.rc_context({"axes.spines.top": False, "axes.spines.right": False, "font.size": 9}):
        text, figure = STUDIES[name](bench)
        figure.savefig(folder / "plot.png", dpi=110, metadata={"Software": None})
    write_text(folder / "results.md", text)
    print(text)


if __name__ == "__main__":
    try:
        typer.run(main)
    except DemurError as error:
        sys.exit(f"Error: {error}")
