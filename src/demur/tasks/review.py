"""Judging a random sample of a file's answers, one at a time, until a rate is certified."""

import os
import threading
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import Literal

import msgspec

from demur.calibration.fitting import Calibrated
from demur.digests import checksum, digest
from demur.errors import DemurError, tell
from demur.files import reading
from demur.labels.judged.answer_files import AnswerFile, open_answers
from demur.labels.judged.judgements import NO_ANSWER, Judgement, judgements_in
from demur.readers.folder import MANIFEST, read_manifest, write_manifest
from demur.readers.parts import Parts
from demur.retrieval.scope import Scope
from demur.saving import locked, require_free_folder, require_writable, set_aside
from demur.tasks.evidence import Evidence
from demur.tasks.judged import Subject, certified, judged_manifest, require_own_answers, write_copy

_LEAST_SHARE_SEEN = 0.8

Verdict = Literal["right", "wrong", "skip"]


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


def _verdict_of(one: Judgement) -> Verdict | None:
    return "skip" if one.skipped else None if one.correct is None else "right" if one.correct else "wrong"


class Review:
    """The file is the only state: each judgement and each skip is written into it before the next answer is shown."""

    def __init__(self, path: Path, parts: Parts, size: int, out: Path, documents: Scope | None = None) -> None:
        self.path, self._parts, self._size, self._out = path, parts, size, out
        self._lock, self._skips, self._seen = threading.RLock(), list[str](), ""
        self._refresh()
        self.evidence = Evidence(path, self._rows, documents or Scope())
        require_own_answers(parts, self._rows, path)
        require_writable(path)
        require_writable(out)
        if not (out / MANIFEST).is_file():
            require_free_folder(out)
        elif out.samefile(parts.folder):
            raise DemurError(f"{out} is the reader that answered, and would be lost. Choose another --out.")

    def _refresh(self) -> None:
        if (version := checksum(self.path)) != self._seen:
            self._file, self._rows = answers_in(self.path)
            drawn = sorted({_key(one): one for one in self._rows if one.answer}.items())[: self._size]
            self._sample, self._seen = dict(drawn), version

    def progress(self) -> tuple[str | None, int, int, int]:
        """The key of the next answer to judge; how many are judged, skipped and drawn. Skipped ones come last."""
        with self._lock:
            self._refresh()
            waiting = [key for key, one in self._sample.items() if one.correct is None]
            turns = {key: 0 for key in waiting if self._sample[key].skipped}
            turns |= {key: turn for turn, key in enumerate(self._skips, 1) if key in turns}
            following = min(waiting, key=lambda key: turns.get(key, -1), default=None)
            return following, len(self._sample) - len(waiting), len(turns), len(self._sample)

    def answer(self, key: str) -> Judgement:
        with self._lock:
            if key not in self._sample:
                raise ChangedElsewhere(f"That answer is no longer in {self.path}.")
            return self._sample[key]

    def judge(self, key: str, verdict: Verdict, correction: str = "") -> None:
        correction = correction.strip() if verdict == "wrong" else ""
        is_quote = correction.lower() not in ("", NO_ANSWER)
        source = self.evidence.source_of_correction(self.answer(key), correction) if is_quote else ""
        self._change(key, (None, "skip"), verdict, correction, source)
        self._skips += [key] * (verdict == "skip")

    def undo(self, key: str, verdict: Verdict) -> None:
        """Takes back that verdict, and no other that has been given since."""
        self._change(key, (verdict,), None, "", "")

    def _change(
        self, key: str, expected: Sequence[Verdict | None], verdict: Verdict | None, correction: str, source: str
    ) -> None:
        with self._lock, reading(self.path), locked(self.path):
            self._refresh()
            if _verdict_of(one := self.answer(key)) not in expected:
                raise ChangedElsewhere("That answer was just judged elsewhere, and that judgement stays.")
            correct, skipped = {"right": True, "wrong": False}.get(verdict or ""), verdict == "skip"
            cells = {"correct": "" if correct is None else "yes" if correct else "no", "correction": correction}
            cells |= {"skipped": "yes" * skipped} if skipped or one.skipped else {}
            cells |= {"correction_source": source} if source or one.correction_source else {}
            self._seen = ""  # If writing fails, what is in memory is not what is on the disk.
            saved = self._file.save(one.entry, cells)
            changed = replace(one, correct=correct, correction=correction, skipped=skipped, correction_source=source)
            self._sample[key], self._seen = changed, saved

    def results(self) -> dict[Subject, Calibrated]:
        """So far. A skipped answer counts as wrong until it is judged, or skipping the hard ones would flatter.

        So does a gap among the judged ones. Judgements that lie far ahead count once the review reaches them.
        """
        with self._lock:
            self._refresh()
            sample = list(self._sample.values())
            seen = [bool(_verdict_of(one)) for one in sample]
            ends = (
                end
                for end, count in enumerate(accumulate(seen), 1)
                if seen[end - 1] and count >= _LEAST_SHARE_SEEN * end
            )
            return certified(self._parts, self._rows, sample[: max(ends, default=0)], len(sample))

    def _mark(self) -> str:
        """It tells this review from any other, also after the file and its reader have moved together."""
        path, out = self.path.resolve(), self._out.resolve()
        place = os.path.relpath(path, out) if path.anchor == out.anchor else str(path)
        return digest(place, *sorted(_key(one) for one in self._rows if one.answer)).hex()[:16]

    def finish(self) -> Path:
        """Writes the calibrated reader, or brings this review's up to date. Any other is kept beside it."""
        with self._lock, reading(self.path), locked(self.path):
            if not (results := self.results()):
                raise DemurError("Nothing is judged yet.")
            out, manifest = self._out, judged_manifest(self._parts, results)
            manifest = msgspec.structs.replace(manifest, reviewed=self._mark())
            if out.exists() and any(out.iterdir()):
                earlier = read_manifest(out)
                if earlier.files == manifest.files and earlier.reviewed == manifest.reviewed:
                    write_manifest(out, manifest)
                    return out
                if earlier == msgspec.structs.replace(manifest, reviewed=None):
                    return out
                tell(f"{out} held another reader. It is kept as {set_aside(out, 'earlier')}.")
            write_copy(self._parts, manifest, out)
            return out
