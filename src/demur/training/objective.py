"""A batch's loss: supervised, with a teacher and Probability-Mixing where the recipe has them."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from demur.networks.encoder import Encoder, Pieces
from demur.training import losses
from demur.training.batches import Batch, Labelled
from demur.training.models import Model, mask_padding
from demur.training.recipes import Recipe

Teach = Callable[[Sequence[Labelled], Tensor], tuple[Tensor, Tensor]]
"""Given windows and the student's logits: the teacher's logits in that shape, and which windows have them."""


class Objective(nn.Module):
    """A module, so that distributed training sees each step as one forward pass."""

    def __init__(self, model: Model, recipe: Recipe, teach: Teach | None, unpruned: Encoder | None) -> None:
        super().__init__()
        self.network, self._unpruned = model.network, unpruned
        self._model, self._recipe, self._teach = model, recipe, teach

    def forward(self, batch: Batch, progress: float, part: int = 0, parts: int = 1) -> tuple[Tensor, Tensor]:
        """One part of the loss, and of its supervised term. Their means over the parts are the batch's."""
        # A process without a window still has to take part in the exchange of gradients.
        own = batch.windows[part::parts] or batch.windows[:1]
        scale = parts if part < len(batch.windows) else 0
        logits, taught = self._learn_from_unpruned(own) if self._unpruned else self._learn_from_teacher(own)
        labels = losses.one_hot([one.label for one in own], logits)
        supervised = losses.cross_entropy(logits, labels)
        share, extra = taught
        loss = ((1 - share) * supervised + extra).sum() / len(batch.windows)
        if self._recipe.mixing != "off":
            loss = loss + self._mixing(batch, own, labels, progress)
        return scale * loss, scale * supervised.detach().sum() / len(batch.windows)

    def _learn_from_teacher(self, own: list[Labelled]) -> tuple[Tensor, tuple[Tensor | float, Tensor | float]]:
        """The logits; the share of each window's loss that the teacher takes over, and the teacher's term."""
        logits = self._model.logits([one.window for one in own])
        if not self._teach:
            return logits, (0.0, 0.0)
        targets, known = self._teach(own, logits)
        share = known * self._recipe.teacher_share
        return logits, (share, share * losses.divergence(logits, targets, self._recipe.teacher_temperature))

    def _learn_from_unpruned(self, own: list[Labelled]) -> tuple[Tensor, tuple[Tensor | float, Tensor | float]]:
        windows, recipe = [one.window for one in own], self._recipe
        pieces, student, teacher = self._model.inputs(windows), self.network, self._unpruned
        assert isinstance(pieces, Pieces) and isinstance(student, Encoder) and teacher
        with self._model.autocast():
            with torch.no_grad():
                teacher_states = teacher.states(pieces)
                targets = mask_padding(teacher.logits(pieces, teacher_states[-1]), windows)
            states = student.states(pieces)
            logits = mask_padding(student.logits(pieces, states[-1]), windows)
        extra = recipe.teacher_share * losses.divergence(logits, targets, recipe.teacher_temperature)
        extra = extra + recipe.states_weight * losses.state_distance(states, teacher_states, pieces.mask)
        return logits, (recipe.teacher_share, extra)

    def _mixing(self, batch: Batch, own: list[Labelled], labels: Tensor, progress: float) -> Tensor:
        settings, mixed = self._recipe.mix, [one.mixed for one in own if one.mixed]
        self.network.eval()
        with torch.no_grad():
            guessed = self._model.logits([one.unlabelled for one in mixed])
        self.network.train()
        shares = labels.new_tensor([one.share for one in mixed])
        targets = losses.mixed_targets(labels, guessed, shares, settings.temperature)
        logits = self._model.logits([one.window for one in mixed])

        null_weight = (
            {"semi": 1.0, "semi-w": 0.5}[self._recipe.mixing] if settings.null_weight is None else settings.null_weight
        )
        ramp = min(1.0, progress / settings.ramp) if settings.ramp else 1.0
        squared = labels.new_tensor([one.squared for one in mixed])
        in_batch = sum(one.mixed.squared for one in batch.windows if one.mixed)
        cross = (losses.cross_entropy(logits, targets) * (1 - squared)).sum() / max(1, len(batch.windows) - in_batch)
        distance = (losses.squared_distance(logits, targets, null_weight) * squared).sum() / max(1, in_batch)
        return cross + ramp * settings.weight * distance
