"""Listening on a port."""

import ipaddress
import socket

import uvicorn

from demur.errors import DemurError, first_line, tell, warn
from demur.readers.reader import Reader
from demur.retrieval.collection import Documents
from demur.server.app import make_app


def run_server(reader: Reader, documents: Documents | None, host: str, port: int) -> None:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        raise DemurError(
            f"Cannot listen on {host}, port {port} ({first_line(error)}). Choose another --host or --port."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or each reply on a kept connection waits 40 ms.
    address, port = listener.getsockname()[:2]
    name = f"[{address}]" if ":" in address else address
    if not (local := ipaddress.ip_address(address).is_loopback):
        warn(f"There is no login: anyone who can reach {host} can ask questions, and read the documents through them.")
    app = make_app(reader, documents, hosts={"localhost", host, address} if local and documents else None)
    tell(f"Serving at http://{name}:{port}/ until Ctrl-C.")
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
