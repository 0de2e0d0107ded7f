"""Telling a changelog from a manual. What it says may no longer hold, and it often only mentions a subject."""

import re
from pathlib import PurePath

from demur.retrieval.form import SECTION_SEPARATOR
from demur.retrieval.passage import Passage

_HISTORY = re.compile(
    r"(?i)change[ _-]?logs?\b|^(?:recent |api )?changes\b|release[ _-]?(?:notes|history)|what.{0,2}s[ _-]?new"
    r"|^(?:news|history|releases)$|^(?:version |release |v)?\d+\.\d+[\w.]*(?: *[(-].*)?$|\bbug ?fixes\b"
)


def is_history(passage: Passage) -> bool:
    """By the name of its file or folder, or by a heading above it."""
    path, section = PurePath(passage.source or ""), passage.locate(passage.body, passage.body + 1)[0].section
    names = [path.name.partition(".")[0], path.parent.name, *(section or "").split(SECTION_SEPARATOR)]
    return any(map(_HISTORY.search, names))
