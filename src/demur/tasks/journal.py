"""The finished part of a long job, kept in the cache so that the same command goes on where it stopped."""

import json
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from typing import Any

from demur.digests import checksum, digest
from demur.errors import DemurError, first_line, warn
from demur.files import cache_folder, staged

Rows = list[dict[str, Any]]

_FIRST_PAUSE = 2.0
_PAUSE_PER_SECOND_OF_WRITING = 20


class Journal:
    """One for each output file. A key stands for a piece of work and for all that its result depends on."""

    def __init__(self, out: Path) -> None:
        self._out = out
        path = cache_folder("progress", f"{digest(str(out.resolve())).hex()[:24]}.sqlite")
        for place in (path, path, None):
            try:
                self._database = _opened(place)
                break
            except sqlite3.OperationalError:
                continue
            except (sqlite3.Error, OSError):
                with suppress(OSError):
                    path.unlink()
        if not place:
            warn(f"{path.parent} cannot be written, so this run cannot be resumed. Set DEMUR_CACHE to another folder.")

    def run(
        self,
        keys: Sequence[bytes],
        work: Callable[[list[int]], Iterable[tuple[int, Rows]]],
        write: Callable[[Iterator[Rows]], None],
    ) -> int:
        """Gives `work` the numbers of the keys that are new. Writes all that is done now and then, and at the end.

        Returns how many were new.
        """
        with closing(self._database) as database:
            try:
                done = {key for (key,) in database.execute("SELECT key FROM done")}
                new = [number for number, key in enumerate(keys) if key not in done]
                next_writing = time.monotonic() + _FIRST_PAUSE
                for number, rows in work(new) if new else ():
                    database.execute("REPLACE INTO done VALUES (?, ?)", (keys[number], json.dumps(rows)))
                    if (began := time.monotonic()) > next_writing:
                        with suppress(DemurError):  # Excel may hold the file now, and let go of it by the end.
                            self._write(keys, write)
                        spent = time.monotonic() - began
                        next_writing = began + _FIRST_PAUSE + _PAUSE_PER_SECOND_OF_WRITING * spent
                self._write_at_last(keys, write)
                database.executemany("DELETE FROM done WHERE key = ?", [(key,) for key in done.difference(keys)])
            except sqlite3.Error as error:
                raise DemurError(
                    f"The progress cannot be kept in {cache_folder('progress')} ({first_line(error)}). "
                    "Free some space there, and run the same command again to go on."
                ) from error
        return len(new)

    def _write_at_last(self, keys: Sequence[bytes], write: Callable[[Iterator[Rows]], None]) -> None:
        try:
            self._write(keys, write)
        except DemurError as error:
            raise DemurError(f"{error} The work is kept: close the file or free some space, and run again.") from error

    def _write(self, keys: Sequence[bytes], write: Callable[[Iterator[Rows]], None]) -> None:
        """If someone has edited the output since it was last written, their version is kept beside it."""
        last, out = self._database.execute("SELECT checksum FROM written").fetchone(), self._out
        if last and out.is_file() and checksum(out) != last[0]:
            names = (out.with_stem(f"{out.stem} (edited{f' {number}' * (number > 1)})") for number in count(1))
            with staged(kept := next(name for name in names if not name.exists())) as stage:
                shutil.copyfile(out, stage)
            warn(f"{out} was edited since demur wrote it. That version is kept as {kept}.")
        self._database.execute("DELETE FROM written")
        try:
            write(self._results(keys))
        finally:
            if out.is_file():
                self._database.execute("INSERT INTO written VALUES (?)", [checksum(out)])

    def _results(self, keys: Sequence[bytes]) -> Iterator[Rows]:
        for key in keys:
            for (rows,) in self._database.execute("SELECT rows FROM done WHERE key = ?", [key]):
                yield json.loads(rows)


def _opened(path: Path | None) -> sqlite3.Connection:
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(path or ":memory:", 30, isolation_level=None)
    database.executescript(
        "PRAGMA synchronous = OFF; CREATE TABLE IF NOT EXISTS done (key BLOB PRIMARY KEY, rows TEXT);"
        "CREATE TABLE IF NOT EXISTS written (checksum TEXT)"
    )
    if database.execute("PRAGMA quick_check").fetchone() != ("ok",):
        raise sqlite3.DatabaseError
    return database
