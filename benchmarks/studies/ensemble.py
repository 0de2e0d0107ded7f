"""The vote of tiny and the BiDAF and QANet readers that the other studies have left, against its best member."""

import sys

from matplotlib.figure import Figure

from benchmarks.common import table
from benchmarks.studies.drawing import panels
from benchmarks.studies.edits_and_mixing import ARMS
from benchmarks.studies.runs import Bench
from benchmarks.studies.scores import PUBLISHED_COLUMNS, answers, cells, labels
from demur.metrics import judge_all, summarise
from demur.readers.ensemble import vote
from demur.readers.folder import SHIPPED
from demur.tasks.combine import ranked

_CANDIDATES = [*(f"edits-and-mixing/{run}" for run in ("start", *ARMS)), "qanet/qanet-narrow"]


def study(bench: Bench) -> tuple[str, Figure]:
    dev, folders = bench.dev, [folder for name in _CANDIDATES if (folder := bench.folder.parent / name).exists()]
    if len(folders) < 2:
        sys.exit("A vote needs three readers. Run the studies edits-and-mixing and qanet first, with the same --out.")
    said = {model.name: answers(bench.guesses(model, dev)) for model in (SHIPPED["tiny"], *folders)}
    found = {name: judge_all(dev, texts) for name, texts in said.items()}
    scores = {name: summarise(one) for name, one in found.items()}
    members, best = ranked(list(scores.values())), max(scores, key=lambda name: scores[name]["f1"])
    found["ensemble"] = judge_all(dev, [texts[vote(texts, members)] for texts in zip(*said.values(), strict=True)])
    rows = [[name, *cells(dev, one, PUBLISHED_COLUMNS, found[best])] for name, one in found.items()]
    parts = [
        "In brackets: the difference from the best member, and its paired 95% interval.\n",
        table(["reader", *labels(PUBLISHED_COLUMNS)], rows),
    ]
    figure, [panel] = panels("The ensemble and its members")
    for name, score in (scores | {"ensemble": summarise(found["ensemble"])}).items():
        panel.plot(score["fpr"], score["f1"], "o", label=name)
    panel.set(xlabel="FPR", ylabel="F1")
    panel.legend()
    return "\n".join(parts), figure
