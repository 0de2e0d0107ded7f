"""How sure an answer must be for the error rate that was asked for, and what that rate is promised for."""

from pathlib import PurePath

from demur.answering.fields import Field
from demur.answering.options import Options
from demur.calibration.certification import threshold_for
from demur.calibration.record import ALL_FIELDS, PATH, Calibration
from demur.errors import DemurError, some_of, warn
from demur.readers.parts import Parts
from demur.retrieval.query import Query, Regime
from demur.retrieval.single import LONGEST_PARAGRAPH

REVIEW = "Judge some of its answers with: demur review FILE"
_CALIBRATE = "demur calibrate DATA --model M --out DIR"
_TEXTS = {
    "paragraphs": f"paragraphs (a text or file of up to {LONGEST_PARAGRAPH:,} characters)",
    "documents": f"documents (a folder, or a text of over {LONGEST_PARAGRAPH:,} characters)",
}


def for_regime(parts: Parts, regime: Regime, options: Options) -> float:
    """Without a rate, what an answer needs to be worth giving."""
    if options.max_error is None:
        return parts.manifest.floors.get(
            regime, 0.0 if parts.gives_own_span(regime) else parts.weights_for(regime).scorer.floor
        )
    name, calibration = parts.name, parts.manifest.calibration.get(regime)
    if not calibration or not calibration.thresholds:
        raise DemurError(
            f"{name} has no certified error rate for {_TEXTS[regime]}. "
            f"Get one from labelled questions with: {_CALIBRATE}"
        )
    if not parts.calibration_for(regime):
        raise _outdated(parts, regime)
    certified_cap = calibration.max_answer_words if parts.gives_own_span(regime) else parts.cap(None)
    if options.max_answer_words not in (None, certified_cap):
        lengths = f"answers of up to {certified_cap} words" if certified_cap else "answers of any length"
        warn(f"{name}'s error rates were certified for {lengths}.")
    return _certified(parts, calibration, options.max_error, _TEXTS[regime])


def for_field(parts: Parts, field: Field, regime: Regime, max_error: float | None) -> float:
    """Its own threshold, or else the one for all the judged fields together, or else that for any question."""
    if max_error is None:
        return for_regime(parts, _scored_as(parts, field, regime), Options())
    own, together = parts.manifest.fields.get(field.name), parts.manifest.fields.get(ALL_FIELDS)
    if not (own and together and field.wordings[0] in own.asked):
        return _for_a_new_field(parts, field, regime, max_error)
    if own.path != PATH:
        raise _outdated(parts, "these fields")
    if (found := threshold_for(own.thresholds, max_error)) is not None:
        return found
    threshold = _certified(parts, together, max_error, "these fields")
    uncertified = sum(threshold_for(one.thresholds, max_error) is None for one in parts.manifest.fields.values())
    parts.warn_once(
        f"A rate of {max_error:g} is certified for the judged fields taken together. "
        f"{uncertified} of them would need more judgements for a rate of their own."
    )
    return threshold


def _for_a_new_field(parts: Parts, field: Field, regime: Regime, max_error: float) -> float:
    scored_as = _scored_as(parts, field, regime)
    # A reader that a user calibrated on one sort of text may have no rate for the other.
    regime = scored_as if (usual := parts.calibration_for(scored_as)) and usual.covers_fields else regime
    threshold = for_regime(parts, regime, Options(max_error=max_error))
    if field.is_column or not parts.manifest.calibration[regime].covers_fields:
        subject = "records" if field.is_column else "these fields"
        parts.warn_once(
            f"{parts.name} was not calibrated on {subject}, so a rate of {max_error:g} is not promised for them. "
            f"Extract without --max-error first. {REVIEW}"
        )
    return threshold


def _scored_as(parts: Parts, field: Field, regime: Regime) -> Regime:
    """A type needs the scorer, also where the network would choose a phrase alone. `many` takes all over the floor."""
    return "documents" if field.many or (parts.gives_own_span(regime) and not field.is_plain) else regime


def check_scope(parts: Parts, query: Query, options: Options) -> None:
    """Warns where a query lies outside what the calibration can speak for."""
    if options.max_error is None or not (calibration := parts.calibration_for(query.regime)):
        return
    if calibration.asked and query.question.lower() not in map(str.lower, calibration.asked):
        parts.warn_once(
            f"{parts.name}'s error rates hold only for what it was calibrated on: {some_of(calibration.asked, 3)} "
            f"This is another question. {REVIEW}"
        )
    if calibration.texts and PurePath(query.passages[0].source or "").name not in calibration.texts:
        parts.warn_once(f"{parts.name}'s error rates hold only for questions on: {some_of(calibration.texts, 7)}.")


def _outdated(parts: Parts, subject: str) -> DemurError:
    return DemurError(
        f"{parts.name}'s error rates on {subject} were certified when demur found its answers in another way, and no "
        f"longer hold. Leave out the rate, or give the same labels or judgements to: {_CALIBRATE}"
    )


def _certified(parts: Parts, calibration: Calibration, rate: float, subject: str) -> float:
    if (threshold := threshold_for(calibration.thresholds, rate)) is not None:
        return threshold
    raise DemurError(
        f"{parts.name} cannot certify an error rate of {rate:g} on {subject}. The best that it can "
        f"is {calibration.lowest_rate:g}. Ask for that or more, or certify a lower one on your own questions. {REVIEW}"
    )
