"""Joining lines. A hyphen at a line's end either splits a word or belongs to it."""

import re
from collections.abc import Iterable
from functools import cached_property

from demur.text.spelling import is_english

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_ADDRESS = re.compile(r"\w@|\bhttps?:|\bftp:|\bwww\.")
_DOMAIN = re.compile(r"(?:com|org|net|edu|gov|info|io|co|html?|pdf)\b")
_HEAD, _TAIL = re.compile(r"[^\W\d_]+$"), re.compile(r"[^\W\d_]+")


def _is_broken_address(head: str, tail: str) -> bool:
    """Whether an e-mail address or a URL goes on in the next line. No sentence begins with a small letter."""
    if not (head.endswith(tuple("@./-_=?&:")) and _ADDRESS.search(head) and re.match(r"[\w/]", tail)):
        return False
    has_marks = bool(re.search(r"\w[./_=#-]\w|/", tail))
    is_open = head.endswith(("@", "://", "-", "_", "=", "www."))
    return (
        is_open
        or (has_marks and (head[-1] != "." or tail[0].islower()))
        or (head[-1] == "." and bool(_DOMAIN.match(tail)))
    )


class Joiner:
    """The document's own spelling decides first, and then an English word list."""

    def __init__(self, all_lines: Iterable[str]) -> None:
        self._all_lines = all_lines

    @cached_property
    def _spellings(self) -> set[str]:
        spaced = set[str]().union(*(text.lower().split() for text in self._all_lines))
        return {word for text in spaced if not text.endswith("-") for word in _WORD.findall(text)}

    def join(self, lines: Iterable[str]) -> str:
        parts: list[str] = []
        for line in lines:
            if parts and _is_broken_address(parts[-1][-200:].rpartition(" ")[2], line.partition(" ")[0]):
                pass
            elif parts and parts[-1].endswith(("-", "\u00ad")) and parts[-1][-2:-1].strip(" -"):
                if parts[-1][-1] == "\u00ad" or self._splits_word(parts[-1][-40:-1], line):
                    parts[-1] = parts[-1][:-1]
                elif line.startswith(("and ", "or ")):  # As in "pre- and post-war".
                    parts.append(" ")
            elif parts:
                parts.append(" ")
            parts.append(line)
        return "".join(parts)

    def _splits_word(self, before: str, after: str) -> bool:
        head, tail = _HEAD.search(before), _TAIL.match(after)
        if not head or not tail or (tail[0][0].isupper() and not head[0].isupper()):
            return False
        first, second = head[0].lower(), tail[0].lower()
        if f"{first}-{second}" in self._spellings:
            return False
        if first + second in self._spellings or is_english(first + second):
            return True
        known = [(half in self._spellings and len(half) > 3) or is_english(half) for half in (first, second)]
        return not all(known) and head[0][-1].islower()
