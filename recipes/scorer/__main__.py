"""Fits a reader's scorer, certifies its error rates, and reports each set with that set left out of the fit."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import tee
from pathlib import Path
from typing import Annotated

import msgspec
import typer
from msgspec.structs import replace

from benchmarks.common import table
from demur.answering.deciding import spans_needed
from demur.answering.features.table import table_of
from demur.answering.options import Options
from demur.answering.scorer import Scorer
from demur.calibration.certification import threshold_for
from demur.calibration.record import Calibration
from demur.errors import DemurWarning
from demur.readers.folder import copy_reader, write_manifest
from demur.readers.parts import Parts
from demur.saving import staged
from recipes.scorer import folders, forms, generated, held_out, traps
from recipes.scorer.belief import Case, thinned
from recipes.scorer.certifying import calibration_of
from recipes.scorer.fitting import Result, fit_scorer, results_of
from recipes.scorer.remembered import remembering
from recipes.scorer.trials import Trial, merits_of

_GENERATED = 300
_RATES = (0.3, 0.2)

Sets = dict[str, Callable[[], Iterable[Trial]]]


def cases_of(parts: Parts, trials: Iterable[Trial]) -> list[Case]:
    ahead, behind = tee(trials)
    asked = ((query, spans_needed(one.request.field, Options())) for one in ahead for query in one.request.queries)
    readings, cases = parts.finder.read(asked, parts.manifest.max_answer_words), []
    for trial in behind:
        found = table_of(trial.request.field, [next(readings) for _ in trial.request.queries], None)
        cases.append(Case(example=trial.example, table=found, merits=merits_of(trial, found.candidates)))
    return cases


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
    of_squad: Annotated[int, typer.Option(help="How many of SQuAD's dev questions to ask.")] = 3000,
    short_texts: Annotated[bool, typer.Option(help="Else its network answers those, at the rates that it has.")] = True,
    left_out: Annotated[bool, typer.Option(help="Also fits without each set in turn, and reports that set.")] = True,
) -> None:
    """The network reads each window once. Its logits stay in runs/, so a second run takes only the fitting."""
    warnings.simplefilter("ignore", DemurWarning)
    parts, sets = remembering(model), held_out.held_out_of(mixture)
    squad = held_out.sample_of(sets.pop(held_out.SQUAD), of_squad)
    on_folders = {
        name: cases_of(parts, folders.on_folder(*paths))
        for name, paths in folders.folders(data, mixture.parent / "packages").items()
    }
    on_fields = {
        "contracts": cases_of(parts, forms.on_contracts(data / "contracts")),
        "receipts": cases_of(parts, forms.on_receipts(data / "receipts")),
    }
    on_paragraphs = {
        held_out.SQUAD: cases_of(parts, held_out.on_paragraphs(squad, edited=False)),
        "mixture": [
            case for own in sets.values() for case in cases_of(parts, held_out.on_paragraphs(own, edited=True))
        ],
    }
    others = {
        "generated forms": cases_of(parts, generated.on_forms(3 * _GENERATED)),
        "generated tables": cases_of(parts, generated.on_tables(_GENERATED)),
        "generated rows": cases_of(parts, generated.on_rows(_GENERATED)),
        "invented files": cases_of(parts, held_out.in_invented_documents(sets["documents"])),
        "changelogs": cases_of(parts, traps.beside_a_changelog(sets["documents"])),
        "strangers": cases_of(parts, traps.about_a_stranger(sets["documents"])),
        "off the topic": cases_of(parts, traps.off_the_topic(sets["whole"] + sets["documents"], _GENERATED // 2)),
        "typed": cases_of(parts, held_out.with_types(squad)),
        "many": cases_of(parts, held_out.with_many(squad + sets["lists"] + sets["documents"], _GENERATED // 2)),
    }
    # Half of the paragraphs take no part in the fit, and certify.
    halves = {name: held_out.halved(own) for name, own in on_paragraphs.items()}
    cases = on_folders | on_fields | others | {name: fitting for name, (fitting, _) in halves.items()}
    scorer = replace(fit_scorer(list(cases.values())), floor=floors[1])
    if out.suffix == ".json":
        out.write_bytes(msgspec.json.format(msgspec.json.encode(scorer), indent=1) + b"\n")
        return
    words = parts.manifest.max_answer_words
    short = {name: results_of(scorer, certifying) for name, (_, certifying) in halves.items()}
    fitted = {name: results_of(scorer, own) for name, own in (on_folders | on_fields).items()}
    calibrations = {
        "paragraphs": calibration_of(scorer, short | {"receipts": fitted["receipts"]}, words),
        "documents": calibration_of(scorer, fitted, words),
    }
    show("held out", short, floors[0], calibrations["paragraphs"])
    show("in the fit", fitted, floors[1], calibrations["documents"])
    print(", ".join(f"the lowest rate on {regime} is {one.lowest_rate}" for regime, one in calibrations.items()))
    changes = {"scorer": scorer, "scores_short_texts": short_texts, "english_only": True}
    if short_texts:
        changes |= {"calibration": calibrations, "floors": {"paragraphs": floors[0]}}
    else:
        changes |= {"calibration": parts.manifest.calibration | {"documents": calibrations["documents"]}}
    write_reader(parts, out, name=name or parts.manifest.name, **changes)
    if left_out:
        scorers = left_out_in_turn(cases, scorer, fitted)
        unseen = {name: results_of(own, cases[name]) for name, own in scorers.items()}
        show("left out of the fit", unseen, floors[1], calibrations["documents"])
        without = changes | {"scorer": scorers["receipts"], "calibration": {}}
        write_reader(parts, out.with_name(f"{out.name}-without-receipts"), **without)


if __name__ == "__main__":
    typer.run(main)
