"""Jupyter notebooks: their text, their code, and what the code printed."""

import json
from typing import Any

from demur.documents.blocks import ParsedDocument
from demur.documents.builder import Builder
from demur.documents.formats.html import add_html
from demur.documents.formats.markdown import add_markdown
from demur.documents.wording import without_terminal_codes
from demur.errors import DemurError, first_line
from demur.files import decode


def read(content: bytes, name: str) -> ParsedDocument:
    try:
        cells = json.loads(decode(content, name))["cells"]
    except (json.JSONDecodeError, LookupError, TypeError) as error:
        raise DemurError(f"{name} is damaged, or is no notebook of format 4 ({first_line(error)}).") from error
    builder = Builder()
    for cell in cells:
        if cell["cell_type"] == "markdown":
            add_markdown(builder, _text(cell["source"]), name)
        else:
            builder.block("code", _text(cell["source"]), 1)
        for output in cell.get("outputs", ()):
            _add_output(builder, output, name)
    return builder.document()


def _add_output(builder: Builder, output: dict[str, Any], name: str) -> None:
    """A picture's text is only its object's name."""
    forms = {kind: _text(value) for kind, value in output.get("data", {}).items() if kind.startswith(("text", "image"))}
    before = builder.length
    add_html(builder, forms.get("text/html", ""), name)
    if builder.length > before:
        return
    if "text/markdown" in forms:
        add_markdown(builder, forms["text/markdown"], name)
    elif "ename" in output:
        builder.block("code", f"{output['ename']}: {_text(output.get('evalue', ''))}", 1)
    elif not any(kind.startswith("image") for kind in forms):
        builder.block("code", forms.get("text/plain") or _text(output.get("text", "")), 1)


def _text(lines: str | list[str]) -> str:
    return without_terminal_codes("".join(lines))
