import io
import json
import os
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import cache
from unittest.mock import patch

import pytest
from corpus import facts, write_checkpoint, write_vectors
from hypothesis import settings

import demur
from demur.cli.main import main
from demur.labels.squad import write_squad

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ["OMP_NUM_THREADS"] = "1"


@dataclass
class Run:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Cli:
    """Runs the command in this process, and expects it to succeed."""

    def run(self, *arguments, stdin=b""):
        out, err = io.StringIO(), io.StringIO()
        given = patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with given, redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Run(stop.value.code, out.getvalue(), err.getvalue())

    def __call__(self, *arguments, stdin=b""):
        run = self.run(*arguments, stdin=stdin)
        assert run.code == 0, run.err
        return run

    def refusal(self, *arguments, stdin=b""):
        run = self.run(*arguments, stdin=stdin)
        assert (run.code, run.out, run.err.count("Error:")) == (2, "", 1), run
        return run.err


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with patch.dict(os.environ, DEMUR_CACHE=str(tmp_path_factory.mktemp("cache"))):
        yield


@pytest.fixture(scope="session")
def cli():
    return Cli()


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    write_squad(folder / "train.json", facts(60))
    write_squad(folder / "dev.json", facts(10, seed=1))
    write_vectors(folder / "vectors.txt")
    return folder


@pytest.fixture(scope="session")
def train_command(files):
    def command(recipe, out, *options, **changes):
        data = ["--train", files / "train.json", "--dev", files / "dev.json", "--vectors", files / "vectors.txt"]
        changes = {"examples": 32, "batch": 8, "validations": 1, "precision": "fp32"} | changes
        return [
            "train",
            recipe,
            "--out",
            out,
            *data,
            *options,
            *(f"--set={key}={value}" for key, value in changes.items()),
        ]

    return command


@pytest.fixture(scope="session")
def trained(cli, train_command, tmp_path_factory):
    """The folder of a BiDAF that has learned the made-up questions."""
    out = tmp_path_factory.mktemp("trained") / "reader"
    cli(*train_command("tiny", out, examples=1000, hidden=16, warmup_steps=5, learning_rate=0.01, validations=3))
    return out


@pytest.fixture(scope="session")
def checkpoint(tmp_path_factory):
    return cache(lambda family, **options: write_checkpoint(tmp_path_factory.mktemp(family), family, **options))


@pytest.fixture(scope="session")
def default():
    return demur.load()


@pytest.fixture(scope="session")
def small():
    return demur.load("small")


@pytest.fixture(scope="session")
def tiny():
    return demur.load("tiny")


@pytest.fixture(scope="session", params=["tiny", "small", "default"])
def shipped(request):
    return request.getfixturevalue(request.param)
