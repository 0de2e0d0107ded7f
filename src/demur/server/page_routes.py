"""What the served page calls. Every file that it can name is an indexed document."""

import io
from collections.abc import Callable
from functools import partial
from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel

from demur.answering.answer import as_json
from demur.answering.options import Options
from demur.answering.schema import fields_from
from demur.errors import DemurError, collecting_warnings
from demur.readers.answering import answers
from demur.readers.identity import stamp_of
from demur.readers.reader import Reader
from demur.readers.rows import rows_of, unread_rows
from demur.retrieval.collection import Collection
from demur.server.basics import view_of_page
from demur.server.lanes import Lanes
from demur.server.limits import PAGE_ROUTES, AsciiJson
from demur.server.shelves import Shelves
from demur.tasks.extracted import is_doubtful, write_workbook

_ANSWERS_SHOWN = 4
_WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


class OnShelf(BaseModel):
    shelf: str | None = None
    """None for the documents that the server was started with."""


class Asking(OnShelf):
    question: str
    max_error: float | None = None


class Showing(OnShelf):
    source: str
    page: int | None = None
    start: int | None = None
    quote: str


class Extracting(OnShelf):
    fields: dict[str, Any]
    source: str


class Tabling(BaseModel):
    fields: dict[str, Any]
    files: list[list[dict[str, Any]]]


def page_routes(reader: Reader, served: Collection | None, lanes: Lanes, shelves: Shelves) -> APIRouter:
    router, parts = APIRouter(prefix=PAGE_ROUTES.rstrip("/"), include_in_schema=False), reader.parts

    async def on_documents(
        request: Request,
        body: OnShelf,
        work: Callable[[Collection], dict[str, Any]],
        long: bool = False,
    ) -> Response:
        shelf = shelves[body.shelf] if body.shelf else None

        def job() -> dict[str, Any]:
            with collecting_warnings() as warnings:
                if not (documents := shelf.documents if shelf else served):
                    raise DemurError("There is nothing to read yet. Paste a text, or drop files.")
                return {"warnings": warnings} | work(documents)

        return AsciiJson(await lanes.run(request, job, long))

    @router.post("/shelf")
    async def new_shelf(body: OnShelf) -> dict[str, str]:
        return {"shelf": shelves.new(replacing=body.shelf)}

    @router.post("/file")
    async def add_file(request: Request, shelf: str, name: str) -> None:
        content, own = await request.body(), shelves[shelf]
        await lanes.run(request, lambda: own.add(name, content), long=False)

    @router.post("/documents")
    async def documents(request: Request, body: OnShelf) -> Response:
        def work(documents: Collection) -> dict[str, Any]:
            regime, sources = documents.query("What is it?").regime, documents.sources()
            skipped = [{"source": source, "cause": cause} for source, cause in documents.skipped.items()]
            return {"sources": sources, "skipped": skipped, "warnings": documents.notices(), "regime": regime}

        return await on_documents(request, body, work)

    @router.post("/ask")
    async def ask(request: Request, body: Asking) -> Response:
        def work(documents: Collection) -> dict[str, Any]:
            options = Options(max_error=body.max_error, top_k=_ANSWERS_SHOWN)
            return as_json(next(answers(parts, [(body.question, documents)], options)))

        return await on_documents(request, body, work)

    @router.post("/source")
    async def source(request: Request, body: Showing) -> Response:
        def work(documents: Collection) -> dict[str, Any]:
            documents.text(body.source, body.page)  # Refuses a page that it lacks.
            document, content = documents.document(body.source), partial(documents.content, body.source)
            return view_of_page(document, body.source, content, body.page, body.quote, body.start)

        return await on_documents(request, body, work)

    @router.post("/fields")
    async def fields_of_a_file(request: Request, body: Extracting) -> Response:
        def work(documents: Collection) -> dict[str, Any]:
            fields, name = fields_from(body.fields), body.source
            cause = documents.skipped.get(name)
            rows = (
                unread_rows(fields, name, cause)
                if cause
                else rows_of(parts, fields, documents.document(name), name, None)
            )
            stamp = stamp_of(parts, "fields")
            return {"rows": [{**row, "reader": stamp, "doubtful": is_doubtful(row)} for row in rows]}

        return await on_documents(request, body, work, long=True)

    @router.post("/workbook")
    async def workbook(request: Request, body: Tabling) -> Response:
        def work() -> bytes:
            try:
                write_workbook(file := io.BytesIO(), fields_from(body.fields), body.files)
            except (LookupError, TypeError, ArithmeticError, AttributeError, ValueError) as error:
                raise DemurError("These are not the rows that the server gave. Extract again.") from error
            return file.getvalue()

        return Response(await lanes.run(request, work), media_type=_WORKBOOK)

    return router
