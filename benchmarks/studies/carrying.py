"""Carrying an unfinished run to another machine in a few megabytes.

Only the trained weights travel, in half precision. The optimiser's state and the weights' average begin anew.
"""

from pathlib import Path
from typing import Annotated

import torch
import typer
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from demur.errors import DemurError
from demur.training.checkpoint import read_state
from demur.training.job import Job
from demur.training.loop import CHECKPOINT

RESTARTS = "restarts"
"""A file in a run's folder, which holds how often it was carried."""


def restarts_of(run: Path) -> int:
    return int((run / RESTARTS).read_text()) if (run / RESTARTS).exists() else 0


def pack(run: Path, carried: Path) -> None:
    with safe_open(run / CHECKPOINT, "pt") as file:
        weights = {name: file.get_tensor(name) for name in file.offset_keys() if name.startswith("live/")}
        notes = file.metadata() | {RESTARTS: str(restarts_of(run))}
    save_file({name: _as(torch.float16, weight) for name, weight in weights.items()}, carried, notes)


def unpack(carried: Path, job: Job) -> None:
    """Into the job's run folder, from where `demur train` resumes."""
    if not job.continuing(read_state(carried).fingerprint):
        raise DemurError(f"{carried} is from a run with other settings or data than {job.out.name}. Remove it.")
    with safe_open(carried, "pt") as file:
        notes = file.metadata()
    weights = {name: _as(torch.float32, weight) for name, weight in load_file(carried).items()}
    (run := job.beside(".run")).mkdir(parents=True, exist_ok=True)
    (run / RESTARTS).write_text(str(int(notes[RESTARTS]) + 1))
    save_file(weights, run / CHECKPOINT, notes)


def _as(kind: torch.dtype, weight: torch.Tensor) -> torch.Tensor:
    return weight.to(kind) if weight.is_floating_point() else weight


def main(
    study: Annotated[Path, typer.Argument(help="The folder of a study that is under way.")],
    kept: Annotated[Path, typer.Argument(help="The folder that the study's --keep names.")],
) -> None:
    """Packs the latest state of each unfinished run."""
    kept.mkdir(parents=True, exist_ok=True)
    for run in sorted(study.glob("*.run")):
        if (run / CHECKPOINT).exists() and not (kept / f"{run.stem}.json.gz").exists():
            pack(run, kept / f"{run.stem}.safetensors")
            print(f"{run.stem}: {read_state(run / CHECKPOINT).examples:,} examples")


if __name__ == "__main__":
    typer.run(main)
