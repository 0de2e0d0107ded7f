"""Carrying an unfinished run to another machine in a few megabytes.

Only the trained weights and their moving average travel, in half precision. The optimiser's state begins anew.
"""

from pathlib import Path
from typing import Annotated

import msgspec
import torch
import typer
from safetensors import safe_open
from safetensors.torch import save_file

from demur.errors import DemurError
from demur.saving import staged
from demur.training.checkpoint import State, read_parts, read_state, save_checkpoint
from demur.training.job import Job
from demur.training.loop import CHECKPOINT

RESTARTS = "restarts"
"""A file in a run's folder, which holds how often it was carried."""
_CARRIED = ("live", "average")
"""The average is what a run exports, and it takes thousands of steps to form again."""


def restarts_of(run: Path) -> int:
    return int((run / RESTARTS).read_text()) if (run / RESTARTS).exists() else 0


def pack_if_further(run: Path, carried: Path) -> None:
    state, earlier = read_state(run / CHECKPOINT), carried.exists() and read_state(carried, to_remove=carried)
    if earlier and earlier.fingerprint == state.fingerprint and not _is_further(state, earlier):
        return
    parts = read_parts(run / CHECKPOINT)
    weights = {
        f"{part}/{name}": _as(torch.float16, weight) for part in _CARRIED for name, weight in parts[part].items()
    }
    notes = {"state": msgspec.json.encode(state).decode(), RESTARTS: str(restarts_of(run))}
    with staged(carried) as stage:
        save_file(weights, stage, notes)


def unpack(carried: Path, job: Job) -> None:
    """Into the job's run folder, from where `demur train` resumes, unless that is as far on already."""
    state, run = read_state(carried, to_remove=carried), job.beside(".run")
    if not job.continuing(state.fingerprint, state.network):
        raise DemurError(f"{carried} is from a run with other settings or data than {job.out.name}. Remove it.")
    if (run / CHECKPOINT).exists() and not _is_further(state, read_state(run / CHECKPOINT)):
        return
    with safe_open(carried, "pt") as file:
        restarts = int(file.metadata()[RESTARTS]) + 1
    halved = read_parts(carried)
    parts = {part: {name: _as(torch.float32, weight) for name, weight in halved[part].items()} for part in _CARRIED}
    run.mkdir(parents=True, exist_ok=True)
    (run / RESTARTS).write_text(str(restarts))
    save_checkpoint(run / CHECKPOINT, state, parts | {"best": parts["average"] or parts["live"]})


def _is_further(state: State, other: State) -> bool:
    return state.fingerprint == other.fingerprint and state.examples > other.examples


def _as(kind: torch.dtype, weight: torch.Tensor) -> torch.Tensor:
    return weight.to(kind) if weight.is_floating_point() else weight


def main(
    study: Annotated[Path, typer.Argument(help="The folder of a study that is under way.")],
    kept: Annotated[Path, typer.Argument(help="The folder that the study's --keep names.")],
) -> None:
    """Packs the latest state of each unfinished run, unless a later one is kept already."""
    kept.mkdir(parents=True, exist_ok=True)
    for run in sorted(study.glob("*.run")):
        if (run / CHECKPOINT).exists() and not (kept / f"{run.stem}.json.gz").exists():
            pack_if_further(run, carried := kept / f"{run.stem}.safetensors")
            print(f"{run.stem}: {read_state(carried).examples:,} examples")


if __name__ == "__main__":
    typer.run(main)
