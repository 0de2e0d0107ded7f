"""Listening on a port."""

import ipaddress
import logging
import socket
import sys
import webbrowser
from typing import TYPE_CHECKING

import uvicorn
from fastapi import FastAPI

from demur.errors import DemurError, first_line, tell, warn
from demur.readers.reader import Reader
from demur.retrieval.collection import Collection
from demur.server.app import make_app

if TYPE_CHECKING:
    from demur.tasks.correcting import Correcting
    from demur.tasks.review import Review

_LOCAL = {"localhost", "127.0.0.1"}
_SECONDS_TO_FINISH = 3
"""After a signal to stop, for the requests that are under way."""


def run_server(reader: Reader, documents: Collection | None, host: str, port: int) -> None:
    listener, url = _listening(host, port)
    address = listener.getsockname()[0]
    if not (local := ipaddress.ip_address(address).is_loopback):
        warn(f"There is no login: anyone who can reach {host} can ask questions, and read the documents through them.")
    app = make_app(reader, documents, hosts={"localhost", host, address} if local else None)
    tell(f"Serving at {url} until Ctrl-C.")
    _run(app, listener)


def run_review(review: "Review", port: int) -> None:
    from demur.server.review_app import make_review_app

    _run_locally(make_review_app(review, _LOCAL), port, f"Each judgement is saved in {review.path} at once.")


def run_correcting(correcting: "Correcting", command: str, port: int) -> None:
    from demur.server.correcting_app import make_correcting_app

    remark = f"Each document is saved in {correcting.path} at once. Then run: {command}"
    _run_locally(make_correcting_app(correcting, command, _LOCAL), port, remark)


def _run_locally(app: FastAPI, port: int, remark: str) -> None:
    listener, url = _listening("127.0.0.1", port)
    tell(f"Serving at {url} until Ctrl-C. {remark}")
    if sys.stderr.isatty():
        webbrowser.open(url)
    _run(app, listener)


def _listening(host: str, port: int) -> tuple[socket.socket, str]:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        raise DemurError(
            f"Cannot listen on {host}, port {port} ({first_line(error)}). Choose another --host or --port."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or each reply on a kept connection waits 40 ms.
    address, port = listener.getsockname()[:2]
    return listener, f"http://{f'[{address}]' if ':' in address else address}:{port}/"


def _run(app: FastAPI, listener: socket.socket) -> None:
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=_SECONDS_TO_FINISH))
    # Requests that are cut off at the end would each print a traceback.
    logging.getLogger("uvicorn.error").addFilter(lambda _: not server.should_exit)
    server.run([listener])
