"""Running an exported network on the cores that this process may use."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

import onnxruntime

from demur.data.vectors import Floats
from demur.errors import DemurError, first_line
from demur.reading.tokenizing import Arrays

Task = TypeVar("Task")
Result = TypeVar("Result")

_WAITING_PER_CORE = 8
_SLOWER_WHEN_FUSED = ["SkipLayerNormFusion"]
"""That kernel is not vectorised: it took a fifth of the time of reading with small."""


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
    tasks = iter(tasks)
    first = list(islice(tasks, 2))
    if len(first) < 2 or (cores := usable_cores()) == 1:
        yield from map(work, chain(first, tasks))
        return
    with ThreadPoolExecutor(cores) as pool:
        waiting: deque[Future[Result]] = deque()
        for task in chain(first, tasks):
            waiting.append(pool.submit(work, task))
            if len(waiting) > _WAITING_PER_CORE * cores:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)


class Session:
    """Runs one window at a time on one thread: that needs no padding, and int8 results depend on no batch."""

    def __init__(self, network: Path | bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        options.enable_mem_pattern = False  # It would keep a plan for every length.
        try:
            source = network if isinstance(network, bytes) else str(network)
            self._session = onnxruntime.InferenceSession(
                source, options, providers=["CPUExecutionProvider"], disabled_optimizers=_SLOWER_WHEN_FUSED
            )
        except Exception as error:  # ONNX Runtime's errors share no other base.
            place = "The network" if isinstance(network, bytes) else network
            raise DemurError(f"{place} cannot be run ({first_line(error)}). Upgrade onnxruntime.") from error
        self._inputs = [entry.name for entry in self._session.get_inputs()]
        self.outputs: list[str] = [entry.name for entry in self._session.get_outputs()]

    def run(self, arrays: Arrays, output: str = "logits") -> Floats:
        [batch] = self._session.run([output], {name: arrays[name] for name in self._inputs})
        result: Floats = batch[0]
        return result
