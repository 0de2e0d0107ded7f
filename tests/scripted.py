"""A reader whose network and scorer are written by hand, so that a retrained reader breaks no test of logic."""

import re
from pathlib import Path

import numpy as np

from demur.answering.scorer import Scorer
from demur.inference.scanner import Scanner
from demur.inference.tokens import WordTokenizer
from demur.inference.windows import WindowSettings
from demur.readers.manifest import Manifest
from demur.readers.parts import Parts
from demur.readers.reader import Reader
from demur.vectors.word_vectors import WordVectors

FOLLOWING = {"bias": 1, "log: matches the guesses": 2, "agrees with the guesses": 3, "passage behind no answer": -4}
"""Believes in the candidate that is closest to what the network points at."""


class Script(Scanner):
    """Points at each pattern's first match, so many log odds ahead of no answer."""

    def __init__(self, margins):
        vectors = WordVectors(np.zeros((1, 2), np.int8), np.ones(1, np.float32), ["word"])
        self.tokenizer, self.margins, self.windows = WordTokenizer(vectors, WindowSettings()), margins, []

    def logits(self, window):
        self.windows.append(window)
        logits = np.full((2, 1 + len(window.context)), -10, np.float32)
        logits[:, 0] = 0
        for pattern, margin in self.margins.items():
            found = re.search(pattern, window.tokens.text, re.DOTALL)
            if found and (label := window.label(*found.span())) != (0, 0):
                logits[(0, 1), label] = margin / 2
        return logits


def scripted(margins, belief=None, own_scorer=True, **manifest):
    """`belief`: weights that are added to those that follow the network."""
    scorer = Scorer(
        belief=FOLLOWING | (belief or {}), merit={"belief by overlap": 2}, confidence={"merit": 1}, floor=0.5
    )
    own = {"scorer": scorer, "scores_short_texts": True} if own_scorer else {}
    written = Manifest(name="scripted", kind="words", **own, **manifest)
    reader = object.__new__(Reader)
    reader.parts = Parts(name="scripted", folder=Path(), manifest=written, finder=Script(margins))
    return reader
