import asyncio
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx2 as httpx
import pytest
from corpus import BUILDER, LIGHTHOUSE

import demur
from demur.cores import on_all_cores
from demur.retrieval import catalogue
from demur.server.lanes import Lanes


class FakeRequest:
    def __init__(self, size):
        self.size, self.left = size, asyncio.Event()

    async def body(self):
        return b" " * self.size

    async def receive(self):
        await self.left.wait()


def test_short_work_passes_long_work_and_work_ends_when_its_client_leaves():
    steps, begun, ended = [], threading.Event(), threading.Event()

    def endless():
        try:
            for _ in on_all_cores(lambda step: (steps.append(step), begun.set()), range(10**9)):
                pass
        finally:
            ended.set()

    async def crowd():
        lanes, large = Lanes(), [FakeRequest(10**6) for _ in range(4)]
        waiting = [asyncio.create_task(lanes.run(request, endless)) for request in large]
        await asyncio.to_thread(begun.wait, 30)
        short = await asyncio.wait_for(lanes.run(FakeRequest(10), lambda: "short"), 30)
        for request in large:
            request.left.set()
        return short, [error.status_code for error in await asyncio.gather(*waiting, return_exceptions=True)]

    with ThreadPoolExecutor(1) as own_loop:
        assert own_loop.submit(asyncio.run, crowd()).result() == ("short", [499] * 4)
    assert ended.wait(30)


def test_stalled_uploads_keep_nobody_out_and_do_not_block_the_end(running):
    with running("serve", "--model", "tiny") as (address, process), ExitStack() as stack:
        for _ in range(70):
            stalled = stack.enter_context(socket.create_connection(("127.0.0.1", int(address.rpartition(":")[2]))))
            stalled.sendall(b"POST /extract?name=a.txt HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9000\r\n\r\nAda")
        reply = httpx.post(
            f"{address}/ask", json={"question": BUILDER, "context": LIGHTHOUSE}, trust_env=False, timeout=60
        )
        assert reply.json()["answer"] == "Robert Stevenson"
        process.terminate()
        assert "Traceback" not in process.communicate(timeout=30)[1]


def test_other_questions_are_answered_while_a_changed_file_is_taken_in(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr("demur.retrieval.watching._PAUSE_PER_SECOND_OF_LOOKING", 0)
    (tmp_path / "a.txt").write_text(LIGHTHOUSE)
    documents, begun, go_on, extract = (
        demur.Documents(tmp_path),
        threading.Event(),
        threading.Event(),
        catalogue.extract,
    )
    monkeypatch.setattr(catalogue, "extract", lambda *given: (begun.set(), go_on.wait(30), extract(*given))[2])
    (tmp_path / "a.txt").write_text(LIGHTHOUSE.replace("Robert Stevenson", "Thomas Henderson"))
    with ThreadPoolExecutor(1) as other:
        first = other.submit(tiny.ask, BUILDER, documents)
        assert begun.wait(30) and tiny.ask(BUILDER, documents).text == "Robert Stevenson" and not first.done()
        go_on.set()
        assert first.result().text == tiny.ask(BUILDER, documents).text == "Thomas Henderson"


@pytest.mark.parametrize("name", ["secret.key", "../served0/secret.key", "/etc/hostname"])
def test_only_an_indexed_document_is_shown(server, name):
    with httpx.Client(base_url=server, trust_env=False) as client:
        folder = client.post("/ui/documents", json={}).json()["files"][0]["source"].rpartition("/")[0]
        shelf = client.post("/ui/shelf", json={}).json()["shelf"]
        client.post("/ui/file", params={"shelf": shelf, "name": "../up.txt"}, content=b"Ada.")
        assert client.post("/ui/documents", json={"shelf": shelf}).json()["files"][0]["source"] == "_/up.txt"
        for body in ({"source": f"{folder}/{name}"}, {"source": name}, {"source": name, "shelf": shelf}):
            assert "not among these documents" in client.post("/ui/source", json=body | {"quote": ""}).json()["error"]
