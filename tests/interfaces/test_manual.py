"""The manual's examples assert their own answers, which new weights can change."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("page", ["README.md", "docs/asking.md", "docs/pipeline.md"])
def test_the_first_example_of_a_page_gives_the_answers_that_it_states(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    example = re.search(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)[1]
    assert "assert " in example
    exec(example, {})
