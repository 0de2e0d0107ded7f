"""Setting the process up for training on a CPU."""

import ctypes
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager

import torch

_COMPILED_KERNELS = "4096"
"""An encoder whose layers differ in width needs more than the 1,024 that PyTorch keeps on a CPU."""
_KEEP_FREED_MEMORY = {-1: 2**31 - 1, -3: 2**25}
"""glibc's M_TRIM_THRESHOLD and M_MMAP_THRESHOLD. Without them, every step has to fault its memory in again."""


@contextmanager
def tuned_processor() -> Iterator[None]:
    """Enter it before PyTorch starts its threads, which inherit the treatment of denormal numbers."""
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", _COMPILED_KERNELS)
    if platform.libc_ver()[0] == "glibc":
        for parameter, value in _KEEP_FREED_MEMORY.items():
            ctypes.CDLL(None).mallopt(parameter, value)
    # A trained network's gradients are full of denormal numbers, which halve an Intel processor's speed.
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
