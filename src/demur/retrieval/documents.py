"""What a user asks questions of."""

import copy
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from demur.errors import DemurError
from demur.files import users_path
from demur.retrieval.collection import AnyPath, Collection
from demur.retrieval.conditions import condition_of
from demur.retrieval.held import Document
from demur.retrieval.listing import Listing
from demur.retrieval.scope import Scope


class Documents:
    """Files, folders of them, and `demur.Document`s from memory. A change to a file is noticed when asking.

    `include` and `exclude` are patterns as in `.gitignore`. With `include`, only the files that match are read, and
    one of an unknown kind is read as text.
    """

    collection: Collection
    """What demur's own commands work with. It is no part of the interface."""

    def __init__(
        self,
        *paths: AnyPath | Document | Iterable[AnyPath | Document],
        include: Sequence[str] | None = None,
        exclude: Sequence[str] | None = None,
    ) -> None:
        if not (given := list(_flattened(paths))) or "" in given:
            raise DemurError("Documents needs the path of a file or a folder, or a demur.Document.")
        held = [one for one in given if isinstance(one, Document)]
        if repeated := [name for name, count in Counter(one.name for one in held).items() if count > 1]:
            raise DemurError(f"Several documents are named {repeated[0]!r}. Give each a name of its own.")
        on_disk = [users_path(one) for one in given if not isinstance(one, Document)]
        self.collection = Collection(Listing(Scope(on_disk, include or (), exclude or ()), held=held))

    def __repr__(self) -> str:
        listing = self.collection.listing
        return f"Documents({', '.join(map(repr, [*map(str, listing.scope.paths), *listing.held.values()]))})"

    @property
    def skipped(self) -> dict[str, str]:
        """The files in the folders that could not be read, each with the reason."""
        return self.collection.skipped

    def where(self, /, **conditions: Any) -> "Documents":
        """Only the documents whose metadata has these values. It shares their index, and so costs next to nothing.

        A list stands for any of its values. `source` takes a name or a pattern, such as "manuals/wren*".
        """
        narrowed = copy.copy(self)
        narrowed.collection = self.collection.where([condition_of(*pair) for pair in conditions.items()])
        return narrowed

    def text(self, source: AnyPath | None, page: int | None = None) -> str:
        """The text that an answer's offsets count in: `documents.text(answer.source, answer.page)`."""
        return self.collection.text(source, page)


def _flattened(entries: Iterable[object], outermost: bool = True) -> Iterator[AnyPath | Document]:
    for entry in entries:
        is_content = isinstance(entry, bytes | bytearray | Mapping) or hasattr(entry, "read")
        if isinstance(entry, str | os.PathLike | Document):
            yield entry
        elif outermost and isinstance(entry, Iterable) and not is_content:
            yield from _flattened(entry, outermost=False)
        else:
            raise DemurError(
                f"Documents got a {type(entry).__name__} where a path belongs. "
                "Give a text or a file's bytes as demur.Document(content, name=...)."
            )
