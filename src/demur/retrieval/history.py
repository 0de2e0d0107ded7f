"""Telling a changelog from a manual. What it says may no longer hold, and it often only mentions a subject."""

import re
from pathlib import PurePath

from demur.retrieval.form import SECTION_SEPARATOR
from demur.retrieval.passage import Passage

_CHANGELOG = re.compile(r"(?i)change[ _-]?logs?\b|release[ _-]?(?:notes|history)|what.{0,2}s[ _-]?new")
_PERHAPS_A_CHANGELOG = re.compile(r"(?i)\b(?:changes|news|history|releases|fixes|bugfixes)\b")
_VERSION = r"(?i)^(?:(?:version |release |v)\d+\.\d+[\w.]*|\d+\.\d+[\d.]*(?=$| *[(-] *\d))"
_DATED = r".*\b\d{4}-\d\d"


def is_history(passage: Passage) -> bool:
    """By the name of its file, or by the headings above it. A firm's history and a policy's changes are none."""
    section = passage.locate(passage.body, passage.body + 1)[0].section or ""
    names = [PurePath(passage.source or "").name.partition(".")[0], *section.split(SECTION_SEPARATOR)]
    version = _VERSION if any(map(_PERHAPS_A_CHANGELOG.search, names)) else _VERSION + _DATED
    return any(_CHANGELOG.search(name) or re.search(version, name) for name in names)
