"""Which files a user means: some paths, and the patterns that choose among what lies under them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from demur.errors import DemurError, first_line


@dataclass(frozen=True)
class Scope:
    """The patterns have the syntax of `.gitignore`, and match in any letter case."""

    paths: Sequence[Path] = ()
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    _matchers: dict[str, Callable[[str, str], bool]] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    def __post_init__(self) -> None:
        for name in ("include", "exclude"):
            given = getattr(self, name)
            patterns = [given] if isinstance(given, str) else given or ()
            if not isinstance(patterns, list | tuple | set) or not all(
                isinstance(one, str) and one.strip() for one in patterns
            ):
                raise DemurError(f'{name} is {given!r}. Give a list of patterns, such as ["*.rst", "drafts/"].')
            object.__setattr__(self, name, tuple(patterns))
            self._matchers[name] = _matcher(getattr(self, name))

    def __reduce__(self) -> tuple[type["Scope"], tuple[object, ...]]:
        return Scope, (self.paths, self.include, self.exclude)

    def __str__(self) -> str:
        return ", ".join(map(str, self.paths))

    @property
    def patterns(self) -> str:
        """As they would be given on the command line."""
        flags = (("include", self.include), ("exclude", self.exclude))
        return " ".join(f"--{flag} {pattern!r}" for flag, patterns in flags for pattern in patterns)

    def takes(self, inside: str, whole: str) -> bool:
        """`inside`: a file's path from the folder that was named. `whole`: with that folder before it."""
        return (not self.include or self._matchers["include"](inside, whole)) and not self.excludes(inside, whole)

    def excludes(self, inside: str, whole: str) -> bool:
        return self._matchers["exclude"](inside, whole)

    def may_take_from(self, inside: str, whole: str) -> bool:
        """Whether a folder is worth listing."""
        return any(one.startswith("!") for one in self.exclude) or not self.excludes(f"{inside}/", f"{whole}/")


def _matcher(patterns: Sequence[str]) -> Callable[[str, str], bool]:
    if not patterns:
        return lambda inside, whole: False
    from pathspec import GitIgnoreSpec

    lines = [pattern.lower().removeprefix("./") for pattern in patterns]
    try:
        # People also write a pattern from where they stand, as in docs/old/*. Only one with a slash is tried so.
        own, anchored = (
            GitIgnoreSpec.from_lines(some)
            for some in (lines, [one for one in lines if "/" in one[1:-1] and "**/" not in one[:4]])
        )
    except ValueError as error:
        raise DemurError(f"A pattern is not valid ({first_line(error)}). Write it as in a .gitignore file.") from error

    def matches(inside: str, whole: str) -> bool:
        verdict = own.check_file(inside.lower()).include
        as_given = PurePath(whole).as_posix().lower() + "/" * whole.endswith("/")
        return bool(anchored.match_file(as_given) if verdict is None else verdict)

    return matches
