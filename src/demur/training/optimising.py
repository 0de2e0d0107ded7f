"""The optimiser, the learning rate's schedule, and the average of the weights."""

import copy
from dataclasses import replace

import torch

from demur.training.models import Model
from demur.training.recipes import Recipe


def make_optimiser(model: Model, recipe: Recipe) -> torch.optim.Optimizer:
    trained = list(model.network.parameters())
    if recipe.optimiser == "adadelta":
        return torch.optim.Adadelta(trained, recipe.learning_rate, weight_decay=recipe.weight_decay)
    groups = [
        {"params": [one for one in trained if one.ndim > 1], "weight_decay": recipe.weight_decay},
        {"params": [one for one in trained if one.ndim <= 1], "weight_decay": 0.0},
    ]
    return torch.optim.AdamW(groups, recipe.learning_rate, fused=True)


def learning_rate(recipe: Recipe, step: int, progress: float) -> float:
    rising = min(1.0, (step + 1) / (recipe.warmup_steps + 1))
    falling = min(1.0, (1 - progress) / recipe.cooldown) if recipe.cooldown else 1.0
    return recipe.learning_rate * rising * falling


class Average:
    """A moving average of the weights, kept in a network of its own so that the live one is never touched."""

    def __init__(self, live: Model, decay: float) -> None:
        self._decay = decay
        self.model = replace(live, network=copy.deepcopy(live.network)) if decay else live
        self._averages: list[torch.Tensor] = list(self.model.network.parameters())
        self._weights: list[torch.Tensor] = list(live.network.parameters())

    @torch.no_grad()
    def update(self, step: int) -> None:
        if self._decay:
            # The decay starts low, or a short run's average would be mostly its random start.
            decay = min(self._decay, (1 + step) / (10 + step))
            torch._foreach_lerp_(self._averages, self._weights, 1 - decay)
