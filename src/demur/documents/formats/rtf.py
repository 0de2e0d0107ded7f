"""Rich Text Format, as it reads with every tracked change accepted."""

import re
from collections.abc import Iterator
from itertools import groupby

from striprtf.striprtf import rtf_to_text

from demur.documents.blocks import ParsedDocument
from demur.documents.builder import Builder, folded
from demur.documents.formats.plain import document_of
from demur.documents.headers import Table
from demur.documents.wording import raised
from demur.errors import DemurError

_TOKEN = re.compile(r"\\([a-z]+)(-?\d+)? ?|\\'[0-9a-fA-F]{2}|\\.|[{}]|[^\\{}]+", re.DOTALL)
_ASIDE = re.compile(r"\\(?:shptxt|footnote|(?:header|footer)[lrf]?) ")
_HIDING = ("v", "deleted", "strike", "striked")


def read(content: bytes, name: str) -> ParsedDocument:
    if not (content := content.removeprefix(b"\xef\xbb\xbf").lstrip()).startswith(rb"{\rtf"):
        raise DemurError(f"{name} is not in Rich Text Format. Give it the suffix of its own format.")
    text = rtf_to_text(_with_asides_last(_shown(content.decode("cp1252", "replace"))), errors="replace")  # type: ignore[no-untyped-call]
    # It gives a line for each paragraph, and ends a table's row with a bar. An emoji comes as two halves.
    lines = filter(None, map(str.strip, text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").split("\n")))
    builder = Builder()
    for is_table, run in groupby(lines, lambda line: line.endswith("|")):
        if is_table:
            builder.table(Table([line[:-1].split("|") for line in run]), 1)
        else:
            builder.extend(document_of("\n\n".join(map(folded, run))))
    return builder.document()


def _with_asides_last(tokens: Iterator[str]) -> str:
    """The library passes over text boxes, footnotes, headers and footers. They become paragraphs at the end."""
    body, asides, depth = list[str](), list[list[str]](), 0
    for token in tokens:
        if not depth and _ASIDE.fullmatch(token):
            asides.append([])
            depth = 1
        elif depth := depth and depth + (token == "{") - (token == "}"):
            asides[-1].append(token)
        else:
            body.append(token)
    return (
        "".join(body).rstrip("\0\r\n ").removesuffix("}") + "".join(rf"\par {{{''.join(one)}}}" for one in asides) + "}"
    )


def _shown(markup: str) -> Iterator[str]:
    """Its tokens, less the text that is hidden, deleted or struck, which the library would keep."""
    styles, in_table = [frozenset[str]()], False
    for token in _TOKEN.finditer(markup):
        text, word = token[0], "super" if token[1] == "up" else token[1]
        in_table = word == "intbl" or (in_table and word not in ("pard", "row"))
        if in_table and word in ("par", "line"):
            text, word = " ", None
        elif text == "{":
            styles.append(styles[-1])
        elif text == "}":
            styles = styles[:-1] or styles
        elif word in (*_HIDING, "super"):
            styles[-1] = styles[-1] - {word} if token[2] == "0" else styles[-1] | {word}
        elif word in ("plain", "nosupersub"):
            styles[-1] = frozenset() if word == "plain" else styles[-1] - {"super"}
        elif not styles[-1].isdisjoint(_HIDING) and text != "\\*" and word in (None, "u"):
            continue
        elif "super" in styles[-1] and text[0] != "\\":
            text = raised(text.strip("\r\n"))
        # A list's number is written out in a group that the library passes over.
        yield "" if word in ("listtext", "pntext") else f"{text.rstrip()} " if word else text
