import gzip
import json

import openpyxl
import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from demur import DemurError
from demur.labels.example import Gold
from demur.labels.labelled.loading import inspect_labelled, read_labelled
from demur.labels.labelled.repair import place_answer
from demur.spreadsheets import tables

TEXT = "Zoë built it, in 1889; she was 40."
CLEAN = [("Who?", TEXT, (Gold("Zoë", 0),)), ("When?", TEXT, (Gold("1889", 17),)), ("Why?", TEXT, ())]
CSV = "question,context,answer\n" + "".join(f'{q},"{c}",{a[0].text if a else ""}\n' for q, c, a in CLEAN)
ROWS = [
    {
        "id": q,
        "question": q,
        "context": c,
        "answers": {"text": [g.text for g in a], "answer_start": [g.start for g in a]},
    }
    for q, c, a in CLEAN
]
QAS = [
    {"id": n, "question": q, "answers": [{"text": g.text, "answer_start": g.start} for g in a]}
    for n, (q, _, a) in enumerate(CLEAN)
]
SQUAD = json.dumps({"data": [{"paragraphs": [{"context": TEXT, "document_id": 7, "qas": QAS}]}]})
MRQA = [
    {
        "qid": q,
        "question": q,
        "answers": [g.text for g in a],
        "detected_answers": [{"text": g.text, "char_spans": [[g.start, g.end - 1]]} for g in a],
    }
    for q, _, a in CLEAN
]
STUDIO = [
    {
        "id": q,
        "data": {"question": q, "text": c},
        "annotations": [{"result": [{"value": {"text": g.text, "start": g.start}} for g in a]}],
    }
    for q, c, a in CLEAN
]
FILES = {
    "squad.json": SQUAD.encode(),
    "bom.json": SQUAD.encode("utf-8-sig"),
    "PACKED.JSON.gz": gzip.compress(SQUAD.encode(), mtime=0),
    "rows.jsonl": "\r\n\r\n".join(map(json.dumps, ROWS)).encode(),
    "mrqa.jsonl": ('{"header": {}}\n' + json.dumps({"context": TEXT, "qas": MRQA})).encode(),
    "studio.json": json.dumps(STUDIO).encode(),
    "plain.csv": CSV.encode(),
    "excel.csv": CSV.replace("\n", "\r\n").encode("cp1252"),
    "wide.csv": CSV.encode("utf-16"),
    "titled.csv": (
        "My labels\n\n" + CSV.replace("question,context,answer", "Question, CONTEXT ,Answer") + ",,\n"
    ).encode(),
    "semicolons.csv": CSV.replace(',"', ';"').replace('",', '";').replace(",context,", ";context;").encode(),
    "tabs.tsv": CSV.replace(',"', "\t").replace('",', "\t").replace(",context,", "\tcontext\t").encode(),
}


def contents(path):
    return [(example.question, example.context, example.answers) for example in read_labelled(path).examples]


