"""Rounding a network's weights to int8."""

import numpy as np
from numpy.typing import NDArray

from demur.vectors.word_vectors import Floats

_LARGEST = 127
_BUNCHED = 0.24
"""Weights that never were whole numbers lie a quarter from the nearest, on average."""


def round_weights(table: Floats, in_pairs: bool) -> tuple[NDArray[np.int8], Floats]:
    """int8 rows, and the scale by which each is multiplied to restore it.

    Without VNNI, a CPU adds neighbouring int8 products in 16 bits, which overflows if the two weights add up to
    more than 128. `in_pairs` keeps every such sum in range, for about half a bit of precision.
    """
    largest = np.abs(table).max(axis=1)
    if in_pairs:
        largest = np.maximum(largest, np.abs(table[:, :-1:2] + table[:, 1::2]).max(axis=1, initial=0))
    scales = (np.maximum(largest, 1e-12) / _LARGEST).astype(np.float32)
    steps = table / scales[:, None]
    values = np.rint(steps)
    distances = np.abs(steps - values)[values != 0]  # Around 0 they bunch in any network.
    if distances.size and distances.mean() < _BUNCHED:
        # These were int8 before, and training moved them by less than half a step: rounding to the nearest would
        # undo it. Rounding at random keeps it on average. The margin is for the division's own error.
        values = np.rint(steps + np.random.default_rng(0).uniform(-0.499, 0.499, steps.shape))
    return values.astype(np.int8), scales
