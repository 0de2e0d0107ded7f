"""One real use of an install, by the name of its extra. It runs in a folder with a copy of the examples."""

import asyncio
import json
import subprocess
import sys
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from urllib.request import Request, urlopen

DEMUR = str(Path(sys.executable).with_name("demur"))
PDF, QUESTION, ANSWER = "examples/manuals/wren.pdf", "How long does the warranty last?", "three years"


def demur(*arguments: str) -> str:
    return subprocess.run([DEMUR, *arguments], stdout=subprocess.PIPE, text=True, check=True).stdout


def answers_from(document: str, model: str) -> bool:
    """base and small read on to the end of the sentence, which is right too."""
    right = [ANSWER] if model == "tiny" else [ANSWER, f"{ANSWER} from the day of purchase"]
    return json.loads(demur("ask", QUESTION, document, "--json", "--model", model))["answer"] in right


def plain() -> None:
    from demur.readers.folder import SHIPPED

    assert not find_spec("torch")
    for model in SHIPPED:
        assert answers_from(PDF, model), model
    demur("extract", "examples/contracts.toml", "examples/contracts", "--out", "contracts.xlsx", "--model", "tiny")
    demur("evaluate", "examples/labels.csv", "--report", "report.html", "--model", "tiny")
    refusal = subprocess.run([DEMUR, "serve"], capture_output=True, text=True).stderr
    assert "[serve]" in refusal and refusal.count("\n") == 1


def serve() -> None:
    import socket

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    body, reply = json.dumps({"question": QUESTION}).encode(), {}
    with subprocess.Popen([DEMUR, "serve", PDF, "--model", "tiny", "--port", str(port)]) as server:
        while not reply and server.poll() is None:
            time.sleep(0.2)
            with suppress(OSError):
                urlopen(f"http://127.0.0.1:{port}/page/main.js")
                reply = json.load(
                    urlopen(Request(f"http://127.0.0.1:{port}/ask", body, {"Content-Type": "application/json"}))
                )
        server.terminate()
    assert reply["answer"] == ANSWER


def ocr() -> None:
    import pypdfium2

    pypdfium2.PdfDocument(PDF)[1].render(scale=2, crop=(0, 600, 0, 0)).to_pil().save("scan.png")
    assert answers_from("scan.png", "small")


def mcp() -> None:
    from mcp import Client, StdioServerParameters

    async def ask() -> str:
        async with Client(StdioServerParameters(command=DEMUR, args=["mcp", PDF, "--model", "tiny"])) as client:
            return (await client.call_tool("ask", {"question": QUESTION})).structured_content["answer"]

    assert asyncio.run(ask()) == ANSWER


def haystack() -> None:
    from haystack import Document

    from demur.integrations.haystack import ExtractiveReader

    found = ExtractiveReader("tiny", no_answer=False).run(
        QUESTION, [Document(content="The warranty lasts three years.")]
    )
    assert found["answers"][0].data == ANSWER


def ray() -> None:
    demur("extract", PDF, "--field", f"warranty={QUESTION}", "--out", "ray.jsonl", "--ray", "local", "--model", "tiny")
    assert json.loads(Path("ray.jsonl").read_text())["answer"] == ANSWER


def train() -> None:
    demur(
        "train", "finetune", "--init", "tiny", "--train", "examples/labels.csv", "--out", "mine", "--set", "examples=2"
    )
    assert answers_from(PDF, "mine")


globals()[sys.argv[1]]()
print(f"{sys.argv[1]}: works")
