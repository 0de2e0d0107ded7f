"""What the served page and the review page share: their files, their errors, and showing a source."""

import base64
from collections.abc import Callable, Container
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from demur import __version__
from demur.documents.blocks import ParsedDocument
from demur.documents.guarded import guarded
from demur.errors import DemurError
from demur.server.limits import AsciiJson, Limits, refusal

_PAGES = Path(__file__).with_name("page")
_OWN_FILES_ONLY = {"Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'"}
_SHOWN_AROUND = 20_000


def new_app(page: str, hosts: Container[str] | None, host_for_all: bool = True, **options: Any) -> FastAPI:
    app = FastAPI(title="demur", version=__version__, redoc_url=None, default_response_class=AsciiJson, **options)
    app.add_middleware(Limits, hosts=hosts, host_for_all=host_for_all)
    app.add_exception_handler(DemurError, lambda _, error: refusal(422, str(error)))
    app.add_exception_handler(RequestValidationError, _malformed)
    app.add_exception_handler(HTTPException, _unreadable)
    app.mount("/page", StaticFiles(directory=_PAGES))

    @app.get("/", include_in_schema=False)
    async def front() -> Response:
        return FileResponse(_PAGES / page, headers=_OWN_FILES_ONLY)

    return app


def _malformed(_: Request, error: Any) -> Response:
    faults = (f"{'.'.join(map(str, fault['loc']))[:80]}: {fault['msg']}" for fault in error.errors()[:5])
    return refusal(422, f"{'; '.join(faults)}. Send a JSON object as application/json; /docs describes it.")


def _unreadable(_: Request, error: Any) -> Response:
    return refusal(422 if error.status_code == 400 else error.status_code, error.detail)


def view_of(text: str, quote: str, start: int | None) -> dict[str, Any]:
    """The text before the quote, the quote, and the text after it."""
    start, end = _place_of(text, quote, start)
    before = "\u2026" * (start > _SHOWN_AROUND) + text[max(0, start - _SHOWN_AROUND) : start]
    after = text[end : end + _SHOWN_AROUND] + "\u2026" * (len(text) > end + _SHOWN_AROUND)
    return {"before": before, "quote": text[start:end], "after": after}


def view_of_page(
    document: ParsedDocument, name: str, content: Callable[[], bytes], page: int | None, quote: str, start: int | None
) -> dict[str, Any]:
    """For a PDF or a scan, also the page's picture, with the quote's boxes on it."""
    text = document.pages[index := (page or 1) - 1]
    view = view_of(text, quote, start) | {"page": page, "pages": len(document.pages) if document.numbered else None}
    if document.sheets:
        from demur.documents.formats.pdf.picture import picture_of

        picture = guarded(
            picture_of, content(), name, index, document.sheets[index], text, *_place_of(text, quote, start)
        )
        view |= {"picture": f"data:image/png;base64,{base64.b64encode(picture.png).decode()}", "boxes": picture.boxes}
    return view


def _place_of(text: str, quote: str, start: int | None) -> tuple[int, int]:
    """The closest place comes without an offset."""
    start = start if start is not None and text.startswith(quote, start) else text.find(quote)
    return (start, start + len(quote)) if start >= 0 else (0, 0)
