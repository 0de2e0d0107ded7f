"""Opening, checking and writing a reader's folder."""

import os
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec
import tokenizers

from demur.digests import checksum, digest
from demur.errors import DemurError, first_line, warn
from demur.files import users_path
from demur.inference.tokens import SubwordTokenizer, Tokenizer, WordTokenizer
from demur.labels.example import Example
from demur.migration import current_manifest
from demur.readers.manifest import FORMAT, Manifest
from demur.saving import written
from demur.vectors.word_vectors import WordVectors

MANIFEST = "manifest.json"
NETWORK = "network.onnx"
SHIPPED = {name: Path(__file__).parents[1] / "weights" / name for name in ("base", "small", "tiny")}
DEFAULT = "base"

_TRAINED_QUESTIONS = "trained-questions.bin"
_MARK_SIZE = 5
_REMEDY = "Restore the folder from a copy, or make the reader again."


def find_reader(model: str | Path) -> Path | None:
    """The folder of a shipped reader, or the named one if it is a reader's. `./tiny` names a folder."""
    if isinstance(model, str) and model in SHIPPED:
        if find_reader(Path(model)) and not SHIPPED[model].samefile(model):
            warn(f"{model} names the shipped reader. For the reader in the folder of that name, write ./{model}.")
        return SHIPPED[model]
    folder = users_path(model)
    return folder if any(os.path.lexists(folder / name) for name in (MANIFEST, NETWORK)) else None


def read_manifest(folder: Path) -> Manifest:
    """Also checks every file that the manifest lists."""
    try:
        values = msgspec.json.decode((folder / MANIFEST).read_bytes().removeprefix(b"\xef\xbb\xbf"))
        found = values.get("format") if isinstance(values, dict) else None
        if isinstance(found, int) and found > FORMAT:
            raise DemurError(f"{folder} has format {found}, and this demur reads up to {FORMAT}. Upgrade demur.")
        manifest = msgspec.convert(current_manifest(values), Manifest)
    except (OSError, msgspec.MsgspecError, UnicodeDecodeError, AttributeError, LookupError, TypeError) as error:
        raise DemurError(f"{folder / MANIFEST} is missing or damaged ({first_line(error)}). {_REMEDY}") from error
    needed = [f"{member.folder}/{MANIFEST}" for member in manifest.members] or [NETWORK]
    for name in sorted({*manifest.files, *needed}):
        inside = not Path(name).is_absolute() and ".." not in Path(name).parts
        if not (inside and (folder / name).is_file()) or checksum(folder / name) != manifest.files.get(name):
            raise DemurError(f"{folder / name} is missing or damaged. {_REMEDY}")
    return manifest


def write_manifest(folder: Path, manifest: Manifest) -> None:
    """Comes last, since it lists the other files."""
    own = [path for path in folder.glob("[!.]*") if path.is_file() and path.name not in (MANIFEST, "README.md")]
    listed = sorted([*own, *(folder / member.folder / MANIFEST for member in manifest.members)])
    files = {path.relative_to(folder).as_posix(): checksum(path) for path in listed}
    content = msgspec.json.encode(msgspec.structs.replace(manifest, files=files))
    with written(folder / MANIFEST) as file:
        file.write(msgspec.json.format(content, indent=1) + b"\n")


def write_network(folder: Path, network: bytes, tokenizer: Tokenizer) -> None:
    folder.mkdir()
    (folder / NETWORK).write_bytes(network)
    tokenizer.save(folder)


def copy_reader(source: Path, destination: Path) -> None:
    """Only the reader itself: a card's figures need not hold for the copy."""
    manifest = read_manifest(source)
    destination.mkdir(parents=True)
    for member in manifest.members:
        copy_reader(source / member.folder, destination / member.folder)
    for name in (MANIFEST, *manifest.files):
        shutil.copyfile(source / name, destination / name)


def open_tokenizer(folder: Path, manifest: Manifest) -> Tokenizer:
    if manifest.kind == "words":
        return WordTokenizer(WordVectors.load(folder), manifest.window)
    return SubwordTokenizer(tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json")), manifest.window)


def question_mark(example: Example) -> bytes:
    """Recognises a question on its context, whatever its id, spacing and letter case, without keeping either."""
    return digest(*("".join(text.lower().split()) for text in (example.question, example.context)))[:_MARK_SIZE]


def answer_mark(example: Example) -> bytes:
    """Recognises a question by its answer, for when it comes without its context."""
    return question_mark(replace(example, context=example.gold_texts[0]))


def marks_of(examples: Sequence[Example]) -> set[bytes]:
    return {*map(question_mark, examples), *(answer_mark(example) for example in examples if example.answerable)}


def trained_questions(folder: Path) -> set[bytes]:
    """An ensemble's are its members'."""
    marks = b"".join(path.read_bytes() for path in folder.rglob(_TRAINED_QUESTIONS))
    return {marks[first : first + _MARK_SIZE] for first in range(0, len(marks), _MARK_SIZE)}


def write_trained_questions(folder: Path, marks: Iterable[bytes]) -> None:
    if content := b"".join(sorted(marks)):
        (folder / _TRAINED_QUESTIONS).write_bytes(content)
