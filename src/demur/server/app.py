"""The HTTP API."""

from collections.abc import AsyncIterator, Container
from contextlib import asynccontextmanager
from typing import Any

from fastapi import FastAPI, Request, Response

from demur.answering.answer import Answer, as_json
from demur.answering.options import Options
from demur.documents.guarded import extract as extract_document
from demur.errors import DemurError, collecting_warnings
from demur.integrations.pipeline import QuestionAnsweringPipeline
from demur.readers.answering import answers
from demur.readers.reader import Reader
from demur.retrieval.collection import Collection
from demur.retrieval.documents import Documents
from demur.retrieval.held import Document
from demur.server import schemas
from demur.server.basics import new_app
from demur.server.lanes import Lanes
from demur.server.limits import UPLOAD_ROUTE, AsciiJson, refusal
from demur.server.page_routes import page_routes
from demur.server.shelves import ShelfGone, Shelves

_STATUSES = {408: "The body stopped arriving", 413: "Too large", 422: "Malformed", 503: "The queue is full"}
_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": schemas.Refusal, "description": description} for status, description in _STATUSES.items()
}


def _quote(answer: Answer) -> dict[str, Any]:
    return as_json(answer, alternatives=False) | {"context_start": answer.context_start}


def make_app(reader: Reader, documents: Collection | None, hosts: Container[str] | None = None) -> FastAPI:
    lanes, shelves, pipeline = Lanes(), Shelves(), QuestionAnsweringPipeline(reader, {})

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        shelves.clear()

    app = new_app("index.html", hosts, host_for_all=bool(documents), lifespan=lifespan)
    app.add_exception_handler(ShelfGone, lambda _, error: refusal(410, str(error)))
    app.include_router(page_routes(reader, documents, lanes, shelves))

    @app.get("/health")
    async def health() -> schemas.Health:
        manifest = reader.parts.manifest
        valid = ((regime, reader.parts.calibration_for(regime)) for regime in manifest.calibration)
        rates = {str(regime): one.lowest_rate for regime, one in valid if one and one.thresholds}
        return schemas.Health(status="ok", model=manifest.name, documents=bool(documents), lowest_error_rates=rates)

    @app.post("/ask", response_model=schemas.Reply, responses=_REFUSALS)
    async def ask(request: Request, body: schemas.Question) -> Response:
        """Answers with a quote, or declines."""
        if body.context is not None and body.documents is not None:
            raise DemurError("The request has both context and documents. Send one of them.")
        if body.documents == [] or (body.context is not None and not body.context.strip()):
            raise DemurError("The request has no text to read. Send one as context, or several as documents.")
        if body.context is None and body.documents is None and not documents:
            raise DemurError("The request has no context, and the server has no documents. Send the text as context.")

        options = Options(**body.model_dump(exclude={"question", "context", "documents"}))

        def work() -> dict[str, Any]:
            with collecting_warnings() as warnings:
                sent = (
                    None
                    if body.documents is None
                    else Documents(Document(one.text, one.name, one.metadata) for one in body.documents)
                )
                context = body.context if body.context is not None else sent or documents
                answer = next(answers(reader.parts, [(body.question, context)], options))
            return _quote(answer) | {"alternatives": list(map(_quote, answer.alternatives)), "warnings": warnings}

        return AsciiJson(await lanes.run(request, work))

    @app.post("/", responses=_REFUSALS)
    async def inference(request: Request, body: schemas.Inference) -> Response:
        """The Hugging Face inference form. It gives what `demur.pipeline` gives."""
        settings = body.parameters.model_dump() if body.parameters else {}
        return AsciiJson(
            await lanes.run(request, lambda: pipeline(body.inputs.question, body.inputs.context, **settings))
        )

    @app.post(UPLOAD_ROUTE, response_model=schemas.Extracted, responses=_REFUSALS)
    async def extract(request: Request, name: str) -> Response:
        """The text of the file that is the request's body. `name` only tells its kind, by its suffix."""
        if request.headers.get("content-type", "").startswith("multipart/"):
            raise DemurError("The request is a form. Send the file itself as the body, as curl --data-binary does.")
        content = await request.body()
        document = await lanes.run(request, lambda: extract_document(content, name))
        return AsciiJson({"text": "\n\n".join(document.pages)})

    return app
