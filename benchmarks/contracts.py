"""`extract` on labelled contracts, beside a loop over `ask`."""

import json
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer
from dateutil import parser

import demur
from benchmarks.common import Stopwatch, machine, table
from demur.answering.names import is_same
from demur.metrics import WRONG_BELOW_F1, normalise, token_f1
from demur.values.finding import values_in

FIELDS: dict[str, dict[str, Any]] = {
    "title": {"question": "What is the title of the agreement?"},
    "parties": {"question": "Who are the parties to the agreement?", "many": True},
    "agreement_date": {"question": "What is the date of the agreement?", "type": "date"},
    "governing_law": {"question": "Which law governs the agreement?"},
    "renewal_term": {"question": "How long is each renewal term?", "type": "duration"},
    "notice_to_end_renewal": {"question": "How much notice is needed to stop the renewal?", "type": "duration"},
}
Rows = list[dict[str, Any]]


def is_right(answer: str, spans: list[str]) -> bool:
    """It stands in a labelled span, or matches one."""
    said = normalise(answer)
    return any(f" {said} " in f" {gold} " or token_f1(said, gold) >= WRONG_BELOW_F1 for gold in map(normalise, spans))


def value_agrees(row: dict[str, Any], labelled: str) -> bool | None:
    """None where the label holds no value to compare."""
    if FIELDS[row["field"]].get("type") == "date":
        whole = re.findall(r"\d+/\d+/\d+", labelled)
        return row["value"] in [parser.parse(one).date().isoformat() for one in whole] if whole else None
    values = [_same_length(one.value) for one in values_in(labelled, "duration")]
    return _same_length(row["value"]) in values if values else None


def _same_length(value: str | None) -> str | None:
    return re.sub(r"^P(\d+)Y$", lambda years: f"P{12 * int(years[1])}M", value) if value else None


def tally(rows: Rows, gold: dict[str, Any], counts: Counter[str], show: bool) -> None:
    for name in FIELDS:
        given = [row for row in rows if row["field"] == name and row["answer"]]
        if name == "parties":
            parties = parties_in(gold)
            found = {party for party in parties for row in given if is_party(row["answer"], party)}
            counts.update({"parties": len(parties), "parties given": len(given), "parties found": len(found)})
            faultless = len(found) == len(parties) == len(given)
        else:
            faultless = is_right(given[0]["answer"], gold[name]) if given else not gold[name]
            outcome = {"present": bool(gold[name]), "given": bool(given), "right": bool(given) and faultless}
            counts.update({f"{name} {key}": int(value) for key, value in outcome.items()})
            if outcome["right"] and "type" in FIELDS[name] and "value" in given[0]:
                agrees = value_agrees(given[0], gold["values"][name] or "")
                counts[f"value {agrees}"] += 1
                faultless = agrees is not False
        if show and not faultless:
            print(f"{gold['file']}, {name}: {[row['answer'] for row in given]}; labelled {gold['values'][name]!r}")


def parties_in(gold: dict[str, Any]) -> list[str]:
    return [re.sub(r"\(.*", "", one).strip() for one in gold["values"]["parties"].split(";") if one.strip()]


def is_party(answer: str, party: str) -> bool:
    return is_same(answer, party) or token_f1(normalise(answer), normalise(party)) >= WRONG_BELOW_F1


def column(counts: Counter[str], seconds: float, files: int) -> dict[str, str]:
    single = [name for name in FIELDS if name != "parties"]
    right, present, given = (sum(counts[f"{name} {key}"] for name in single) for key in ("right", "present", "given"))
    compared = counts["value True"] + counts["value False"]
    return {
        name: "{} / {} / {}".format(*(counts[f"{name} {key}"] for key in ("right", "given", "present")))
        for name in single
    } | {
        "right, of the fields present": f"{right / present:.0%}",
        "right, of the answers given": f"{right / max(1, given):.0%}",
        "F1 over the parties": f"{200 * counts['parties found'] / (counts['parties'] + counts['parties given']):.0f}",
        "values that agree": f"{counts['value True']} of {compared}" if compared else "",
        "seconds for a contract": f"{seconds / files:.1f}",
    }


def main(
    folder: Annotated[Path, typer.Argument(help="Holds documents/, and gold.jsonl with CUAD's labels for each file.")],
    model: str | None = None,
    loop: Annotated[bool, typer.Option(help="Also asks each question with `ask`.")] = True,
    show: Annotated[bool, typer.Option(help="Lists what extract gets wrong.")] = False,
) -> None:
    """Prints, for each field, how many answers are right / given / present."""
    reader, golds = (
        demur.load(model),
        [json.loads(line) for line in (folder / "gold.jsonl").read_text("utf-8").splitlines()],
    )

    def by_asking(documents: demur.Documents) -> Rows:
        answers = reader.ask_many((field["question"], documents) for field in FIELDS.values())
        return [{"field": name, "answer": answer.text} for name, answer in zip(FIELDS, answers, strict=True)]

    ways: dict[str, Callable[[demur.Documents], Rows]] = {
        "extract": lambda documents: reader.extract(FIELDS, documents)
    }
    columns = {}
    for name, way in (ways | ({"six calls of ask": by_asking} if loop else {})).items():
        counts = Counter[str]()
        with Stopwatch() as watch:
            for gold in golds:
                tally(
                    way(demur.Documents(folder / "documents" / gold["file"])), gold, counts, show and name == "extract"
                )
        columns[name] = column(counts, watch.seconds, len(golds))
    print(f"{machine()}\n")
    rows = [[label, *(one[label] for one in columns.values())] for label in columns["extract"]]
    print(table([f"{len(golds)} contracts", *columns], rows))


if __name__ == "__main__":
    typer.run(main)
