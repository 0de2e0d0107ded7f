"""The routes of the page that corrects a table document by document."""

from collections.abc import Container
from dataclasses import asdict
from functools import partial
from typing import Any

from fastapi import FastAPI
from pydantic import BaseModel

from demur.server.basics import new_app, view_of_page
from demur.server.limits import PAGE_ROUTES, refusal
from demur.tasks.correcting import Correcting, Words, version_of, words_of
from demur.tasks.review import ChangedElsewhere


class Opening(BaseModel):
    number: int | None = None
    """None for the first that is not corrected yet."""
    page: int = 1


class Saving(BaseModel):
    number: int
    version: str
    words: list[Words]


def make_correcting_app(correcting: Correcting, command: str, hosts: Container[str]) -> FastAPI:
    """`command` trains a reader on the corrections."""
    app = new_app("correcting.html", hosts, openapi_url=None)
    app.add_exception_handler(ChangedElsewhere, lambda _, error: refusal(409, str(error)))

    def state(number: int | None) -> dict[str, Any]:
        done = correcting.done()
        number = next((at for at, one in enumerate(done) if not one), len(done)) if number is None else number
        found = {"file": correcting.path.name, "done": done, "number": number, "command": command}
        return found | {"document": document(number) if number < len(done) else None}

    def document(number: int) -> dict[str, Any]:
        rows, part = correcting.document(number)
        return {
            "source": rows[0].source,
            "version": version_of(rows),
            "pages": part and part[1].pages,
            "has_pictures": bool(part and part[1].sheets),
            "fields": [{"name": one.field, "question": one.question} | asdict(words_of(one)) for one in rows],
        }

    @app.post(f"{PAGE_ROUTES}open")
    def opened(body: Opening) -> dict[str, Any]:
        return state(body.number)

    @app.post(f"{PAGE_ROUTES}picture")
    def picture(body: Opening) -> str | None:
        rows, part = correcting.document(body.number or 0)
        if not (part and 0 < body.page <= len(part[1].sheets)):
            return None
        return str(view_of_page(part[1], rows[0].source, partial(bytes, part[2]), body.page, "", None)["picture"])

    @app.post(f"{PAGE_ROUTES}save")
    def save(body: Saving) -> dict[str, Any]:
        correcting.save(body.number, body.version, body.words)
        done = correcting.done()
        return state(next((at for at in range(body.number, len(done)) if not done[at]), len(done)))

    return app
