"""Fits a reader's scorer, certifies its error rates, and reports each set with that set left out of the fit."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated

import msgspec
import typer
from msgspec.structs import replace

from benchmarks.common import table
from demur.answering.scorer import Scorer
from demur.calibration.certification import threshold_for
from demur.calibration.record import Calibration
from demur.errors import DemurWarning
from demur.readers.folder import copy_reader, write_manifest
from demur.readers.parts import Parts
from demur.saving import staged
from recipes.scorer.belief import Case, thinned
from recipes.scorer.certifying import calibration_of
from recipes.scorer.fitting import Result, fit_scorer, results_of
from recipes.scorer.gathering import gathered
from recipes.scorer.remembered import remembering

_RATES = (0.3, 0.2)


def left_out_in_turn(cases: Mapping[str, list[Case]], whole: Scorer, names: Iterable[str]) -> dict[str, Scorer]:
    """For each of the sets, a scorer that was fitted without it."""
    few = {name: [thinned(one, whole.belief) for one in own] for name, own in cases.items()}
    fitted = {name: fit_scorer([own for other, own in few.items() if other != name], whole) for name in names}
    return {name: replace(scorer, floor=whole.floor) for name, scorer in fitted.items()}


def write_reader(parts: Parts, out: Path, **changes: object) -> None:
    with staged(out) as folder:
        copy_reader(parts.folder, folder)
        write_manifest(folder, replace(parts.manifest, **changes))


def show(title: str, results: Mapping[str, Sequence[Result]], floor: float, calibration: Calibration) -> None:
    limits = {"made to answer": 0.0, "no rate": floor}
    limits |= {f"at {rate}": threshold_for(calibration.thresholds, rate) or 2.0 for rate in _RATES}
    rows = []
    for name, own in results.items():
        given = ([one.right for one in own if one.quote and one.confidence >= limit] for limit in limits.values())
        answerable = sum(one.example.answerable for one in own)
        rows.append([name, len(own), answerable, *(f"{sum(some)}, {len(some) - sum(some)}" for some in given)])
    print(table([f"{title}: right, wrong", "questions", "answerable", *limits], rows), flush=True)


def main(
    model: str,
    data: Annotated[Path, typer.Argument(help="The public sets. README.md beside this file lists them.")],
    mixture: Annotated[Path, typer.Argument(help="The mixture.toml that recipes.mixture wrote.")],
    out: Annotated[Path, typer.Argument(help="The new reader's folder. A .json file gets the scorer alone.")],
    name: Annotated[str | None, typer.Option(help="Which shipped reader it is to be.")] = None,
    floors: Annotated[tuple[float, float], typer.Option(help="On paragraphs, and on documents.")] = (0.4, 0.4),
    short_texts: Annotated[bool, typer.Option(help="Else its network answers those, at the rates that it has.")] = True,
    left_out: Annotated[bool, typer.Option(help="Also fits without each set in turn, and reports that set.")] = True,
) -> None:
    """The network reads each window once. Its logits stay in runs/, so a second run takes only the fitting."""
    warnings.simplefilter("ignore", DemurWarning)
    parts = remembering(model)
    folders, fields, others, certifying = gathered(parts, data, mixture, short_texts)
    cases = folders | fields | others
    scorer = replace(fit_scorer(list(cases.values())), floor=floors[1])
    if out.suffix == ".json":
        out.write_bytes(msgspec.json.format(msgspec.json.encode(scorer), indent=1) + b"\n")
        return
    words = parts.manifest.max_answer_words
    short, on_folders, on_fields = (
        {name: results_of(scorer, own) for name, own in sets.items()} for sets in (certifying, folders, fields)
    )
    fitted = on_folders | on_fields
    calibrations = {"documents": calibration_of(scorer, on_folders, on_fields, words)}
    changes = {"scorer": scorer, "scores_short_texts": short_texts, "english_only": True}
    if short_texts:
        calibrations["paragraphs"] = calibration_of(scorer, short, {"receipts": on_fields["receipts"]}, words)
        changes["floors"] = {"paragraphs": floors[0]}
        show("held out", short, floors[0], calibrations["paragraphs"])
    show("in the fit", fitted, floors[1], calibrations["documents"])
    print(", ".join(f"the lowest rate on {regime} is {one.lowest_rate}" for regime, one in calibrations.items()))
    changes["calibration"] = parts.manifest.calibration | calibrations
    write_reader(parts, out, name=name or parts.manifest.name, **changes)
    if left_out:
        scorers = left_out_in_turn(cases, scorer, fitted)
        unseen = {name: results_of(own, cases[name]) for name, own in scorers.items()}
        show("left out of the fit", unseen, floors[1], calibrations["documents"])
        without = changes | {"scorer": scorers["receipts"], "calibration": {}}
        write_reader(parts, out.with_name(f"{out.name}-without-receipts"), **without)


if __name__ == "__main__":
    typer.run(main)
