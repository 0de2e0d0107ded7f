"""HTML: the text that a browser shows, without menus. Markdown and mail come through here too."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from lxml import etree, html

from demur.documents.blocks import Kind, ParsedDocument
from demur.documents.builder import Builder, folded
from demur.documents.headers import Table
from demur.documents.limits import NESTING_LIMIT, too_deep
from demur.documents.wording import TICKED, UNTICKED, list_number, raised
from demur.files import decode, encoded
from demur.spreadsheets.sheets import require_few_cells

Element = Any

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_LISTS = ("ul", "ol", "menu")
_BLOCKS = {
    *_HEADINGS,
    *_LISTS,
    *"""address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption figure
    footer form header hr html legend li main p pre section summary table tbody td tfoot th thead tr""".split(),
}
_NEVER_SHOWN = {*"head title script style template noscript nav del s strike svg iframe object rp datalist".split()}
_CHARSET = re.compile(rb"""(?i)<(?:meta[^<>]*charset|\?xml[^<>]*encoding)\s*=\s*["']?(?!utf-16)([\w-]+)""")
_CHARSET_WITHIN = 20_000
_NUMBERINGS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
_UNREAD_INPUTS = ("hidden", "password", "submit", "reset", "button", "image", "file", "search")
_MENU_ROLES = ("navigation", "search", "menu", "menubar")
_MENU_NAME = re.compile(r"(?:^|[\s_-])(?:nav|navbar|navigation|menu|breadcrumbs?|toc|sidebar|quickview)(?:$|[\s_-])")
_PERMALINK = re.compile(r"\s*[\u00b6#\u00a7\U0001f517\ue000-\uf8ff]\s*")
_LONGEST_CELL = 2000
"""A table with a longer one lays out a page, and holds no data."""


def read(content: bytes, name: str) -> ParsedDocument:
    builder = Builder()
    label = _CHARSET.search(content[:_CHARSET_WITHIN])
    title = add_html(builder, decode(content, name, label and label[1].decode()), name)
    return builder.document(title)


def add_html(builder: Builder, markup: str, name: str) -> str:
    """Adds the page's blocks, and returns its title."""
    # Without huge_tree, the parser silently stops at 256 open tags.
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    root = etree.fromstring(encoded(markup), parser) if markup.strip() else None
    if root is None:
        return ""
    title, roots = root.findtext(".//head/title") or "", [root, *root.itersiblings()]  # What follows </html>.
    sheets = [
        sheet for part in roots for sheet in part.xpath(".//style[not(ancestor::noscript or ancestor::template)]")
    ]
    for part in roots:
        _drop_unseen(part, sheets, name)
        _Flow(builder, name).add(part)
    return title


def _drop_unseen(root: Element, sheets: list[Element], name: str) -> None:
    depth = 0
    for event, _ in etree.iterwalk(root, events=("start", "end")):
        if (depth := depth + (1 if event == "start" else -1)) > NESTING_LIMIT:
            raise too_deep(name)
    if sheets or root.xpath("boolean(//@style)"):
        from demur.documents.formats.html_styles import drop_hidden

        drop_hidden(root, sheets)
    walk, unseen = etree.iterwalk(root, events=("start",)), []
    for _, element in walk:
        if element.tag not in ("html", "body") and _is_unseen(element):
            unseen.append(element)
            walk.skip_subtree()
    for element in unseen:
        element.drop_tree()
    for control in list(root.iter("input", "select")):
        control[:], control.text = [], _value_of(control)


def _value_of(control: Element) -> str:
    """What a form's field shows."""
    kind = control.get("type", "").lower()
    if kind in ("checkbox", "radio"):
        return f" {UNTICKED if control.get('checked') is None else TICKED} "
    options = control.xpath(".//option[@selected]") or control.xpath(".//option")[: control.get("multiple") is None]
    text = ", ".join(option.text_content().strip() for option in options)
    return text or ("" if kind in _UNREAD_INPUTS else str(control.get("value", "")))


