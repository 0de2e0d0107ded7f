"""What a run shows while it goes on: a progress bar, lines on standard error, TensorBoard curves."""

import time
from pathlib import Path
from typing import NamedTuple, Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn
from torch.utils.tensorboard import SummaryWriter

from demur.training.checkpoint import State

_SECONDS_BETWEEN_LINES = 60
_NEARLY_NONE = 0.1
"""A run that answers less than this share of the answerable questions' number is said to decline nearly all."""


class _Point(NamedTuple):
    seconds: float
    examples: int
    progress: float


class Monitor:
    def __init__(self, folder: Path, state: State, answerable_share: float, shown: bool) -> None:
        self._state, self._answerable_share = state, answerable_share
        self._console = Console(stderr=True, quiet=not shown, markup=False, highlight=False, soft_wrap=True)
        columns = (BarColumn(), TaskProgressColumn(), TextColumn("{task.description}"))
        self._bar = Progress(*columns, console=self._console, disable=not self._console.is_terminal, transient=True)
        self._task = self._bar.add_task("", total=1)
        self._board = SummaryWriter(str(folder), purge_step=state.examples + 1) if shown else None
        self._last_line = time.monotonic()
        self._first: _Point | None = None

    def __enter__(self) -> Self:
        self._bar.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.__exit__(None, None, None)
        if self._board:
            self._board.close()

    def stepped(self, progress: float) -> None:
        state = self._state
        line = f"{state.examples:,} examples"
        # The pace counts from here. The first steps compile, and a resumed run's earlier ones may have run elsewhere.
        first = self._first = self._first or _Point(state.seconds, state.examples, progress)
        if (seconds := state.seconds - first.seconds) > 0 and progress > first.progress:
            minutes = seconds / 60 * (1 - progress) / (progress - first.progress)
            line += f", {(state.examples - first.examples) / seconds:.1f} a second, {minutes:.0f} min left"
        if state.training_curve:
            line += f", loss {state.training_curve[-1]['loss']:.3f}"
        self._bar.update(self._task, completed=progress, description=line)
        if self._bar.disable and time.monotonic() - self._last_line > _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            self._console.print(f"{progress:.0%}: {line}")

    def plot(self, curve: str, point: dict[str, float | None]) -> None:
        for name, value in point.items():
            if self._board and value is not None and name != "examples":
                self._board.add_scalar(f"{curve}/{name}", value, self._state.examples)

    def validated(self, point: dict[str, float | None]) -> None:
        self.plot("validation", point)
        names = {"loss": "loss", "f1": "F1", "exact": "EM", "fpr": "FPR", "forced_f1": "F1 when made to answer"}
        figures = ", ".join(f"{label} {point[name]:.2f}" for name, label in names.items() if point[name] is not None)
        self._console.print(f"Validation after {self._state.examples:,} examples: {figures}")
        answered = point["answered"] or 0
        if answered < _NEARLY_NONE * self._answerable_share:
            self._console.print(
                f"Warning: the network declines nearly everything (it answers {answered:.1%} of the questions). "
                "That is usual early in a run, as long as its F1 when made to answer keeps rising."
            )
