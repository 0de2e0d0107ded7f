"""The training loop, for every network, on a CPU, a GPU or several processes."""

import math
import time
import zlib
from collections.abc import Sequence
from pathlib import Path

import torch
from accelerate import Accelerator

from demur.data.example import Example
from demur.errors import DemurError
from demur.networks.settings import BidafSettings
from demur.training import checkpoint
from demur.training.batches import Batch, Batches
from demur.training.checkpoint import State, Weights
from demur.training.models import Model
from demur.training.monitor import Monitor
from demur.training.objective import Objective
from demur.training.optimising import Average, learning_rate, make_optimiser
from demur.training.recipes import Recipe
from demur.training.validation import validate

CHECKPOINT = "checkpoint.safetensors"
SECONDS_BETWEEN_CHECKPOINTS = 60.0
TOKENS_IN_A_PASS = 4096
_LARGER_FOR_BIDAF = 4
"""A recurrent layer goes over all its weights at each token, however few texts it reads at once."""
_POINTS_ON_TRAINING_CURVE = 200


class Loop:
    def __init__(
        self, accelerator: Accelerator, model: Model, objective: Objective, recipe: Recipe, state: State, folder: Path
    ) -> None:
        self._accelerator, self._model, self._recipe, self._state = accelerator, model, recipe, state
        self._folder, self._path = folder, folder / CHECKPOINT
        self._average = Average(model, recipe.average)
        self._optimiser = make_optimiser(model, recipe)
        self._best: Weights = {}
        if self._path.exists():
            self._restore()
        self._objective = accelerator.prepare(objective)

    def run(self, batches: Batches, epoch_size: int, dev: Sequence[Example], max_words: int) -> Weights:
        """Trains until the budget is spent, and returns the weights to keep."""
        state, recipe = self._state, self._recipe
        answerable = sum(example.answerable for example in dev) / len(dev)
        self._model.network.train()
        self._save()
        saved = clock = time.monotonic()
        with Monitor(self._folder, state, answerable, self._accelerator.is_main_process) as monitor:
            for batch in batches.from_step(state.step):
                if (progress := self._progress(epoch_size)) >= 1:
                    break
                self._step(batch, progress, clock)
                progress = self._progress(epoch_size)
                monitor.stepped(progress)
                if progress * _POINTS_ON_TRAINING_CURVE >= len(state.training_curve) + 1:
                    state.training_curve.append({"examples": state.examples, "loss": state.loss_sum / state.loss_steps})
                    state.loss_sum = state.loss_steps = 0
                    monitor.plot("training", state.training_curve[-1])
                if validating := int(progress * recipe.validations) > state.validations:
                    state.validations = int(progress * recipe.validations)
                    self._validate(dev, max_words, monitor)
                if validating or time.monotonic() - saved > SECONDS_BETWEEN_CHECKPOINTS:
                    self._save()
                    saved = time.monotonic()
                clock = time.monotonic()
        return self._best

    def _step(self, batch: Batch, progress: float, began: float) -> None:
        state, recipe, accelerator = self._state, self._recipe, self._accelerator
        # Seeding every step lets a resumed run draw the dropout that an unbroken one would.
        torch.manual_seed(zlib.crc32(f"{recipe.seed} {state.step} {accelerator.process_index}".encode()))
        supervised = self._gather_gradients(batch, progress)
        if not torch.nn.utils.clip_grad_norm_(self._model.network.parameters(), recipe.clip).isfinite():
            raise self._diverged()
        for group in self._optimiser.param_groups:
            group["lr"] = learning_rate(recipe, state.step, progress)
        self._optimiser.step()
        self._optimiser.zero_grad()
        self._average.update(state.step)

        # Every process must see the same clock, or they would stop at different steps.
        measured = torch.stack([supervised, supervised.new_tensor(time.monotonic() - began)])
        mean_loss, seconds = accelerator.reduce(measured, "mean").tolist()
        state.step, state.examples, state.seconds = (
            state.step + 1,
            state.examples + batch.questions,
            state.seconds + seconds,
        )
        state.loss_sum, state.loss_steps = state.loss_sum + mean_loss, state.loss_steps + 1

    def _gather_gradients(self, batch: Batch, progress: float) -> torch.Tensor:
        """Returns the supervised loss. On a CPU, a large batch takes several passes, which bounds the memory."""
        accelerator, windows = self._accelerator, [one.window for one in batch.windows]
        rank, processes = accelerator.process_index, accelerator.num_processes
        tokens = len(windows) * max(len(window.question) + len(window.context) for window in windows)
        settings = self._model.settings
        recurrent = isinstance(settings, BidafSettings) and not settings.self_matching
        room = TOKENS_IN_A_PASS * (_LARGER_FOR_BIDAF if recurrent else 1)
        passes = math.ceil(tokens / room / processes) if accelerator.device.type == "cpu" else 1
        losses = []
        for part in range(rank, passes * processes, processes):
            loss, supervised = self._objective(batch, progress, part, passes * processes)
            accelerator.backward(loss / passes)
            losses.append(supervised)
        return torch.stack(losses).mean()

    def _progress(self, epoch_size: int) -> float:
        state, recipe = self._state, self._recipe
        spent = [
            (state.examples / epoch_size, recipe.epochs),
            (state.examples, recipe.examples),
            (state.seconds / 60, recipe.minutes),
        ]
        return min(1.0, max(used / budget for used, budget in spent if budget))

    def _validate(self, dev: Sequence[Example], max_words: int, monitor: Monitor) -> None:
        state = self._state
        point = {"examples": state.examples} | validate(self._average.model, dev, max_words)
        if point["loss"] != point["loss"]:
            raise self._diverged()
        state.validation_curve.append(point)
        monitor.validated(point)
        if self._recipe.keep == "last" or (point["f1"] or 0) >= state.best_f1:
            state.best_f1, state.best_examples = point["f1"] or 0, state.examples
            weights = self._average.model.network.state_dict()
            self._best = {name: tensor.to("cpu", copy=True) for name, tensor in weights.items()}

    def _diverged(self) -> DemurError:
        return DemurError(
            f"The loss turned NaN or infinite at step {self._state.step + 1:,}. The last good checkpoint is kept in "
            f"{self._folder}. Train into another --out with a lower learning_rate."
        )

    def _save(self) -> None:
        if not all(parameter.isfinite().all() for parameter in self._model.network.parameters()):
            raise self._diverged()
        if self._accelerator.is_main_process:
            parts = {"live": self._model.network.state_dict(), "best": self._best}
            parts |= {"average": self._average.model.network.state_dict()} if self._recipe.average else {}
            parts |= {"optimiser": checkpoint.optimiser_weights(self._optimiser)}
            checkpoint.save_checkpoint(self._path, self._state, parts)

    def _restore(self) -> None:
        parts = checkpoint.read_parts(self._path)
        self._model.network.load_state_dict(parts["live"])
        self._average.model.network.load_state_dict(parts["average"] or parts["live"])
        self._best = parts["best"]
        checkpoint.restore_optimiser(self._optimiser, parts["optimiser"])
