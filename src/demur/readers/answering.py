"""A question's way: to its passages, through the network, to a confidence, and back as an answer."""

from collections.abc import Iterable, Iterator

from demur.calibration.certification import threshold_for
from demur.calibration.confidence import UNCALIBRATED, confidence_of
from demur.calibration.features import SPANS_NEEDED, features
from demur.errors import DemurError, warn
from demur.inference.reading import Reading
from demur.readers.answer import Answer, answer_from
from demur.readers.options import Options, require_text
from demur.readers.parts import Parts
from demur.retrieval.collection import Documents, query_on_documents
from demur.retrieval.form import PASSAGE_FORM
from demur.retrieval.index import LONGEST_PARAGRAPH, query_on_text
from demur.retrieval.query import Query, Regime
from demur.retrieval.retrievers import RETRIEVER
from demur.text.scripts import is_other_language, unknown_script

Pair = tuple[str, str | Documents]


def answers(parts: Parts, pairs: Iterable[Pair], options: Options) -> Iterator[Answer]:
    return (decide(parts, reading, options) for reading in readings(parts, pairs, options))


def readings(parts: Parts, pairs: Iterable[Pair], options: Options) -> Iterator[Reading]:
    return read(parts, (_checked(parts, query_for(pair, options), options) for pair in pairs), options)


def query_for(pair: Pair, options: Options) -> Query:
    if not (isinstance(pair, tuple | list) and len(pair) == 2):
        raise DemurError(f"ask_many takes (question, context) pairs, and was given a {type(pair).__name__}.")
    question, context = require_text(pair[0], "question", "Give a question in words."), pair[1]
    if isinstance(context, Documents):
        return query_on_documents(question, context)
    text = require_text(context, "context", "Give the text itself, or demur.Documents(path) for files.")
    # An error rate is certified for reading the best few passages of a long text, not all of them.
    return query_on_text(question, text, everything=options.max_error is None)


def _checked(parts: Parts, query: Query, options: Options) -> Query:
    least_confidence(parts, query.regime, options)  # Refuses a rate before any reading is done.
    made = parts.manifest.calibration.get("documents")
    if query.retrieved and made and (made.passage_form, made.retriever) != (PASSAGE_FORM, RETRIEVER):
        parts.warn_once(
            f"{parts.name} was calibrated when demur read documents differently, so its confidences and error rates "
            "on documents may not hold. Calibrate it again: demur calibrate DATA --model M --out DIR"
        )
    if (known := parts.manifest.scripts) and (script := unknown_script(query.passages[0].text, known)):
        warn(f"The text is mostly in {script} script, which {parts.name} never saw. Do not trust its answers.")
    elif parts.manifest.english_only and is_other_language(query.passages[0].text):
        warn(f"The text does not look like English, and {parts.name} knows English only. Try a multilingual --model.")
    return query


def read(parts: Parts, queries: Iterable[Query], options: Options) -> Iterator[Reading]:
    words = options.max_answer_words or parts.manifest.max_answer_words
    return parts.finder.read(queries, words, max(options.top_k, SPANS_NEEDED))


def decide(parts: Parts, reading: Reading, options: Options) -> Answer:
    calibration = parts.manifest.calibration.get(reading.query.regime)
    weights = calibration.weights if calibration else UNCALIBRATED
    confidence = confidence_of(weights, features(reading)) if reading.spans else 0.0
    given = reading.answers and confidence >= least_confidence(parts, reading.query.regime, options)
    return answer_from(reading, confidence, given, options.top_k)


def least_confidence(parts: Parts, regime: Regime, options: Options) -> float:
    """What an answer needs for the error rate to hold, or else to be worth giving."""
    if options.max_error is None:
        return parts.manifest.floors.get(regime, 0.0)
    name, calibration = parts.name, parts.manifest.calibration.get(regime)
    if not calibration or not calibration.thresholds:
        length = f"{'over' if regime == 'documents' else 'up to'} {LONGEST_PARAGRAPH:,} characters"
        raise DemurError(
            f"{name} has no certified error rate for {regime} (texts of {length}). "
            "Get one from labelled questions with: demur calibrate DATA --model M --out DIR"
        )
    threshold = threshold_for(calibration.thresholds, options.max_error)
    if threshold is None and (threshold := threshold_for(calibration.narrow_thresholds, options.max_error)) is not None:
        parts.warn_once(
            f"{name} certifies {options.max_error:g} on {regime} only for {calibration.narrow_scope}. "
            f"On all that it was calibrated on, its best is {calibration.thresholds[0][0]:g}."
        )
    if threshold is None:
        raise DemurError(
            f"{name} cannot certify an error rate of {options.max_error:g} on {regime}. The best that it can "
            f"is {calibration.lowest_rate:g}. Ask for that or more, or calibrate a stronger reader."
        )
    if options.max_answer_words not in (None, calibration.max_answer_words):
        warn(f"{name}'s error rates were certified for answers of up to {calibration.max_answer_words} words.")
    return threshold
