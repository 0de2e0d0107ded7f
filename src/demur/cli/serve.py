"""demur serve"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import demur
from demur.cli.options import Exclude, Include, Model, Precision, scope_of
from demur.errors import needs_extra


def serve(
    paths: Annotated[
        list[Path] | None, Argument(metavar="[PATH]...", help="Documents for questions that come without a context.")
    ] = None,
    model: Model = None,
    host: Annotated[str, Option(metavar="H", help="The address to listen on. There is no login.")] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes any free port.")] = 8000,
    precision: Precision = None,
    include: Include = None,
    exclude: Exclude = None,
) -> None:
    """Serve a web page and an HTTP API."""
    with needs_extra("serve", "Serving"):
        from demur.server.running import run_server

    scope_of(paths, include, exclude)
    run_server(
        demur.load(model, precision=precision),
        demur.Documents(paths, include=include, exclude=exclude).collection if paths else None,
        host,
        port,
    )
