"""From a model's name to a reader: shipped, in a folder, or a checkpoint that is converted once."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Literal

from demur.cache import cache_folder
from demur.digests import checksum, digest
from demur.errors import DemurError, needs_extra, tell, warn
from demur.files import users_path
from demur.hub import fetch_checkpoint
from demur.readers.folder import DEFAULT, SHIPPED, find_reader
from demur.readers.manifest import FORMAT, Precision
from demur.readers.reader import Reader
from demur.saving import write_text

if TYPE_CHECKING:
    from demur.export.conversion import Exported

_HUB_NAME = re.compile(r"(\w[\w.-]{0,95}/)?\w[\w.-]{0,95}(@[\w./-]+)?")


def load(model: str | Path | None = None, *, precision: Literal["int8", "fp32"] | None = None) -> Reader:
    """Opens `"base"` (the default), `"small"`, `"tiny"`, a reader's folder, or a QA checkpoint by Hub name or folder.

    `precision` is for checkpoints, which run in int8 unless it is `"fp32"`. A reader keeps its own.
    """
    folder = reader_folder(SHIPPED[DEFAULT] if model is None else model, precision)
    model = DEFAULT if model is None else model
    reader = Reader(folder, str(model))
    manifest = reader.parts.manifest
    if precision == "fp32" and manifest.precision != precision:
        raise DemurError(f"{model} is a reader stored in int8. Leave out the precision, or name a checkpoint.")
    if manifest.declines is False:
        warn(f"{model} was trained without unanswerable questions, so it never learned to decline.")
    return reader


def reader_folder(model: str | Path, precision: Precision | None = None) -> Path:
    if precision not in (None, "int8", "fp32"):
        raise DemurError(f"The precision is {precision!r}. Choose int8 or fp32.")
    if not isinstance(model, str | Path):
        raise DemurError(f"The model is a {type(model).__name__}. Give its name or its folder instead.")
    if folder := find_reader(model):
        return folder
    path = users_path(model)
    if model and os.path.lexists(path / "config.json"):
        files = sorted(
            (file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in path.iterdir() if file.is_file()
        )
        return _converted(str(path.resolve()), digest(repr(files)).hex()[:16], precision or "int8")
    if isinstance(model, Path) or os.path.lexists(path) or not _HUB_NAME.fullmatch(model):
        raise DemurError(
            f"{str(model)!r} is no reader's folder and no checkpoint. "
            f"Name such a folder, a model on the Hugging Face Hub, or one of: {', '.join(SHIPPED)}."
        )
    return _from_hub(model, precision or "int8")


def folder_of_live_model(model: Any, tokenizer: Any, precision: Precision) -> Path:
    """For a transformers model in memory. It may have been trained since it was loaded, so its weights name it."""
    with needs_extra("train", "Converting a model"):
        from demur.training.conversion import save_checkpoint
    with TemporaryDirectory() as saved:
        save_checkpoint(model, tokenizer, saved)
        revision = digest(*map(checksum, sorted(Path(saved).iterdir()))).hex()[:16]
        return _converted(model.name_or_path or "model", revision, precision, Path(saved))


def _home(name: str, precision: Precision) -> Path:
    return cache_folder("readers", f"{Path(name).name}-{digest(name).hex()[:12]}", f"{precision}-format-{FORMAT}")


def _from_hub(name: str, precision: Precision) -> Path:
    """A name stays with the revision that was converted, so that its answers and speed need no network."""
    pointer = _home(name, precision) / "revision"
    if pointer.is_file() and (folder := pointer.with_name(pointer.read_text())).is_dir():
        return folder
    _exporter(fetch_checkpoint(name, weights=False), name, precision)  # Fails before the weights are downloaded.
    checkpoint = fetch_checkpoint(name)
    folder = _converted(name, checkpoint.name, precision, checkpoint)
    write_text(pointer, checkpoint.name)
    return folder


def _exporter(checkpoint: Path, name: str, precision: Precision) -> Callable[[Path, str], "Exported"]:
    from demur.export.checkpoints import is_read_directly, require_convertible
    from demur.export.conversion import export_bert

    require_convertible(checkpoint, name, precision)
    if is_read_directly(checkpoint):
        return export_bert
    with needs_extra(
        "train", f"{name} is no BERT, RoBERTa, DistilBERT or ELECTRA with a fast tokenizer. Converting it"
    ):
        from demur.training.conversion import export_by_tracing
    return export_by_tracing


def _converted(name: str, revision: str, precision: Precision, checkpoint: Path | None = None) -> Path:
    folder = _home(name, precision) / revision
    if not folder.exists():
        from demur.export.conversion import write_converted

        checkpoint = checkpoint or fetch_checkpoint(name)
        export = _exporter(checkpoint, name, precision)
        tell(f"Converting {name} into {folder}. This happens once.")
        try:
            write_converted(export(checkpoint, name), checkpoint, name, folder, precision)
        except DemurError:
            if not folder.exists():  # Otherwise another process finished the same conversion first.
                raise
    return folder
