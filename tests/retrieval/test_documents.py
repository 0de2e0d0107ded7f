import zipfile

import docx
import pytest
from corpus import BUILDER, LIGHTHOUSE, filler, write_pdf

import demur
from demur.documents import formats as extraction
from demur.retrieval.collection import query_on_documents
from demur.retrieval.index import PASSAGES_READ, Index

TEXT = f"{LIGHTHOUSE} A café opened there “much” later."


def write_word(path):
    document = docx.Document()
    document.add_paragraph(TEXT)
    document.save(path)


WRITERS = {
    "plain.txt": lambda path: path.write_bytes(TEXT.encode()),
    "marked.md": lambda path: path.write_bytes(f"# Title\r\n\r\n{TEXT}".encode("utf-8-sig")),
    "wide.TXT": lambda path: path.write_bytes(TEXT.encode("utf-16")),
    "windows.txt": lambda path: path.write_bytes(TEXT.encode("cp1252")),
    "page.html": lambda path: path.write_bytes(f"<script>'Ada built it'</script><p>{TEXT}</p>".encode()),
    "word.docx": write_word,
}


@pytest.mark.filterwarnings("ignore:.*Windows-1252")
@pytest.mark.parametrize("name", WRITERS)
def test_each_kind_of_file_gives_the_answer_with_its_place(tiny, tmp_path, name):
    WRITERS[name](tmp_path / name)
    documents = demur.Documents(tmp_path)
    answer = tiny.ask(BUILDER, documents)
    text = documents.text(answer.source, answer.page)
    assert (answer.source, answer.page, text[answer.start : answer.end]) == (
        str(tmp_path / name),
        None,
        "Robert Stevenson",
    )
    assert TEXT in text and "Ada" not in text


def test_html_keeps_what_follows_unclosed_tags_and_each_cell_s_sentences():
    unclosed = "".join(f"<div>Entry {number}." for number in range(400))
    assert extraction.extract_pages(unclosed.encode(), "a.html")[0].endswith("Entry 399.")
    cells = b"<table><tr><td>Ada<br>built it.</td><td>Home<br>Contact</td><tr><td>1</td><td>2</td></table>"
    assert extraction.extract_pages(cells, "a.html") == ["Ada\nbuilt it. Home\nContact\n1 2"]
    with pytest.raises(demur.DemurError, match="nested too deeply"):
        extraction.extract_pages(unclosed.encode() * 9, "a.html")


def test_another_code_page_gets_a_warning():
    with pytest.warns(demur.DemurWarning, match="read as Windows-1252"):
        extraction.extract_pages("Маяк построил Роберт Стивенсон.".encode("cp1251"), "a.txt")


@pytest.mark.parametrize(
    ("path", "message"), [(LIGHTHOUSE, "standard input"), ("x" * 300, "too long"), ("~nobody-x/a", "does not exist")]
)
def test_what_is_no_path_is_refused(path, message):
    with pytest.raises(demur.DemurError, match=message):
        demur.Documents(path)
    with pytest.raises(demur.DemurError, match="no reader's folder"):
        demur.load(path)


def test_a_pdf_gives_its_page_and_only_a_few_passages_are_read(tiny, tmp_path):
    write_pdf(tmp_path / "book.pdf", filler(24), LIGHTHOUSE, filler(24, 1))
    (tmp_path / "walks.txt").write_text(filler(900))
    documents = demur.Documents(tmp_path)
    answer = tiny.ask(BUILDER, documents)
    assert (answer.page, documents.text(answer.source, 2)[answer.start : answer.end]) == (2, "Robert Stevenson")
    assert len(query_on_documents("Who walked past the mill?", documents).passages) == PASSAGES_READ


def test_the_index_is_cached_and_follows_a_change(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr("demur.retrieval.collection._PAUSE_PER_SECOND_OF_LOOKING", 0)
    (path := tmp_path / "long.txt").write_text(f"{filler(200)}\n\n{LIGHTHOUSE}")
    first = tiny.ask(BUILDER, demur.Documents(tmp_path))
    with monkeypatch.context() as cached:
        cached.setattr(Index, "build", None)
        assert tiny.ask(BUILDER, documents := demur.Documents(tmp_path)) == first
    path.write_text(path.read_text().replace("Robert Stevenson", "Thomas Henderson"))
    assert tiny.ask(BUILDER, documents).text == "Thomas Henderson"


BAD = {
    "scan.pdf": (lambda path: write_pdf(path, ""), "may be a scan"),
    "locked.pdf": (lambda path: write_pdf(path, "Ada", password="secret"), "encrypted"),
    "cut.pdf": (lambda path: path.write_bytes(b"%PDF-1.4 "), "damaged"),
    "cut.docx": (lambda path: path.write_bytes(b"PK\x03\x04"), "damaged"),
    "program.txt": (lambda path: path.write_bytes(bytes(range(256)) * 9), "binary"),
    "rich.txt": (lambda path: path.write_bytes(rb"{\rtf1 Ada}"), "Rich Text"),
    "empty.html": (lambda path: path.touch(), "no text"),
    "empty.txt": (lambda path: path.touch(), "no text"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_refused_alone_and_listed_in_a_folder(tiny, tmp_path, name):
    write, cause = BAD[name]
    write(tmp_path / name)
    with pytest.raises(demur.DemurError, match=f"{name}.*{cause}"):
        demur.Documents(tmp_path / name)
    (tmp_path / "good.txt").write_text(LIGHTHOUSE)
    with pytest.warns(demur.DemurWarning, match=f"{name}.*{cause}"):
        documents = demur.Documents(tmp_path)
    assert list(documents.skipped) == [str(tmp_path / name)]
    assert tiny.ask(BUILDER, documents).text == "Robert Stevenson"


def test_an_empty_folder_and_a_missing_path_are_refused(tmp_path):
    with pytest.raises(demur.DemurError, match="holds no document"):
        demur.Documents(tmp_path)
    with pytest.raises(demur.DemurError, match="does not exist"):
        demur.Documents(tmp_path / "gone.txt")


def test_files_past_the_limits_are_refused(tmp_path, monkeypatch):
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(extraction.FILE_LIMIT + 1)
    monkeypatch.setattr(extraction, "UNPACKED_LIMIT", 1000)
    with zipfile.ZipFile(tmp_path / "packed.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", " " * 2000)
    for name in ("huge.txt", "packed.docx"):
        with pytest.raises(demur.DemurError, match=f"{name}.*over the limit"):
            demur.Documents(tmp_path / name)


def test_a_str_is_never_a_path(tiny, tmp_path):
    (tmp_path / "a.txt").write_text(LIGHTHOUSE)
    answer = tiny.ask(BUILDER, str(tmp_path / "a.txt"), top_k=3)
    assert all("Stevenson" not in (one.text or "") for one in (answer, *answer.alternatives))
