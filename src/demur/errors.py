"""How demur reports bad input and doubtful results."""

import difflib
import logging
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from inspect import currentframe
from itertools import takewhile
from traceback import walk_stack


class DemurError(ValueError):
    """Bad input. The message names the cause and the remedy."""


class DemurWarning(UserWarning):
    """The work went on, but its user should know something about it."""


_collected: ContextVar[list[str]] = ContextVar("collected")


def warn(message: str) -> None:
    """The warning names the line of the caller's own program."""
    if (collected := _collected.get(None)) is None:
        modules = (frame.f_globals.get("__name__", "") for frame, _ in walk_stack(currentframe()))
        own_frames = len(list(takewhile(lambda module: module.partition(".")[0] == "demur", modules)))
        warnings.warn(message, DemurWarning, stacklevel=own_frames + 1)
    else:
        collected.append(message)


def warn_once(message: str, given: set[str]) -> None:
    """Once for each set. Where warnings are collected, as for a server's request, once for each collection."""
    if (collected := _collected.get(None)) is None and message not in given:
        given.add(message)
        warn(message)
    elif collected is not None and message not in collected:
        collected.append(message)


@contextmanager
def collecting_warnings() -> Iterator[list[str]]:
    """Those of this thread alone, which `warnings.catch_warnings` cannot do."""
    token = _collected.set([])
    try:
        yield _collected.get()
    finally:
        _collected.reset(token)


def tell(message: str) -> None:
    """News of slow work. The command line shows it; a program sees it if it turns on logging."""
    logging.getLogger("demur").info(message)


def unknown_name(kind: str, name: str, known: Iterable[str]) -> DemurError:
    names = list(known)
    spelt_out = [one for one in names if "".join(word[:1] for word in one.split("_")) == name.lower()]
    [nearest] = spelt_out[:1] or difflib.get_close_matches(name.lower(), names, n=1, cutoff=0)
    return DemurError(f"There is no {kind} {name!r}. Did you mean {nearest!r}? The choices are: {', '.join(names)}.")


def some_of(names: Sequence[object], most: int = 5) -> str:
    shown = ", ".join(str(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def count_of(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def first_line(error: BaseException) -> str:
    """A library's error, short enough to quote inside one of ours."""
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")[:200]


def wrong_value(error: Exception) -> str:
    """msgspec's account of a value that does not fit, in words for someone who does not write Python."""
    kinds = {"float": "a number", "int": "a whole number", "str": "text", "bool": "true or false", "object": "a table"}
    kinds |= {"array": "a list", "null": "none"}

    def in_words(types: re.Match[str]) -> str:
        return " or ".join(kinds.get(name, name) for name in types[1].split(" | "))

    return re.sub(r"(?:(?<=Expected )|(?<=got ))`([^`]+)`", in_words, str(error)).replace("`$.", "`")


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turns a failed import of an optional dependency into the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise DemurError(
            f"{purpose} needs the {extra} extra ({error.name} is missing). "
            f'Install it from demur\'s folder: pip install ".[{extra}]"'
        ) from error
