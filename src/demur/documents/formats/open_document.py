"""OpenDocument texts and slides. Their elements are turned into HTML's, which are then read."""

import re
from collections.abc import Callable, Iterator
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
        parts = (part for part in archive.namelist() if part.endswith("/content.xml"))
        objects = {part.rpartition("/")[0]: xml_of(archive.read(part)) for part in parts}
        converter, [body] = _Converter(roots, objects), roots[-1].find("{*}body")
    pages = body.findall("{*}page")
    builder, hidden = Builder(numbered=bool(pages)), []
    for number, page in enumerate(pages, 1):
        builder.new_page()
        builder.outline.close_sections()
        if converter.setting(page, "visibility") == "hidden":
            hidden.append(number)
        else:
            frames = sorted(
                filter(converter.on_slide(page), page), key=lambda frame: _attribute(frame, "class") != "title"
            )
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
        builder.outline.close_sections()
        margins = (one for root in roots for one in root.iterfind("*/{*}master-page/*"))
        for margin in dict.fromkeys(map(converter.html_of, margins)):
            if not re.fullmatch(r"(?i)(?:<[^<>]*>|page|of|[^\w<]|\d)*", margin):
                add_html(builder, margin, name)
    return builder.document(
        notices=[f"{name} has hidden slides, which are not read: {some_of(hidden)}."] * bool(hidden)
    )


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _attribute(element: Element, name: str, default: str = "") -> str:
    return str(next((value for key, value in element.items() if _local(key) == name), default))


def _length(element: Element, name: str) -> float:
    """In millimetres."""
    found = re.fullmatch(r"(-?\d*\.?\d+)(mm|cm|in|pt)", _attribute(element, name))
    return float(found[1]) * {"mm": 1, "cm": 10, "in": 25.4, "pt": 25.4 / 72}[found[2]] if found else 0


class _Converter:
    def __init__(self, roots: list[Element], objects: dict[str, Element]) -> None:
        """`objects`: the embedded charts and the like, by their folders."""
        self._objects = objects
        self._masters = {
            _attribute(one, "name"): one for root in roots for one in root.iter("{*}master-page", "{*}page-layout")
        }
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

    def on_slide(self, page: Element) -> Callable[[Element], bool]:
        """Whether a shape reaches into that slide. One that lies beside it is never shown."""
        master = self._masters.get(_attribute(page, "master-page-name"), page)
        layout = self._masters.get(_attribute(master, "page-layout-name"), ())

        def reaches(shape: Element, edge: str, side: str) -> bool:
            start, size = (_length(shape, name) for name in (edge, side))
            room = max((_length(one, f"page-{side}") for one in layout), default=0)
            return not (room and size) or -size < start < room

        return lambda shape: reaches(shape, "x", "width") and reaches(shape, "y", "height")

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
        if kind == "object" and (chart := self._objects.pop(_attribute(element, "href").strip("./"), None)) is not None:
            return "".join(map(self.inside, chart.iter("{*}title", "{*}subtitle"))) + "".join(
                map(self.html_of, chart.iterfind(".//{*}chart/{*}table"))
            )
        if _attribute(element, "class") == "title":
            return f"<h1>{' '.join(map(self.inside, element.iter('{*}p')))}</h1>"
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
