"""Telling readers apart, in the files that they write."""

from typing import NamedTuple

import msgspec

from demur import __version__
from demur.calibration.record import PATH
from demur.digests import digest
from demur.readers.parts import Parts
from demur.retrieval.form import PASSAGE_FORM
from demur.retrieval.query import Regime
from demur.retrieval.retrievers import RETRIEVER


class Stamp(NamedTuple):
    name: str
    mark: str
    job: str
    """`paragraphs`, `documents` or `fields`."""


def stamp_of(parts: Parts, job: str, max_words: int | None = None) -> str:
    """Such as "base 3fa4c01e documents". The mark changes with all that a confidence depends on."""
    manifest = parts.manifest
    regime: Regime = "paragraphs" if job == "paragraphs" else "documents"
    calibration, words = parts.calibration_for(regime), max_words or manifest.max_answer_words
    basis: tuple[object, ...] = manifest.files, calibration and calibration.weights, words, PASSAGE_FORM, RETRIEVER
    if not parts.gives_own_span(regime):
        basis += PATH, manifest.scorer, parts.cap(max_words)
    return f"{manifest.name} {digest(repr(basis)).hex()[:8]} {job}"


def parsed_stamp(text: str) -> Stamp | None:
    return Stamp(*parts) if len(parts := text.rsplit(maxsplit=2)) == 3 else None


def state_of(parts: Parts) -> str:
    """It changes whenever any answer might."""
    return digest(__version__, msgspec.json.encode(parts.manifest).decode(), PATH).hex()
