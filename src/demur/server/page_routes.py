"""What the served page calls. Every file that it can name is an indexed document."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel

from demur.answering.answer import as_json
from demur.answering.options import Options
from demur.answering.schema import FaultyField, fields_from
from demur.errors import DemurError, collecting_warnings
from demur.readers.answering import answers
from demur.readers.identity import stamp_of
from demur.readers.reader import Reader
from demur.readers.rows import rows_of, unread_rows
from demur.readers.search import hits
from demur.retrieval.collection import Collection
from demur.server.basics import view_of_page
from demur.server.lanes import Lanes
from demur.server.library import Library
from demur.server.limits import PAGE_ROUTES, AsciiJson
from demur.server.shelves import Shelves
from demur.tasks.cells import corrected_row, is_doubtful, shown
from demur.tasks.extracted import write_workbook

_ANSWERS_SHOWN, _PASSAGES_SHOWN = 4, 3
_WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_STOPPED = "Not read. This table is partial, as its run was stopped before this file."


class OnShelf(BaseModel):
    shelf: str | None = None
    """None for the documents that the server was started with."""
    without: list[str] = []


class Removing(BaseModel):
    shelf: str
    name: str


class Asking(OnShelf):
    question: str
    max_error: float | None = None


class Showing(OnShelf):
    source: str
    page: int | None = None
    start: int | None = None
    quote: str


class WithFields(BaseModel):
    fields: dict[str, Any]


class Extracting(OnShelf, WithFields):
    source: str


class Correcting(WithFields):
    row: dict[str, Any]
    words: str


class Tabling(WithFields):
    files: list[list[dict[str, Any]]]
    unread: list[str] = []


@contextmanager
def _own_rows() -> Iterator[None]:
    try:
        yield
    except DemurError:
        raise
    except (LookupError, TypeError, ArithmeticError, AttributeError, ValueError) as error:
        raise DemurError("These are not the rows that the server gave. Extract again.") from error


def page_routes(reader: Reader, served: Collection | None, lanes: Lanes, shelves: Shelves) -> APIRouter:
    router, parts = APIRouter(prefix=PAGE_ROUTES.rstrip("/"), include_in_schema=False), reader.parts

    async def in_library(
        request: Request, body: OnShelf, work: Callable[[Library], dict[str, Any]], long: bool = False
    ) -> Response:
        shelf = shelves[body.shelf] if body.shelf else None

        def job() -> dict[str, Any]:
            with collecting_warnings() as warnings:
                library = Library(*shelf.opened()) if shelf else Library(served, without=body.without)
                found = work(library)
                return {"warnings": list(map(library.shortened, warnings))} | found

        return AsciiJson(await lanes.run(request, job, long))

    @router.post("/shelf")
    async def new_shelf() -> dict[str, str]:
        return {"shelf": shelves.new()}

    @router.post("/file")
    async def add_file(request: Request, shelf: str, name: str) -> Response:
        content, own = await request.body(), shelves[shelf]
        return AsciiJson({"name": await lanes.run(request, lambda: own.add(name, content), long=False)})

    @router.post("/remove")
    async def remove_file(request: Request, body: Removing) -> Response:
        own = shelves[body.shelf]
        return AsciiJson({"name": await lanes.run(request, lambda: own.remove(body.name), long=False)})

    @router.post("/documents")
    async def documents(request: Request, body: OnShelf) -> Response:
        return await in_library(request, body, Library.listing)

    @router.post("/ask")
    async def ask(request: Request, body: Asking) -> Response:
        def work(library: Library) -> dict[str, Any]:
            options = Options(max_error=body.max_error, top_k=_ANSWERS_SHOWN)
            [answer] = answers(parts, [(body.question, library.documents)], options)
            found = [] if answer else hits(parts, body.question, library.documents, _PASSAGES_SHOWN)
            others = [library.named(as_json(one, alternatives=False)) for one in answer.alternatives]
            passages = [library.named(asdict(one)) for one in found]
            return library.named(as_json(answer)) | {"alternatives": others, "passages": passages}

        return await in_library(request, body, work)

    @router.post("/source")
    async def source(request: Request, body: Showing) -> Response:
        def work(library: Library) -> dict[str, Any]:
            document = library.documents.document(body.source)
            library.documents.text(
                body.source, page := body.page or document.page_number(0)
            )  # Refuses a page that it lacks.
            content = partial(library.documents.content, body.source)
            return view_of_page(document, body.source, content, page, body.quote, body.start)

        return await in_library(request, body, work)

    @router.post("/check")
    async def check(request: Request, body: WithFields) -> Response:
        """The first fault of the fields, or null."""
        try:
            await lanes.run(request, lambda: fields_from(body.fields), long=False)
        except FaultyField as fault:
            return AsciiJson({"names": fault.names, "key": fault.key, "cause": fault.cause})
        return AsciiJson(None)

    @router.post("/fields")
    async def fields_of_a_file(request: Request, body: Extracting) -> Response:
        def work(library: Library) -> dict[str, Any]:
            fields, name = fields_from(body.fields), body.source
            try:
                rows = rows_of(parts, fields, library.document(name), name, None)
            except DemurError as error:
                rows = unread_rows(fields, name, library.shortened(str(error)))
            types, stamp = {one.name: one.type for field in fields for one in field.asked}, stamp_of(parts, "fields")
            return {
                "rows": [
                    {
                        **row,
                        "reader": stamp,
                        "doubtful": is_doubtful(row),
                        "shown": shown(row, types[row["field"]], True),
                    }
                    for row in rows
                ]
            }

        return await in_library(request, body, work, long=True)

    @router.post("/correct")
    async def correct(request: Request, body: Correcting) -> Response:
        def work() -> dict[str, Any]:
            with _own_rows():
                [field] = (
                    one for own in fields_from(body.fields) for one in own.asked if one.name == body.row["field"]
                )
                row = corrected_row(body.row, field, body.words)
                return row | {"doubtful": is_doubtful(row), "shown": shown(row, field.type, True)}

        return AsciiJson(await lanes.run(request, work, long=False))

    @router.post("/workbook")
    async def workbook(request: Request, body: Tabling) -> Response:
        def work() -> bytes:
            fields, file = fields_from(body.fields), io.BytesIO()
            unread = [[{**row, "reader": None} for row in unread_rows(fields, name, _STOPPED)] for name in body.unread]
            with _own_rows():
                is_judged = any("correct" in row for rows in body.files for row in rows)
                write_workbook(file, fields, [*body.files, *unread], is_judged)
            return file.getvalue()

        return Response(await lanes.run(request, work), media_type=_WORKBOOK)

    return router
