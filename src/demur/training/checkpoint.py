"""A run's state, in one safetensors file that is replaced whole."""

from collections import defaultdict
from pathlib import Path

import msgspec
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor

from demur.errors import DemurError, first_line
from demur.migration import current_state
from demur.networks.settings import NetworkSettings
from demur.saving import staged

FORMAT = 2

Weights = dict[str, Tensor]


class State(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    fingerprint: str
    """Of the recipe and the data, so that only the same command resumes."""
    network: NetworkSettings
    vectors: list[float] = []
    """A sketch of the frozen word vectors, which are not saved here but read again on resuming."""
    step: int = 0
    examples: int = 0
    seconds: float = 0
    """Spent on training steps. Validation does not count against a budget in minutes."""
    validations: int = 0
    loss_sum: float = 0
    loss_steps: int = 0
    best_f1: float = -1
    best_examples: int = 0
    training_curve: list[dict[str, float | None]] = []
    validation_curve: list[dict[str, float | None]] = []


def save_checkpoint(path: Path, state: State, parts: dict[str, Weights]) -> None:
    # Copies, because safetensors refuses tensors that share memory.
    tensors = {
        f"{part}/{name}": tensor.detach().to("cpu", copy=True).contiguous()
        for part, weights in parts.items()
        for name, tensor in weights.items()
    }
    with staged(path) as stage:
        save_file(tensors, stage, {"state": msgspec.json.encode(state).decode()})


def read_state(path: Path, to_remove: Path | None = None) -> State:
    """If the file is damaged, the error tells the user to remove `to_remove`, or else the file's folder."""
    try:
        with safe_open(path, framework="pt") as file:
            text = (file.metadata() or {})["state"]
        if (found := (values := msgspec.json.decode(text))["format"]) > FORMAT:
            raise DemurError(f"{path} has format {found}, and this demur reads up to {FORMAT}. Upgrade demur.")
        return msgspec.convert(current_state(values), State)
    except (SafetensorError, msgspec.MsgspecError, KeyError, OSError) as error:
        raise DemurError(
            f"{path} is damaged ({first_line(error)}). Remove {to_remove or path.parent} to start afresh."
        ) from error


def read_parts(path: Path) -> dict[str, Weights]:
    parts: dict[str, Weights] = defaultdict(dict)
    for key, tensor in load_file(path).items():
        part, _, name = key.partition("/")
        parts[part][name] = tensor.clone()
    return parts


def optimiser_weights(optimiser: torch.optim.Optimizer) -> Weights:
    state = optimiser.state_dict()["state"]
    return {f"{index}.{name}": tensor for index, tensors in state.items() for name, tensor in tensors.items()}


def restore_optimiser(optimiser: torch.optim.Optimizer, weights: Weights) -> None:
    state: dict[int, Weights] = defaultdict(dict)
    for key, tensor in weights.items():
        index, _, name = key.partition(".")
        state[int(index)][name] = tensor
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
