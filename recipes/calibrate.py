"""Calibrates a reader as the shipped ones are: on the mixture, with lower rates certified on SQuAD alone."""

import math
import pickle
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from msgspec.structs import replace

import demur
from benchmarks.common import RUNS, table
from demur.calibration.certification import Sample, binomial_bound, bound_at, certify, threshold_for
from demur.calibration.confidence import confidence_of
from demur.calibration.drift import profile_of
from demur.calibration.fitting import Judged, calibrate_on, judged, sample_of
from demur.calibration.record import Calibration
from demur.digests import digest
from demur.files import staged
from demur.readers.answering import read
from demur.readers.folder import copy_reader, write_manifest
from demur.readers.options import Options
from demur.readers.parts import Parts
from demur.retrieval.query import Regime
from demur.tasks.calibrate import Trial
from recipes import trials
from recipes.trials import SQUAD

PROMISED = {
    "base": {"paragraphs": 0.128, "documents": 0.095},
    "small": {"paragraphs": 0.128, "documents": 0.095},
    "tiny": {"paragraphs": 0.125, "documents": 0.15},
}
"""The lowest rates that programs have been able to ask each reader for. They must never be refused."""

_SQUAD_IN_THE_MIXTURE = 700
_NEVER = 1.000001


def read_once(parts: Parts, own: list[Trial], kept: Path) -> list[Judged]:
    """Reading takes most of the time, so its results are kept."""
    asked = (text for _, query in own for text in (query.question, *(one.text for one in query.passages)))
    path = kept / f"{digest(str(parts.manifest.files), *asked).hex()[:24]}.pickle"
    if not path.exists():
        readings = read(parts, (query for _, query in own), Options())
        kept.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps([judged(one, reading) for (one, _), reading in zip(own, readings, strict=True)]))
    return pickle.loads(path.read_bytes())


def promised_threshold(sample: Sample, rate: float) -> float:
    """A test for this one rate, from the strictest threshold that has answers enough to pass it.

    If even that fails, the reader declines everything at this rate, which cannot be wrong.
    """
    found = _NEVER
    for threshold in sample.candidates():
        given = sample.confidences >= threshold
        if binomial_bound(1.5 / given.sum(), sample.effective_size(given)) <= rate:
            if bound_at(sample, given) > rate:
                break
            found = threshold
    return found


def calibration_of(sets: dict[str, list[Judged]], words: int, promised: float) -> Calibration:
    if len(sets) == 1:
        result = calibrate_on(sets[SQUAD], words)
        thresholds = _down_to(promised, result.calibration.thresholds, result.sample)
        return replace(result.calibration, thresholds=thresholds)
    in_mixture = {one.context for one in trials.sample_of([one.example for one in sets[SQUAD]], _SQUAD_IN_THE_MIXTURE)}
    mixed = [one for name, own in sets.items() for one in own if name != SQUAD or one.example.context in in_mixture]
    result = calibrate_on(mixed, words)
    wide, unseen = result.calibration, [one for one in sets[SQUAD] if one.example.context not in result.fitted_on]
    sample = sample_of(unseen, wide.weights)
    narrow = _down_to(promised, certify(sample), sample)
    profiles = [profile_of(_confidences(wide, own)) for own in sets.values()]
    return replace(
        wide,
        narrow_thresholds=[(rate, threshold) for rate, threshold in narrow if rate < wide.lowest_rate],
        narrow_scope="questions like SQuAD's, on Wikipedia",
        profiles=wide.profiles + profiles,
    )


def _down_to(rate: float, thresholds: list[tuple[float, float]], sample: Sample) -> list[tuple[float, float]]:
    if threshold_for(thresholds, rate) is not None:
        return thresholds
    return [(rate, max([promised_threshold(sample, rate), *(one for _, one in thresholds)])), *thresholds]


def _confidences(calibration: Calibration, rows: list[Judged]) -> list[float]:
    return [confidence_of(calibration.weights, one.features) if one.features else 0 for one in rows]


def show(regime: str, calibration: Calibration, sets: dict[str, list[Judged]], floor: float) -> None:
    """Each set's error rate and yield. They include the questions that the calibrator was fitted on."""
    certified = calibration.narrow_thresholds + calibration.thresholds
    limits = {"no rate": floor}
    for rate in (0.3, 0.2, 0.15, 0.1):
        found = (threshold_for(thresholds, rate) for thresholds in (calibration.thresholds, certified))
        limits[f"at {rate}"] = next((threshold for threshold in found if threshold is not None), math.inf)
    rows = []
    for name, own in sets.items():
        confidences = np.array(_confidences(calibration, own))
        answers, right = (np.array([getattr(one, key) for one in own]) for key in ("answers", "right"))
        answerable, cells = sum(one.example.answerable for one in own), []
        for given in (answers & (confidences >= limit) for limit in limits.values()):
            cells.append(
                f"{(~right[given]).mean():.0%} wrong, yield {right[given].sum() / answerable:.2f}"
                if given.any()
                else ""
            )
        rows.append([name, f"{len(own):,}", *cells])
    print(f"{regime}: the lowest rate is {calibration.thresholds[0][0]}, or {calibration.lowest_rate} on SQuAD alone\n")
    print(table(["set", "questions", *limits], rows), flush=True)


def main(
    model: str,
    mixture: Annotated[Path, typer.Argument(help="The mixture.toml that recipes.mixture wrote.")],
    out: Path,
    name: Annotated[str, typer.Option(help="Which shipped reader it is to be.")],
    floors: Annotated[tuple[float, float], typer.Option(help="On paragraphs, and on documents.")] = (0, 0),
    squad_only: bool = False,
    of_squad: Annotated[tuple[int, int], typer.Option(help="Questions on paragraphs, and on documents.")] = (
        8000,
        8000,
    ),
) -> None:
    parts, sets = demur.load(model).parts, trials.held_out_of(mixture)
    asked: dict[Regime, dict[str, list[Trial]]] = {
        "paragraphs": trials.on_paragraphs(sets | {SQUAD: trials.sample_of(sets[SQUAD], of_squad[0])}),
        "documents": trials.on_documents(sets, mixture, of_squad[1]),
    }
    calibrations, least = {}, dict(zip(asked, floors, strict=True))
    for regime, by_set in asked.items():
        wanted = {SQUAD: by_set[SQUAD]} if squad_only else by_set
        read_sets = {one: read_once(parts, own, RUNS / "judged") for one, own in wanted.items()}
        calibrations[regime] = calibration_of(read_sets, parts.manifest.max_answer_words, PROMISED[name][regime])
        show(regime, calibrations[regime], read_sets, least[regime])
    with staged(out) as folder:
        copy_reader(parts.folder, folder)
        changes = {"name": name, "calibration": calibrations, "floors": least, "english_only": True}
        write_manifest(folder, replace(parts.manifest, **changes))


if __name__ == "__main__":
    typer.run(main)
