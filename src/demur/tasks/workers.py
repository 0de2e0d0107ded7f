"""Where the pieces of a job are done: in this process, or on a Ray cluster."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, Protocol, TypeVar

from demur.cores import usable_cores
from demur.errors import DemurError, collecting_warnings, first_line, needs_extra, warn
from demur.readers.reader import Reader

Piece = TypeVar("Piece")
Result = TypeVar("Result")

_RETRIES = 5
_WAITING_FOR_EACH_CORE = 3


class Workers(Protocol):
    def __call__(
        self, work: Callable[[Reader, Piece], Result], reader: Reader, pieces: Iterable[Piece]
    ) -> Iterator[Result]:
        """The results, in any order."""


def here(work: Callable[[Reader, Piece], Result], reader: Reader, pieces: Iterable[Piece]) -> Iterator[Result]:
    return (work(reader, piece) for piece in pieces)


def workers_at(address: str | None) -> Workers:
    return OnRay(address) if address else here


class OnRay:
    """Ray schedules the pieces, and repeats those of a worker that dies. Each worker opens the reader once."""

    def __init__(self, address: str) -> None:
        with needs_extra("ray", "--ray"):
            import ray
        self._ray, self._address = ray, address

    def __call__(
        self, work: Callable[[Reader, Piece], Result], reader: Reader, pieces: Iterable[Piece]
    ) -> Iterator[Result]:
        ray, pieces = self._ray, iter(pieces)
        own = {"num_cpus": usable_cores(), "include_dashboard": False} if self._address == "local" else {}
        try:
            ray.init(self._address, log_to_driver=False, logging_level="ERROR", **own)
        except Exception as error:  # Ray raises OSError, AssertionError and plain Exception too.
            cause = "Ray does not start here" if own else f"No Ray cluster answers at {self._address}"
            raise DemurError(f"{cause} ({first_line(error)}). Check it, or leave out --ray.") from error
        try:
            task, waiting = ray.remote(num_cpus=1, max_retries=_RETRIES)(_with_warnings), list[Any]()
            while True:
                room = _WAITING_FOR_EACH_CORE * max(1, int(ray.cluster_resources().get("CPU", 1))) - len(waiting)
                waiting += [task.remote(work, reader, piece) for piece in islice(pieces, max(0, room))]
                if not waiting:
                    return
                [finished], waiting = ray.wait(waiting)
                result, warnings = ray.get(finished)
                for message in warnings:
                    warn(message)
                yield result
        except ray.exceptions.RayError as error:
            raise DemurError(
                f"A Ray worker failed ({first_line(getattr(error, 'cause', error))}). Every worker needs demur and "
                "the reader's folder. The finished work is kept, and the same command goes on."
            ) from error
        finally:
            ray.shutdown()


def _with_warnings(work: Callable[[Reader, Piece], Result], reader: Reader, piece: Piece) -> tuple[Result, list[str]]:
    with collecting_warnings() as warnings:
        return work(reader, piece), warnings
