"""A teacher's targets. They travel as character offsets, so that its tokenizer need not be the student's."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from demur.cache import Cache, CacheError, Entry, cache_folder
from demur.digests import digest
from demur.errors import DemurError, first_line
from demur.inference.windows import Window
from demur.labels.example import Example
from demur.networks.layers import MASKED
from demur.readers.folder import MANIFEST, read_manifest
from demur.readers.parts import open_finder
from demur.retrieval.passage import Passage
from demur.retrieval.query import Query
from demur.training.batches import Labelled
from demur.vectors.word_vectors import Floats

_KEPT = 48
"""Starts, and ends, kept for each window. The rest have next to no probability."""
_TARGET = np.dtype([("edge", np.int8), ("offset", np.int32), ("odds", np.float32)])
"""A start (0) or an end (1), the first or last character of its token, and its log odds against no answer."""

Targets = NDArray[np.void]


def _targets(window: Window, logits: Floats) -> Targets:
    odds, tokens = logits[:, 1:] - logits[:, :1], window.tokens
    offsets = tokens.starts[window.stretch], tokens.ends[window.stretch] - 1
    best = np.argsort(-odds, axis=1)[:, :_KEPT]
    return np.array([(edge, offsets[edge][unit], odds[edge, unit]) for edge in (0, 1) for unit in best[edge]], _TARGET)


class Teacher:
    """Each example is read when it is first wanted, and its targets are cached for every later epoch and run."""

    def __init__(self, folder: Path) -> None:
        self._scanners = open_finder(folder, read_manifest(folder)).scanners()
        self._name, self._cache = digest((folder / MANIFEST).read_text("utf-8")).hex(), cache(Cache)

    def __call__(self, windows: Sequence[Labelled], width: int) -> Floats:
        """Logits, [windows, 2, width]. Those of a window without a clean example mean nothing."""
        known = self._targets_of({one.clean for one in windows if one.clean})
        logits = np.full((len(windows), 2, width), MASKED, np.float32)
        logits[:, :, 0] = 0
        for row, one in zip(logits, windows, strict=True):
            if one.clean:
                targets, window = known[one.clean], one.window
                units = np.searchsorted(window.tokens.ends, targets["offset"], side="right") - window.first
                inside = (units >= 0) & (units < len(window.context))
                np.maximum.at(row, (targets["edge"][inside], units[inside] + 1), targets["odds"][inside])
                if one.teach == "spans" and one.label != (0, 0) and len(set(targets["edge"][inside])) == 2:
                    row[:, 0] = MASKED
        return logits

    def _targets_of(self, examples: set[Example]) -> dict[Example, Targets]:
        keys = {example: digest(self._name, example.question, example.context)[:16] for example in examples}
        try:
            known = dict(self._cache().find(keys.values(), "targets"))
            fresh = self._read([example for example, key in keys.items() if key not in known])
            for example, targets in fresh.items():
                self._cache().add(Entry(keys[example], {"targets": [targets.tobytes()]}))
            self._cache().commit()
        except CacheError as error:
            raise DemurError(
                f"{cache_folder()} cannot be used ({first_line(error)}). Run this again, or set DEMUR_CACHE."
            ) from error
        return fresh | {example: np.frombuffer(known[key], _TARGET) for example, key in keys.items() if key in known}

    def _read(self, examples: list[Example]) -> dict[Example, Targets]:
        queries = [Query(example.question, [Passage(text=example.context)]) for example in examples]
        by_member = [
            [np.concatenate([targets for _, targets in found]) for _, found in scanner.scan(queries, _targets)]
            for scanner in self._scanners
        ]
        return {example: _pooled(found) for example, *found in zip(examples, *by_member, strict=True)}


def _pooled(members: list[Targets]) -> Targets:
    """The mean of the members' log odds. An offset that one member did not keep counts as its least likely."""
    tables: list[dict[tuple[int, int], float]] = [
        {(edge, offset): odds for edge, offset, odds in np.sort(targets, order="odds").tolist()} for targets in members
    ]
    floors = [min(table.values(), default=0.0) for table in tables]
    places = sorted(set().union(*tables))
    odds = np.mean(
        [[table.get(place, floor) for place in places] for table, floor in zip(tables, floors, strict=True)], 0
    )
    return np.array([(*place, value) for place, value in zip(places, odds, strict=True)], _TARGET)
