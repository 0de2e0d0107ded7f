"""Batches as the tensors that the loss takes, made ready while the network trains on earlier ones."""

import math
import os
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from demur.inference.tokens import Tokenizer
from demur.networks.embedding import Words
from demur.networks.encoder import Pieces
from demur.training.batches import Batch, Batches, Labelled, Planned
from demur.training.models import LENGTH_STEP, tensors_of
from demur.training.teacher import Teacher
from demur.training.tensors import in_one_block

_BATCHES_AHEAD = 4


class Mixing(NamedTuple):
    """What Probability-Mixing adds to a pass. Each tensor has one entry for each labelled window."""

    unlabelled: Words | Pieces
    shares: Tensor
    cross_weights: Tensor
    squared_weights: Tensor


class Pass(NamedTuple):
    """The windows that go through the network together. The losses of a batch's passes add up to its own."""

    inputs: Words | Pieces
    """The labelled windows, followed by their mixed ones if there are any."""
    lengths: Tensor
    """[windows]: of each context."""
    labels: Tensor
    """[windows, 2]"""
    weights: Tensor
    """[windows]: each one's share of the batch, or 0 if it only fills the pass up."""
    taught: Tensor
    """[windows]: whether a teacher has a say."""
    spans_only: Tensor
    """[windows]: whether the teacher's score for no answer is ignored."""
    teacher_logits: Tensor | None
    mixing: Mixing | None


class Feed(NamedTuple):
    questions: int
    passes: list[Pass]


@dataclass(frozen=True, kw_only=True)
class Shapes:
    """How a batch is cut into passes, and how those are padded."""

    tokens: float = math.inf
    """The most in a pass, which bounds the memory."""
    length_step: int = LENGTH_STEP
    windows_step: int = 1
    rank: int = 0
    processes: int = 1


class Feeds(Dataset[Feed]):
    def __init__(self, batches: Batches, tokenizer: Tokenizer, shapes: Shapes, teacher: Teacher | None = None) -> None:
        self._batches, self._tokenizer, self._shapes, self._teacher = batches, tokenizer, shapes, teacher

    def from_step(self, step: int, workers: int = 0, pinned: bool = False) -> Generator[Feed, None, None]:
        """Endless. One thread keeps up with a CPU. A GPU needs `workers`, which are processes."""
        planned = self._batches.planned_from(step)
        if workers:
            yield from DataLoader(
                self,
                batch_size=None,
                collate_fn=_for_sending,  # type: ignore[arg-type]
                sampler=planned,
                num_workers=workers,
                prefetch_factor=_BATCHES_AHEAD,
                pin_memory=pinned,
                worker_init_fn=_keep_to_one_core,
                multiprocessing_context="fork",
            )
        with ThreadPoolExecutor(1) as worker:
            for ready, _ in pairwise(worker.submit(self.__getitem__, entry) for entry in planned):
                yield ready.result()

    def __getitem__(self, planned: Planned) -> Feed:
        return self.of(self._batches.prepare(planned))

    def of(self, batch: Batch) -> Feed:
        """This process's part of the batch."""
        shapes, windows = self._shapes, batch.windows
        longest = max(len(one.window.question) + len(one.window.context) for one in windows)
        # A mixed window's activations are kept for the backward pass beside the labelled one's.
        tokens = longest * sum(2 if one.mixed else 1 for one in windows)
        parts = shapes.processes * max(1, math.ceil(tokens / shapes.tokens / shapes.processes))
        own = range(shapes.rank, parts, shapes.processes)
        return Feed(batch.questions, [self._pass(windows, windows[part::parts]) for part in own])

    def _pass(self, batch: Sequence[Labelled], real: Sequence[Labelled]) -> Pass:
        # A process without a window still has to take part in the exchange of gradients.
        spare = -len(real) % self._shapes.windows_step if real else 1
        own, is_real = [*real, *[batch[0]] * spare], torch.arange(len(real) + spare) < len(real)
        mixed, step = [one.mixed for one in own if one.mixed], self._shapes.length_step
        inputs = tensors_of(self._tokenizer, [one.window for one in own] + [one.window for one in mixed], step)
        mixing = None
        if mixed:
            squared = torch.tensor([one.squared for one in mixed])
            squared_in_batch = sum(one.mixed.squared for one in batch if one.mixed)
            mixing = Mixing(
                unlabelled=tensors_of(self._tokenizer, [one.unlabelled for one in mixed], step),
                shares=torch.tensor([one.share for one in mixed]),
                cross_weights=(is_real & ~squared) / max(1, len(batch) - squared_in_batch),
                squared_weights=(is_real & squared) / max(1, squared_in_batch),
            )
        width = (inputs.context if isinstance(inputs, Words) else inputs.positions).shape[1]
        taught = [one.teach == "all" or (one.teach == "spans" and one.answerable) for one in own]
        return Pass(
            inputs=inputs,
            lengths=torch.tensor([len(one.window.context) for one in own]),
            labels=torch.tensor([one.label for one in own]),
            weights=is_real / len(batch),
            taught=torch.tensor([one.clean is not None for one in own] if self._teacher else taught),
            spans_only=torch.tensor([one.teach == "spans" and one.label != (0, 0) for one in own]),
            teacher_logits=torch.from_numpy(self._teacher(own, width)) if self._teacher else None,
            mixing=mixing,
        )


def _for_sending(feed: Feed) -> Feed:
    return Feed(feed.questions, list(map(in_one_block, feed.passes)))


def _keep_to_one_core(_: int) -> None:
    os.environ["OMP_NUM_THREADS"] = "1"
