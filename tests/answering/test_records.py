"""Fields with columns."""

import csv
import json
import re
from random import Random

import openpyxl
import pytest
from fpdf import FPDF
from scripted import scripted

import demur
from benchmarks.line_items import FORMATS, invoice, records_from
from demur.answering.records.series import series_in
from demur.documents.extraction import extract
from demur.documents.formats.plain import document_of
from demur.labels.judged.answer_files import open_answers
from demur.labels.judged.judgements import judgements_in

BILL = """Bill 7

Goods            Count   Sum
Rope, 20 m           2   18.00
  with a hook
Total Care wax       1    4.50
Pegs                      1.00
Subtotal                 23.50
VAT 20%                   4.70
Total                    28.20
"""
FIELDS = """
number = "What is the bill's number?"
[items.columns]
name = "What is the item?"
count = { question = "How many?", type = "number" }
sum = { question = "What is the amount?", type = "money" }
"""


def entries(text):
    return [
        [" ".join(part.text for part in cell) for cell in entry.cells.values()] or text[entry.start : entry.end]
        for series in series_in(document_of(text))
        for entry in series.entries
    ]


def test_a_description_wraps_and_no_sum_is_an_item():
    assert entries(BILL) == [
        ["Rope, 20 m with a hook", "2", "18.00"],
        ["Total Care wax", "1", "4.50"],
        ["Pegs", "1.00"],
    ]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("ITEM  QTY  SUM\nTEA  2  3.00  S\nTOTAL:  3.00\nCASH  5.00\nCHANGE  2.00", [["TEA", "2", "3.00"]]),
        (
            "Item | Sum\n--|--\nTea | 3.00\nPostage | 1.00\nSubtotal | 4.00\nDiscount | 1.00",
            [["Tea", "3.00"], ["Postage", "1.00"]],
        ),
        ("Shop\nTEA BAGS\n2 x 1.50 3.00\nSOAP 1.20\nTOTAL 4.20\nVISA 4.20", ["TEA BAGS\n2 x 1.50 3.00", "SOAP 1.20"]),
        ("We need:\n\n- 2 ropes\n- 9 pegs\n\nThanks.", ["- 2 ropes", "- 9 pegs"]),
        (
            "A | B | C\nTea | 1 | 3.00\nCarried forward | | 3.00\n\nPage 2\n\nA | B | C\nJam | 1 | 2.00",
            [["Tea", "1", "3.00"], ["Jam", "1", "2.00"]],
        ),
        (
            "A | B | C\nTea | 1 | 3.00\nSubtotal drinks | | 3.00\nJam | 1 | 2.00",
            [["Tea", "1", "3.00"], ["Jam", "1", "2.00"]],
        ),
        (
            "Name | Role | Town\nOna | Cook | Hull\nPer | Mate | Bath\n\nSee you",
            [["Ona", "Cook", "Hull"], ["Per", "Mate", "Bath"]],
        ),
    ],
)
def test_entries_of_tills_lists_and_tables(text, wanted):
    assert entries(text) == wanted


@pytest.mark.parametrize("suffix", FORMATS)
def test_every_line_of_an_invoice_is_one_entry_also_over_pages(suffix):
    random = Random(1)
    for _ in range(6):
        parts, wanted = invoice(random)
        [table] = [
            one for one in series_in(extract(FORMATS[suffix](parts, random), f"a.{suffix}")) if len(one.header) > 2
        ]
        found = [[" ".join(part.text for part in cell) for cell in one.cells.values()] for one in table.entries]
        assert all(set(record.values()) <= set(cells) for record, cells in zip(wanted, found, strict=True))


def test_a_long_table_is_read_no_more_than_a_short_one():
    def windows_read(count):
        reader = scripted({r"Part \d+": 9})
        text = "Name | Bin | Shelf\n" + "".join(f"Part {number} | B | 3\n" for number in range(count))
        rows = reader.extract({"parts": {"columns": {"what": "Which?"}}}, text)
        assert [(row["record"], row["value"]) for row in rows] == [(at + 1, f"Part {at}") for at in range(count)]
        return len(reader.parts.finder.windows)

    assert windows_read(10_000) == windows_read(20)


def test_a_document_without_a_fitting_table_declines_each_column():
    rows = scripted({}).extract({"items": {"columns": {"a": "What?", "b": "Who?"}}}, BILL)
    assert [(row["field"], row["answer"], row["record"]) for row in rows] == [
        ("items.a", None, None),
        ("items.b", None, None),
    ]


