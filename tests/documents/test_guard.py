import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from corpus import write_pdf
from slow_parser import parsed_slowly

import demur
from demur.documents import guarded


def test_time_is_given_for_each_page_and_a_late_file_costs_only_itself(monkeypatch):
    guarded.guarded(parsed_slowly, b"", "first", 0, 0)
    monkeypatch.setattr(guarded, "SECONDS_FOR_A_FILE", 1.5)
    assert guarded.guarded(parsed_slowly, b"", "long", 20, 0.1) == "long"
    with pytest.raises(demur.DemurError, match=r"stuck .* took over 2 seconds"):
        guarded.guarded(parsed_slowly, b"", "stuck", 1, 60)
    monkeypatch.undo()
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda name: guarded.guarded(parsed_slowly, b"", name, 1, 0.01), "abcd")) == list("abcd")


def test_asking_is_guarded_too_and_remembers_no_failure(tmp_path, monkeypatch):
    write_pdf(slow := tmp_path / "slow.pdf", "The bridge was built by Kira Lund.")
    (tmp_path / "quick.txt").write_text("Nothing.")
    with monkeypatch.context() as impatient, pytest.warns(demur.DemurWarning, match="took over"):
        impatient.setattr(guarded, "SECONDS_FOR_A_FILE", 0)
        impatient.setattr(guarded, "SECONDS_FOR_A_MEGABYTE", 0)
        assert list(demur.Documents(tmp_path).skipped) == [str(slow)]
    assert "Kira" in demur.Documents(tmp_path).text(slow, 1)


def test_a_small_file_takes_little_address_space(tmp_path):
    (labels := tmp_path / "a.csv").write_text("question,context,answer\nWho?,Ada did.,Ada\n")
    command = ["sh", "-c", 'ulimit -v 1000000; exec "$@"', "-", sys.executable, "-m", "demur", "check", labels]
    assert "No faults" in subprocess.run(command, capture_output=True, text=True).stdout
