"""Word replacement for Probability-Mixing. Texts keep their length, so they stay aligned position by position."""

from collections.abc import Callable, Sequence
from random import Random
from typing import TypeVar

Unit = TypeVar("Unit")


def replace_words(
    units: Sequence[Unit], chance: float, stand_ins: Callable[[Unit], Sequence[Unit]], random: Random
) -> list[Unit]:
    """Each unit is replaced with probability `chance` by one of its stand-ins, if it has any."""
    return [
        random.choice(others) if random.random() < chance and (others := stand_ins(unit)) else unit for unit in units
    ]


def mix_words(labelled: Sequence[Unit], unlabelled: Sequence[Unit], share: float, random: Random) -> list[Unit]:
    """Each unit comes from `labelled` with probability `share`, else from `unlabelled`."""
    return [x if random.random() < share else u for x, u in zip(labelled, unlabelled, strict=True)]
