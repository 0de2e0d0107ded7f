"""Markdown, as GitHub shows it."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin

from demur.documents.blocks import ParsedDocument
from demur.documents.builder import Builder
from demur.documents.formats.html import add_html
from demur.documents.limits import too_deep
from demur.documents.wording import without_terminal_codes
from demur.files import decode

_MOST_LEVELS = 100
_FRONT_MATTER = re.compile(r"---[ \t]*\r?\n((?:[\w#][^\n]*\n)(?:[^\n]*\n){0,500}?)(?:---|\.\.\.)[ \t]*(?:\r?\n|$)")
_CODE = r"(```.*?```|^ *~~~.*?^ *~~~|`[^`\n]+`)"
_CODE_OR_TAG = re.compile(
    _CODE + r"|^ *:{3,} ?(?:\w+|\{[^{}\n]*\})? ?\[?([^\n\]]*)\]?$|\{%[^{}]{0,500}%\}|\{\{[<%][^{}]{0,500}[>%]\}\}",
    re.DOTALL | re.MULTILINE,
)
"""Site generators' tags, such as `{% endnote %}` and `:::tip`. In code, they are text."""
_CODE_OR_SCRIPT = re.compile(
    _CODE + r"|(</?[A-Z][\w.]*(?:=>|[^<>]){0,2000}+>)|\{/\*(?:(?!\{/\*).)*?\*/\}|\{#[\w-]+\}"
    r"|(?:\A\n?|(?<=\n\n))(?:import|export) (?:[^\n]+\n?)+",
    re.DOTALL | re.MULTILINE,
)
_FIELD = re.compile(r"[A-Z][\w /&().'-]{0,30}: ")
_VARIABLE_LINK = re.compile(r"\]\(\{\{[^{}]{0,200}\}\}")


def read(content: bytes, name: str) -> ParsedDocument:
    text, fields = _without_front_matter(re.sub(r"\r\n?", "\n", without_terminal_codes(decode(content, name))))
    builder = Builder()
    builder.heading(fields.pop("title", ""), 0)
    for key in ("subtitle", "description", "summary", "intro"):
        builder.block("paragraph", fields.get(key, ""))
    for key in ("author", "date"):
        builder.block("paragraph", f"{key.title()}: {fields[key]}" if key in fields else "")
    add_markdown(builder, text, name)
    return builder.document()


def add_markdown(builder: Builder, text: str, name: str) -> None:
    text = _VARIABLE_LINK.sub("](", _CODE_OR_TAG.sub(lambda found: found[1] or found[2] or "", text))
    parser = MarkdownIt("commonmark", {"maxNesting": _MOST_LEVELS}).enable(["table", "strikethrough"])
    parser.use(deflist_plugin).use(admon_plugin).use(footnote_plugin, inline=False, always_match_refs=False)
    if name.lower().endswith(".mdx"):
        text = _CODE_OR_SCRIPT.sub(_shown_of_mdx, text)
        parser.disable("code")  # There, indentation means nothing.
    parser.add_render_rule("html_inline", _tag_or_placeholder)
    parser.add_render_rule("softbreak", _line_break)
    parser.add_render_rule("footnote_anchor", lambda *_: "")
    parser.add_render_rule("s_open", lambda *_: "<del>")
    parser.add_render_rule("s_close", lambda *_: "</del>")
    found: dict[str, Any] = {"tags": {"br", "hr", "wbr", "p", "li", *re.findall(r"</([\w-]+)>", text.lower())}}
    tokens = parser.parse(text, found)
    if any(token.level >= _MOST_LEVELS - 1 for token in tokens):  # The parser leaves out what lies deeper.
        raise too_deep(name)
    add_html(builder, f"<body>{parser.renderer.render(tokens, parser.options, found)}", name)


def _shown_of_mdx(found: re.Match[str]) -> str:
    """A component shows what stands inside it, and often its title."""
    title = re.search(r"""\s(?:title|label|name)=["']([^"'\n]*)""", found[2] or "")
    around = (
        "\n\n" if re.search(r"(?:\A|\n)[ \t]*\Z", found.string[max(0, found.start() - 80) : found.start()]) else " "
    )
    return found[1] or (around + title[1] + around if title else "")


def _line_break(_: object, tokens: Sequence[Token], index: int, *__: object) -> str:
    """Lines of "Field: value" are meant to stay apart."""
    lines = ("".join(token.content for token in tokens[first : first + 6]) for first in (0, index + 1))
    return "<br>" if all(map(_FIELD.match, lines)) else "\n"


def _tag_or_placeholder(_: object, tokens: Sequence[Token], index: int, __: object, found: Mapping[str, Any]) -> str:
    """Writers mean `<host>` and `<title>` as text. A tag that is closed somewhere is one."""
    markup = tokens[index].content
    name = re.fullmatch(r"<([\w-]+)>", markup.lower())
    return escape(markup) if name and name[1] not in found["tags"] else markup


def _without_front_matter(text: str) -> tuple[str, dict[str, str]]:
    """The text, and its front matter's plain fields. What is no table of fields stays in the text."""
    if found := _FRONT_MATTER.match(text):
        import yaml

        with suppress(yaml.YAMLError, RecursionError):
            if isinstance(fields := yaml.load(found[1], yaml.BaseLoader), dict):
                return text[found.end() :], {
                    key.lower(): value for key, value in fields.items() if isinstance(value, str)
                }
    return text, {}
