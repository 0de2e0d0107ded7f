"""Refusing at once what is too large, what would wait too long, and what is meant for another host."""

import json
from collections.abc import Collection
from typing import Any

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from demur.files import MEGABYTE

REQUEST_LIMIT = 1 * MEGABYTE
UPLOAD_LIMIT = 20 * MEGABYTE
UPLOAD_ROUTE = "/extract"
QUEUE_LIMIT = 64


class AsciiJson(JSONResponse):
    """Escapes, unlike UTF-8, can carry a lone surrogate back to whoever sent it."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content, allow_nan=False).encode()


def refusal(status: int, reason: str) -> AsciiJson:
    return AsciiJson({"error": reason}, status, {"Retry-After": "1"} if status == 503 else None)


class Limits:
    """`hosts` keeps a web page from reaching private documents under a name that it points at this machine."""

    def __init__(self, app: ASGIApp, hosts: Collection[str] | None) -> None:
        self._app, self._hosts, self._waiting = app, hosts, 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and self._hosts and Request(scope).url.hostname not in self._hosts:
            return await refusal(421, "This server answers only at its own address, or as localhost.")(
                scope, receive, send
            )
        if scope["type"] != "http" or scope["method"] != "POST":
            return await self._app(scope, receive, send)
        limit, received = UPLOAD_LIMIT if scope["path"] == UPLOAD_ROUTE else REQUEST_LIMIT, 0
        too_large = (
            f"The request is over the limit of {limit // MEGABYTE} MB. Name large files when starting demur serve."
        )
        if int(Headers(scope=scope).get("content-length", 0)) > limit:
            return await refusal(413, too_large)(scope, receive, send)
        if self._waiting >= QUEUE_LIMIT:
            return await refusal(503, f"{QUEUE_LIMIT} requests are waiting already. Try again shortly.")(
                scope, receive, send
            )

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise HTTPException(413, too_large)
            return message

        self._waiting += 1
        try:
            await self._app(scope, counted, send)
        finally:
            self._waiting -= 1
