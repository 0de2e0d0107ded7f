"""The vote of the BiDAF and QANet readers that the other studies left, against its best member."""

import sys

from matplotlib.figure import Figure

from benchmarks.common import table
from benchmarks.studies.drawing import panels
from benchmarks.studies.edits_and_mixing import ARMS
from benchmarks.studies.runs import Bench
from benchmarks.studies.scores import PUBLISHED_COLUMNS, answers, cells, labels
from demur.metrics import judge_all, summarise
from demur.reading.ensembling import ranked
from demur.reading.voting import vote

_MEMBERS = [*(f"edits-and-mixing/{arm}" for arm in ARMS), "qanet/qanet-narrow"]


def study(bench: Bench) -> tuple[str, Figure]:
    dev, folders = bench.dev, [bench.folder.parent / member for member in _MEMBERS]
    if missing := [folder for folder in folders if not folder.exists()]:
        sys.exit(f"{missing[0]} is missing. Run the study {missing[0].parent.name} first.")
    said = {folder.name: answers(bench.guesses(folder, dev)) for folder in folders}
    found = {name: judge_all(dev, texts) for name, texts in said.items()}
    scores = {name: summarise(one) for name, one in found.items()}
    members, best = ranked(list(scores.values())), max(scores, key=lambda name: scores[name]["f1"])
    found["ensemble"] = judge_all(dev, [texts[vote(texts, members)] for texts in zip(*said.values(), strict=True)])
    rows = [[name, *cells(dev, found[name], PUBLISHED_COLUMNS, found[best])] for name in (best, "ensemble")]
    parts = [
        f"Members: {', '.join(said)}. In brackets: the difference from the best, and its paired 95% interval.\n",
        table(["reader", *labels(PUBLISHED_COLUMNS)], rows),
    ]
    figure, [panel] = panels("The ensemble and its members")
    for name, score in (scores | {"ensemble": summarise(found["ensemble"])}).items():
        panel.plot(score["fpr"], score["f1"], "o", label=name)
    panel.set(xlabel="FPR", ylabel="F1")
    panel.legend()
    return "\n".join(parts), figure
