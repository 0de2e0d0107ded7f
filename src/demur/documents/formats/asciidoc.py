"""AsciiDoc. The libraries for it are under the GPL or need Ruby, so its common markup is turned into HTML here."""

import re
from collections import deque
from collections.abc import Iterator
from html import escape
from itertools import takewhile

from demur.documents.blocks import ParsedDocument
from demur.documents.builder import Builder
from demur.documents.formats.asciidoc_tables import html_table
from demur.documents.formats.html import add_html
from demur.documents.wording import without_terminal_codes
from demur.files import decode

_FENCE = re.compile(r"([-./+])\1{3,}|```.*")
_SILENT = re.compile(r"([=*_])\1{3,}|--|\+|<<<|'''|//(?!//).*|(?:include|image|toc|video)::.*\]")
_UNDERLINED = re.compile(r"(?m)(?:\A|(?<=\n\n)|(?<=\]\]\n))([^\s.\[].*)\n(([-=~^])\3+)$")
_CONDITION = re.compile(r"(ifdef|ifndef|ifeval|endif)::([^\[]*)\[(.*)\]")
_ATTRIBUTE = re.compile(r":(!?[\w-]+!?):\s*(.*)")
_ITEM = re.compile(r"\s*(\*{1,5}|-|\.{1,5}|\d+\.|<\d+>)\s+(\S.*)")
_TERM = re.compile(r"(\S.*?)(?::{2,4}|;;)(?:\s+(.*))?")
_INLINE = [
    (r"\[\.?line-through\](#+).*?\1|\[\[[^\]]*\]\]|\(\(\(.*?\)\)\)|(?:image|anchor|indexterm):\S*?\[[^\]]*\]", ""),
    (r"(?:link|xref|mailto):([^\s\[]+)\[\]", r"\1"),
    (r"linkgit:([^\s\[]+)\[(\d)\]", r"\1(\2)"),
    (r"footnote:\w*\[([^\]]*)\]", r" (\1)"),
    (r"(?:https?://|\b(?:link|xref|mailto|kbd|btn|pass):)[^\s\[]*\[([^\]]*?)\^?\]", r"\1"),
    (r"<<(?:[^,<>]*,\s*)?([^<>]*)>>", r"\1"),
    (r"(?:\[\.[\w-]+\])?(\*\*|__|##|\+\+\+?)(\S.{0,300}?)\1", r"\2"),
    (r"(?:\[\.[\w-]+\])?(?<![\w*])([*_#+])(?=\S)(.{1,300}?)(?<=\S)\1(?![\w*])", r"\2"),
    (r" \+$|`", ""),
]
_LONGEST_VALUE = 200


def read(content: bytes, name: str) -> ParsedDocument:
    lines = without_terminal_codes(decode(content, name)).splitlines()
    text = _UNDERLINED.sub(_as_heading, "\n".join(map(str.rstrip, lines)))
    add_html(builder := Builder(), "".join(_Converter().html_of(_chosen_lines(text))), name)
    return builder.document()


def _as_heading(found: re.Match[str]) -> str:
    """The older style, in which the underline is as long as the title."""
    title, underline = found[1], found[2]
    return f"{'=' * ('=-~^'.index(underline[0]) + 1)} {title}" if len(title) == len(underline) else found[0]


def _chosen_lines(text: str) -> Iterator[str]:
    """Another file may set an attribute. So what needs one is left out only if this file has the other branch too."""
    known, shown, doubted = {"backend-html5"}, [True], set(re.findall(r"(?m)^ifndef::([^\[\n]*)", text))
    for line in text.split("\n"):
        holds = shown[-1]
        if found := _CONDITION.fullmatch(line):
            kind, name, line = found.groups()
            holds &= name not in known if kind == "ifndef" else name in known or name not in doubted
            if kind == "ifeval" or not line:
                shown = (shown[:-1] or shown) if kind == "endif" else [*shown, holds]
                continue
        if holds:
            known.update(re.findall(r"^:([\w-]+):", line))
            yield line


class _Converter:
    def __init__(self) -> None:
        self._values = {"nbsp": " ", "empty": "", "plus": "+", "asterisk": "*", "tilde": "~", "vbar": "|"}
        self._lists: list[str] = []

    def html_of(self, lines: Iterator[str]) -> Iterator[str]:
        style, opens = "", True
        for line in lines:
            if line.startswith("[") and line.endswith("]"):
                style, opens = line.lower(), True
                continue
            was_open, opens = opens, not line
            if _FENCE.fullmatch(line):
                block = "\n".join(takewhile((line[:3] if line[0] == "`" else line).__ne__, lines))
                is_comment = line[0] == "/" or "comment" in style
                yield "" if is_comment else block if line[0] == "+" else f"<pre>{escape(block)}</pre>"
            elif style == "[comment]":
                deque(takewhile(line.__ne__ if line == "--" else bool, lines), 0)
                opens = True
            elif re.fullmatch(r"[|,]={3,}", line):
                yield self._closed() + html_table([*takewhile(line.__ne__, lines)], f"{style}{line[0]}", self._inline)
            elif attribute := _ATTRIBUTE.fullmatch(line):
                self._values[attribute[1]] = self._filled(attribute[2])[:_LONGEST_VALUE]
            elif not line or _SILENT.fullmatch(line):
                yield "<br>" if self._lists and line == "+" else "\n"
                opens = not line or (line != "+" and line[0] != "/") or (was_open and line[0] == "/")
                continue
            elif heading := re.fullmatch(r"(={1,6}|#{1,6}) +(\S.*?)(?: =+)?", line):
                yield f"{self._closed()}<h{len(heading[1])}>{self._inline(heading[2])}</h{len(heading[1])}>"
                opens = True
            elif item := _ITEM.fullmatch(line):
                yield self._item(re.sub(r"\d+", "1", item[1])) + self._inline(item[2])
            elif (term := _TERM.fullmatch(line)) and term[1].count("`") % 2 == 0:
                yield f"{self._item('::')}{self._inline(term[1])}</dt><dd>{self._inline(term[2] or '')}"
            elif was_open and line[0].isspace() and not self._lists:
                yield f"<pre>{escape(chr(10).join([line, *takewhile(bool, lines)]))}</pre>"
                opens = True
            else:
                is_title = was_open and bool(re.match(r"\.[^\s.]", line))
                yield (f"{self._closed()}<p>" if was_open and not line[0].isspace() else " ") + self._inline(
                    line[is_title:]
                )
                opens = is_title
            style = ""

    def _item(self, mark: str) -> str:
        """Each kind of mark opens a list of its own, inside the one before."""
        opening = "" if mark in self._lists else f"<{_tag_of(mark)}>"
        self._lists += [mark] * bool(opening)
        return self._closed(self._lists.index(mark) + 1) + opening + ("<dt>" if mark == "::" else "<li>")

    def _closed(self, kept: int = 0) -> str:
        closing, self._lists = self._lists[kept:], self._lists[:kept]
        return "".join(f"</{_tag_of(mark)}>" for mark in reversed(closing))

    def _filled(self, text: str) -> str:
        return re.sub(r"\{([\w-]+)\}", lambda found: self._values.get(found[1], found[0]), text)

    def _inline(self, text: str) -> str:
        parts = re.split(r"`\+?([^`]+?)\+?`", self._filled(text).replace("\\|", "|"))
        for pattern, replacement in _INLINE:
            parts[::2] = [re.sub(pattern, replacement, part) for part in parts[::2]]
        return escape("".join(parts))


def _tag_of(mark: str) -> str:
    return "dl" if mark == "::" else "ul" if mark[0] in "*-" else "ol"
