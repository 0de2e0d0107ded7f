"""Tensors that stand in named tuples, perhaps within each other."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import torch
from torch import Tensor

Nest = TypeVar("Nest")
_ALIGNMENT = 8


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


def in_one_block(nest: Nest) -> Nest:
    """The same tensors, as views of one block of memory. Another process takes half a millisecond to open each."""
    sizes = [tensor.nbytes + -tensor.nbytes % _ALIGNMENT for tensor in tensors_in(nest)]
    rooms = iter(torch.empty(sum(sizes), dtype=torch.uint8).split(sizes))
    return mapped(lambda one: next(rooms)[: one.nbytes].view(one.dtype).view(one.shape).copy_(one), nest)
