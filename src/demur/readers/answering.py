"""A request's way: through the network, past the scorer and the threshold, and back as an answer."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import tee

from demur.answering.answer import Answer
from demur.answering.deciding import Decision, decide, spans_needed
from demur.answering.options import Options
from demur.answering.request import Request, request_on
from demur.calibration.drift import is_unlike
from demur.calibration.record import Calibration
from demur.errors import DemurError, warn
from demur.readers import thresholds
from demur.readers.parts import Parts
from demur.retrieval.documents import Documents
from demur.retrieval.query import Regime
from demur.text.scripts import is_other_language, unknown_script


def answers(parts: Parts, pairs: Iterable[object], options: Options) -> Iterator[Answer]:
    """For each (question, context)."""
    return answers_to(parts, map(_request_for, pairs), options)


def answers_to(parts: Parts, requests: Iterable[Request], options: Options) -> Iterator[Answer]:
    confidences: dict[Regime, list[float]] = {}
    for request, decision in decisions(parts, (_checked(parts, one, options) for one in requests), options):
        yield decision.answer(thresholds.for_regime(parts, request.regime, options), options.top_k)
        confidences.setdefault(request.regime, []).append(decision.confidence)
    for regime, seen in confidences.items() if options.max_error else ():
        warn_of_drift(parts, parts.manifest.calibration.get(regime), seen)


def decisions(parts: Parts, requests: Iterable[Request], options: Options) -> Iterator[tuple[Request, Decision]]:
    """The one path, which `ask` and `extract` share."""
    options = replace(options, max_answer_words=parts.cap(options.max_answer_words))
    words, (ahead, behind) = options.max_answer_words or parts.manifest.max_answer_words, tee(requests)
    asked = ((query, spans_needed(one.field, options)) for one in ahead for query in one.queries)
    readings = parts.finder.read(asked, words)
    for request in behind:
        own = [next(readings) for _ in request.queries]
        yield request, decide(request.field, own, parts.weights_for(request.regime), options)


def _request_for(pair: object) -> Request:
    if not (isinstance(pair, tuple | list) and len(pair) == 2):
        raise DemurError(f"ask_many takes (question, context) pairs, and was given a {type(pair).__name__}.")
    question, context = pair
    return request_on(question, context.collection if isinstance(context, Documents) else context)


def _checked(parts: Parts, request: Request, options: Options) -> Request:
    thresholds.for_regime(parts, request.regime, options)  # Refuses a rate before any reading is done.
    thresholds.check_scope(parts, request.queries[0], options)
    warn_of_language(parts, (first := request.queries[0].passages[0]).text, first.source)
    return request


def warn_of_language(parts: Parts, text: str, source: str | None = None) -> None:
    name = source or "The text"
    if (known := parts.manifest.scripts) and (script := unknown_script(text, known)):
        warn(f"{name} is mostly in {script} script, which {parts.name} never saw. Do not trust its answers.")
    elif parts.manifest.english_only and is_other_language(text):
        warn(f"{name} does not look like English, and {parts.name} knows English only. Try a multilingual model.")


def warn_of_drift(parts: Parts, calibration: Calibration | None, confidences: Sequence[float]) -> None:
    if calibration and is_unlike(calibration, confidences):
        warn(
            f"These questions are unlike those that {parts.name} was calibrated on: its confidences lie elsewhere. "
            f"The error rate may not hold. {thresholds.REVIEW}"
        )
