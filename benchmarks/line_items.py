"""Line items of made-up invoices. No network and no scorer was fitted on these tables, or on their words."""

import html
import io
from collections import Counter
from collections.abc import Callable, Sequence
from random import Random
from typing import Annotated

import docx
import typer

import demur
from benchmarks.common import table
from benchmarks.printing import as_pdf
from demur.augment.generated.page import Grid, Part, as_text

COLUMNS = {
    "name": "What is the item?",
    "quantity": {"question": "How many?", "type": "number"},
    "price": {"question": "What is the unit price?", "type": "money"},
    "amount": {"question": "What is the line's total?", "type": "money"},
}
_HEADERS = {
    "name": ("Description of goods", "Designation", "Supply", "Product name", "Description", "Goods / services"),
    "quantity": ("Qnty", "Number", "Quantity", "Pieces", "Qty shipped"),
    "price": ("Price each", "Unit rate", "List price", "Per item", "Unit price"),
    "amount": ("Extended", "Total (net)", "Line value", "Amount", "Row total"),
    "number": ("Nr", "Row"),
    "code": ("Stock no.", "Our code"),
    "tax": ("VAT", "Tax rate"),
}
_ORDERS = (
    "name quantity price amount",
    "number name quantity price amount",
    "quantity name price amount",
    "code name price quantity amount",
    "number code name quantity price tax amount",
    "name price quantity tax amount",
)
_THINGS = (
    "Garden hose|Birch plywood|Desk lamp|Coffee beans|Server rental|Window seal|Total Care wax|Floor tiles|Freight"
)
_DETAILS = ("", "", "", ", 25 m", " 12 mm", ", matt white, supplied with all fittings and a guarantee of 2 years")

Record = dict[str, str]


def invoice(random: Random) -> tuple[list[Part], list[Record]]:
    """A fifth are longer than a page. The sums stand in the table, or under it."""
    order, records, cents = random.choice(_ORDERS).split(), [], 0
    for number in range(1, 1 + (random.randint(45, 70) if random.random() < 0.2 else random.randint(1, 8))):
        quantity, price = random.choice((1, 1, 2, 3, 6, 10, 24)), random.randrange(150, 40_000)
        cents += quantity * price
        name = random.choice(_THINGS.split("|")) + random.choice(_DETAILS)
        figures = {"quantity": str(quantity), "price": f"{price / 100:.2f}", "amount": f"{quantity * price / 100:.2f}"}
        records.append({"name": name, "number": str(number), "code": f"K{random.randrange(10**4, 10**5)}"} | figures)
    rows = [
        [random.choice(_HEADERS[key]) for key in order],
        *([one.get(key, "20%") for key in order] for one in records),
    ]
    sums = [
        (label, f"{cents * share / 100:.2f}")
        for label, share in (("Subtotal", 1), ("VAT 20%", 0.2), ("Total due", 1.2))
    ]
    below: list[Part] = [Grid(sums, has_header=False)] if random.random() < 0.5 else ["\n".join(map(": ".join, sums))]
    if random.random() < 0.5:
        at, below = random.choice((order.index("name"), len(order) - 2)), []
        rows += [[label if column == at else "" for column in range(len(order) - 1)] + [one] for label, one in sums]
    head: list[Part] = ["Plover Supplies Ltd\n8 Wharf Road\nHull HU1 3AB", "Invoice 20417\nDate: 4 May 2024"]
    terms = "- Payment within 30 days.\n- Goods remain ours until they are paid for."
    return [*head, Grid(rows), *below, terms], [{key: one[key] for key in COLUMNS} for one in records]


def _as_word(parts: Sequence[Part], _: Random) -> bytes:
    document = docx.Document()
    for part in parts:
        if isinstance(part, str):
            document.add_paragraph(part)
            continue
        for row, cells in zip(document.add_table(len(part.rows), len(part.rows[0])).rows, part.rows, strict=True):
            for cell, text in zip(row.cells, cells, strict=True):
                cell.text = text
        document.add_paragraph()
    document.save(file := io.BytesIO())
    return file.getvalue()


def _as_html(parts: Sequence[Part], _: Random) -> bytes:
    def markup(part: Part) -> str:
        if isinstance(part, str):
            return f"<p>{'<br>'.join(map(html.escape, part.splitlines()))}</p>"
        rows = ("<tr>" + "".join(f"<td>{html.escape(cell)}" for cell in row) for row in part.rows)
        return f"<table>{''.join(rows)}</table>"

    return "".join(map(markup, parts)).encode()


FORMATS: dict[str, Callable[[Sequence[Part], Random], bytes]] = {
    "pdf": as_pdf,
    "docx": _as_word,
    "html": _as_html,
    "txt": lambda parts, random: as_text(parts, random).encode(),
}


def records_from(reader: demur.Reader, document: demur.Document) -> list[Record]:
    records: dict[int, Record] = {}
    for row in reader.extract({"items": {"columns": COLUMNS}}, demur.Documents([document])):
        if row["record"]:
            records.setdefault(row["record"], {})[row["field"].removeprefix("items.")] = row["value"]
    return list(records.values())


def main(
    model: str | None = None,
    invoices: Annotated[int, typer.Option(help="In each format.")] = 25,
    seed: int = 0,
    show: Annotated[bool, typer.Option(help="Lists the first miss of each invoice.")] = False,
) -> None:
    """A record is whole if all four of its values are right."""
    reader, rows = demur.load(model), []
    for suffix, write in FORMATS.items():
        random, counts = Random(f"{suffix} {seed}"), Counter[str]()
        for number in range(invoices):
            parts, wanted = invoice(random)
            found = records_from(reader, demur.Document(write(parts, random), name=f"{number}.{suffix}"))
            whole = Counter(map(repr, found)) & Counter(map(repr, wanted))
            counts.update(
                records=len(wanted),
                whole=whole.total(),
                extra=max(0, len(found) - len(wanted)),
                faultless=found == wanted,
            )
            if show and found != wanted:
                missed, stray = ([one for one in some if repr(one) not in whole][:1] for some in (wanted, found))
                print(f"{number}.{suffix}: {len(found)} of {len(wanted)}; {missed} came as {stray}")
        rows.append(
            [
                suffix,
                counts["records"],
                f"{counts['whole'] / counts['records']:.0%}",
                counts["extra"],
                counts["faultless"],
            ]
        )
    print(table([f"{invoices} invoices each", "records", "whole", "too many", "faultless invoices"], rows))


if __name__ == "__main__":
    typer.run(main)
