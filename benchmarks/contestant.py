"""Answers a file of questions with one system, and prints the answers and their times as JSON.

It runs in demur's environment and in that of transformers 4.57, so it imports nothing but the system itself.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name

Pairs = list[tuple[str, str]]
_TIMED_ALONE = 60
_MODEL_CLASSES = {
    "transformers": "transformers:AutoModelForQuestionAnswering",
    "optimum": "optimum.onnxruntime:ORTModelForQuestionAnswering",
    "openvino": "optimum.intel:OVModelForQuestionAnswering",
}


def open_system(system: str, model: str, precision: str) -> Callable[[Pairs], list[str | None]]:
    if system in _MODEL_CLASSES:
        from transformers import pipeline

        loaded = resolve_name(_MODEL_CLASSES[system]).from_pretrained(model)
        qa = pipeline("question-answering", model=loaded, tokenizer=model)
    else:
        import demur

        reader = demur.load(model, precision=precision)
        if system == "demur":
            return lambda pairs: [answer.text for answer in reader.ask_many(pairs)]
        qa = demur.pipeline("question-answering", model=reader)

    def answer(pairs: Pairs) -> list[str | None]:
        results = qa([{"question": one, "context": text} for one, text in pairs], handle_impossible_answer=True)
        return [result["answer"] for result in (results if isinstance(results, list) else [results])]

    return answer


def main(file: str, system: str, model: str, precision: str) -> None:
    pairs = [(question, context) for question, context in json.loads(Path(file).read_bytes())]
    answer = open_system(system, model, precision)

    def timed(some: Pairs) -> tuple[list[str | None], float]:
        began = time.perf_counter()
        return answer(some), time.perf_counter() - began

    alone = [timed([pair])[1] for pair in pairs[:: max(1, len(pairs) // _TIMED_ALONE)]] if pairs[1:] else []
    answers, seconds = timed(pairs)
    print(json.dumps({"answers": answers, "seconds": seconds, "alone": alone}))


if __name__ == "__main__":
    main(*sys.argv[1:])
