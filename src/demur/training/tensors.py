"""Tensors that stand in named tuples, perhaps within each other."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import torch
from torch import Tensor

Nest = TypeVar("Nest")


def tensors_in(nest: object) -> Iterator[Tensor]:
    if isinstance(nest, Tensor):
        yield nest
    elif isinstance(nest, tuple):
        for part in nest:
            yield from tensors_in(part)


def mapped(change: Callable[[Tensor], Tensor], nest: Nest) -> Nest:
    changed: Any = nest
    if isinstance(nest, Tensor):
        changed = change(nest)
    elif isinstance(nest, tuple):
        changed = type(nest)(*(mapped(change, part) for part in nest))
    return changed


def moved(nest: Nest, device: torch.device) -> Nest:
    return mapped(lambda tensor: tensor.to(device, non_blocking=True), nest)
