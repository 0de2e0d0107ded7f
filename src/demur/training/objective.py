"""A pass's loss: supervised, with a teacher and Probability-Mixing where the recipe has them."""

import torch
from torch import Tensor, nn

from demur.networks.encoder import Encoder, Pieces
from demur.networks.layers import MASKED
from demur.training import losses
from demur.training.feeds import Mixing, Pass
from demur.training.models import Model, mask_padding
from demur.training.recipes import Recipe


class Objective(nn.Module):
    """A module, so that distributed training sees each pass as one call. It never waits for a GPU."""

    def __init__(self, model: Model, recipe: Recipe, teacher: Model | None = None, unpruned: bool = False) -> None:
        """`teacher` reads the student's own windows. `unpruned`: whether the student was pruned from it."""
        super().__init__()
        self.network = model.network
        self._model, self._recipe, self._teacher, self._unpruned = model, recipe, teacher, unpruned

    def forward(self, one: Pass, progress: Tensor | float) -> tuple[Tensor, Tensor]:
        """The loss, and its supervised term."""
        recipe, count = self._recipe, len(one.labels)
        raw, targets, extra = self._beside_unpruned(one) if self._unpruned else self._beside_teacher(one)
        logits = mask_padding(raw[:count], one.lengths)
        labels = losses.one_hot(one.labels, logits)
        by_window = supervised = losses.cross_entropy(logits, labels)
        if targets is not None:
            share = recipe.teacher_share * (one.taught | self._unpruned)
            distance = losses.divergence(logits, mask_padding(targets[:count], one.lengths), recipe.teacher_temperature)
            by_window = (1 - share) * supervised + share * distance + extra
        loss = (one.weights * by_window).sum()
        if one.mixing:
            loss = loss + self._mixing(one.mixing, mask_padding(raw[count:], one.lengths), one, labels, progress)
        return loss, (one.weights * supervised.detach()).sum()

    def _beside_teacher(self, one: Pass) -> tuple[Tensor, Tensor | None, Tensor | float]:
        """The student's logits, the teacher's if there is one, and what else is added to each window's loss."""
        targets = one.teacher_logits
        if self._teacher:
            with torch.no_grad():
                targets = self._teacher.run(one.inputs)[: len(one.labels)]
                targets[:, :, 0].masked_fill_(one.spans_only[:, None], MASKED)
        return self._model.run(one.inputs), targets, 0.0

    def _beside_unpruned(self, one: Pass) -> tuple[Tensor, Tensor | None, Tensor | float]:
        pieces, student, teacher = one.inputs, self.network, self._teacher and self._teacher.network
        assert isinstance(pieces, Pieces) and isinstance(student, Encoder) and isinstance(teacher, Encoder)
        with self._model.autocast():
            with torch.no_grad():
                teacher_states = teacher.states(pieces)
                targets = teacher.logits(pieces, teacher_states[-1])
            states = student.states(pieces)
            logits = student.logits(pieces, states[-1])
        distance = losses.state_distance(states, teacher_states, pieces.mask)[: len(one.labels)]
        return logits, targets, self._recipe.states_weight * distance

    def _mixing(self, mixing: Mixing, logits: Tensor, one: Pass, labels: Tensor, progress: Tensor | float) -> Tensor:
        settings = self._recipe.mix
        self.network.eval()
        with torch.no_grad():
            guessed = mask_padding(self._model.run(mixing.unlabelled), one.lengths)
        self.network.train()
        targets = losses.mixed_targets(labels, guessed, mixing.shares, settings.temperature)
        null_weight = (
            {"semi": 1.0, "semi-w": 0.5}[self._recipe.mixing] if settings.null_weight is None else settings.null_weight
        )
        ramp = torch.as_tensor(progress / settings.ramp).clamp(max=1) if settings.ramp else 1.0
        cross = (mixing.cross_weights * losses.cross_entropy(logits, targets)).sum()
        distance = (mixing.squared_weights * losses.squared_distance(logits, targets, null_weight)).sum()
        return cross + ramp * settings.weight * distance
