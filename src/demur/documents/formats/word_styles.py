"""What Word keeps apart from a document's text: styles, and the numbers of lists."""

import re
from collections.abc import Sequence
from typing import Any

from demur.documents.wording import list_number

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"

Element = Any
Properties = Sequence[Element]
"""The elements that may hold a property. The first that does decides."""


def value_of(properties: Properties, path: str) -> str | None:
    """Empty for a property that is set without a value; None for one that is not set."""
    for holder in properties:
        if (found := holder.find(W + path.replace("/", f"/{W}"))) is not None:
            return str(found.get(f"{W}val", ""))
    return None


def is_on(properties: Properties, name: str) -> bool:
    return value_of(properties, name) in ("", "1", "true", "on")


class Styles:
    def __init__(self, roots: Sequence[Element]) -> None:
        self._styles = {style.get(f"{W}styleId"): style for root in roots for style in root.iter(f"{W}style")}
        self._inherited: dict[tuple[str | None, str], list[Element]] = {}

    def name_of(self, paragraph: Element) -> str:
        """Built-in styles have English names in the file, whatever Word's language."""
        style = self._styles.get(value_of([paragraph], "pPr/pStyle"))
        return "" if style is None else (value_of([style], "name") or "").lower()

    def of_paragraph(self, paragraph: Element) -> list[Element]:
        return paragraph.findall(f"{W}pPr") + self._of_style(value_of([paragraph], "pPr/pStyle"), "pPr")

    def of_run(self, run: Element, paragraph: Element) -> list[Element]:
        own = run.findall(f"{W}rPr")
        styles = value_of(own, "rStyle"), value_of([paragraph], "pPr/pStyle")
        return own + [found for style in styles for found in self._of_style(style, "rPr")]

    def _of_style(self, name: str | None, kind: str) -> list[Element]:
        if (name, kind) not in self._inherited:
            self._inherited[name, kind] = []  # A style may be based on itself.
            if name and (style := self._styles.get(name)) is not None:
                parent = self._of_style(value_of([style], "basedOn"), kind)
                self._inherited[name, kind] = style.findall(W + kind) + parent
        return self._inherited[name, kind]


class Numbering:
    """Word stores no list's numbers. It counts as it lays the paragraphs out, and so does this."""

    def __init__(self, roots: Sequence[Element]) -> None:
        self._lists = {one.get(f"{W}numId"): one for root in roots for one in root.iter(f"{W}num")}
        self._kinds = {one.get(f"{W}abstractNumId"): one for root in roots for one in root.iter(f"{W}abstractNum")}
        self._counts: dict[str | None, dict[int, int]] = {}
        self._begun: set[tuple[str | None, int]] = set()

    def next_mark(self, properties: Properties) -> tuple[str, int]:
        """A paragraph's number, such as "4.2 ", and its depth from 1. A bullet has no number; no list, no depth."""
        if (own := self._lists.get(name := value_of(properties, "numPr/numId"))) is None:
            return "", 0
        level = self._level_of(own, properties)
        kind = self._kind_of(own)
        counts, layout = self._counts.setdefault(kind, {}), self._layout(own, level)
        restart = value_of(layout, "startOverride") if (name, level) not in self._begun else None
        self._begun.add((name, level))
        counts[level] = int(restart) if restart else counts.get(level, self._start(own, level) - 1) + 1
        for deeper in [other for other in counts if other > level and self._restarts(own, other, level)]:
            del counts[deeper]
        if value_of(layout, "numFmt") in ("bullet", "none"):
            return "", level + 1

        def number(place: re.Match[str]) -> str:
            other = int(place[1]) - 1
            style = "decimal" if is_on(layout, "isLgl") else value_of(self._layout(own, other), "numFmt") or ""
            return list_number(counts.get(other, self._start(own, other)), style)

        return re.sub(r"%(\d)", number, value_of(layout, "lvlText") or "") + " ", level + 1

    def _kind_of(self, own: Element) -> str | None:
        """A list may take its levels from a style, which another kind of list defines."""
        named = value_of([own], "abstractNumId")
        style = value_of([self._kinds[named]], "numStyleLink") if named in self._kinds else None
        return (
            next((name for name, kind in self._kinds.items() if value_of([kind], "styleLink") == style), named)
            if style
            else named
        )

    def _restarts(self, own: Element, deeper: int, level: int) -> bool:
        return level < int(value_of(self._layout(own, deeper), "lvlRestart") or deeper)

    def _level_of(self, own: Element, properties: Properties) -> int:
        """A style that is tied to a level need not name it."""
        if (level := value_of(properties, "numPr/ilvl")) or not (style := value_of(properties, "pStyle")):
            return int(level or 0)
        return next((level for level in range(9) if value_of(self._layout(own, level), "pStyle") == style), 0)

    def _start(self, own: Element, level: int) -> int:
        return int(value_of(self._layout(own, level), "start") or 1)

    def _layout(self, own: Element, level: int) -> list[Element]:
        kind = self._kinds.get(self._kind_of(own))
        holders = [own] if kind is None else [own, kind]
        found = (one for holder in holders for one in holder.iter(f"{W}lvlOverride", f"{W}lvl"))
        return [one for one in found if one.get(f"{W}ilvl") == str(level)]