def test_columns_are_matched_by_meaning(default):
    parts, wanted = invoice(random := Random(3))
    assert records_from(default, demur.Document(FORMATS["pdf"](parts, random), name="a.pdf")) == wanted


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "xlsx"])
def test_every_kind_of_table_holds_the_records_and_can_be_judged(suffix, cli, tmp_path):
    (bill := tmp_path / "bill.txt").write_text(BILL)
    (fields := tmp_path / "fields.toml").write_text(FIELDS)
    out = tmp_path / f"out.{suffix}"
    assert "items in 1" in cli("extract", fields, bill, "--out", out).err
    cells = [one for one in judgements_in(open_answers(out)) if one.record]
    assert len({one.id for one in cells}) == 9 and all(BILL.startswith(one.answer, one.start or 0) for one in cells)
    if suffix == "xlsx":
        book = openpyxl.load_workbook(out)
        assert book.sheetnames == ["Fields", "items", "Evidence"] and book["Fields"]["C2"].value == "3 records"
        found = [row[1:] for row in book["items"].values]
        assert found[:2] == [("record", "name", "count", "sum"), (1, "Rope, 20 m with a hook", 2, 18)]
    elif suffix == "csv":
        found = list(csv.DictReader(out.open(encoding="utf-8-sig")))
        assert [(row["items.count"], row["items.sum"]) for row in found] == [
            ("2", "18.00"),
            ("1", "4.50"),
            ("", "1.00"),
        ]
    else:
        found = [row["record"] for row in map(json.loads, out.read_text().splitlines())]
        assert found == [None, 1, 1, 1, 2, 2, 2, 3, 3, 3]


def test_a_sheets_title_is_one_that_excel_takes(cli, tmp_path):
    (tmp_path / "bill.txt").write_text(BILL)
    (tmp_path / "f.toml").write_text(f"[fields.columns]\na = 'What?'\n['a/b{'c' * 40}'.columns]\na = 'What?'")
    cli("extract", tmp_path / "f.toml", tmp_path / "bill.txt", "--model", "tiny", "--out", tmp_path / "a.xlsx")
    assert openpyxl.load_workbook(tmp_path / "a.xlsx").sheetnames == [
        "Fields",
        "fields 2",
        f"a b{'c' * 24}",
        "Evidence",
    ]


@pytest.mark.parametrize(
    ("rows", "wanted"),
    [
        ("Oak|2|8.00 Rent due||9.00 Travel||3.00 Balance|1|2.00 Total||22.00", "Oak,Rent due,Travel,Balance"),
        ("Goods|| Oak|2|8.00 Labour|| Fitting|1|5.00", "Oak,Fitting"),
        ("Oak|2|8.00 Gift bag|| Manual|free| Peg|1|1.00", "Oak,Gift bag,Manual,Peg"),
        ("Oak|2|8.00 Total||8.00 Fitting||5.00 VAT||1.00 Paid||14.00", "Oak,Fitting"),
    ],
)
def test_a_real_tables_rows_are_neither_lost_nor_glued(rows, wanted):
    lines = re.findall(r"[A-Z][^|]*\|[^|]*\|[\d.]*", rows)
    [series] = series_in(extract("\n".join(["Item,Qty,Sum", *lines]).replace("|", ",").encode(), "a.csv"))
    assert [one.cells[0][0].text for one in series.entries] == wanted.split(",")


def test_a_footer_that_spans_columns_is_no_record():
    footer = "".join(f"<tr><td colspan=3>{name}<td>2.00" for name in ("Shipping", "VAT 20%", "Total", "Paid"))
    page = f"<table><tr><th>Item<th>Qty<th>Price<th>Sum<tr><td>Oak<td>1<td>8.00<td>8.00{footer}</table>"
    assert [len(one.entries) for one in series_in(extract(page.encode(), "a.html"))] == [1]


@pytest.mark.parametrize("align", ["TOP", "MIDDLE"])
def test_tall_cells_of_a_pdf_keep_their_lines(align):
    names = ["Oak", "Brass hinge with a steel pin, fit for outdoor doors and gates, sold with screws", "Peg", "Rope"]
    pdf = FPDF()
    pdf.add_page()
    pdf.set_font("helvetica", size=10)
    with pdf.table(v_align=align, text_align="LEFT") as table:
        for row in [("Item", "Qty", "Price", "Sum"), *((name, "2", "1.50", "3.00") for name in names)]:
            table.row(row)
    [series] = series_in(extract(bytes(pdf.output()), "a.pdf"))
    assert [" ".join(part.text for part in one.cells[0]) for one in series.entries] == names


def test_a_column_that_numbers_the_rows_is_no_quantity():
    text = "Pos. | Item | Qty\n10 | Oak | 7\n20 | Peg | 9\n"
    columns = {"count": {"question": "How many?", "type": "number"}}
    assert [row["value"] for row in scripted({r"\d+": 9}).extract({"a": {"columns": columns}}, text)] == ["7", "9"]
