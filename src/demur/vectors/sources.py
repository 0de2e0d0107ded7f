"""Word vectors from a text file, a published GloVe set or an encoder's embedding table."""

import gzip
import io
import zipfile
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from tokenizers import Tokenizer

from demur import downloads
from demur.errors import DemurError, first_line
from demur.files import content_suffix, reading
from demur.hub import fetch_checkpoint
from demur.vectors.word_vectors import WordVectors, quantise_rows

COMMON_WORDS = 100_000
"""A file's first rows are all kept, for the words of texts to come; later ones only where they are needed."""


def open_vectors(source: str, needed: Callable[[], Collection[str]], encoder_size: int = 128) -> WordVectors:
    """`needed` gives the words that are kept however rare they are. An encoder knows any word, and never calls it."""
    path = Path(source)
    if source in downloads.GLOVE and not path.exists():
        with zipfile.ZipFile(downloads.glove_archive(source)) as archive, archive.open(f"{source}.txt") as member:
            return _parse(io.TextIOWrapper(member, encoding="utf-8", newline="\n"), source, needed())
    if path.is_file() or content_suffix(path) in (".txt", ".vec", ".bin"):
        opener = gzip.open if path.suffix.lower() == ".gz" else open
        with reading(path), opener(path, "rt", encoding="utf-8-sig", newline="\n") as lines:
            return _parse(lines, source, needed())
    return _from_encoder(source, encoder_size)


def _parse(lines: Iterable[str], name: str, needed: Collection[str]) -> WordVectors:
    rows: dict[str, np.ndarray] = {}
    size = number = 0
    try:
        for number, line in enumerate(lines, 1):  # noqa: B007
            fields = line.replace("\t", " ").rstrip("\r\n ").split(" ")
            is_header = not size and len(fields) == 2 and all(field.isdigit() for field in fields)
            if fields == [""] or is_header:
                continue
            size = size or len(fields) - 1
            if not 0 < size < len(fields):
                raise ValueError(f"it has {len(fields) - 1} numbers" + (f", not {size}" if size else ""))
            # A few of GloVe 840B's words hold spaces.
            word = " ".join(fields[:-size])
            if (
                len(fields) > size + 1
                and fields[-size - 1].lstrip("-").replace(".", "", 1).isdigit()
                and "." in fields[-size - 1]
            ):
                raise ValueError(f"it has more than {size} numbers")
            if word not in rows and (len(rows) < COMMON_WORDS or word in needed):
                rows[word] = np.array(fields[-size:], dtype=np.float32)
                if not np.isfinite(rows[word]).all():
                    raise ValueError("a number is not finite")
    except UnicodeDecodeError as error:
        raise DemurError(f"{name} is not UTF-8 text. Save the vectors in their text format, as UTF-8.") from error
    except ValueError as error:
        raise DemurError(
            f"{name}, line {number}: {first_line(error)}. Each line must be a word and its numbers, "
            "as GloVe, word2vec and fastText write them."
        ) from error
    if not rows:
        raise DemurError(f"{name} holds no vectors. Name a GloVe, word2vec or fastText text file.")
    return WordVectors(*quantise_rows(np.stack(list(rows.values()))), list(rows))


def _from_encoder(name: str, size: int) -> WordVectors:
    folder = fetch_checkpoint(name)
    if not (folder / "tokenizer.json").is_file():
        raise DemurError(f"{name} has no tokenizer.json. Name an encoder with a fast tokenizer.")
    try:
        for file in sorted(folder.glob("*.safetensors")):
            with safe_open(file, framework="numpy") as weights:
                for key in weights.keys():  # noqa: SIM118
                    if key.endswith(("word_embeddings.weight", "tok_embeddings.weight")):
                        table = weights.get_tensor(key).astype(np.float32)
                        return WordVectors.from_embeddings(
                            table, Tokenizer.from_file(str(folder / "tokenizer.json")), size
                        )
    except (SafetensorError, TypeError) as error:
        raise DemurError(
            f"The weights of {name} cannot be read ({first_line(error)}). Name another encoder."
        ) from error
    raise DemurError(f"{name} has no table of word embeddings. Name a BERT-like encoder.")
