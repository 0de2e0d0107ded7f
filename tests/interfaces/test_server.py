import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2 as httpx
import pytest
from corpus import BUILDER, LIGHTHOUSE, UNANSWERED
from huggingface_hub import InferenceClient

import demur
from demur.server import limits
from demur.server.app import make_app


@pytest.fixture
def client(server):
    with httpx.Client(base_url=server, trust_env=False, timeout=60) as client:
        yield client


def test_ask_gives_what_the_library_gives(client, default):
    reply = client.post("/ask", json={"question": BUILDER, "context": LIGHTHOUSE, "top_k": 2, "max_error": 0.2}).json()
    answer = default.ask(BUILDER, LIGHTHOUSE, top_k=2, max_error=0.2)
    assert (reply["answer"], reply["start"], reply["confidence"]) == (answer.text, answer.start, answer.confidence)
    assert [one["answer"] for one in reply["alternatives"]] == [one.text for one in answer.alternatives]
    assert client.post("/ask", json={"question": UNANSWERED, "context": LIGHTHOUSE}).json()["answer"] is None
    assert client.get("/health").json()["status"] == "ok" and "/ask" in client.get("/openapi.json").json()["paths"]


def test_a_warning_reaches_the_client_that_caused_it(client):
    texts = ["Маяк построил Роберт Стивенсон.", LIGHTHOUSE] * 2
    replies = [client.post("/ask", json={"question": BUILDER, "context": text}).json() for text in texts]
    assert ["Cyrillic" in " ".join(reply["warnings"]) for reply in replies] == [True, False, True, False]
    assert client.post("/extract?name=a.txt", files={"file": b"Ada"}).status_code == 422


def test_it_serves_its_own_documents_and_no_other_path(client):
    reply = client.post("/ask", json={"question": "When was the Bell Rock Lighthouse built?"}).json()
    assert "1807 and 1810" in reply["answer"] and reply["page"] == 2
    assert client.post("/ask", json={"question": BUILDER, "context": reply["source"]}).json()["source"] is None
    assert client.post("/ask", json={"question": BUILDER, "documents": reply["source"]}).status_code == 422
    assert client.get("/health", headers={"Host": "other.test"}).status_code == 421


def test_the_hugging_face_client_gets_an_answer(server):
    client = InferenceClient(server, token="none")
    assert client.question_answering(BUILDER, LIGHTHOUSE).answer == "Robert Stevenson"
    assert len(client.question_answering(BUILDER, LIGHTHOUSE, top_k=2)) == 2


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"{", 422, "JSON"),
        (b"\xff\xfe\xfd", 422, "body"),
        (b'{"context": "Ada."}', 422, "question"),
        (b'{"question": " ", "context": "Ada."}', 422, "empty"),
        (b'{"question": "Who?", "context": "Ada.", "max_error": 0.0001}', 422, "cannot certify"),
        (b" " * (limits.REQUEST_LIMIT + 1), 413, "limit"),
        ([b" " * limits.REQUEST_LIMIT, b" "], 413, "limit"),
    ],
    ids=range(7),
)
def test_a_bad_request_gets_its_reason_and_the_server_goes_on(client, body, status, cause):
    reply = client.post("/ask", content=body, headers={"Content-Type": "application/json"})
    assert (reply.status_code, cause in reply.json()["error"]) == (status, True)
    assert client.get("/health").status_code == 200


def test_a_full_queue_refuses_at_once_while_health_answers(monkeypatch):
    reader, go_on = demur.load("tiny"), threading.Event()
    monkeypatch.setattr(limits, "QUEUE_LIMIT", 2)
    monkeypatch.setattr(reader, "ask", lambda *_, **__: go_on.wait(30) and demur.Answer(confidence=0))

    async def crowd():
        async with httpx.AsyncClient(
            transport=httpx.ASGITransport(make_app(reader, None)), base_url="http://test"
        ) as client:
            asks = [
                asyncio.create_task(client.post("/ask", json={"question": "Who?", "context": "Ada."})) for _ in range(3)
            ]
            first, health = await next(asyncio.as_completed(asks)), await client.get("/health")
            go_on.set()
            return (
                first.status_code,
                health.status_code,
                sorted(reply.status_code for reply in await asyncio.gather(*asks)),
            )

    with ThreadPoolExecutor(1) as own_loop:
        assert own_loop.submit(asyncio.run, crowd()).result() == (503, 200, [200, 200, 503])


def test_a_port_in_use_is_refused(cli, server):
    assert "Cannot listen" in cli.refusal("serve", "--model", "tiny", "--port", server.rpartition(":")[2])


def test_a_request_may_bring_documents_with_their_own_ids(server):
    sent = [{"text": "Nothing here.", "name": "a"}, {"text": LIGHTHOUSE, "name": "b", "metadata": {"row": 7}}]
    with httpx.Client(base_url=server, trust_env=False) as client:
        reply = client.post("/ask", json={"question": BUILDER, "documents": sent}).json()
        assert (reply["answer"], reply["source"], reply["metadata"]) == ("Robert Stevenson", "b", {"row": 7})
        for bad in ({"documents": sent * 2}, {"documents": []}, {"documents": sent, "context": "A."}):
            assert client.post("/ask", json={"question": BUILDER} | bad).status_code == 422
