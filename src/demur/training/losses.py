"""The terms of the loss, one number for each window. Logits and targets are [windows, 2, positions]."""

import torch
from torch import Tensor

TYPICAL_LENGTH = 240
"""Divides the squared term. A batch's own length would make its weight vary fourfold between buckets."""


def one_hot(labels: Tensor, like: Tensor) -> Tensor:
    """`labels`: [windows, 2]."""
    return (labels[..., None] == torch.arange(like.shape[2], device=like.device)).float()


def cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    """That of the start plus that of the end."""
    return -(targets * logits.log_softmax(-1)).sum(dim=(1, 2))


def divergence(logits: Tensor, teacher_logits: Tensor, temperature: float) -> Tensor:
    """Scaled so that the gradient's size does not depend on the temperature (Hinton et al. 2015)."""
    ours, theirs = (logits / temperature).log_softmax(-1), (teacher_logits / temperature).log_softmax(-1)
    return (theirs.exp() * (theirs - ours)).sum(dim=(1, 2)) * temperature**2


def mixed_targets(labels: Tensor, unlabelled_logits: Tensor, shares: Tensor, temperature: float) -> Tensor:
    """`z = lambda y + (1 - lambda) sharpen(model(U), T)`. `shares`: [windows], each one's lambda."""
    shares = shares[:, None, None]
    return shares * labels + (1 - shares) * (unlabelled_logits / temperature).softmax(-1)


def squared_distance(logits: Tensor, targets: Tensor, null_weight: float) -> Tensor:
    squares = (logits.softmax(-1) - targets).square().sum(dim=1)
    return (null_weight * squares[:, 0] + squares[:, 1:].sum(dim=1)) / TYPICAL_LENGTH


def state_distance(states: list[Tensor], teacher_states: list[Tensor], mask: Tensor) -> Tensor:
    """Mean squared distance, summed over the layers. States: [windows, length, hidden]; mask: [windows, length]."""
    pairs = zip(states, teacher_states, strict=True)
    by_token = torch.stack([(ours - theirs).square().mean(dim=-1) for ours, theirs in pairs]).sum(dim=0)
    return (by_token * mask).sum(dim=1) / mask.sum(dim=1)
