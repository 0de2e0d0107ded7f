"""A Haystack component with the inputs and outputs of Haystack's own extractive reader."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from demur.answering.options import Options, require_text
from demur.errors import needs_extra, warn
from demur.integrations.haystack_decoding import Candidate, certified_candidates, scored_candidates
from demur.loading import load
from demur.readers.reader import Reader

with needs_extra("haystack", "The Haystack component"):
    from haystack import Document, ExtractedAnswer, component, default_from_dict, default_to_dict
    from haystack.core.serialization import allow_deserialization_module

__all__ = ["ExtractiveReader", "TransformersExtractiveReader"]

allow_deserialization_module(__name__)


@component
class ExtractiveReader:
    """Quotes answers from the documents that a retriever found, on the CPU.

    Without `max_error`, answers and scores are those of Haystack's reader. With it, there is one result: an answer
    whose `score` is demur's confidence, or no answer. `device`, `token`, `max_batch_size` and `model_kwargs` are
    taken so that a pipeline moves unchanged, and have no effect. A private model needs HF_TOKEN.
    """

    def __init__(
        self,
        model: str | Path | None = None,
        device: Any = None,
        token: Any = None,
        top_k: int = 20,
        score_threshold: float | None = None,
        max_seq_length: int = 384,
        stride: int = 128,
        max_batch_size: int | None = None,
        answers_per_seq: int | None = None,
        no_answer: bool = True,
        calibration_factor: float = 0.1,
        overlap_threshold: float | None = 0.01,
        model_kwargs: dict[str, Any] | None = None,
        *,
        max_error: float | None = None,
        precision: Literal["int8", "fp32"] | None = None,
    ) -> None:
        Options(max_error=max_error)
        self._reader: Reader | None = None
        self._settings: dict[str, Any] = {
            "model": None if model is None else str(model),
            "top_k": top_k,
            "score_threshold": score_threshold,
            "max_seq_length": max_seq_length,
            "stride": stride,
            "answers_per_seq": answers_per_seq,
            "no_answer": no_answer,
            "calibration_factor": calibration_factor,
            "overlap_threshold": overlap_threshold,
            "max_error": max_error,
            "precision": precision,
        }

    def to_dict(self) -> dict[str, Any]:
        return default_to_dict(self, **self._settings)

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "ExtractiveReader":
        return default_from_dict(cls, data)

    def warm_up(self) -> None:
        self._reader = self._reader or load(self._settings["model"], precision=self._settings["precision"])

    @component.output_types(answers=list[ExtractedAnswer])
    def run(
        self,
        query: str,
        documents: list[Document],
        top_k: int | None = None,
        score_threshold: float | None = None,
        max_seq_length: int | None = None,
        stride: int | None = None,
        max_batch_size: int | None = None,
        answers_per_seq: int | None = None,
        no_answer: bool | None = None,
        overlap_threshold: float | None = None,
        max_error: float | None = None,
    ) -> dict[str, list[ExtractedAnswer]]:
        """Returns `answers`, best first. An argument that is given replaces the component's own setting."""
        given = {name: value for name, value in locals().items() if name in self._settings and value is not None}
        settings, question = self._settings | given, require_text(query, "query", "Give a question in words.")
        self.warm_up()
        assert self._reader
        for document in (document for document in documents if not (document.content or "").strip()):
            warn(f"The document {document.id} has no text, and is passed over.")
        if not (readable := [document for document in documents if (document.content or "").strip()]):
            return {"answers": []}
        parts, texts = self._reader.parts, [document.content or "" for document in readable]
        if settings["max_error"] is None:
            found = scored_candidates(parts, question, texts, settings)
        else:
            found = certified_candidates(parts, question, texts, settings["max_error"])
        answers = [_answer(query, readable[one.text], one) for one in found]
        if settings["no_answer"] and not (answers and settings["max_error"]):
            answers.append(ExtractedAnswer(query=query, score=math.prod((1 - one.score for one in answers), start=1.0)))
        answers.sort(key=lambda answer: -answer.score)
        return {"answers": [answer for answer in answers if answer.score >= (settings["score_threshold"] or 0)]}


TransformersExtractiveReader = ExtractiveReader
"""The name that Haystack's reader has had since it moved into a package of its own."""


def _answer(query: str, document: Document, found: Candidate) -> ExtractedAnswer:
    text, place = document.content or "", ExtractedAnswer.Span(found.start, found.end)
    answer = ExtractedAnswer(query, found.score, text[found.start : found.end], document, document_offset=place)
    if isinstance(first_page := document.meta.get("page_number"), int):
        return replace(answer, meta={"answer_page_number": first_page + text.count("\f", 0, found.start)})
    return answer
