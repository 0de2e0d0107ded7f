"""A reader: asks its network, weighs the answer, and gives or withholds it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from numbers import Integral, Real
from pathlib import Path

from demur.errors import DemurError, warn
from demur.reading.answers import Answer, answer_from
from demur.reading.certification import threshold_for
from demur.reading.confidence import UNCALIBRATED, confidence_of
from demur.reading.documents import Documents
from demur.reading.features import SPANS_NEEDED, features
from demur.reading.folder import NETWORK, open_tokenizer, read_manifest
from demur.reading.manifest import Manifest
from demur.reading.readings import Query, Reading
from demur.reading.retrieval import LONGEST_PARAGRAPH, query_on_text
from demur.reading.runtime import Session
from demur.reading.scanner import Scanner
from demur.reading.voting import Ensemble
from demur.reading.windows import LONGEST_WINDOW
from demur.text.scripts import unknown_script

MOST_ANSWERS = 100


@dataclass(frozen=True, kw_only=True)
class Options:
    max_error: float | None = None
    top_k: int = 1
    max_answer_words: int | None = None

    def __post_init__(self) -> None:
        if self.max_error is not None and not (isinstance(self.max_error, Real) and 0 < float(self.max_error) < 1):
            raise DemurError(f"max_error is {self.max_error!r}. Give a share between 0 and 1, such as 0.1 for 10%.")
        if not (isinstance(self.top_k, Integral) and 1 <= int(self.top_k) <= MOST_ANSWERS):
            raise DemurError(f"top_k is {self.top_k!r}. Give a whole number from 1 to {MOST_ANSWERS}.")
        words = self.max_answer_words
        if words is not None and not (isinstance(words, Integral) and int(words) >= 1):
            raise DemurError(f"max_answer_words is {words!r}. Give a whole number, at least 1.")


def open_finder(folder: Path, manifest: Manifest) -> Scanner | Ensemble:
    if not manifest.members:
        return Scanner(
            open_tokenizer(folder, manifest),
            Session(folder / NETWORK),
            manifest.network.get("positions", LONGEST_WINDOW),
        )
    homes = [folder / member.folder for member in manifest.members]
    return Ensemble([open_finder(home, read_manifest(home)) for home in homes], manifest.members)


def require_text(text: object, role: str, remedy: str) -> str:
    if not isinstance(text, str):
        raise DemurError(f"The {role} is a {type(text).__name__}, not a str. {remedy}")
    if not text.strip():
        raise DemurError(f"The {role} is empty. {remedy}")
    return text


class Reader:
    """What `demur.load` gives. Several threads may use one at once."""

    def __init__(self, folder: Path, name: str) -> None:
        self._folder, self._name, self._manifest = folder, name, read_manifest(folder)
        self._finder = open_finder(folder, self._manifest)

    def __repr__(self) -> str:
        return f"<demur.Reader {self._name!r}>"

    def ask(
        self,
        question: str,
        context: str | Documents,
        *,
        max_error: float | None = None,
        top_k: int = 1,
        max_answer_words: int | None = None,
    ) -> Answer:
        """Answers with a quote from `context`, or declines. A `str` is always text, never a path.

        With `max_error`, at most that share of the answers given is wrong, on questions like those that the reader
        was calibrated on. `top_k` counts the answer and its alternatives.
        """
        pairs = [(question, context)]
        return self.ask_many(pairs, max_error=max_error, top_k=top_k, max_answer_words=max_answer_words)[0]

    def ask_many(
        self,
        pairs: Iterable[tuple[str, str | Documents]],
        *,
        max_error: float | None = None,
        top_k: int = 1,
        max_answer_words: int | None = None,
    ) -> list[Answer]:
        """What `ask` gives for each (question, context), in order, on all cores."""
        return list(self._answers(pairs, Options(max_error=max_error, top_k=top_k, max_answer_words=max_answer_words)))

    def _answers(self, pairs: Iterable[tuple[str, str | Documents]], options: Options) -> Iterator[Answer]:
        return (self._decide(reading, options) for reading in self._readings(pairs, options))

    def _readings(self, pairs: Iterable[tuple[str, str | Documents]], options: Options) -> Iterator[Reading]:
        return self._read((self._query(pair, options) for pair in pairs), options)

    def _read(self, queries: Iterable[Query], options: Options) -> Iterator[Reading]:
        words = options.max_answer_words or self._manifest.max_answer_words
        return self._finder.read(queries, words, max(options.top_k, SPANS_NEEDED))

    def _query(self, pair: tuple[str, str | Documents], options: Options) -> Query:
        if not (isinstance(pair, tuple | list) and len(pair) == 2):
            raise DemurError(f"ask_many takes (question, context) pairs, and was given a {type(pair).__name__}.")
        question, context = require_text(pair[0], "question", "Give a question in words."), pair[1]
        if isinstance(context, Documents):
            query = context._query(question)
        else:
            text = require_text(context, "context", "Give the text itself, or demur.Documents(path) for files.")
            # An error rate is certified for reading the best few passages of a long text, not all of them.
            query = query_on_text(question, text, everything=options.max_error is None)
        self._threshold(query, options)  # Refuses a rate before any reading is done.
        name, known = self._name, self._manifest.scripts
        if known and (script := unknown_script(query.passages[0].text, known)):
            warn(f"The text is mostly in {script} script, which {name} never saw. Do not trust its answers.")
        return query

    def _threshold(self, query: Query, options: Options) -> float:
        if options.max_error is None:
            return 0.0
        name, calibration = self._name, self._manifest.calibration.get(query.regime)
        if not calibration or not calibration.thresholds:
            length = f"{'over' if query.retrieved else 'up to'} {LONGEST_PARAGRAPH:,} characters"
            raise DemurError(
                f"{name} has no certified error rate for {query.regime} (texts of {length}). "
                "Get one from labelled questions with: demur calibrate DATA --model M --out DIR"
            )
        threshold = threshold_for(calibration.thresholds, options.max_error)
        if threshold is None:
            raise DemurError(
                f"{name} cannot certify an error rate of {options.max_error:g} on {query.regime}. The best that it can "
                f"is {calibration.thresholds[0][0]:g}. Ask for that or more, or calibrate a stronger reader."
            )
        if options.max_answer_words not in (None, calibration.max_answer_words):
            warn(f"{name}'s error rates were certified for answers of up to {calibration.max_answer_words} words.")
        return threshold

    def _confidence(self, reading: Reading) -> float:
        if not reading.spans:
            return 0.0
        calibration = self._manifest.calibration.get(reading.query.regime)
        return confidence_of(calibration.weights if calibration else UNCALIBRATED, features(reading))

    def _decide(self, reading: Reading, options: Options) -> Answer:
        confidence = self._confidence(reading)
        given = reading.answers and confidence >= self._threshold(reading.query, options)
        return answer_from(reading, confidence, given, options.top_k)
