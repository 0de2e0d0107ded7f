"""What `demur train adapt` makes of twenty corrected receipts."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

import demur
from benchmarks.common import DEMUR, Dev, machine, questions, run
from benchmarks.receipts import Folder, golds_in, is_exact, scores_of
from demur.metrics import judge_all, summarise

_CORRECTED, _OF_DEV = 20, 1000


def main(folder: Folder, dev: Dev, model: str = "base", keep: Path | None = None) -> None:
    """The last twenty receipts' labels stand in for a person's corrections. `keep` names a folder for the reader."""
    golds = {gold["file"]: gold for gold in golds_in(folder)[-_CORRECTED:]}
    with TemporaryDirectory() as scratch:
        table, out = Path(scratch, "table.jsonl"), keep or Path(scratch, "adapted")
        files = [folder / "documents" / name for name in golds]
        run(*DEMUR, "extract", folder / "fields.toml", *files, "--model", model, "--out", table)
        rows = list(map(json.loads, table.read_text("utf-8").splitlines()))
        for row in rows:
            labels = golds[Path(row["source"]).name][row["field"]]
            row["correct"] = is_exact(row["answer"] or "", labels)
            row["correction"] = None if row["correct"] else labels[0]
        table.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
        done = run(*DEMUR, "train", "adapt", "--init", model, "--train", table, "--out", out)
        print(f"{machine()}\n\nAdapting took {done.seconds / 60:.1f} minutes.", flush=True)
        examples = questions(dev, _OF_DEV)
        for name, reader in (("Before", demur.load(model)), ("After", demur.load(out))):
            answers = reader.ask_many((one.question, one.context) for one in examples)
            scores = summarise(judge_all(examples, [one.text for one in answers]))
            print(f"\n{name}: F1 {scores['f1']:.1f} and an FPR of {scores['fpr']:.2f} on {len(examples):,} of DEV.\n")
            print(scores_of(reader, folder), flush=True)


if __name__ == "__main__":
    typer.run(main)
