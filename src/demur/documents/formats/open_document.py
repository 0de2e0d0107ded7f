"""OpenDocument texts and slides. Their elements are turned into HTML's, which are then read."""

import re
from collections.abc import Iterator
from html import escape
from typing import Any

from demur.documents.archives import opened, xml_of
from demur.documents.blocks import ParsedDocument
from demur.documents.builder import Builder
from demur.documents.formats.html import add_html
from demur.errors import some_of
from demur.files import opening_office_file

Element = Any

_TAGS = {
    "p": "p",
    "list-item": "li",
    "list-header": "p",
    "table": "table",
    "table-row": "tr",
    "table-header-rows": "thead",
    "table-cell": "td",
    "text-box": "div",
}
_NEVER_SHOWN = frozenset(
    """tracked-changes annotation covered-table-cell table-of-content hidden-text hidden-paragraph binary-data desc
    title forms ruby-text notes script number page-number placeholder""".split()
)
_SPACES = {"s": " ", "tab": " ", "line-break": "<br>"}
_NUMBERINGS = ("1", "a", "A", "i", "I")
_MARGINS = ("page-number", "footer", "header", "date-time")


def read(content: bytes, name: str) -> ParsedDocument:
    with opening_office_file(name), opened(content, name) as archive:
        roots = [xml_of(archive.read(part)) for part in ("styles.xml", "content.xml") if part in archive.namelist()]
        converter, [body] = _Converter(roots), roots[-1].find("{*}body")
    pages = body.findall("{*}page")
    builder, hidden = Builder(numbered=bool(pages)), []
    for number, page in enumerate(pages, 1):
        builder.new_page()
        builder.outline.close_sections()
        if converter.setting(page, "visibility") == "hidden":
            hidden.append(number)
        else:
            frames = sorted(page, key=lambda frame: _attribute(frame, "class") != "title")
            notes = "".join(converter.inside(frame) for frame in page.iterfind("{*}notes/{*}frame"))
            has_notes = "".join(text for frame in page.iterfind("{*}notes") for text in frame.itertext()).strip()
            add_html(
                builder,
                "".join(map(converter.html_of, frames)) + f"<h2>Speaker notes</h2>{notes}" * bool(has_notes),
                name,
            )
    if not pages:
        add_html(builder, converter.inside(body).replace("</pre><pre>", "\n"), name)
        for note in converter.notes:
            add_html(builder, note, name)
    return builder.document(
        notices=[f"{name} has hidden slides, which are not read: {some_of(hidden)}."] * bool(hidden)
    )


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _attribute(element: Element, name: str, default: str = "") -> str:
    return str(next((value for key, value in element.items() if _local(key) == name), default))


class _Converter:
    def __init__(self, roots: list[Element]) -> None:
        found = (style for root in roots for style in root.iter("{*}style", "{*}list-style"))
        self._styles, self.notes = {_attribute(style, "name"): style for style in found}, list[str]()
        self._last_numbers: dict[str, int] = {}

    def setting(self, element: Element, name: str) -> str:
        """Of its style, or of one that this is based on."""
        return next(filter(None, (_attribute(part, name) for style in self._ancestry(element) for part in style)), "")

    def _ancestry(self, element: Element) -> Iterator[Element]:
        name, seen = _attribute(element, "style-name"), set()
        while name in self._styles and name not in seen:
            seen.add(name)
            yield self._styles[name]
            name = _attribute(self._styles[name], "parent-style-name")

    def inside(self, element: Element) -> str:
        return escape(element.text or "") + "".join(self.html_of(one) + escape(one.tail or "") for one in element)

    def html_of(self, element: Element) -> str:
        kind = _local(element.tag) if isinstance(element.tag, str) else "script"
        if self._is_unseen(element, kind):
            return ""
        if kind in _SPACES:
            return _SPACES[kind]
        if kind == "note":
            number = escape(element.findtext("{*}note-citation") or "")
            self.notes.append(
                f"[{number}] {escape(' '.join(' '.join(element.find('{*}note-body').itertext()).split()))}"
            )
            return f" [{number}]"
        if _attribute(element, "class") == "title":
            return f"<h1>{escape(' '.join(''.join(line.itertext()) for line in element.iter('{*}p')))}</h1>"
        tag, attributes = self._tag_of(element, kind)
        return f"<{tag}{attributes}>{self.inside(element)}</{tag}>" if tag else self.inside(element)

    def _is_unseen(self, element: Element, kind: str) -> bool:
        return (
            kind in _NEVER_SHOWN
            or _attribute(element, "class") in _MARGINS
            or "none" in (_attribute(element, "display"), self.setting(element, "display"))
            or _attribute(element, "display") == "printer"
            or (kind in ("p", "span", "h") and self.setting(element, "text-line-through-style") not in ("", "none"))
        )

    def _tag_of(self, element: Element, kind: str) -> tuple[str, str]:
        styles = [_attribute(style, "name") for style in self._ancestry(element)] or [_attribute(element, "style-name")]
        heading = re.search(r"(?:^| )(?:Title|Heading_20_(\d))(?: |$)", " ".join(styles)) if kind == "p" else None
        if kind == "h" or heading:
            level = (heading and heading[1]) or _attribute(element, "outline-level", "0")
            return f"h{min(6, 1 + int(level))}", ""
        if kind == "list":
            return self._list_tag(element)
        if kind == "table-cell":
            spans = (int(_attribute(element, f"number-{way}-spanned", "1")) for way in ("columns", "rows"))
            return "td", " colspan={} rowspan={}".format(*spans)
        if kind == "span" and re.match(r"super|[1-9]", self.setting(element, "text-position")):
            return "sup", ""
        return "pre" if kind == "p" and "Preformatted_20_Text" in styles else _TAGS.get(kind, ""), ""

    def _list_tag(self, element: Element) -> tuple[str, str]:
        outer = [element, *element.iterancestors("{*}list")]
        name = next(filter(None, (_attribute(one, "style-name") for one in outer)), "")
        levels = [one for one in self._styles.get(name, ()) if _attribute(one, "level") == str(len(outer))]
        if not levels or (numbering := _attribute(levels[0], "num-format")) not in _NUMBERINGS:
            return "ul", ""
        goes_on = _attribute(element, "continue-numbering") == "true" or _attribute(element, "continue-list")
        key, first = f"{name} {len(outer)}", int(_attribute(levels[0], "start-value", "1"))
        before = self._last_numbers.get(key, first - 1) if goes_on else first - 1
        self._last_numbers[key] = before + len(element.findall("{*}list-item"))
        return "ol", f" type={numbering} start={before + 1}"
