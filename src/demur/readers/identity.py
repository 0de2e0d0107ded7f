"""Telling readers apart, in the files that they write."""

from typing import NamedTuple

import msgspec

from demur import __version__
from demur.digests import digest
from demur.readers.parts import Parts
from demur.retrieval.form import PASSAGE_FORM
from demur.retrieval.retrievers import RETRIEVER


class Stamp(NamedTuple):
    name: str
    mark: str
    job: str
    """`paragraphs`, `documents` or `fields`."""


def stamp_of(parts: Parts, job: str, max_words: int | None = None) -> str:
    """Such as "base 3fa4c01e documents". The mark changes with all that a confidence depends on."""
    manifest = parts.manifest
    calibration = manifest.calibration.get("paragraphs" if job == "paragraphs" else "documents")
    words = max_words or manifest.max_answer_words
    basis = manifest.files, calibration and calibration.weights, words, PASSAGE_FORM, RETRIEVER
    return f"{manifest.name} {digest(repr(basis)).hex()[:8]} {job}"


def parsed_stamp(text: str) -> Stamp | None:
    return Stamp(*parts) if len(parts := text.rsplit(maxsplit=2)) == 3 else None


def state_of(parts: Parts) -> str:
    """It changes whenever any answer might."""
    return digest(__version__, msgspec.json.encode(parts.manifest).decode(), str(PASSAGE_FORM), RETRIEVER).hex()
