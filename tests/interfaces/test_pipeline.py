import pytest
import torch
import transformers
from corpus import BUILDER, LIGHTHOUSE, UNANSWERED, facts, filler

import demur

ONE = {"question": BUILDER, "context": LIGHTHOUSE}


@pytest.fixture(scope="module")
def qa(small):
    return demur.pipeline("question-answering", model=small, device=-1, batch_size=8)


def test_every_form_of_the_call_gives_the_same_result(qa):
    result = qa(**ONE)
    assert result == {"score": pytest.approx(0.75, abs=0.26), "start": 263, "end": 279, "answer": "Robert Stevenson"}
    assert qa(BUILDER, LIGHTHOUSE) == qa(ONE) == qa([ONE]) == qa(X=ONE) == qa(data=[ONE]) == result
    several = [
        qa([ONE, ONE]),
        list(qa(one for one in (ONE, ONE))),
        qa(question=[BUILDER] * 2, context=[LIGHTHOUSE] * 2),
        qa(question=[BUILDER] * 2, context=LIGHTHOUSE),
    ]
    assert several == [[result, result]] * 4
    assert [len(results) for results in qa([ONE, ONE], top_k=3)] == [3, 3]


def test_a_warning_names_the_callers_file(qa):
    with pytest.warns(demur.DemurWarning, match="ignores colour") as caught:
        qa(ONE, colour="red")
    assert [one.filename for one in caught] == [__file__]


def test_it_declines_only_when_asked_to(qa):
    assert qa(UNANSWERED, LIGHTHOUSE)["answer"]
    declined = qa(UNANSWERED, LIGHTHOUSE, handle_impossible_answer=True)
    assert (declined["answer"], declined["start"], declined["end"]) == ("", 0, 0)


def test_windows_and_lengths_follow_the_arguments(qa):
    text = f"{filler(20)} {LIGHTHOUSE}"
    assert qa(BUILDER, text, max_seq_len=128, doc_stride=64)["start"] == text.index("Robert")
    assert " " not in qa(**ONE, max_answer_len=1)["answer"].strip()


@pytest.mark.parametrize(
    "arguments",
    [
        {"question": ""},
        {"context": ""},
        {"context": None},
        {"top_k": 0},
        {"max_seq_len": 999},
        {"max_seq_len": 64, "doc_stride": 60},
        {"question": [BUILDER], "context": [LIGHTHOUSE] * 2},
    ],
)
def test_bad_input_is_a_value_error(qa, arguments):
    with pytest.raises(ValueError, match=r"Give|Lower"):
        qa(**ONE | arguments)


def test_a_model_in_memory_gives_the_span_and_score_of_a_plain_search(checkpoint):
    model = transformers.AutoModelForQuestionAnswering.from_pretrained(checkpoint("roberta"))
    tokenizer, example = transformers.AutoTokenizer.from_pretrained(checkpoint("roberta")), facts(1)[0]
    qa = demur.pipeline("question-answering", model=model, tokenizer=tokenizer, precision="fp32")
    inputs = tokenizer(example.question, example.context, return_tensors="pt")
    places = [0, *(place for place, part in enumerate(inputs.sequence_ids()) if part == 1)]
    with torch.no_grad():
        start, end = (logits[0, places].softmax(0) for logits in model(**inputs).to_tuple())
    score, i, j = max(
        (float(start[i] * end[j]), i, j) for i in range(1, len(places)) for j in range(i, min(i + 15, len(places)))
    )
    result = qa(example.question, example.context, align_to_words=False)
    assert (result["start"], result["end"]) == (
        inputs.token_to_chars(places[i]).start,
        inputs.token_to_chars(places[j]).end,
    )
    assert result["score"] == pytest.approx(score, rel=1e-3)
