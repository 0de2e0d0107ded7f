"""Writing files whole or not at all, and never over anybody's work."""

import errno
import glob
import gzip
import hashlib
import os
import secrets
import shutil
import stat
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

from demur.errors import DemurError, warn
from demur.files import encoded

_SECOND = 10**9
_TICK = 100
"""In nanoseconds: the finest time that NTFS keeps."""


@contextmanager
def staged(destination: Path) -> Iterator[Path]:
    """Yields a free path beside `destination`; the file or folder made there is then moved into place."""
    place = destination.resolve()
    stage = place.with_name(f".{place.name[:100]}.{os.getpid()}-{secrets.token_hex(4)}.tmp")
    try:
        place.parent.mkdir(parents=True, exist_ok=True)
        _remove_leftovers(place)
        yield stage
        if stage.is_dir() and place.is_dir() and not any(place.iterdir()):
            shutil.copymode(place, stage)
            place.rmdir()
        stage.replace(place)
    except OSError as error:
        raise DemurError(f"{destination} cannot be written: {error.strerror}. Choose another place.") from error
    finally:
        _remove(stage)


def _remove(path: Path) -> None:
    with suppress(OSError):
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def _remove_leftovers(place: Path) -> None:
    """The stages of writers that were killed."""
    for stage in place.parent.glob(f".{glob.escape(place.name[:100])}.[0-9]*-????????.tmp"):
        try:
            if sys.platform != "win32":  # There, a stage that is still being written cannot be removed.
                os.kill(int(stage.suffixes[-2][1:].partition("-")[0]), 0)
                continue
        except (PermissionError, ValueError, OverflowError):
            continue
        except ProcessLookupError:
            pass
        _remove(stage)


@contextmanager
def written(destination: Path, is_output: bool = False) -> Iterator[BinaryIO]:
    """Yields a file that takes the place of `destination` once it is whole, with the same permissions.

    `is_output`: a user named it for a result. What stands there is then kept, unless it is such a result, unedited.
    """
    with staged(destination) as stage:
        place = destination.resolve()
        before = place.stat() if place.exists() else None
        with _unnamed_until_whole(stage, 0o600 if before else 0o666) as file:
            yield file
        if before:
            with suppress(OSError, AttributeError):  # Only root may give a file away.
                os.chown(stage, -1, before.st_gid)
                os.chown(stage, before.st_uid, -1)
            stage.chmod(stat.S_IMODE(before.st_mode))
        if is_output:
            mark, now = _mark_of(stage), time.time_ns()
            os.utime(stage, ns=(now, now - (now - mark) % _SECOND))
            if place.is_file() and place.stat().st_size and not is_own_output(place) and _differ(place, stage):
                warn(f"{destination} was edited, or is not demur's own output. It is kept as {set_aside(place)}.")


@contextmanager
def _unnamed_until_whole(path: Path, mode: int) -> Iterator[BinaryIO]:
    """Where the system allows that, as Linux does. A writer that is killed then leaves nothing behind."""
    try:
        if not (hasattr(os, "O_TMPFILE") and Path("/proc/self/fd").is_dir()):
            raise OSError(errno.EOPNOTSUPP)
        descriptor, unnamed = os.open(path.parent, os.O_TMPFILE | os.O_RDWR, mode), True
    except OSError:
        descriptor, unnamed = (
            os.open(path, os.O_CREAT | os.O_EXCL | os.O_RDWR | getattr(os, "O_BINARY", 0), mode),
            False,
        )
    with os.fdopen(descriptor, "w+b") as file:
        yield file
        file.flush()
        os.fsync(descriptor)
        if unnamed:
            # Given a descriptor for the folder, Python follows the link, as it must. An absolute path ignores it.
            os.link(f"/proc/self/fd/{descriptor}", path, src_dir_fd=descriptor)


def _digest_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _differ(one: Path, other: Path) -> bool:
    return not os.access(one, os.R_OK) or _digest_of(one) != _digest_of(other)


def _mark_of(path: Path) -> int:
    """A fraction of a second that follows from the content. It is never a round one, such as coarse clocks give."""
    return (int.from_bytes(_digest_of(path)) % (_SECOND // _TICK) | 1) * _TICK


def is_own_output(path: Path) -> bool:
    """An output's time of change ends in a checksum of its content.

    So the proof moves with the file, suits every format, and needs no record elsewhere. Any edit breaks it.
    """
    try:
        return path.stat().st_mtime_ns % _SECOND == _mark_of(path)
    except OSError:
        return False


def set_aside(path: Path, label: str = "edited") -> Path:
    """Renames it to the first free name such as `NAME (edited 2).xlsx`, and returns that."""
    suffix = "" if path.is_dir() else "".join(path.suffixes[-2 if path.suffix.lower() == ".gz" else -1 :])
    names = (f"{path.name.removesuffix(suffix)} ({label}{f' {number}' * (number > 1)}){suffix}" for number in count(1))
    return path.rename(next(free for free in map(path.with_name, names) if not os.path.lexists(free)))


def write_text(path: Path, text: str, is_output: bool = False) -> str:
    """Packed, if its name ends in `.gz`. Returns the checksum of what it wrote."""
    content = gzip.compress(encoded(text), 6, mtime=0) if path.suffix.lower() == ".gz" else encoded(text)
    with written(path, is_output) as file:
        file.write(content)
    return hashlib.sha256(content).hexdigest()


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Waits until no other process is between reading this file and replacing it."""
    if sys.platform == "win32":
        from filelock import FileLock

        with FileLock(path.resolve().with_name(f".{path.name}.lock")):
            yield
        return
    import fcntl

    while True:
        with path.open("r+b" if os.access(path, os.W_OK) else "rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            if os.path.samestat(os.fstat(file.fileno()), path.stat()):  # Or it was replaced during the wait.
                yield
                return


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
