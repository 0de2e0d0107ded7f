"""What `Documents.where` asks of a document."""

import json
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from demur.errors import DemurError


class Condition(NamedTuple):
    key: str
    choices: tuple[str, ...]
    """Each as JSON. Any one of them will do."""

    def __str__(self) -> str:
        return f"{self.key}={' or '.join(self.choices)}"

    def holds_for(self, source: str, metadata: Mapping[str, Any]) -> bool:
        choices = list(map(json.loads, self.choices))
        if self.key == "source" and any(_names(str(choice), source) for choice in choices):
            return True
        own = (
            [value, *(value if isinstance(value, list) else ())]
            if (value := metadata.get(self.key, ...)) is not ...
            else []
        )
        return any(
            one == choice and isinstance(one, bool) == isinstance(choice, bool) for one in own for choice in choices
        )


class Without(NamedTuple):
    sources: frozenset[str]

    def holds_for(self, source: str, _: Mapping[str, Any]) -> bool:
        return source not in self.sources


def condition_of(key: str, wanted: object) -> Condition:
    choices = wanted if isinstance(wanted, list | tuple | set | frozenset) else [wanted]
    try:
        return Condition(key, tuple(json.dumps(str(one) if hasattr(one, "__fspath__") else one) for one in choices))
    except (TypeError, ValueError) as error:
        raise DemurError(f"where got a {type(wanted).__name__} for {key}. Give a value, or a list of them.") from error


def _names(pattern: str, source: str) -> bool:
    """A pattern may leave out the folders before it, and may name a whole folder."""
    pattern, path = (text.replace("\\", "/") for text in (pattern, source))
    ends = (pattern, f"{pattern.rstrip('/')}/*")
    return f"/{path}".endswith(f"/{pattern}") or any(
        fnmatchcase(path, start + end) for start in ("", "*/") for end in ends
    )