@pytest.mark.parametrize("name", FILES)
def test_every_text_format_gives_the_same_examples(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    assert contents(tmp_path / name) == CLEAN


def test_parquet_and_excel_give_them_too(tmp_path):
    parquet.write_table(pyarrow.Table.from_pylist(ROWS), tmp_path / "rows.parquet")
    book = openpyxl.Workbook()
    for row in (
        ["Labels"],
        [],
        ["Question", "Context", "Answer"],
        ["Who?", TEXT, "Zoë"],
        ["When?", TEXT, 1889],
        ["Why?", TEXT],
    ):
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    assert contents(tmp_path / "rows.parquet") == contents(tmp_path / "book.xlsx") == CLEAN


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("cut.json", SQUAD[:60].encode(), "line 1, column"),
        ("cut.json.gz", gzip.compress(SQUAD.encode(), mtime=0)[:40], "cut short"),
        ("numbers.json", b"[1, 2]", "item 1: this should be an object"),
        ("empty.csv", b"", "no questions"),
        ("columns.csv", b"foo,bar\n1,2\n", "foo, bar"),
        ("twice.csv", b"question,context,answer,answers\na,b,b,b\n", "could each be"),
        ("ids.csv", b"id,question,context,answer\n1,a,b,b\n1,c,d,d\n", "row 3 .id 1.: duplicate id"),
        ("commas.csv", b"question,context,answer\na,b, c,b\n", "row 2 has 4 cells"),
        ("fake.xlsx", b"text", "damaged"),
        ("fake.parquet", b"text", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_are_refused_with_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(DemurError, match=f"{name}.*{cause}"):
        read_labelled(tmp_path / name)


def test_a_file_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "LIMIT", 1000)
    (tmp_path / "big.json.gz").write_bytes(gzip.compress(b" " * 2000))
    with pytest.raises(DemurError, match="over the limit"):
        read_labelled(tmp_path / "big.json.gz")


@pytest.mark.parametrize(
    ("start", "finding"),
    [
        (130, "offset counted in bytes"),
        (83, "offset counted in UTF-16 units"),
        (51, "offset counted with LF line ends"),
        (69, "offset misses its text"),
    ],
)
def test_offsets_counted_otherwise_find_the_right_occurrence(start, finding):
    context = "ox " + "😀\r\n" * 16 + "é" * 15 + " ox"
    placement = place_answer(context, "ox", start)
    assert (placement.gold, placement.finding) == (Gold("ox", 67), finding)


@given(
    st.text("ab É\r\n😀", max_size=30),
    st.text("abé ", min_size=1, max_size=4).filter(str.strip),
    st.none() | st.integers(0, 40),
)
def test_a_placed_answer_always_matches_its_context(context, text, start):
    gold = place_answer(context, text, start).gold
    assert context[gold.start : gold.end] == gold.text if gold else text.strip() not in context


def test_check_repairs_what_it_can_and_lists_the_rest(cli, tmp_path):
    rows = [
        "a,Who?,Ann  Lee did.,ann lee,",
        "b,Who?,Bo met Bo.,Bo,",
        "c,Who?,Cy did.,Di,",
        "a,Who?,Ed did.,Ed,",
        "e,Who?,Flo did.,Flo,true",
    ]
    (source := tmp_path / "labels.csv").write_text("\n".join(["id,question,context,answer,is_impossible", *rows]))
    run = cli("check", source, "--json", "--out", tmp_path / "clean.json")
    assert [(one["id"], one["place"], one["repaired"]) for one in run.json["findings"]] == [
        ("a", "row 2", True), ("b", "row 3", False), ("c", "row 4", False),
        ("a", "row 5", False), ("e", "row 6", False),
    ]  # fmt: skip
    assert "left out 2 (id c, e)" in run.err
    clean = inspect_labelled(tmp_path / "clean.json")
    assert not clean.findings
    assert [(one.id, one.gold_texts) for one in clean.examples] == [("a", ["Ann  Lee"]), ("b", ["Bo"]), ("a-2", ["Ed"])]
    assert "id b (row 3): answer occurs more than once" in cli("check", source).out
    assert "inputs" in cli.refusal("check", source, "--out", source)


@given(st.text("'=+-@ \ta", max_size=4))
def test_a_guarded_cell_is_no_formula_and_comes_back(text):
    assert not tables.guard_cell(text).lstrip().startswith(tuple("=+-@"))
    assert tables.unguard_cell(tables.guard_cell(text)) == text


def test_a_file_name_column_is_not_taken_for_the_text(tmp_path):
    (path := tmp_path / "a.csv").write_text("question,document,text\nWho?,a.pdf,Ada built it.")
    with pytest.raises(DemurError, match="'document' and 'text' could each be the context"):
        read_labelled(path, answers=False)


@pytest.mark.parametrize(("start", "usable"), [("", 1), ("-1", 1), ("0", 1), ("NaN", 1), ("4", 0), ("1.2E+01", 0)])
def test_an_offset_without_its_answer_does_not_pass_for_unanswerable(tmp_path, start, usable):
    (path := tmp_path / "a.csv").write_text(f"question,context,answer,start\nWho?,Ada,Ada,0\nWhy?,Ada,,{start}")
    assert len(inspect_labelled(path).usable()) == 1 + usable


@pytest.mark.parametrize(
    ("name", "content", "question"),
    [
        ("a.txt", "[urgent] Who?\nWhy?", "[urgent] Who?"),
        ("a.txt", "1.\tWho?\nWhy?", "1.\tWho?"),
        ("a.csv", 'question\n"Ada" is who?\nWhy?', '"Ada" is who?'),
        ("a.csv", '"id", "question"\n"1", "Who, then?"\n"2", "Why?"', "Who, then?"),
    ],
)
def test_questions_as_people_type_them(tmp_path, name, content, question):
    (tmp_path / name).write_text(content)
    found = read_labelled(tmp_path / name, answers=False, contexts=False).examples
    assert [one.question for one in found] == [question, "Why?"]


def test_a_stray_quote_that_joins_rows_is_refused(tmp_path):
    (path := tmp_path / "a.tsv").write_text(
        'question\tcontext\tanswer\nWhat?\t"It began\tbegan\nWho?\tBob, 6 ft 2"\tBob'
    )
    with pytest.raises(DemurError, match="stray quote"):
        inspect_labelled(path)
