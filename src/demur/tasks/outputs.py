"""What a command refuses to write over. Whatever else stands in its way is kept aside when the result is written."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from demur.documents.extraction import is_document
from demur.errors import DemurError, collecting_warnings
from demur.files import content_suffix
from demur.labels.judged.answer_files import open_answers
from demur.labels.judged.judgements import has_judgements
from demur.readers.folder import find_reader
from demur.retrieval.collection import Collection
from demur.saving import is_own_output, require_writable
from demur.spreadsheets.tables import DELIMITED, WORKBOOKS


def require_output_file(
    out: Path, *inputs: Path, documents: Sequence[Path] | None = None, models: Sequence[str | None] = ()
) -> None:
    if out.exists() and not out.is_file():
        raise DemurError(f"{out} is a {'folder' if out.is_dir() else 'pipe or a device'}. Name a file to write.")
    folders = [find_reader(model) or Path(model) for model in models if model]
    if (
        any(_is_same(out, path) for path in (*inputs, *(documents or ())))
        or (
            _lies_in(out, folders)
            and out.name.lower().startswith(("manifest", "config", "tokenizer", "words", "vocab"))
        )
        or (_lies_in(out, documents or ()) and is_document(out.name) and not _holds_answers(out))
    ):
        raise DemurError(f"{out} is one of this command's inputs, and would be lost. Name another file.")
    if has_judgements(out):
        raise DemurError(f"{out} holds judgements, which would be lost. Name another file.")
    require_writable(out)


def require_no_named_document(out: Path | None, documents: Collection | None) -> None:
    """For the files that questions name, which are known only once those are read."""
    if out and documents and any(_is_same(out, path) for path in documents.listing.scope.paths):
        require_output_file(out, out)


def require_squad_file(out: Path, data: Path, documents: Sequence[Path] | None) -> None:
    require_output_file(out, data, documents=documents)
    if content_suffix(out) in (*DELIMITED, *WORKBOOKS, ".parquet"):
        raise DemurError(f"{out} would hold SQuAD 2.0 JSON, which its name denies. Name a file that ends in .json.")


def _is_same(out: Path, path: Path) -> bool:
    return out.resolve() == path.resolve() or (out.exists() and path.exists() and out.samefile(path))


def _lies_in(out: Path, folders: Sequence[Path]) -> bool:
    """By its own name, or by that of the file which it links to."""
    parents = {*out.resolve().parents, *(out.parent.resolve() / out.name).parents} if out.exists() else set()
    return any(_is_same(parent, folder) for parent in parents for folder in folders)


def _holds_answers(path: Path) -> bool:
    """An earlier run's table may lie among the documents, edited or not."""
    with suppress(DemurError), collecting_warnings():
        return is_own_output(path) or any("reader" in entry.values for entry in open_answers(path).entries)
    return False
