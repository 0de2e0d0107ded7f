import shutil
import subprocess
import sys

import pytest
from corpus import BUILDER, LIGHTHOUSE, facts

import demur
from demur.inference import onnx_runtime, threaded_copy
from demur.readers.folder import SHIPPED


@pytest.fixture
def threads(monkeypatch):
    """Of each copy of a network that is opened, on a machine of two cores."""
    counts, opened = [], onnx_runtime._opened  # noqa: SLF001
    monkeypatch.setattr(threaded_copy, "usable_cores", lambda: 2)
    monkeypatch.setattr("demur.cores.usable_cores", lambda: 2)
    monkeypatch.setattr(onnx_runtime, "_opened", lambda path, threads: counts.append(threads) or opened(path, threads))
    return counts


def test_lone_questions_are_spread_over_the_cores_and_get_the_same_answers(threads):
    reader, pairs = demur.load("small"), [(one.question, one.context) for one in facts(2)]
    together = list(reader.ask_many(pairs))
    assert reader.ask(*pairs[0]) == together[0] and threads == [1]
    assert [reader.ask(*pair) for pair in pairs] == together and threads == [1, 2]


def test_a_reader_outlives_its_folder(threads, tmp_path):
    reader = demur.load(shutil.copytree(SHIPPED["small"], tmp_path / "reader"))
    first = reader.ask(BUILDER, LIGHTHOUSE)
    shutil.rmtree(tmp_path / "reader")
    assert reader.ask(BUILDER, LIGHTHOUSE) == first and threads == [1]


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_a_forked_process_answers_and_ends(monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    program = f"""
import os, signal, demur
from demur.inference import threaded_copy
threaded_copy.usable_cores = lambda: 2
reader = demur.load("small")
answers = [reader.ask({BUILDER!r}, {LIGHTHOUSE!r}) for _ in range(2)]
if os.fork():
    print(os.wait()[1])
else:
    signal.alarm(30)
    assert reader.ask({BUILDER!r}, {LIGHTHOUSE!r}) == answers[0]
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "0\n"


def test_onnx_runtime_keeps_no_record_to_send(monkeypatch, tmp_path):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    subprocess.run([sys.executable, "-c", "import demur; demur.load('tiny').ask('Who?', 'Ann did.')"], check=True)
    assert not list(tmp_path.iterdir())
