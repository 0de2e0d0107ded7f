"""Drawing text from the templates in this package's TOML files.

`a|b` is a choice, and braces group one: `Invoice {No.|#|}`. `<name>` is looked up. `~` is a digit, a backtick is a
digit other than 0, and `^` is a capital letter.
"""

import re
import tomllib
from collections.abc import Callable, Iterator
from functools import cache
from importlib.resources import files
from random import Random
from string import ascii_uppercase, digits
from typing import Any

_Choices = list[list["str | _Choices"]]
_TOKEN = re.compile(r"<\w+>|[^{}|~`^<]+|.")
_CHARACTERS = {"~": digits, "`": digits[1:], "^": ascii_uppercase}


@cache
def templates(name: str) -> dict[str, Any]:
    return tomllib.loads(files("demur.augment.generated").joinpath(f"{name}.toml").read_text(encoding="utf-8"))


def expand(template: str, random: Random, look_up: Callable[[str], str]) -> str:
    def written(choices: _Choices) -> str:
        return "".join(map(piece, random.choice(choices)))

    def piece(part: str | _Choices) -> str:
        if not isinstance(part, str):
            return written(part)
        if part in _CHARACTERS:
            return random.choice(_CHARACTERS[part])
        return look_up(part[1:-1]) if part[0] == "<" and part[-1] == ">" else part

    return re.sub(" {2,}", " ", written(_parsed(template))).strip()


@cache
def _parsed(template: str) -> _Choices:
    return _choices(iter(_TOKEN.findall(template)))


def _choices(tokens: Iterator[str]) -> _Choices:
    choices: _Choices = [[]]
    for token in tokens:
        if token == "}":
            break
        if token == "|":
            choices.append([])
        else:
            choices[-1].append(_choices(tokens) if token == "{" else token)
    return choices
