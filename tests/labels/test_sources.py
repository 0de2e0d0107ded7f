import hashlib
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest

from demur import DemurError, downloads
from demur.vectors import sources
from demur.vectors.sources import open_vectors


@pytest.fixture
def site(tmp_path, monkeypatch):
    """Publishes a file on a local server, and gives its download."""
    monkeypatch.setenv("DEMUR_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()

        def publish(name, content):
            (tmp_path / name).write_bytes(content)
            return downloads.Download(
                f"http://127.0.0.1:{server.server_port}/{name}", f"md5:{hashlib.md5(content).hexdigest()}"
            )

        yield publish
        server.shutdown()


def test_training_downloads_squad_and_glove_once(cli, site, files, tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "packed", "w") as archive:
        archive.write(files / "vectors.txt", "glove.840B.300d.txt")
    monkeypatch.setitem(downloads.GLOVE, "glove.840B.300d", site("glove.zip", (tmp_path / "packed").read_bytes()))
    for part in ("train", "dev"):
        monkeypatch.setitem(downloads.SQUAD, part, site(f"{part}.json", (files / f"{part}.json").read_bytes()))
    assert (
        "on 30 questions"
        in cli("train", "bidaf", "--out", tmp_path / "reader", "--set", "examples=8", "--set", "batch=8").out
    )
    (tmp_path / "dev.json").unlink()
    assert downloads.squad_file("dev").read_bytes() == (files / "dev.json").read_bytes()


def test_a_changed_or_missing_download_is_refused(site, tmp_path, monkeypatch):
    monkeypatch.setitem(downloads.SQUAD, "train", site("train.json", b"{}"))
    (tmp_path / "train.json").write_text("[]")
    with pytest.raises(DemurError, match="wrong checksum"):
        downloads.squad_file("train")
    (tmp_path / "train.json").unlink()
    with pytest.raises(DemurError, match=r"cannot be downloaded.*--train"):
        downloads.squad_file("train")
    assert not list((tmp_path / "cache" / "downloads").iterdir())


@pytest.mark.parametrize(
    "content", ["cat 1 0\ndog 0 -2\n", "2 2\ncat 1 0 \ndog 0 -2 \n", "\ufeffcat\t1\t0\r\n\r\ndog 0 -2"]
)
def test_glove_word2vec_and_fasttext_files_read_alike(tmp_path, content):
    (tmp_path / "v.vec").write_bytes(content.encode())
    vectors = open_vectors(str(tmp_path / "v.vec"), set)
    assert np.allclose([vectors.vector(word) for word in ("Cat", "dog", "emu")], [[1, 0], [0, -2], [0, 0]])


def test_rare_words_are_kept_only_where_needed(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "COMMON_WORDS", 1)
    (tmp_path / "v.txt").write_text("cat 1 0\ndog 0 1\nemu 1 1\n")
    assert open_vectors(str(tmp_path / "v.txt"), lambda: {"emu"}).whole_words() == ["cat", "emu"]


@pytest.mark.parametrize("line", ["dog 1", "dog 1 x", "dog 1 nan", "dog 0.5 0.5 0.5"])
def test_a_broken_line_of_vectors_is_named(tmp_path, line):
    (tmp_path / "v.txt").write_text(f"cat 1 0\n{line}\n")
    with pytest.raises(DemurError, match="line 2"):
        open_vectors(str(tmp_path / "v.txt"), set)


def test_an_encoder_knows_any_word_and_offers_whole_ones_as_neighbours(checkpoint):
    vectors = open_vectors(str(checkpoint("bert", head=False)), set, 8)
    assert vectors.size == 8 and vectors.vector("towerbridge").any()
    words = list(vectors.whole_words())
    assert "tower" in words and not any(word.startswith(("#", "[")) for word in words)
