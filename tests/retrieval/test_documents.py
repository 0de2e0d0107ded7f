import shutil
import zipfile

import docx
import pytest
from corpus import BUILDER, LIGHTHOUSE, filler, write_pdf

import demur
from demur.documents.extraction import extract
from demur.documents.limits import FILE_LIMIT, UNPACKED_LIMIT
from demur.retrieval.index import PASSAGES_READ, index_of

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
    assert len(documents.collection.query("Who walked past the mill?").passages) == PASSAGES_READ


BAD = {
    "scan.pdf": (lambda path: write_pdf(path, ""), "may be a scan"),
    "locked.pdf": (lambda path: write_pdf(path, "Ada", password="secret"), "encrypted"),
    "cut.pdf": (lambda path: path.write_bytes(b"%PDF-1.4 "), "damaged"),
    "cut.docx": (lambda path: path.write_bytes(b"PK\x03\x04"), "damaged"),
    "cut.pptx": (lambda path: path.write_bytes(b"PK\x03\x04"), "damaged"),
    "cut.xlsx": (lambda path: path.write_bytes(b"PK\x03\x04"), "damaged"),
    "cut.png": (lambda path: path.write_bytes(b"\x89PNG"), "damaged"),
    "quotes.csv": (lambda path: path.write_bytes(b'a,b\n"1,2'), "quotes"),
    "old.doc": (lambda path: path.write_bytes(b"\xd0\xcf\0"), "Save it as .docx"),
    "program.txt": (lambda path: path.write_bytes(bytes(range(256)) * 9), "binary"),
    "plain.rtf": (lambda path: path.write_bytes(b"Ada"), "not in Rich Text"),
    **{f"torn.{suffix}": (lambda path: path.write_bytes(b"PK{"), "damaged") for suffix in "odt epub msg ipynb".split()},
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


def test_files_past_the_limits_are_refused(tmp_path):
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(FILE_LIMIT + 1)
    with zipfile.ZipFile(tmp_path / "packed.docx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("content.xml", bytes(UNPACKED_LIMIT + 1))
    packed = [
        shutil.copy(tmp_path / "packed.docx", tmp_path / f"a.{suffix}").name for suffix in ("docx", "pptx", "xlsx")
    ]
    for name in ("huge.txt", *packed):
        with pytest.raises(demur.DemurError, match=f"{name}.*over the limit"):
            demur.Documents(tmp_path / name)


def test_a_str_is_never_a_path(tiny, tmp_path):
    (tmp_path / "a.txt").write_text(LIGHTHOUSE)
    answer = tiny.ask(BUILDER, str(tmp_path / "a.txt"), top_k=3)
    assert all("Stevenson" not in (one.text or "") for one in (answer, *answer.alternatives))


@pytest.mark.parametrize(("name", "crowded_out"), [("CHANGELOG.md", False), ("notes.md", True)])
def test_a_changelog_that_repeats_the_question_leaves_the_manual_to_be_read(name, crowded_out):
    texts = {name: "- Mention the sharpening angle of the saw chain.", "guide.md": "File at an angle of 30 degrees."}
    index = index_of([extract(text.encode(), source) for source, text in texts.items()], list(texts))
    read = [one.source for one in index.query("sharpening angle of the saw chain").passages]
    assert read == [name, "guide.md"][: 2 - crowded_out]
