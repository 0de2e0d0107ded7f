"""Refusing at once what is too large, what would wait too long, and what comes from elsewhere."""

import asyncio
import json
from collections.abc import Container
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from demur.files import MEGABYTE

REQUEST_LIMIT = 1 * MEGABYTE
UPLOAD_LIMIT = 20 * MEGABYTE
UPLOAD_ROUTE = "/extract"
PAGE_ROUTES = "/ui/"
"""What the pages call. These routes may change with any release."""
QUEUE_LIMIT = 64
SECONDS_OF_SILENCE, SECONDS_FOR_A_BODY = 10, 300
_ARRIVING_LIMIT = 400 * MEGABYTE
"""All the bodies that are held at one time."""


class AsciiJson(JSONResponse):
    """Escapes, unlike UTF-8, can carry a lone surrogate back to whoever sent it."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content, allow_nan=False).encode()


def refusal(status: int, reason: str) -> AsciiJson:
    return AsciiJson({"error": reason}, status, {"Retry-After": "1"} if status == 503 else None)


class _Refused(Exception):
    def __init__(self, status: int, reason: str) -> None:
        self.response = refusal(status, reason)


class Limits:
    """`hosts` keeps a web page from reaching private documents under a name that it points at this machine."""

    def __init__(self, app: ASGIApp, hosts: Container[str] | None, host_for_all: bool = True) -> None:
        """`host_for_all`: whether `hosts` guards every route, or only the pages' own."""
        self._app, self._hosts, self._host_for_all = app, hosts, host_for_all
        self._waiting = self._held = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        chunks: list[bytes] = []
        try:
            self._require_own_site(Request(scope))
            if scope["method"] != "POST":
                return await self._app(scope, receive, send)
            if await self._receive_body(scope, receive, chunks):
                await self._in_queue(scope, b"".join(chunks), receive, send)
        except _Refused as refused:
            await refused.response(scope, receive, send)
        finally:
            self._held -= sum(map(len, chunks))

    def _require_own_site(self, request: Request) -> None:
        for_a_page = request.scope["path"].startswith(PAGE_ROUTES)
        if self._hosts and (for_a_page or self._host_for_all) and request.url.hostname not in self._hosts:
            raise _Refused(421, "This server answers only at its own address, or as localhost.")
        origin = request.headers.get("origin")
        elsewhere = bool(origin) and str(origin).partition("://")[2] != request.headers.get("host")
        if for_a_page and request.headers.get("sec-fetch-site", "other" if elsewhere else "none") not in (
            "same-origin",
            "none",
        ):
            raise _Refused(403, "Only this server's own page may call this route.")

    async def _receive_body(self, scope: Scope, receive: Receive, chunks: list[bytes]) -> bool:
        """A request takes its place in the queue only once it is whole, so a stalled one keeps nobody out."""
        is_upload = scope["path"] == UPLOAD_ROUTE or scope["path"].startswith(PAGE_ROUTES)
        limit, size = UPLOAD_LIMIT if is_upload else REQUEST_LIMIT, 0
        remedy = "Name large files when starting demur serve."
        too_large = _Refused(413, f"The request is over the limit of {limit // MEGABYTE} MB. {remedy}")
        if int(Request(scope).headers.get("content-length", 0)) > limit:
            raise too_large
        try:
            async with asyncio.timeout(SECONDS_FOR_A_BODY):
                while (message := await asyncio.wait_for(receive(), SECONDS_OF_SILENCE))["type"] == "http.request":
                    chunks.append(chunk := message.get("body", b""))
                    size, self._held = size + len(chunk), self._held + len(chunk)
                    if size > limit:
                        raise too_large
                    if self._held > _ARRIVING_LIMIT and size > REQUEST_LIMIT:
                        raise _Refused(503, "Too many uploads are arriving. Try again shortly.")
                    if not message.get("more_body"):
                        return True
        except TimeoutError:
            raise _Refused(408, "The request stopped arriving. Send it again.") from None
        return False

    async def _in_queue(self, scope: Scope, body: bytes, receive: Receive, send: Send) -> None:
        if self._waiting >= QUEUE_LIMIT:
            raise _Refused(503, f"{QUEUE_LIMIT} requests are waiting already. Try again shortly.")
        unread = [{"type": "http.request", "body": body}]

        async def replayed() -> Message:
            return unread.pop() if unread else await receive()

        self._waiting += 1
        try:
            await self._app(scope, replayed, send)
        finally:
            self._waiting -= 1
