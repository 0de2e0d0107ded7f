"""A reader: asks its network, weighs the answer, and gives or withholds it."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from demur.answering.answer import Answer
from demur.answering.options import Options
from demur.answering.schema import Fields, fields_from
from demur.errors import DemurError
from demur.files import reading
from demur.readers.answering import answers
from demur.readers.folder import MANIFEST, SHIPPED
from demur.readers.parts import Parts, open_parts
from demur.retrieval.documents import Documents

if TYPE_CHECKING:
    from demur.readers.search import Hit


class Reader:
    """What `demur.load` gives. Several threads may use one at once."""

    parts: Parts
    """What demur's own commands work with. It is no part of the interface."""

    def __init__(self, folder: Path, name: str) -> None:
        self.parts = open_parts(folder.absolute(), name)

    def __repr__(self) -> str:
        return f"<demur.Reader {self.parts.name!r}>"

    def __reduce__(self) -> tuple[Callable[..., "Reader"], tuple[str, str]]:
        """A pickle holds the reader's place and not its weights. Each process opens it once."""
        folder = self.parts.folder.resolve()
        shipped = [name for name, home in SHIPPED.items() if home.resolve() == folder]
        return _reopened, (shipped[0] if shipped else str(folder), self.parts.name)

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
        return list(answers(self.parts, pairs, options))

    def search(self, question: str, documents: Documents, *, top_k: int = 5) -> list["Hit"]:
        """The passages that best fit the question, best first. Each has `context`, `source`, `page`, `section` and
        `score`. It is empty if no passage shares a word with the question.
        """
        from demur.readers.search import hits

        if not isinstance(documents, Documents):
            raise DemurError(f"The documents are a {type(documents).__name__}. Give demur.Documents(path).")
        return hits(self.parts, question, documents.collection, top_k)

    def extract(
        self, fields: Fields, documents: Documents | str, *, max_error: float | None = None
    ) -> list[dict[str, Any]]:
        """Puts the same questions to each document on its own. A `str` is one document's text.

        `fields` maps each name to a question, or to a dict such as {"question": ..., "type": "date"}. It may
        also be the path of a TOML file that does. Each answer is a row, and so is each field that is declined.
        A row has `source`, `field`, `question`, `answer`, `value`, `confidence`, `context`, `page`, `start` and `end`.
        """
        from demur.readers.rows import all_rows

        Options(max_error=max_error)
        asked = documents.collection if isinstance(documents, Documents) else documents
        return [dict(row) for row in all_rows(self.parts, fields_from(fields), asked, max_error)]


def _reopened(place: str, name: str) -> Reader:
    folder = SHIPPED.get(place) or Path(place)
    with reading(folder):
        return _opened(folder, name, (folder / MANIFEST).stat().st_mtime_ns)


@lru_cache(maxsize=4)
def _opened(folder: Path, name: str, _changed: int) -> Reader:
    return Reader(folder, name)
