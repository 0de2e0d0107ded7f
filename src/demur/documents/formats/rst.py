"""reStructuredText, with Sphinx's directives and roles read for their text."""

import re
from collections.abc import Sequence
from typing import Any

from docutils import core, nodes, transforms, utils
from docutils.parsers.rst import Directive, directives, roles
from docutils.parsers.rst.languages import en
from docutils.readers import standalone

from demur.documents.blocks import ParsedDocument
from demur.documents.builder import Builder
from demur.documents.formats.html import add_html
from demur.documents.wording import without_terminal_codes
from demur.files import decode

_SETTINGS = {
    "_disable_config": True,
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "report_level": 5,
    "halt_level": 5,
    "doctitle_xform": False,
    "docinfo_xform": False,
    "syntax_highlight": "none",
    "math_output": "LaTeX",
    "embed_stylesheet": False,
    "toc_backlinks": False,
    "line_length_limit": 10**7,
}
_CODE = frozenset("code code-block sourcecode doctest testcode testoutput ipython math prompt productionlist".split())
_SILENT = frozenset(
    """toctree contents index highlight currentmodule module meta raw include literalinclude image program testsetup
    testcleanup tabularcolumns graphviz digraph mermaid todo ifconfig sectnum default-domain""".split()
)
_UNTITLED = frozenset("only container rst-class cssclass glossary hlist tabs tab-set grid acks figure".split())
_VERSIONS = {"versionadded": "New in version", "versionchanged": "Changed in version", "deprecated": "Deprecated since"}
_SHOWN_OPTION = re.compile(r"\s*:(type|default|value): +(\S.*)")
_LITERAL_ROLES = frozenset("math file samp command program kbd guilabel menuselection regexp dfn".split())
_REPLACED = {*_CODE, *_SILENT, "class", "figure"}
"""These of docutils' own would run a highlighter, read other files or mean something else in Sphinx."""


class _AnyDirective(Directive):  # type: ignore[misc]
    has_content = True

    def run(self) -> Sequence[nodes.Node]:
        name, lines = self.name.lower().rpartition(":")[2], list(self.content)
        has_argument = bool(self.block_text.partition("\n")[0].partition("::")[2].strip())
        # The first paragraph holds the arguments and the options.
        first = next((at for at, line in enumerate(lines) if not line.strip()), len(lines))
        first *= has_argument or bool(lines and re.match(r":[\w-]+:(?: |$)", lines[0]))
        argument = [line for line in lines[:first] if not re.match(r"\s*:[\w-]+:(?: |$)", line)]
        is_for_print = name == "only" and bool(re.fullmatch(r"latex|man|texinfo|not html", " ".join(argument).strip()))
        is_a_style = name == "class" and not lines[first:] and " ".join(argument).islower()
        if name == "raw" and argument == ["html"]:
            return [nodes.raw(text="\n".join(lines[first:]), format="html")]
        if name in _SILENT or is_for_print or is_a_style:
            return []
        if name in _CODE:
            return [nodes.literal_block(text="\n".join(lines[first:] or argument))]
        self.state.nested_parse(self.content[first:], self.content_offset, body := nodes.definition())
        options = filter(None, map(_SHOWN_OPTION.fullmatch, lines[:first]))
        body[:0] = [nodes.paragraph(text=f"{option[1].title()}: {option[2].replace('``', '')}") for option in options]
        if name in _UNTITLED or not argument:
            return body.children
        title = " ".join([_VERSIONS.get(name, ""), *argument]).strip()
        is_prose = name in _VERSIONS or name in ("seealso", "centered")
        words = self.state.inline_text(title, self.lineno)[0] if is_prose else [nodes.Text(title.replace("\\", ""))]
        if is_prose or not body.children:
            return [nodes.paragraph("", "", *words), *body.children]
        return [nodes.definition_list("", nodes.definition_list_item("", nodes.term("", "", *words), body))]


def _any_role(name: str, raw: str, text: str, *_: Any, **__: Any) -> tuple[list[nodes.Node], list[nodes.Node]]:
    """As Sphinx shows a reference: by its title, or after a tilde by the last part of its name."""
    text, gap = utils.unescape(text), r"\s+" if name.startswith("cpp:") else r"\s*"
    if name not in _LITERAL_ROLES:
        text = re.sub(rf"(?s)(?<=\S){gap}<[^<>]+>$", "", text).lstrip("!")
        text = text.rpartition(".")[2].lstrip("~") if re.fullmatch(r"~[^/\s]+", text) else text
    return [nodes.Text(text)], []


class _KeepMalformedTables(transforms.Transform):  # type: ignore[misc]
    """The parser puts their source into a message, which is not shown."""

    default_priority = 100

    def apply(self) -> None:
        for message in list(self.document.findall(nodes.system_message)):
            if re.search(r"(?i)malformed table|list-table|csv data", message[0].astext()):
                message.replace_self(list(message.findall(nodes.literal_block)))


class _Reader(standalone.Reader):  # type: ignore[misc]
    def get_transforms(self) -> list[Any]:
        return [*super().get_transforms(), _KeepMalformedTables]


def read(content: bytes, name: str) -> ParsedDocument:
    text = without_terminal_codes(decode(content, name))
    for directive in {found.lower() for found in re.findall(r"(?m)\.\. +([\w:.+-]+?) ?::(?= |\r?$)", text)}:
        if directive in _REPLACED or directive not in en.directives:
            directives.register_directive(directive, _AnyDirective)
    for role in {found.lower() for pair in re.findall(r":([\w:.+-]+):`|`:([\w:.+-]+):", text) for found in pair}:
        if role and (role == "math" or role not in en.roles):
            roles.register_local_role(role, _any_role)
    builder = Builder()
    parts = core.publish_parts(text, reader=_Reader(), writer="html5", settings_overrides=_SETTINGS)
    add_html(builder, parts["body"], name)
    return builder.document()
