"""The training loop, for every network, on a CPU, a GPU or several processes."""

import multiprocessing
import time
import zlib
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import torch
from accelerate import Accelerator

from demur.cores import usable_cores
from demur.errors import DemurError
from demur.labels.example import Example
from demur.networks.qanet import Qanet
from demur.networks.settings import BidafSettings
from demur.training import checkpoint
from demur.training.batches import Batches
from demur.training.checkpoint import State, Weights
from demur.training.feeds import Feed, Feeds, Shapes
from demur.training.models import Model
from demur.training.monitor import Monitor
from demur.training.objective import Objective
from demur.training.optimising import Average, learning_rate, make_optimiser
from demur.training.recipes import Recipe
from demur.training.replay import Replay
from demur.training.teacher import Teacher
from demur.training.tensors import moved
from demur.training.validation import validate

CHECKPOINT = "checkpoint.safetensors"
SECONDS_BETWEEN_CHECKPOINTS = 60.0
TOKENS_IN_A_PASS = 4096
_LARGER_FOR_BIDAF = 4
"""A recurrent layer goes over all its weights at each token, however few texts it reads at once."""
_POINTS_ON_TRAINING_CURVE = 200
_STEPS_AHEAD_OF_A_GPU = 20
"""Reading a loss makes the program wait for the GPU, which then runs dry. So several are read at once."""
_MOST_WORKERS = 12
_FEW_SHAPES = {"length_step": 32, "windows_step": 8}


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
        self._objective, self._parameters = accelerator.prepare(objective), list(model.network.parameters())
        self._on_gpu = accelerator.device.type == "cuda"
        self._on_one_gpu, network = self._on_gpu and accelerator.num_processes == 1, model.network
        self._replay = Replay(objective, network) if self._on_one_gpu and isinstance(network, Qanet) else None

    def run(
        self, batches: Batches, teacher: Teacher | None, epoch_size: int, dev: Sequence[Example], max_words: int
    ) -> Weights:
        """Trains until the budget is spent, and returns the weights to keep."""
        state, recipe = self._state, self._recipe
        answerable = sum(example.answerable for example in dev) / len(dev)
        self._model.network.train()
        self._save()
        saved = clock = time.monotonic()
        unread: list[torch.Tensor] = []
        feeds = Feeds(batches, self._model.tokenizer, self._shapes(), teacher)
        with (
            Monitor(self._folder, state, answerable, self._accelerator.is_main_process) as monitor,
            closing(feeds.from_step(state.step, self._workers(), pinned=self._on_gpu)) as stream,
        ):
            while (progress := self._progress(epoch_size)) < 1:
                unread.append(self._step(next(stream), progress))
                is_due = int(self._progress(epoch_size) * recipe.validations) > state.validations
                if self._on_one_gpu and len(unread) < _STEPS_AHEAD_OF_A_GPU and not is_due:
                    continue
                self._count(unread, clock)
                unread, progress = [], self._progress(epoch_size)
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

    def _shapes(self) -> Shapes:
        own = {"rank": self._accelerator.process_index, "processes": self._accelerator.num_processes}
        if self._on_gpu:
            return Shapes(**own, **(_FEW_SHAPES if self._replay else {}))
        settings = self._model.settings
        recurrent = isinstance(settings, BidafSettings) and not settings.self_matching
        return Shapes(**own, tokens=TOKENS_IN_A_PASS * (_LARGER_FOR_BIDAF if recurrent else 1))

    def _workers(self) -> int:
        spare = usable_cores() // self._accelerator.num_processes - 1
        can_fork = "fork" in multiprocessing.get_all_start_methods()
        return max(0, min(spare, _MOST_WORKERS)) if self._on_gpu and can_fork else 0

    def _step(self, feed: Feed, progress: float) -> torch.Tensor:
        """Returns the supervised loss, or NaN if the gradients were not finite."""
        state, recipe = self._state, self._recipe
        # Seeding every step lets a resumed run draw the dropout that an unbroken one would.
        torch.manual_seed(zlib.crc32(f"{recipe.seed} {state.step} {self._accelerator.process_index}".encode()))
        supervised = self._replay(feed.passes[0], progress) if self._replay else self._gather_gradients(feed, progress)
        size = torch.nn.utils.clip_grad_norm_(self._parameters, recipe.clip)
        for group in self._optimiser.param_groups:
            group["lr"] = learning_rate(recipe, state.step, progress)
        self._optimiser.step()
        self._optimiser.zero_grad()
        self._average.update(state.step)
        state.step, state.examples = state.step + 1, state.examples + feed.questions
        return supervised + 0 * size

    def _gather_gradients(self, feed: Feed, progress: float) -> torch.Tensor:
        losses, accelerator = [], self._accelerator
        for one in feed.passes:
            loss, supervised = self._objective(moved(one, accelerator.device), progress)
            accelerator.backward(loss * accelerator.num_processes)  # The processes' gradients are averaged.
            losses.append(supervised)
        return torch.stack(losses).sum()

    def _count(self, losses: list[torch.Tensor], began: float) -> None:
        """Adds the latest steps' losses and their time to the state."""
        state, accelerator = self._state, self._accelerator
        totals = accelerator.reduce(torch.stack(losses), "sum").cpu()
        if not totals.isfinite().all():
            raise self._diverged(state.step - len(losses) + 1 + int(totals.isfinite().int().argmin()))
        # Every process must see the same clock, or they would stop at different steps.
        state.seconds += float(accelerator.reduce(losses[0].new_tensor(time.monotonic() - began), "mean"))
        state.loss_sum, state.loss_steps = state.loss_sum + float(totals.sum()), state.loss_steps + len(losses)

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
            raise self._diverged(self._state.step)
        state.validation_curve.append(point)
        monitor.validated(point)
        if self._recipe.keep == "last" or (point["f1"] or 0) >= state.best_f1:
            state.best_f1, state.best_examples = point["f1"] or 0, state.examples
            weights = self._average.model.network.state_dict()
            self._best = {name: tensor.to("cpu", copy=True) for name, tensor in weights.items()}

    def _diverged(self, step: int) -> DemurError:
        return DemurError(
            f"The loss turned NaN or infinite at step {step:,}. The last good checkpoint is kept in "
            f"{self._folder}. Train into another --out with a lower learning_rate."
        )

    def _save(self) -> None:
        if not all(parameter.isfinite().all() for parameter in self._model.network.parameters()):
            raise self._diverged(self._state.step)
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
