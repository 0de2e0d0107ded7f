"""Reading files, with clear errors."""

import gzip
import io
import os
import zipfile
import zlib
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from demur.errors import DemurError, first_line, warn

MEGABYTE = 1_000_000


def users_path(path: str | os.PathLike[str]) -> Path:
    """With `~` expanded. Unlike `Path.expanduser`, it leaves a name that merely begins with one alone."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def free_name(path: PurePosixPath, taken: Container[str]) -> str:
    """A name that is taken gets a number, as in `offer (2).pdf`."""
    numbered = (path.with_stem(f"{path.stem} ({number})") for number in count(2))
    return next(name for name in map(str, chain([path], numbered)) if name not in taken)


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
    except NotADirectoryError as error:
        raise DemurError(f"{path} leads through a file. To read an attachment, name its mail.") from error
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise DemurError(f"{path} is cut short or damaged ({first_line(error)}). Get a fresh copy.") from error
    except OSError as error:
        raise DemurError(f"{path} cannot be read: {error.strerror}. Check the path and its permissions.") from error


def read_bytes(path: Path, limit: int) -> bytes:
    """The file's bytes, unpacked if its name ends in `.gz`."""
    with reading(path):
        if path.stat().st_size <= limit:
            with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
                return read_stream(file, path, limit)
    raise too_large(path, limit)


def read_stream(file: io.BufferedIOBase | BinaryIO, name: object, limit: int) -> bytes:
    """In pieces, since one read of `limit` bytes would take that much memory for any file."""
    content = io.BytesIO()
    while piece := file.read(MEGABYTE):
        content.write(piece)
        if content.tell() > limit:
            raise too_large(name, limit)
    return content.getvalue()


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


def decode(content: bytes, name: object, label: str | None = None) -> str:
    """`label`: the encoding that the file declares. ASCII and Latin-1 are what programs claim when they do not know."""
    import webencodings
    from chardet import detect

    if (declared := webencodings.lookup(label or "")) and declared.name != "windows-1252":
        return str(webencodings.decode(content, declared)[0])
    sample = content.replace(b"\x1b[", b"[")  # A log with many colour codes would pass for binary.
    found = detect(sample, max_bytes=len(content) or 1, include_encodings=_ENCODINGS, prefer_superset=True)
    encoding = found["encoding"]
    if encoding is None:
        raise DemurError(f"{name} is a binary file, not text. Convert it to a format that demur reads.")
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        raise DemurError(f"{name} is not valid text, or mixes two encodings. Save it as UTF-8.") from error
    if not declared and not encoding.lower().startswith("utf") and not text.isascii():
        warn(f"{name} is not UTF-8, and was read as {encoding}. If that garbles it, save it as UTF-8.")
    return text


_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_ENCODINGS += ["cp1251", "cp1253", "cp1255", "cp1256", "cp932", "gb18030"]
"""Those that a short English text is not mistaken for."""


def encoded(text: str) -> bytes:
    """UTF-8, in which a lone surrogate becomes its JSON escape."""
    return text.encode(errors="backslashreplace")
