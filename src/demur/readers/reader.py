"""A reader: asks its network, weighs the answer, and gives or withholds it."""

from collections.abc import Iterable
from pathlib import Path

from demur.readers.answer import Answer
from demur.readers.answering import answers
from demur.readers.options import Options
from demur.readers.parts import Parts, open_parts
from demur.retrieval.collection import Documents


class Reader:
    """What `demur.load` gives. Several threads may use one at once."""

    def __init__(self, folder: Path, name: str) -> None:
        self._parts = open_parts(folder, name)

    def __repr__(self) -> str:
        return f"<demur.Reader {self._parts.name!r}>"

    def ask(
        self,
        question: str,
        context: str | Documents,
        *,
        max_error: float | None = None,
        top_k: int = 1,
        max_answer_words: int | None = None,
    ) -> Answer:
        """Answers with a quote from `context`, or declines. A `str` is always text, never a path.

        With `max_error`, at most that share of the answers given is wrong, on questions like those that the reader
        was calibrated on. `top_k` counts the answer and its alternatives.
        """
        pairs = [(question, context)]
        return self.ask_many(pairs, max_error=max_error, top_k=top_k, max_answer_words=max_answer_words)[0]

    def ask_many(
        self,
        pairs: Iterable[tuple[str, str | Documents]],
        *,
        max_error: float | None = None,
        top_k: int = 1,
        max_answer_words: int | None = None,
    ) -> list[Answer]:
        """What `ask` gives for each (question, context), in order, on all cores."""
        options = Options(max_error=max_error, top_k=top_k, max_answer_words=max_answer_words)
        return list(answers(self._parts, pairs, options))


def parts_of(reader: Reader) -> Parts:
    """For demur's own modules. As a function, it stays out of what a `Reader` promises its users."""
    return reader._parts
