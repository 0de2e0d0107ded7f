"""The routes."""

import asyncio
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from demur import __version__
from demur.cores import usable_cores
from demur.documents.extraction import extract as extract_document
from demur.errors import DemurError, collecting_warnings
from demur.integrations.pipeline import QuestionAnsweringPipeline
from demur.readers.answer import Answer, as_json, place_in_context
from demur.readers.reader import Reader, parts_of
from demur.retrieval.collection import Documents
from demur.server import schemas
from demur.server.limits import UPLOAD_ROUTE, AsciiJson, Limits, refusal

_PAGE = Path(__file__).with_name("page")
_OWN_FILES_ONLY = {"Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'"}
_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": schemas.Refusal, "description": description}
    for status, description in {413: "Too large", 422: "Malformed", 503: "The queue is full"}.items()
}


def _quote(answer: Answer) -> dict[str, Any]:
    start = None if answer.start is None else answer.start - place_in_context(answer)
    return as_json(answer, alternatives=False) | {"context_start": start}


def _malformed(_: Request, error: Any) -> Response:
    faults = (f"{'.'.join(map(str, fault['loc']))[:80]}: {fault['msg']}" for fault in error.errors()[:5])
    return refusal(422, f"{'; '.join(faults)}. Send a JSON object as application/json; /docs describes it.")


def _unreadable(_: Request, error: Any) -> Response:
    return refusal(422 if error.status_code == 400 else error.status_code, error.detail)


def make_app(reader: Reader, documents: Documents | None, hosts: Collection[str] | None = None) -> FastAPI:
    app = FastAPI(title="demur", version=__version__, redoc_url=None, default_response_class=AsciiJson)
    app.add_middleware(Limits, hosts=hosts)
    app.add_exception_handler(DemurError, lambda _, error: refusal(422, str(error)))
    app.add_exception_handler(RequestValidationError, _malformed)
    app.add_exception_handler(HTTPException, _unreadable)
    app.mount("/page", StaticFiles(directory=_PAGE))
    # Reading has its own threads, so that the page and the health route never wait behind it.
    workers, pipeline = ThreadPoolExecutor(usable_cores()), QuestionAnsweringPipeline(reader, {})

    async def in_turn(work: Callable[[], Any]) -> Response:
        return AsciiJson(await asyncio.wrap_future(workers.submit(work)))

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_PAGE / "index.html", headers=_OWN_FILES_ONLY)

    @app.get("/health")
    async def health() -> schemas.Health:
        rates = {
            str(regime): one.lowest_rate
            for regime, one in parts_of(reader).manifest.calibration.items()
            if one.thresholds
        }
        return schemas.Health(
            status="ok", model=parts_of(reader).manifest.name, documents=bool(documents), lowest_error_rates=rates
        )

    @app.post("/ask", response_model=schemas.Reply, responses=_REFUSALS)
    async def ask(body: schemas.Question) -> Response:
        """Answers with a quote, or declines."""
        if (context := documents if body.context is None else body.context) is None:
            raise DemurError("The request has no context, and the server has no documents. Send the text as context.")

        def work() -> dict[str, Any]:
            with collecting_warnings() as warnings:
                answer = reader.ask(body.question, context, **body.model_dump(exclude={"question", "context"}))
            more = {"alternatives": list(map(_quote, answer.alternatives)), "warnings": warnings}
            return as_json(answer) | _quote(answer) | more

        return await in_turn(work)

    @app.post("/", responses=_REFUSALS)
    async def inference(body: schemas.Inference) -> Response:
        """The Hugging Face inference form. It gives what `demur.pipeline` gives."""
        settings = body.parameters.model_dump() if body.parameters else {}
        return await in_turn(lambda: pipeline(body.inputs.question, body.inputs.context, **settings))

    @app.post(UPLOAD_ROUTE, response_model=schemas.Extracted, responses=_REFUSALS)
    async def extract(request: Request, name: str) -> Response:
        """The text of the file that is the request's body. `name` only tells its kind, by its suffix."""
        if request.headers.get("content-type", "").startswith("multipart/"):
            raise DemurError("The request is a form. Send the file itself as the body, as curl --data-binary does.")
        content = await request.body()
        return await in_turn(lambda: {"text": "\n\n".join(extract_document(content, name).pages)})

    return app
