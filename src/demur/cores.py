"""Spreading work over the cores that this process may use."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import ContextVar, copy_context
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

_WAITING_PER_CORE = 8

BEFORE_EACH_TASK: ContextVar[Callable[[], None]] = ContextVar("before_each_task", default=lambda: None)
"""A server sets it, to hold long work back for short work, and to end work that nobody waits for."""

_IN_POOL = ContextVar("in_pool", default=False)


def in_pool() -> bool:
    """Whether this thread is one of those of `on_all_cores`, so that the other cores have work too."""
    return _IN_POOL.get()


def usable_cores(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """The fewest that the affinity mask, a container's quota and OMP_NUM_THREADS allow."""
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):
            quota, period = map(int, " ".join((cgroup / name).read_text() for name in names).split())
            limits.append(math.ceil(quota / period))
    with suppress(KeyError, ValueError):
        limits.append(int(os.environ["OMP_NUM_THREADS"]))
    return min(limit for limit in limits if limit > 0)


def on_all_cores(work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
    """`map`, in order. Only a few tasks wait at a time, so memory does not grow with their number."""
    tasks, before = iter(tasks), BEFORE_EACH_TASK.get()

    def in_turn(task: Task) -> Result:
        before()
        return work(task)

    def in_the_pool(task: Task) -> Result:
        _IN_POOL.set(True)
        return in_turn(task)

    first = list(islice(tasks, 2))
    if len(first) < 2 or in_pool() or (cores := usable_cores()) == 1:
        yield from map(in_turn, chain(first, tasks))
        return
    with ThreadPoolExecutor(cores) as pool:
        waiting: deque[Future[Result]] = deque()
        for task in chain(first, tasks):
            waiting.append(pool.submit(copy_context().run, in_the_pool, task))
            if len(waiting) > _WAITING_PER_CORE * cores:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)
