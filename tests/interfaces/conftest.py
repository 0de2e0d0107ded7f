import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from corpus import LIGHTHOUSE, filler, write_pdf
from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def running():
    """Starts a command that serves, and gives its address and its process."""

    @contextmanager
    def start(*arguments, port=0):
        command = [sys.executable, "-m", "demur", *map(str, arguments), f"--port={port}"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            try:
                said = (re.match(r"Serving at (http://127\.0\.0\.1:\d+)/ ", line) for line in process.stderr)
                yield next(filter(None, said))[1], process
            finally:
                process.terminate()

    return start


@pytest.fixture(scope="session")
def server(running, tmp_path_factory):
    """The address of `demur serve` on a folder with a PDF, a text and a file that it cannot read."""
    folder = tmp_path_factory.mktemp("served")
    write_pdf(folder / "book.pdf", filler(12), LIGHTHOUSE)
    (folder / "rumour.txt").write_text("Some say that the Bell Rock Lighthouse was built by John Rennie.")
    (folder / "secret.key").write_text("Not a document.")
    with running("serve", folder) as (address, _):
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
    """As wide as a phone, and in dark mode."""
    with browser.new_context(viewport={"width": 375, "height": 700}, color_scheme="dark") as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        assert not errors


@pytest.fixture(scope="session")
def check_access():
    """Asserts that the page fits its width, and that axe-core finds nothing serious."""
    from axe_playwright_python.sync_playwright import Axe

    def check(page):
        found = Axe().run(page).response["violations"]
        assert not [(one["id"], one["nodes"][0]["html"]) for one in found if one["impact"] in ("serious", "critical")]
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    return check
