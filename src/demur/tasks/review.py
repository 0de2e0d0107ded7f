"""Judging a random sample of a file's answers, one at a time, until a rate is certified."""

import threading
from dataclasses import replace
from functools import lru_cache
from itertools import count, takewhile
from pathlib import Path
from typing import Literal

from demur.calibration.fitting import Calibrated
from demur.digests import digest
from demur.documents.extraction import extract, is_document
from demur.documents.limits import FILE_LIMIT
from demur.errors import DemurError, collecting_warnings
from demur.files import read_bytes, reading, require_writable
from demur.labels.judged.answer_files import AnswerFile, open_answers
from demur.labels.judged.judgements import NO_ANSWER, Judgement, judgements_in
from demur.labels.judged.labels import whole_texts
from demur.labels.labelled.loading import contexts_in
from demur.readers.parts import Parts
from demur.tasks.judged import Subject, certified, require_own_answers, write_judged

Verdict = Literal["right", "wrong", "skip", "undo"]


class ChangedElsewhere(DemurError):
    """Another tab, or another program, has judged the same answer."""


def answers_in(path: Path) -> tuple[AnswerFile, list[Judgement]]:
    file = open_answers(path)
    rows = judgements_in(file)
    if not any(one.answer for one in rows):
        raise DemurError(f"{path} holds no answers to judge. Name a file that predict or extract wrote.")
    return file, rows


def _key(one: Judgement) -> str:
    """It decides the order, so sorting the file changes nothing, and neither confidence nor verdict has a say."""
    return digest(one.id, one.question, one.answer, str(one.start)).hex()[:16]


class Review:
    """The file is the only state: each judgement is written into it before the next answer is shown."""

    def __init__(self, path: Path, parts: Parts, size: int, out: Path) -> None:
        self.path, self._parts, self._size, self._out = path, parts, size, out
        self._lock, self._skipped = threading.RLock(), dict[str, None]()
        self._seen: tuple[int, int] | None = None
        self._whole_text = whole_texts(path, contexts_in)
        self._pages = lru_cache(maxsize=4)(self._pages_of)
        self._written: tuple[Path, object] | None = None
        self._refresh()
        require_own_answers(parts, self._rows, path)
        require_writable(path)

    def _version(self) -> tuple[int, int]:
        with reading(self.path):
            return (status := self.path.stat()).st_mtime_ns, status.st_size

    def _refresh(self) -> None:
        if (version := self._version()) != self._seen:
            self._file, self._rows = answers_in(self.path)
            drawn = sorted({_key(one): one for one in self._rows if one.answer}.items())[: self._size]
            self._sample, self._seen = dict(drawn), version

    def progress(self) -> tuple[str | None, int, int, int]:
        """The key of the next answer to judge; how many are judged, skipped and drawn. Skipped ones come last."""
        with self._lock:
            self._refresh()
            waiting = [key for key, one in self._sample.items() if one.correct is None]
            skipped = [key for key in self._skipped if key in waiting]
            following = next((key for key in waiting if key not in skipped), next(iter(skipped), None))
            return following, len(self._sample) - len(waiting), len(skipped), len(self._sample)

    def answer(self, key: str) -> Judgement:
        with self._lock:
            if key not in self._sample:
                raise ChangedElsewhere(f"That answer is no longer in {self.path}.")
            return self._sample[key]

    def judge(self, key: str, verdict: Verdict, correction: str = "") -> None:
        with self._lock:
            self._refresh()
            if (one := self.answer(key)).correct is not None and verdict != "undo":
                raise ChangedElsewhere("That answer was just judged elsewhere, and that judgement stays.")
            self._skipped.pop(key, None)
            if verdict == "skip":
                self._skipped[key] = None
                return
            correct = {"right": True, "wrong": False}.get(verdict)
            correction = correction.strip() if verdict == "wrong" else ""
            if correction.lower() not in ("", NO_ANSWER) and not self._holds(one, correction):
                raise DemurError("The text does not hold these words. Select them in it, or leave the box empty.")
            cells = {"correct": "" if correct is None else "yes" if correct else "no", "correction": correction}
            self._seen = None  # If writing fails, what is in memory is not what is on the disk.
            self._file.save(one.entry, cells)
            self._sample[key], self._seen = replace(one, correct=correct, correction=correction), self._version()

    def _holds(self, one: Judgement, quote: str) -> bool:
        """True if the whole text is not at hand, since the quote may stand in the rest."""
        path = self.file_of(one)
        whole = "\n".join(self._pages(path)) if path else self._whole_text(one)
        return not whole or " ".join(quote.lower().split()) in " ".join(whole.lower().split())

    def results(self) -> dict[Subject, Calibrated]:
        """So far. A skipped answer counts as wrong until it is judged, or skipping the hard ones would flatter."""
        with self._lock:
            reached = takewhile(
                lambda pair: pair[1].correct is not None or pair[0] in self._skipped, self._sample.items()
            )
            return certified(self._parts, self._rows, [one for _, one in reached], len(self._sample))

    def finish(self) -> Path:
        """Writes the calibrated reader, beside an earlier one if there is one."""
        with self._lock:
            self._refresh()
            if not (results := self.results()):
                raise DemurError("Nothing is judged yet.")
            made = [result.calibration for result in results.values()]
            if not self._written or self._written[1] != made:
                places = (self._out.with_name(self._out.name + f"-{n}" * (n > 1)) for n in count(1))
                free = next(
                    place for place in places if not place.exists() or (place.is_dir() and not any(place.iterdir()))
                )
                write_judged(self._parts, results, free)
                self._written = free, made
            return self._written[0]

    def file_of(self, one: Judgement) -> Path | None:
        """A file of answers may come from anyone, so only a document that holds the quote is ever shown."""
        paths = (Path(one.source), self.path.parent / one.source) if is_document(one.source) and one.source else ()
        for path in (path for path in paths if path.is_file()):
            if one.answer in self._page(path, one):
                return path
        return None

    def text_of(self, one: Judgement) -> str:
        """As much as can be found of the text that the answer stands in."""
        path = self.file_of(one)
        return self._page(path, one) if path else self._whole_text(one) or one.context or one.answer

    def _page(self, path: Path, one: Judgement) -> str:
        return "".join(self._pages(path)[(one.page or 1) - 1 :][:1])

    @staticmethod
    def _pages_of(path: Path) -> list[str]:
        try:
            with collecting_warnings():
                return extract(read_bytes(path, FILE_LIMIT), path.name).pages
        except DemurError:
            return []
