"""`demur serve` under load from many clients on loopback, beside `ask_many`. Reads memory from Linux's /proc."""

import json
import re
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from itertools import cycle
from pathlib import Path

import typer

import demur
from benchmarks.common import DEMUR, Dev, Stopwatch, machine, questions


def resident_megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmRSS:")[2].split()[0]) * 1024 / 1e6


def request(connection: HTTPConnection, route: str, body: str | None = None) -> int:
    connection.request("POST" if body else "GET", route, body, {"Content-Type": "application/json"})
    response = connection.getresponse()
    response.read()
    return response.status


def show_mixed_traffic(model: str, dev: Path) -> None:
    """A short question's time alone, and beside four clients that each keep sending nearly 1 MB."""
    examples = questions(dev)
    short = json.dumps({"question": examples[0].question, "context": examples[0].context})
    text = "\n\n".join(dict.fromkeys(one.context for one in examples)).encode("ascii", "ignore").decode()
    with subprocess.Popen([*DEMUR, "serve", "--port=0", "--model", model], stderr=subprocess.PIPE, text=True) as server:
        try:
            port, medians = int(re.search(r":(\d+)/", server.stderr.readline())[1]), []
            large = [HTTPConnection("127.0.0.1", port) for _ in range(4)]
            for crowd in ([], large):
                for number, connection in enumerate(crowd):
                    body = json.dumps({"question": "Who won?", "context": (text * 2)[number : 950_000 + number]})
                    connection.request("POST", "/ask", body, {"Content-Type": "application/json"})
                times, own = [], HTTPConnection("127.0.0.1", port)
                for _ in range(40):
                    time.sleep(0.2)
                    with Stopwatch() as watch:
                        request(own, "/ask", short)
                    times.append(watch.seconds)
                medians.append(statistics.median(times))
        finally:
            with Stopwatch() as ending:
                server.terminate()
                server.wait()
    alone, crowded = medians
    print(f"A short question: {1000 * alone:.0f} ms alone, {crowded / alone:.1f} times that beside four of 1 MB")
    print(f"With those four under way, SIGTERM ends the server in {ending.seconds:.1f} s")


def main(dev: Dev, model: str = "small", clients: int = 16, seconds: int = 60) -> None:
    """Prints the server's rate, its failures, its memory over time and the slowest health check."""
    pairs, reader = [(one.question, one.context) for one in questions(dev, 1000)], demur.load(model)
    with Stopwatch() as before:
        reader.ask_many(pairs)
    bodies = cycle([json.dumps({"question": question, "context": context}) for question, context in pairs])

    with subprocess.Popen([*DEMUR, "serve", "--port=0", "--model", model], stderr=subprocess.PIPE, text=True) as server:
        try:
            port, end = int(re.search(r":(\d+)/", server.stderr.readline())[1]), time.monotonic() + seconds

            def client() -> list[int]:
                connection, statuses = HTTPConnection("127.0.0.1", port), []
                while time.monotonic() < end:
                    statuses.append(request(connection, "/ask", next(bodies)))
                return statuses

            checks, memory, health = [], [], HTTPConnection("127.0.0.1", port)
            with Stopwatch() as served, ThreadPoolExecutor(clients) as pool:
                running = [pool.submit(client) for _ in range(clients)]
                while time.monotonic() < end:
                    with Stopwatch() as check:
                        status = request(health, "/health")
                    checks.append((check.seconds, status))
                    memory.append(resident_megabytes(server.pid))
                    time.sleep(0.25)
                statuses = [status for one in running for status in one.result()]
        finally:
            server.terminate()

    with Stopwatch() as after:  # On both sides, since a shared machine's speed drifts.
        reader.ask_many(pairs)
    rate, direct_rate = len(statuses) / served.seconds, 2 * len(pairs) / (before.seconds + after.seconds)
    failed = sum(status != 200 for status in statuses + [status for _, status in checks])
    print(f"{model}, {clients} clients, {seconds} s; {machine()}")
    print(f"{rate:.1f} questions a second, {rate / direct_rate:.0%} of the {direct_rate:.1f} without a server")
    print(f"{len(statuses):,} requests, {failed} failed; slowest health check {1000 * max(checks)[0]:.0f} ms")
    print("Memory after each quarter:", ", ".join(f"{memory[len(memory) * n // 4 - 1]:.0f} MB" for n in (1, 2, 3, 4)))
    show_mixed_traffic(model, dev)


if __name__ == "__main__":
    typer.run(main)
