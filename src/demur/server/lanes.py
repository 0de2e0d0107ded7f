"""Sharing the cores between requests: short work goes first, and work that nobody waits for ends."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from fastapi import HTTPException, Request

from demur.cores import BEFORE_EACH_TASK, usable_cores

Result = TypeVar("Result")

LONGEST_SHORT_BODY = 20_000
_LONGEST_PAUSE = 1.0
"""In seconds, for each window of long work. So it still moves while short requests never stop."""


class _Abandoned(Exception):
    pass


class Lanes:
    """Reading has its own threads, so that the page and the health route never wait behind it."""

    def __init__(self) -> None:
        # One more than the cores, since one may be taking in a changed file.
        self._short, self._long = ThreadPoolExecutor(usable_cores() + 1), ThreadPoolExecutor(1)
        self._short_count, self._clear = 0, threading.Event()
        self._clear.set()

    async def run(self, request: Request, work: Callable[[], Result], long: bool | None = None) -> Result:
        """Unless `long` says, the size of the request decides."""
        size, gone = len(await request.body()), threading.Event()
        is_long = size > LONGEST_SHORT_BODY if long is None else long

        def before_each_task() -> None:
            if is_long and not gone.is_set():
                self._clear.wait(_LONGEST_PAUSE)
            if gone.is_set():
                raise _Abandoned

        def job() -> Result:
            BEFORE_EACH_TASK.set(before_each_task)
            before_each_task()
            return work()

        self._count(0 if is_long else 1)
        running = asyncio.wrap_future((self._long if is_long else self._short).submit(job))
        leaving = asyncio.ensure_future(request.receive())  # After the body, the only message is that the client left.
        try:
            await asyncio.wait((running, leaving), return_when=asyncio.FIRST_COMPLETED)
            if not running.done():
                raise HTTPException(499, "The client has left.")
            return running.result()
        finally:
            gone.set()
            running.cancel()
            leaving.cancel()
            self._count(0 if is_long else -1)

    def _count(self, change: int) -> None:
        self._short_count += change
        self._clear.clear() if self._short_count else self._clear.set()