def _is_unseen(element: Element) -> bool:
    tag, attributes = element.tag, element.attrib
    if tag in _NEVER_SHOWN or (tag == "a" and _PERMALINK.fullmatch(element.text_content())):
        return True
    if not attributes:
        return False
    classes, own_id = attributes.get("class", ""), attributes.get("id", "")
    return (
        attributes.get("hidden", "until-found") != "until-found"
        or attributes.get("role") in _MENU_ROLES
        or (bool(_MENU_NAME.search(f"{classes} {own_id}".lower())) and _is_mostly_links(element))
    )


def _is_mostly_links(element: Element) -> bool:
    if element.xpath(".//main | .//article | .//h1 | .//*[@role='main']"):  # It wraps the whole page.
        return False
    if any(parent.tag in _HEADINGS for parent in element.iterancestors()):  # Sphinx links a heading to its contents.
        return False
    linked = sum(len("".join(link.text_content().split())) for link in element.iter("a") if link.get("href"))
    return 2 * linked > len("".join(element.text_content().split()))


def _is_contents_list(element: Element) -> bool:
    """A list that only points to other places on its page."""
    links = [link.get("href", "") for link in element.iter("a")]
    own = "".join(element.xpath(".//text()[not(ancestor::a)]"))
    return len(links) > 2 and all(link.startswith("#") for link in links) and not any(map(str.isalpha, own))


@dataclass(frozen=True)
class _Setting:
    """What the text inside an element is."""

    kind: Kind = "paragraph"
    depth: int = 0


class _Numbering:
    def __init__(self, ordered: Element) -> None:
        self._step = 1 if ordered.get("reversed") is None else -1
        self._next = _whole_number(ordered.get("start"), 1 if self._step > 0 else len(ordered.findall("li")))
        self._style = _NUMBERINGS.get(ordered.get("type", ""), "decimal")

    def mark_of(self, item: Element) -> str:
        number = _whole_number(item.get("value"), self._next)
        self._next = number + self._step
        return f"{list_number(number, self._style)}. "


class _Flow:
    """Gathers text until a block's edge ends it."""

    def __init__(self, builder: Builder, name: str) -> None:
        self._builder, self._name = builder, name
        self._text: list[str] = []
        self._settings, self._mark = [_Setting()], ""
        self._numbers: list[_Numbering | None] = []

    def add(self, root: Element) -> None:
        walk, whole = etree.iterwalk(root, events=("start", "end")), None
        for event, element in walk:
            tag = element.tag
            if tag in _BLOCKS:
                self._end_block()
            if event == "start" and self._add_whole(element):
                whole = element
                walk.skip_subtree()
            elif event == "start":
                self._enter(element)
                self._text.append(_unwrapped(element.text))
            else:
                if element is not whole:
                    self._settings.pop()
                    self._numbers = self._numbers[:-1] if tag in _LISTS else self._numbers
                self._text.append(_unwrapped(element.tail))
        self._end_block()

    def _add_whole(self, element: Element) -> bool:
        tag, depth = element.tag, self._settings[-1].depth
        if tag in _HEADINGS and len(text := _text_of(element)) < _LONGEST_CELL:
            self._builder.heading(text, _HEADINGS[tag])
        elif tag == "pre":
            self._builder.block("code", _text_of(element), depth + 1)
        elif tag == "table" and _holds_data(element):
            for caption in element.iterchildren("caption"):
                self._builder.block("paragraph", folded(_text_of(caption)), depth)
            self._builder.table(_table(element, self._name), depth + 1)
        elif tag == "sup" and not any(part.tag in _BLOCKS for part in element.iter()):
            self._text.append(_text_of(element))
        elif tag == "br":
            self._text.append("\n")
        else:
            return tag in _LISTS and _is_contents_list(element)
        return True

    def _enter(self, element: Element) -> None:
        tag, setting = element.tag, self._settings[-1]
        if tag in _LISTS:
            self._numbers.append(_Numbering(element) if tag == "ol" else None)
            setting = replace(setting, depth=setting.depth + 1)
        elif tag == "li":
            setting, self._mark = replace(setting, kind="item"), ""
            if self._numbers and (numbering := self._numbers[-1]):
                self._mark = numbering.mark_of(element)
        elif tag in ("dt", "summary"):
            setting = replace(setting, kind="term")
        elif tag == "dd":
            setting = _Setting("paragraph", setting.depth + 1)
        self._settings.append(setting)

    def _end_block(self) -> None:
        text, setting = "".join(self._text), self._settings[-1]
        self._text.clear()
        if text.strip():
            self._builder.block(setting.kind, self._mark + text.strip(), setting.depth)
            self._mark = ""


