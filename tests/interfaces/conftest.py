import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from corpus import LIGHTHOUSE, filler, write_pdf
from playwright.sync_api import sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@contextmanager
def serving(*arguments):
    command = [sys.executable, "-m", "demur", "serve", "--port=0", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield re.fullmatch(r"Serving at (http://127\.0\.0\.1:\d+)/ .*\n", process.stderr.readline())[1]
        finally:
            process.terminate()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """The address of `demur serve` on one PDF."""
    with serving(write_pdf(tmp_path_factory.mktemp("served") / "book.pdf", filler(12), LIGHTHOUSE)) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("CHROMIUM") or next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if not path:
        pytest.skip("needs Chromium on PATH, or its path in CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 375, "height": 700}) as context:
        yield context.new_page()
