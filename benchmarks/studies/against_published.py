"""Finished runs beside the published figures: each run, what the edits gain, and the ensemble."""

from collections.abc import Mapping

from matplotlib.figure import Figure

from benchmarks.common import table
from benchmarks.studies.drawing import draw_validation, panels
from benchmarks.studies.runs import Guess, Trained, hardware
from benchmarks.studies.scores import FORCED, PUBLISHED_COLUMNS, answers, cells, labels, outcomes, threshold_at
from demur.labels.example import Example
from demur.metrics import judge_all, summarise
from demur.readers.ensemble import vote
from demur.report.intervals import intervals, sampling_units
from demur.tasks.combine import ranked

DEV_ARTICLES = {
    "1973_oil_crisis",
    "Computational_complexity_theory",
    "European_Union_law",
    "Force",
    "French_and_Indian_War",
    "Harvard_University",
    "Huguenot",
    "Immune_system",
    "Imperialism",
    "Islamism",
    "Normans",
    "Packet_switching",
    "Scottish_Parliament",
    "Steam_engine",
    "Warsaw",
    "Yuan_dynasty",
}
"""The part of the official dev set that the published figures are on."""

MIXING_STUDY = {
    "qanet-large+edits": (67.52, 70.80, 0.24),
    "qanet-semi-w": (67.08, 69.87, 0.20),
    "qanet-relative+edits": (65.81, 69.33, 0.26),
    "qanet-semi": (66.45, 68.75, 0.18),
    "qanet-relative": (64.40, 68.25, 0.30),
    "qanet-large": (64.69, 68.18, 0.30),
    "qanet-absolute+edits": (64.87, 67.80, 0.23),
    "qanet-absolute": (63.17, 66.86, 0.33),
    "bidaf-char+edits": (62.52, 65.76, 0.32),
    "bidaf-char-attn+edits": (62.49, 65.47, 0.33),
    "bidaf-char-attn": (60.64, 64.09, 0.39),
    "bidaf+edits": (60.94, 63.88, 0.35),
    "bidaf-char": (59.82, 63.17, 0.41),
    "bidaf": (57.90, 61.44, 0.44),
}
"""EM, F1 and FPR, best first. A run's name is its recipe's, with "+edits" where those are turned on."""

COMPARISON_STUDY = {
    "bidaf-char-gru": (57.57,),
    "bidaf-selfmatch": (58.74,),
    "bidaf-char-selfmatch": (58.42,),
    "qanet-8head": (52.19, 52.19),
}
"""EM, and F1 where the study gives it."""


def report(dev: list[Example], results: Mapping[str, Trained], voters: Mapping[str, list[Guess]]) -> tuple[str, Figure]:
    parts = [
        runs_table(dev, results),
        "In brackets: the difference from the plain run, or the best member, and its paired 95% interval.\n",
        edits_table(dev, {name: one.guesses["dev"] for name, one in results.items()}),
        ensemble_table(dev, voters),
        hardware(results),
    ]
    figure, row = panels("Validation loss", "Validation F1", "F1 when made to answer")
    for panel, metric in zip(row, ("loss", "f1", "forced_f1"), strict=True):
        draw_validation(panel, results, metric)
    return "\n".join(parts), figure


def runs_table(dev: list[Example], results: Mapping[str, Trained]) -> str:
    """Each run is scored at its end. Its best validation shows what stopping earlier would have gained."""
    rows = []
    for name, one in results.items():
        found, trained_on = outcomes(dev, one.guesses["dev"]), one.manifest.trained_on
        low, high = intervals(found, sampling_units(dev)[1])["f1"] or (0, 100)
        exact, f1, fpr = cells(dev, found, ["exact", "f1", "fpr"])
        validations = [point["f1"] for point in one.manifest.curves["validation"]]
        rows.append(
            {
                "run": name,
                "published EM, F1, FPR": ", ".join(f"{x:.2f}" for x in (MIXING_STUDY | COMPARISON_STUDY)[name]),
                "examples": f"{trained_on['examples_seen']:,}",
                "EM": exact,
                "F1 (95%)": f"{f1} ({low:.1f} to {high:.1f})",
                "FPR": fpr,
                "F1, made to answer": cells(dev, outcomes(dev, one.guesses["dev"], FORCED), ["HasAns_f1"])[0],
                "validation F1: last, best": f"{validations[-1]:.1f}, {max(validations):.1f}",
                "parameters": f"{trained_on['parameters'] / 1e6:.2f}M",
                "restarts": one.restarts,
            }
        )
    return table(list(rows[0]), [list(row.values()) for row in rows])


def edits_table(dev: list[Example], guesses: Mapping[str, list[Guess]]) -> str:
    """Remove makes more questions unanswerable, which alone lowers FPR. The last two columns take that out."""
    rows = []
    for name in (name for name in guesses if f"{name}+edits" in guesses):
        plain, edited = guesses[name], guesses[f"{name}+edits"]
        own = outcomes(dev, edited)
        plain_at_that_fpr = outcomes(dev, plain, threshold_at(dev, plain, summarise(own)["fpr"] or 0))
        rows.append(
            [
                f"{name}+edits",
                *cells(dev, own, ["f1", "fpr"], outcomes(dev, plain)),
                *cells(dev, own, ["f1"], plain_at_that_fpr),
                *cells(dev, outcomes(dev, edited, FORCED), ["HasAns_f1"], outcomes(dev, plain, FORCED)),
            ]
        )
    return table(["the edits", "F1", "FPR", "F1, against plain at the same FPR", "F1, made to answer"], rows)


def ensemble_table(dev: list[Example], guesses: Mapping[str, list[Guess]]) -> str:
    """All vote, and then those that do better than declining everything, since the others mostly vote for that."""
    said = {name: answers(own) for name, own in guesses.items()}
    found = {name: judge_all(dev, texts) for name, texts in said.items()}
    scores, floor = {name: summarise(one) for name, one in found.items()}, summarise(judge_all(dev, [None] * len(dev)))
    best, able = max(scores, key=lambda name: scores[name]["f1"]), [n for n in scores if scores[n]["f1"] > floor["f1"]]
    rows = [[best, *cells(dev, found[best], PUBLISHED_COLUMNS)]]
    for names in [list(scores), able] if 1 < len(able) < len(scores) else [list(scores)]:
        members, ballots = ranked([scores[name] for name in names]), zip(*(said[name] for name in names), strict=True)
        voted = judge_all(dev, [texts[vote(texts, members)] for texts in ballots])
        rows.append([f"the vote of {', '.join(names)}", *cells(dev, voted, PUBLISHED_COLUMNS, found[best])])
    return table(["the ensemble", *labels(PUBLISHED_COLUMNS)], rows)
