"""What a user asks questions of."""

import os
from collections.abc import Iterable

from demur.errors import DemurError
from demur.files import users_path
from demur.retrieval.collection import AnyPath, Collection
from demur.retrieval.listing import Listing


class Documents:
    """Files, and folders of them: text, Markdown, HTML, PDF, Word, PowerPoint, Excel, CSV and e-mail.

    A change to a file is noticed when asking.
    """

    collection: Collection
    """What demur's own commands work with. It is no part of the interface."""

    def __init__(self, *paths: AnyPath | Iterable[AnyPath]) -> None:
        given = [path for entry in paths for path in ([entry] if isinstance(entry, str | os.PathLike) else entry)]
        if not given or "" in given:
            raise DemurError("Documents needs the path of a file or a folder.")
        self.collection = Collection(Listing([users_path(path) for path in given]))

    def __repr__(self) -> str:
        return f"Documents({', '.join(repr(str(path)) for path in self.collection.listing.paths)})"

    @property
    def skipped(self) -> dict[str, str]:
        """The files in the folders that could not be read, each with the reason."""
        return self.collection.skipped

    def text(self, source: AnyPath | None, page: int | None = None) -> str:
        """The text that an answer's offsets count in: `documents.text(answer.source, answer.page)`."""
        return self.collection.text(source, page)
