"""From a judged file to a calibrated reader."""

from collections.abc import Sequence
from dataclasses import dataclass
from dataclasses import replace as replace_in
from pathlib import Path
from typing import get_args

from msgspec.structs import replace

from demur.calibration.certification import certify, too_few_to_generalise
from demur.calibration.drift import profile_of, repeated_questions
from demur.calibration.fitting import Calibrated
from demur.calibration.judging import USUAL_SIZE, file_names, picking, sample_of
from demur.calibration.record import ALL_FIELDS, Calibration
from demur.errors import DemurError, count_of, warn
from demur.inference.decoding import LONGEST_QUOTE
from demur.labels.judged.judgements import Judgement
from demur.readers.folder import copy_reader, write_manifest
from demur.readers.identity import parsed_stamp, stamp_of
from demur.readers.manifest import Manifest
from demur.readers.parts import Parts
from demur.retrieval.query import Regime
from demur.saving import staged


@dataclass(frozen=True)
class Subject:
    """What one set of rates is for."""

    job: str
    """`paragraphs`, `documents` or `fields`."""
    field: str = ALL_FIELDS

    def __str__(self) -> str:
        return self.job if self.job != "fields" else f"the field {self.field}" if self.field else "all fields together"


def writer_of(rows: Sequence[Judgement]) -> str | None:
    """The name in the manifest of the reader that wrote these."""
    return next((stamp.name for one in rows if (stamp := parsed_stamp(one.reader))), None)


def is_outdated(parts: Parts, rows: Sequence[Judgement], max_words: int | None = None) -> bool:
    """Whether the answers are this reader's, from when it answered differently. Another cap is no such change."""
    stamps = [(written, stamp) for written in {one.reader for one in rows} if (stamp := parsed_stamp(written))]
    is_own = all(stamp.name == parts.manifest.name for _, stamp in stamps)
    caps = (max_words, None, *range(1, LONGEST_QUOTE + 1))
    return is_own and any(all(written != stamp_of(parts, stamp.job, cap) for cap in caps) for written, stamp in stamps)


def require_own_answers(parts: Parts, rows: Sequence[Judgement], path: Path, max_words: int | None = None) -> None:
    for written in {one.reader for one in rows}:
        if not (stamp := parsed_stamp(written)):
            warn(f"{path} does not say which reader answered. Its rates hold only if that was {parts.name}.")
        elif written != (own := stamp_of(parts, stamp.job, max_words)):
            raise DemurError(
                f"{path} holds the answers of another reader: {stamp.name} ({stamp.mark}), and not {parts.name} "
                f"({own.split()[-2]}). Name that one with --model, with the --max-answer-words that it had."
            )


def from_judgements(
    parts: Parts, rows: Sequence[Judgement], path: Path, max_words: int | None = None
) -> dict[Subject, Calibrated]:
    """For a file in which people chose what to judge."""
    require_own_answers(parts, rows, path, max_words)
    answers = [replace_in(one, correct=False) if one.rejudge or one.skipped else one for one in rows if one.answer]
    if changed := sum(one.rejudge for one in rows):
        warn(f"{path}: {count_of(changed, 'answer')} changed, and count as wrong until judged: demur review {path}")
    if skipped := sum(one.skipped for one in rows):
        warn(f"{path}: {count_of(skipped, 'skipped answer')} count as wrong until judged: demur review {path}")
    if _is_only_ticked(answers):
        warn(f"{path} has only ticks. An x means right, so each answer without one counts as wrong.")
        answers = [replace_in(one, correct=bool(one.correct)) for one in answers]
    if not (judged := [one for one in answers if one.correct is not None]):
        raise DemurError(f"{path} has no judged answer. Fill in its correct column, or run: demur review {path}")
    if kind := picking(answers):
        raise DemurError(
            f"{path}: mostly the {kind} answers are judged, and no rate follows from such a choice. "
            f"Judge a random sample, or all of them. This draws one: demur review {path}"
        )
    if len(judged) < len(answers) and all(one.correct for one in judged):
        warn(
            f"{path}: every judged answer is marked right, and {len(answers) - len(judged):,} are not judged. "
            "An empty cell does not mean wrong. Write no beside each wrong answer."
        )
    if len(judged) < (planned := min(USUAL_SIZE, len(answers))):
        warn(
            f"{path}: {len(judged)} answers are judged, where a full sample has {planned}. "
            "The bound is stricter for a sample that ends early, so judging the rest will lower the rates a good deal."
        )
    return certified(parts, rows, judged, planned, max_words)


def _is_only_ticked(answers: Sequence[Judgement]) -> bool:
    """Whoever ticks the right answers leaves the wrong ones empty. Taking those for unjudged would certify any rate."""
    verdicts = {one.ticked for one in answers if one.correct is not None}
    return verdicts == {True} and any(one.correct is None for one in answers)


def certified(
    parts: Parts, rows: Sequence[Judgement], sample: Sequence[Judgement], planned: int, max_words: int | None = None
) -> dict[Subject, Calibrated]:
    """`sample`: a random one of the answers among `rows`, which was meant to reach the size `planned`."""
    results = {}
    for subject in dict.fromkeys(subject for one in sample for subject in _subjects(one)):
        judged, everything = ([one for one in some if subject in _subjects(one)] for some in (sample, rows))
        answers = [one.confidence for one in everything if one.answer]
        share = len(judged) / len(answers)
        found = sample_of(judged, round(planned * len(judged) / len(sample)), min(answers))
        weights = parts.weights_for("paragraphs" if subject.job == "paragraphs" else "documents")
        questions = [one.question for one in (judged if subject.job == "fields" else everything)]
        calibration = Calibration(
            weights=dict(weights.for_a_question),
            thresholds=certify(found),
            questions=len(judged),
            max_answer_words=max_words or parts.manifest.max_answer_words,
            asked=sorted(set(questions)) if subject.job == "fields" else repeated_questions(questions),
            texts=too_few_to_generalise(file_names(judged)),
            profiles=[profile_of([one.confidence for one in everything])],
        )
        tested = max(1, round(share * len(everything)))
        results[subject] = Calibrated(calibration=calibration, sample=found, tested=tested, answerable=None)
    return results


def _subjects(one: Judgement) -> list[Subject]:
    if one.field:
        return [Subject("fields"), Subject("fields", one.field)]
    stamp = parsed_stamp(one.reader)
    return [Subject(stamp.job if stamp else "documents" if one.source else "paragraphs")]


def judged_manifest(parts: Parts, results: dict[Subject, Calibrated], max_words: int | None = None) -> Manifest:
    """The reader's other calibrations stay, as its confidences have not changed, unless its answers get a new cap."""
    manifest = parts.manifest.capped_at(max_words)
    made = {subject: result.calibration for subject, result in results.items()}
    regimes = {regime: made[Subject(regime)] for regime in get_args(Regime) if Subject(regime) in made}
    fields = {subject.field: calibration for subject, calibration in made.items() if subject.job == "fields"}
    return replace(
        manifest, calibration={**manifest.calibration, **regimes}, fields=fields or manifest.fields, reviewed=None
    )


def write_copy(parts: Parts, manifest: Manifest, out: Path) -> None:
    with staged(out) as folder:
        copy_reader(parts.folder, folder)
        write_manifest(folder, manifest)
