import csv
import datetime
import json

import pytest
from builders import workbook

from demur.labels.labelled.loading import inspect_labelled

TEXT = "Ada built\nthe mill. Write \\n for a new line. Ada left."


def golds(path):
    labelled = inspect_labelled(path)
    assert not [finding for finding in labelled.findings if finding.kind != "question has no label"]
    return [[(gold.text, gold.start) for gold in one.answers] for one in labelled.usable()]


def test_excel_s_percentages_dates_and_amounts_are_the_text_that_it_shows(tmp_path):
    context = "It rose by 7.5% on 9 March 2031, to $2,400.00."
    typed = {0.075: "0.0%", datetime.date(2031, 3, 9): "d mmmm yyyy", 2400: '"$"#,##0.00'}
    book = workbook(Labels=[["question", "context", "answer"], *(["What?", context, value] for value in typed)])
    for row, shown in enumerate(typed.values(), 2):
        book["Labels"].cell(row, 3).number_format = shown
    book.save(tmp_path / "a.xlsx")
    assert golds(tmp_path / "a.xlsx") == [[("7.5%", 11)], [("9 March 2031", 19)], [("$2,400.00", 36)]]


SPANS = [
    ({"start": 4, "end": 18, "text": "built\\nthe mill"}, [("built\nthe mill", 4)]),
    ({"start": 26, "end": 28, "text": "\\n"}, [("\\n", 26)]),
    ({"start": 45, "end": 48}, [("Ada", 45)]),
    (None, []),
]


@pytest.mark.parametrize("minimal", [False, True])
def test_label_studio_gives_its_spans_and_not_its_notes(tmp_path, minimal):
    tasks, data = [], {"question": "What?", "text": TEXT}
    for number, (span, _) in enumerate(SPANS):
        spans = [span | {"labels": ["Answer"]}] if span else []
        results = [{"from_name": "label", "value": one} for one in spans] + [
            {"from_name": "note", "value": {"text": ["mill"]}}
        ]
        brief = data | {"id": number, "annotation_id": number, "note": "mill"} | ({"label": spans} if spans else {})
        tasks.append(brief if minimal else {"id": number, "data": data, "annotations": [{"result": results}]})
    tasks.append(data | {"id": 9} if minimal else {"id": 9, "data": data, "annotations": []})
    (tmp_path / "a.json").write_text(json.dumps(tasks))
    assert golds(tmp_path / "a.json") == [expected for _, expected in SPANS]


@pytest.mark.parametrize(
    ("columns", "cells"),
    [
        (
            ["answers"],
            ["{'text': array(['Ada', \"it's [x])\"],\n  dtype=object), 'answer_start': array([0, 4], dtype=int32)}"],
        ),
        (
            ["answers"],
            ["{'text': array(['Ada', \"it's [x])\"], dtype='<U9'), 'answer_start': [np.int64(0), np.int64(4)]}"],
        ),
        (["answers.text", "answers.answer_start"], ["['Ada' \"it's [x])\"]", "[0 4]"]),
    ],
)
def test_numpy_s_arrays_in_a_csv_are_read(tmp_path, columns, cells):
    with (tmp_path / "a.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["", "question", "context", *columns], [0, "Who?", "Ada it's [x]) Ada", *cells]])
    assert golds(tmp_path / "a.csv") == [[("Ada", 0), ("it's [x])", 4)]]
