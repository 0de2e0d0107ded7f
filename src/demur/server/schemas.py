"""What the routes take and give."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from demur.answering.candidate import Kind
from demur.answering.options import MOST_ANSWERS


class Sent(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    text: str
    name: str = Field(description="It becomes the answer's source.", examples=["chunk-7"])
    metadata: dict[str, Any] | None = None


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    question: str = Field(examples=["Who built the tower?"])
    context: str | None = Field(
        None,
        description="The text itself, never a path. Left out: the server's documents.",
        examples=["Eiffel built the tower."],
    )
    documents: list[Sent] | None = Field(None, description="In place of context: several texts to choose among.")
    max_error: float | None = Field(None, description="The share of answers that may be wrong.", examples=[0.2])
    top_k: int = Field(1, ge=1, le=MOST_ANSWERS, description="How many answers to give, the best included.")
    max_answer_words: int | None = Field(None, ge=1, examples=[30])


class Quote(BaseModel):
    answer: str | None = Field(description="null if the reader declines.")
    start: int | None = Field(description="In code points.")
    end: int | None
    confidence: float
    kind: Kind | None
    context: str | None = Field(description="The sentences around the answer.")
    context_start: int | None = Field(description="Where those begin.")
    source: str | None
    page: int | None
    section: str | None = Field(description="The headings above it.")
    metadata: dict[str, Any] = Field(description="That of its document, if one was sent with some.")


class Closest(BaseModel):
    context: str
    source: str | None
    page: int | None
    section: str | None


class Reply(Quote):
    closest: Closest | None = Field(description="If the reader declines: the best place that it found. No answer.")
    alternatives: list[Quote]
    warnings: list[str] = Field(description="Such as a question that was cut, or a script that the reader never saw.")


class Inputs(BaseModel):
    question: str
    context: str


class Parameters(BaseModel):
    model_config = ConfigDict(extra="forbid")

    top_k: int | None = Field(None, le=MOST_ANSWERS)
    doc_stride: int | None = None
    max_answer_len: int | None = None
    max_seq_len: int | None = None
    max_question_len: int | None = None
    handle_impossible_answer: bool | None = None
    align_to_words: bool | None = None


class Inference(BaseModel):
    inputs: Inputs
    parameters: Parameters | None = None


class Health(BaseModel):
    status: str
    model: str
    documents: bool = Field(description="Whether a question may come without a context.")
    lowest_error_rates: dict[str, float] = Field(description="The lowest max_error, for paragraphs and for documents.")


class Extracted(BaseModel):
    text: str


class Refusal(BaseModel):
    error: str
