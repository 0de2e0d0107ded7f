"""Reading files with clear errors, and writing them whole or not at all."""

import gzip
import io
import os
import secrets
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from demur.errors import DemurError, first_line, warn

MEGABYTE = 1_000_000


def cache_folder(*parts: str) -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("DEMUR_CACHE") or user_cache_path("demur"), *parts)


def users_path(path: str | os.PathLike[str]) -> Path:
    """With `~` expanded. Unlike `Path.expanduser`, it leaves a name that merely begins with one alone."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def content_suffix(path: Path) -> str:
    """The suffix that tells the format: `.json` for `TRAIN.JSON.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise DemurError(f"{path} does not exist. Check the path.") from error
    except IsADirectoryError as error:
        raise DemurError(f"{path} is a folder. Name a file.") from error
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise DemurError(f"{path} is cut short or damaged ({first_line(error)}). Get a fresh copy.") from error
    except OSError as error:
        raise DemurError(f"{path} cannot be read: {error.strerror}. Check the path and its permissions.") from error


def read_bytes(path: Path, limit: int) -> bytes:
    """The file's bytes, unpacked if its name ends in `.gz`."""
    with reading(path):
        if path.stat().st_size <= limit:
            with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
                content = file.read(limit + 1)
            if len(content) <= limit:
                return content
    raise too_large(path, limit)


def too_large(name: object, limit: int) -> DemurError:
    return DemurError(f"{name} is over the limit of {limit // MEGABYTE:,} MB. Split it into smaller files.")


@contextmanager
def opening_office_file(name: object, suffix: str = "") -> Iterator[None]:
    """Turns a library's failure on a Word, PowerPoint or Excel file into advice. `suffix`: what to save it as."""
    try:
        yield
    except DemurError:
        raise
    except Exception as error:  # Zip, XML and missing-part errors share no other base.
        how = f" as {suffix}," if suffix else ""
        raise DemurError(
            f"{name} is encrypted or damaged ({first_line(error)}). Save it again{how} without a password."
        ) from error


def require_small_unpacked(content: bytes, name: object, limit: int) -> None:
    """For formats that are zip archives. One that is damaged is left for its own reader to report."""
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limit:
            raise too_large(f"{name}, unpacked,", limit)


def decode(content: bytes, name: object, declared: bool = False) -> str:
    """`declared`: whether the format names its own encoding, which may then be any."""
    from chardet import detect

    allowed = None if declared else _ENCODINGS
    sample = content.replace(b"\x1b[", b"[")  # A log with many colour codes would pass for binary.
    encoding = detect(sample, max_bytes=len(content) or 1, include_encodings=allowed, prefer_superset=declared)[
        "encoding"
    ]
    if encoding is None:
        raise DemurError(f"{name} is a binary file, not text. Convert it to a format that demur reads.")
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        raise DemurError(f"{name} is not valid text, or mixes two encodings. Save it as UTF-8.") from error
    if not declared and not encoding.lower().startswith("utf") and not text.isascii():
        warn(f"{name} is not UTF-8, and was read as Windows-1252. If that garbles it, save it as UTF-8.")
    return text


_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


@contextmanager
def staged(destination: Path) -> Iterator[Path]:
    """Yields a free path beside `destination`; the file or folder made there is then moved into place."""
    place = destination.resolve()
    stage = place.with_name(f".{place.name}.{secrets.token_hex(4)}.tmp")
    try:
        place.parent.mkdir(parents=True, exist_ok=True)
        yield stage
        if stage.is_dir() and place.is_dir() and not any(place.iterdir()):
            place.rmdir()
        stage.replace(place)
    except OSError as error:
        raise DemurError(f"{destination} cannot be written: {error.strerror}. Choose another place.") from error
    finally:
        if stage.is_dir():
            shutil.rmtree(stage)
        elif stage.exists():
            stage.unlink()


def encoded(text: str) -> bytes:
    """UTF-8, in which a lone surrogate becomes its JSON escape."""
    return text.encode(errors="backslashreplace")


def write_text(path: Path, text: str) -> None:
    """Packed, if its name ends in `.gz`."""
    with staged(path) as stage:
        stage.write_bytes(gzip.compress(encoded(text), 6, mtime=0) if path.suffix.lower() == ".gz" else encoded(text))


def require_writable(path: Path) -> None:
    """Tries it out, so that a long job does not learn at its end that it has nowhere to go."""
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    try:
        with tempfile.TemporaryFile(dir=folder):
            pass
    except OSError as error:
        raise DemurError(f"{path} cannot be written: {error.strerror}. Choose another place.") from error


def require_free_folder(path: Path) -> None:
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise DemurError(f"{path} already holds other work. Choose another --out, or remove it first.")
