"""Making an ensemble: a reader from readers, or predictions from predictions."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from demur.labels.example import Example
from demur.metrics import Metrics, judge_all, summarise
from demur.readers.ensemble import vote
from demur.readers.folder import copy_reader, write_manifest
from demur.readers.manifest import Manifest, Member
from demur.readers.reader import Reader
from demur.saving import staged

Texts = Mapping[str, str | None]
"""Predictions by id."""


def scores_of(examples: Sequence[Example], texts: Texts) -> Metrics:
    return summarise(judge_all(examples, [texts[example.id] for example in examples]))


def ranked(scores: Sequence[Metrics]) -> list[Member]:
    return [
        Member(folder=f"member-{number}", f1=one["f1"] or 0, f1_tp=one["f1_tp"] or 0)
        for number, one in enumerate(scores, 1)
    ]


def voted(predictions: Sequence[Texts], members: Sequence[Member]) -> dict[str, str | None]:
    return {name: predictions[vote([texts[name] for texts in predictions], members)][name] for name in predictions[0]}


def write_ensemble(readers: Sequence[Reader], members: list[Member], scores: Metrics, words: int, out: Path) -> None:
    manifests = [reader.parts.manifest for reader in readers]
    with staged(out) as folder:
        for reader, member in zip(readers, members, strict=True):
            copy_reader(reader.parts.folder, folder / member.folder)
        manifest = Manifest(
            name="ensemble",
            kind="ensemble",
            max_answer_words=words,
            precision="int8" if any(one.precision == "int8" for one in manifests) else "fp32",
            scripts=sorted({script for one in manifests for script in one.scripts}),
            english_only=all(one.english_only for one in manifests),
            scores=scores,
            members=members,
        )
        write_manifest(folder, manifest)