def _unwrapped(text: str | None) -> str:
    return text.replace("\n", " ") if text else ""


def _whole_number(text: str | None, default: int) -> int:
    return int(text) if text and re.fullmatch(r"[0-9]{1,9}", text.strip()) else default


def _text_of(root: Element) -> str:
    parts = []
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if (element.tag == "br" and event == "start") or element.tag in _BLOCKS:
            parts.append("\n")
        if event == "end":
            parts.append((element is not root and element.tail) or "")
        elif element.tag == "sup":
            text = element.text_content()
            parts.append(f" [{text.strip('[] ')}]" if element.find(".//a") is not None else raised(text))
            walk.skip_subtree()
        else:
            parts.append(element.text or "")
    return "".join(parts)


def _rows(table: Element) -> Iterator[list[Element]]:
    return (list(row.iterchildren("td", "th")) for row in table.iter("tr"))


def _holds_data(table: Element) -> bool:
    if table.get("role") == "presentation" or next(table.iterdescendants("table", *_HEADINGS), None) is not None:
        return False
    rows = list(_rows(table))
    lengths = [len("".join(cell.text_content().split())) for row in rows for cell in row]
    captions = sum(len("".join(caption.text_content().split())) for caption in table.iterchildren("caption"))
    all_in_cells = sum(lengths) + captions == len("".join(table.text_content().split()))
    return all_in_cells and any(len(row) > 1 for row in rows) and max(lengths) <= _LONGEST_CELL


def _group_of(cell: Element) -> Element:
    """No cell spans rows beyond its head, body or foot."""
    return cell.getparent().getparent()


def _table(element: Element, name: str) -> Table:
    table, size = Table(), 0
    hanging: dict[int, tuple[str, int]] = {}
    rows = list(_rows(element))
    for number, cells in enumerate(rows):
        if number and cells and rows[number - 1] and _group_of(cells[0]) is not _group_of(rows[number - 1][0]):
            hanging = {}
        filled = {column: text for column, (text, _) in hanging.items()}
        hanging = {column: (text, left - 1) for column, (text, left) in hanging.items() if left > 1}
        column = 0
        for cell in cells:
            text, down = _text_of(cell), _whole_number(cell.get("rowspan"), 1) or len(rows)
            if (across := min(max(1, _whole_number(cell.get("colspan"), 1)), 50)) > 1:
                table.merged.add(text)
            for _ in range(across):
                while column in filled:
                    column += 1
                filled[column] = text
                if down > 1:
                    hanging[column] = text, down - 1
        table.rows.append([filled.get(column, "") for column in range(max(filled, default=-1) + 1)])
        require_few_cells(size := size + len(table.rows[-1]), name)
    table.stressed = [[cell.tag == "th" for cell in cells] for cells in rows[:2]]
    naming = [
        all(cell.tag == "th" or _group_of(cell).tag == "thead" or not cell.text_content().strip() for cell in cells)
        for cells in rows
    ]
    if any(cell.tag == "th" for cells in rows for cell in cells) or naming[0]:
        table.header_rows = naming.index(False) if False in naming else 1
    return table
