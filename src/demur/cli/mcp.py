"""demur mcp"""

from pathlib import Path
from typing import Annotated

from typer import Argument

import demur
from demur.cli.options import Exclude, Include, MaxError, Model, Precision
from demur.errors import needs_extra


def mcp(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="The only documents that the assistant can ask.")],
    model: Model = None,
    max_error: MaxError = None,
    precision: Precision = None,
    include: Include = None,
    exclude: Exclude = None,
) -> None:
    """Let an assistant quote from documents, over the Model Context Protocol on standard input and output."""
    with needs_extra("mcp", "Serving an assistant"):
        from demur.integrations.mcp import make_server
    from demur.answering.options import Options

    Options(max_error=max_error)
    make_server(
        demur.load(model, precision=precision),
        demur.Documents(paths, include=include, exclude=exclude).collection,
        max_error,
    ).run("stdio")
