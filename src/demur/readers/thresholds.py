"""How sure an answer must be for the error rate that was asked for, and what that rate is promised for."""

from pathlib import PurePath

from demur.answering.fields import Field
from demur.calibration.certification import threshold_for
from demur.calibration.record import ALL_FIELDS, Calibration
from demur.errors import DemurError, some_of, warn
from demur.readers.options import Options
from demur.readers.parts import Parts
from demur.retrieval.form import PASSAGE_FORM
from demur.retrieval.index import LONGEST_PARAGRAPH
from demur.retrieval.query import Query, Regime
from demur.retrieval.retrievers import RETRIEVER

REVIEW = "Judge some of its answers with: demur review FILE"


def for_regime(parts: Parts, regime: Regime, options: Options) -> float:
    """Without a rate, what an answer needs to be worth giving."""
    if options.max_error is None:
        return parts.manifest.floors.get(regime, 0.0)
    name, calibration = parts.name, parts.manifest.calibration.get(regime)
    if not calibration or not calibration.thresholds:
        length = f"{'over' if regime == 'documents' else 'up to'} {LONGEST_PARAGRAPH:,} characters"
        raise DemurError(
            f"{name} has no certified error rate for {regime} (texts of {length}). "
            "Get one from labelled questions with: demur calibrate DATA --model M --out DIR"
        )
    if options.max_answer_words not in (None, calibration.max_answer_words):
        warn(f"{name}'s error rates were certified for answers of up to {calibration.max_answer_words} words.")
    return _certified(parts, calibration, options.max_error, regime)


def for_field(parts: Parts, field: Field, max_error: float | None) -> float:
    """Its own threshold, or else the one for all the judged fields together, or else the reader's on documents."""
    if max_error is None:
        return for_regime(parts, "documents", Options())
    own, together = parts.manifest.fields.get(field.name), parts.manifest.fields.get(ALL_FIELDS)
    if not (own and together and field.wordings[0] in own.asked):
        parts.warn_once(
            f"{parts.name} was not calibrated on these fields, so a rate of {max_error:g} is not promised for them. "
            f"Extract without --max-error first. {REVIEW}"
        )
        documents = parts.manifest.calibration.get("documents")
        return for_regime(
            parts, "documents", Options(max_error=max_error if documents and documents.thresholds else None)
        )
    _warn_if_stale(parts, own)
    if (threshold := threshold_for(own.thresholds, max_error)) is not None:
        return threshold
    threshold = _certified(parts, together, max_error, "these fields")
    uncertified = sum(threshold_for(one.thresholds, max_error) is None for one in parts.manifest.fields.values())
    parts.warn_once(
        f"A rate of {max_error:g} is certified for the judged fields taken together. "
        f"{uncertified} of them would need more judgements for a rate of their own."
    )
    return threshold


def check_scope(parts: Parts, query: Query, options: Options) -> None:
    """Warns where a query lies outside what the calibration can speak for."""
    if not (calibration := parts.manifest.calibration.get(query.regime)):
        return
    if query.retrieved:
        _warn_if_stale(parts, calibration)
    if options.max_error is None:
        return
    if calibration.asked and query.question.lower() not in map(str.lower, calibration.asked):
        parts.warn_once(
            f"{parts.name}'s error rates hold only for what it was calibrated on: {some_of(calibration.asked, 3)} "
            f"This is another question. {REVIEW}"
        )
    if calibration.texts and PurePath(query.passages[0].source or "").name not in calibration.texts:
        parts.warn_once(f"{parts.name}'s error rates hold only for questions on: {some_of(calibration.texts, 7)}.")


def _warn_if_stale(parts: Parts, calibration: Calibration) -> None:
    if (calibration.passage_form, calibration.retriever) != (PASSAGE_FORM, RETRIEVER):
        parts.warn_once(
            f"{parts.name} was calibrated when demur read documents differently, so its confidences and error rates "
            "on documents may not hold. Calibrate it again: demur calibrate DATA --model M --out DIR"
        )


def _certified(parts: Parts, calibration: Calibration, rate: float, subject: str) -> float:
    if (threshold := threshold_for(calibration.thresholds, rate)) is not None:
        if threshold > 1:
            parts.warn_once(f"To keep a rate of {rate:g} on {subject}, {parts.name} has to decline every question.")
        return threshold
    if (threshold := threshold_for(calibration.narrow_thresholds, rate)) is not None:
        parts.warn_once(
            f"{parts.name} certifies {rate:g} on {subject} only for {calibration.narrow_scope}. "
            f"On all that it was calibrated on, its best is {calibration.thresholds[0][0]:g}."
        )
        return threshold
    raise DemurError(
        f"{parts.name} cannot certify an error rate of {rate:g} on {subject}. The best that it can "
        f"is {calibration.lowest_rate:g}. Ask for that or more, or calibrate on more questions, or a stronger reader."
    )
