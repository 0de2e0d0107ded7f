"""transformers 4's question-answering pipeline: its call, and its results."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from demur.answering.options import require_text
from demur.errors import DemurError, warn
from demur.integrations.pipeline_decoding import PipelineSettings, Result, pipeline_results
from demur.loading import folder_of_live_model, load
from demur.readers.reader import Reader

_SETTINGS = {field.name for field in fields(PipelineSettings)}
_WITHOUT_EFFECT = {
    "batch_size",
    "num_workers",
    "padding",
    "framework",
    "use_fast",
    "dtype",
    "torch_dtype",
    "device_map",
}


class _MissingKeyError(DemurError, KeyError):
    """transformers raises a KeyError here."""


def _known(arguments: Mapping[str, Any]) -> dict[str, Any]:
    given = {"top_k": arguments.get("topk")} | {name: value for name, value in arguments.items() if value is not None}
    if unknown := sorted(given.keys() - _SETTINGS - _WITHOUT_EFFECT - {"topk"}):
        warn(f"The pipeline ignores {', '.join(unknown)}.")
    return {name: value for name, value in given.items() if name in _SETTINGS and value is not None}


def _pair(item: object) -> tuple[str, str]:
    if hasattr(item, "question_text") and hasattr(item, "context_text"):  # A SquadExample.
        item = {"question": item.question_text, "context": item.context_text}
    if not isinstance(item, Mapping):
        raise DemurError(f"An input is a {type(item).__name__}. Give a dict with a question and a context.")
    if missing := [key for key in ("question", "context") if key not in item]:
        raise _MissingKeyError(f"An input has no {missing[0]}. Give a dict with a question and a context.")
    return require_text(item["question"], "question", "Give text."), require_text(
        item["context"], "context", "Give text."
    )


def _items(question: object, context: object) -> list[dict[str, object]]:
    if isinstance(question, str) or not isinstance(question, Iterable):
        return [{"question": question, "context": context}]
    questions = list(question)
    contexts = (
        list(context) if isinstance(context, Iterable) and not isinstance(context, str) else [context] * len(questions)
    )
    if len(contexts) != len(questions):
        raise DemurError(
            f"There are {len(questions)} questions and {len(contexts)} contexts. Give one of each, or one context."
        )
    return [{"question": one, "context": text} for one, text in zip(questions, contexts, strict=True)]


class QuestionAnsweringPipeline:
    task = "question-answering"

    def __init__(self, reader: Reader, defaults: Mapping[str, Any]) -> None:
        self._reader, self._defaults = reader, _known(defaults)
        PipelineSettings(**self._defaults)

    def __call__(self, *inputs: Any, question: Any = None, context: Any = None, **arguments: Any) -> Any:
        """`{score, start, end, answer}` for one result, a list for several, an iterator for a generator."""
        inputs += tuple(arguments.pop(name) for name in ("X", "data") if name in arguments)
        settings = PipelineSettings(**self._defaults | _known(arguments))
        match inputs:
            case ():
                items: Iterable[object] = _items(question, context)
            case (str(), str()):
                items = _items(*inputs)
            case (Mapping() as one,) if "question" in one and "context" in one:
                items = _items(one["question"], one["context"])
            case (Iterator() as stream,):
                return self._results(map(_pair, stream), settings)
            case (Iterable() as many,) if not isinstance(many, str | Mapping):
                items = many
            case _:
                items = inputs
        if not (pairs := [_pair(item) for item in items]):
            raise DemurError("The input is empty. Give a question and a context.")
        results = list(self._results(pairs, settings))
        return results if results[1:] else results[0]

    def _results(self, pairs: Iterable[tuple[str, str]], settings: PipelineSettings) -> Iterator[Result | list[Result]]:
        return (found[0] if len(found) == 1 else found for found in pipeline_results(self._reader, pairs, settings))


def pipeline(
    task: str = "question-answering",
    model: Any = None,
    *,
    tokenizer: Any = None,
    device: Any = None,
    revision: str | None = None,
    precision: Any = None,
    **defaults: Any,
) -> QuestionAnsweringPipeline:
    """Stands in for `transformers.pipeline("question-answering")`. docs/pipeline.md lists the differences.

    `model` is anything that `demur.load` takes, a `Reader`, or a transformers model together with its `tokenizer`.
    """
    if task != QuestionAnsweringPipeline.task:
        raise DemurError(f'demur has no {task!r} pipeline. Its one task is "question-answering".')
    if str(device) not in ("None", "-1", "cpu"):
        warn(f"The pipeline runs on the CPU, and not on device {device}.")
    if hasattr(model, "save_pretrained"):
        model = folder_of_live_model(model, tokenizer, precision or "int8")
    elif tokenizer is not None and str(getattr(tokenizer, "name_or_path", tokenizer)) != str(model):
        warn("The pipeline uses the model's own tokenizer, and not the one given.")
    if revision and isinstance(model, str) and not Path(model).exists():
        model = f"{model}@{revision}"
    return QuestionAnsweringPipeline(model if isinstance(model, Reader) else load(model, precision=precision), defaults)
