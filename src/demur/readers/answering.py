"""A question's way: to its passages, through the network, to a confidence, and back as an answer."""

from collections.abc import Iterable, Iterator, Sequence

from demur.calibration.confidence import UNCALIBRATED, confidence_of
from demur.calibration.drift import is_unlike
from demur.calibration.features import SPANS_NEEDED, features
from demur.calibration.record import Calibration
from demur.errors import DemurError, warn
from demur.inference.reading import Reading
from demur.readers import thresholds
from demur.readers.answer import Answer, answer_from
from demur.readers.options import Options, require_text
from demur.readers.parts import Parts
from demur.retrieval.collection import Collection
from demur.retrieval.documents import Documents
from demur.retrieval.index import query_on_text
from demur.retrieval.query import Query, Regime
from demur.text.scripts import is_other_language, unknown_script

Pair = tuple[str, str | Documents | Collection]


def answers(parts: Parts, pairs: Iterable[Pair], options: Options) -> Iterator[Answer]:
    return answers_to(parts, (query_for(pair, options) for pair in pairs), options)


def readings(parts: Parts, pairs: Iterable[Pair], options: Options) -> Iterator[Reading]:
    return read(parts, (query_for(pair, options) for pair in pairs), options)


def answers_to(parts: Parts, queries: Iterable[Query], options: Options) -> Iterator[Answer]:
    confidences: dict[Regime, list[float]] = {}
    for reading in read(parts, (_checked(parts, query, options) for query in queries), options):
        yield (answer := decide(parts, reading, options))
        confidences.setdefault(reading.query.regime, []).append(answer.confidence)
    for regime, seen in confidences.items() if options.max_error else ():
        warn_of_drift(parts, parts.manifest.calibration.get(regime), seen)


def query_for(pair: Pair, options: Options) -> Query:
    if not (isinstance(pair, tuple | list) and len(pair) == 2):
        raise DemurError(f"ask_many takes (question, context) pairs, and was given a {type(pair).__name__}.")
    question, context = require_text(pair[0], "question", "Give a question in words."), pair[1]
    if isinstance(context, Documents | Collection):
        return (context.collection if isinstance(context, Documents) else context).query(question)
    text = require_text(context, "context", "Give the text itself, or demur.Documents(path) for files.")
    # An error rate is certified for reading the best few passages of a long text, not all of them.
    return query_on_text(question, text, everything=options.max_error is None)


def _checked(parts: Parts, query: Query, options: Options) -> Query:
    thresholds.for_regime(parts, query.regime, options)  # Refuses a rate before any reading is done.
    thresholds.check_scope(parts, query, options)
    warn_of_language(parts, query.passages[0].text)
    return query


def warn_of_language(parts: Parts, text: str) -> None:
    if (known := parts.manifest.scripts) and (script := unknown_script(text, known)):
        warn(f"The text is mostly in {script} script, which {parts.name} never saw. Do not trust its answers.")
    elif parts.manifest.english_only and is_other_language(text):
        warn(f"The text does not look like English, and {parts.name} knows English only. Try a multilingual model.")


def warn_of_drift(parts: Parts, calibration: Calibration | None, confidences: Sequence[float]) -> None:
    if calibration and is_unlike(calibration, confidences):
        warn(
            f"These questions are unlike those that {parts.name} was calibrated on: its confidences lie elsewhere. "
            f"The error rate may not hold. {thresholds.REVIEW}"
        )


def read(parts: Parts, queries: Iterable[Query], options: Options) -> Iterator[Reading]:
    words = options.max_answer_words or parts.manifest.max_answer_words
    return parts.finder.read(queries, words, max(options.top_k, SPANS_NEEDED))


def decide(parts: Parts, reading: Reading, options: Options) -> Answer:
    calibration = parts.manifest.calibration.get(reading.query.regime)
    weights = calibration.weights if calibration else UNCALIBRATED
    confidence = confidence_of(weights, features(reading)) if reading.spans else 0.0
    given = reading.answers and confidence >= thresholds.for_regime(parts, reading.query.regime, options)
    return answer_from(reading, confidence, given, options.top_k)
