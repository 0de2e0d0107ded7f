import datetime
import tracemalloc
from email.message import EmailMessage

import pytest
from builders import blocks_of, read_as, run, saved, slides, texts_of, word_file, workbook
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml.ns import nsdecls

from demur import DemurError
from demur.documents.extraction import extract

ROWS = [["Ferry", "Seats", "Speed"], ["Tern", "120", "14 kn"], ["Skua", "80", "22 kn"]]
WRITTEN_OUT = "Ferry: Tern; Seats: 120; Speed: 14 kn. Ferry: Skua; Seats: 80; Speed: 22 kn."


@pytest.mark.parametrize(
    ("xml", "expected"),
    [
        (f"{run('7')}<w:r><w:noBreakHyphen/></w:r>{run('9 weeks')}", "7-9 weeks"),
        (f"<w:del><w:r><w:delText>10</w:delText></w:r></w:del><w:ins>{run('21')}</w:ins>", "21"),
        (f"<w:moveFrom>{run('Old ')}</w:moveFrom><w:moveTo>{run('New')}</w:moveTo>", "New"),
        (run("Secret ", "<w:vanish/>") + run("Open", '<w:vanish w:val="0"/>'), "Open"),
        (
            f'<w:hyperlink w:anchor="x">{run("the desk")}</w:hyperlink><w:r><w:instrText>REF</w:instrText></w:r>',
            "the desk",
        ),
        (run("5 m") + run("2", '<w:vertAlign w:val="superscript"/>'), "5 m²"),
        (f"<w:sdt><w:sdtContent>{run('Filled in')}</w:sdtContent></w:sdt>", "Filled in"),
    ],
)
def test_word_reads_as_it_prints_with_changes_accepted(xml, expected):
    assert texts_of(saved(word_file(xml)), "a.docx") == [expected]


def test_word_gives_headings_list_numbers_and_tables():
    parts = [("Title", "Fleet"), ("Heading 1", "Boats"), ("List Number", "Moor"), ("List Number", "Refuel"), ROWS]
    assert read_as(saved(word_file(*parts)), "a.docx") == [f"Fleet. Boats. 1. Moor. 2. Refuel. {WRITTEN_OUT}"]


def test_a_footnote_is_a_note_after_its_paragraph():
    document = word_file(run("It costs 12") + '<w:r><w:footnoteReference w:id="7"/></w:r>', run("Next."))
    notes = (
        f'<w:footnotes {nsdecls("w")}><w:footnote w:id="7"><w:p>{run("Before tax.")}</w:p></w:footnote></w:footnotes>'
    )
    part = Part(PackURI("/word/footnotes.xml"), "application/xml", notes.encode(), document.part.package)
    document.part.relate_to(part, "http://schemas.openxmlformats.org/officeDocument/2006/relationships/footnotes")
    expected = [("paragraph", "It costs 12 [1]"), ("note", "[1] Before tax."), ("paragraph", "Next.")]
    assert blocks_of(saved(document), "a.docx") == expected


def test_a_slide_is_a_page_under_its_title():
    deck = slides(("Costs", "Fuel\nWages"), ("Draft", "Not yet"), ("Plans", "A second pier"))
    deck.slides[1].element.set("show", "0")
    deck.slides[2].notes_slide.notes_text_frame.text = "Opens in May."
    document = extract(saved(deck), "a.pptx")
    assert document.pages == ["Costs\n\nFuel\nWages", "", "Plans\n\nA second pier\n\nSpeaker notes\n\nOpens in May."]
    assert "hidden slides, which are not read: 2" in document.notices[0]


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    ("above", "lead"),
    [("", ""), ("\ufeff\r\n", ""), ("Our fleet\n\n", "Our fleet. "), ("By: Ada\nIn: May\n", "By: Ada. In: May. ")],
)
def test_a_csv_file_is_a_table_however_it_was_saved(delimiter, above, lead):
    text = above + "\r\n\r\n".join(delimiter.join(row) for row in ROWS)
    assert read_as(text, "A.CSV") == [lead + WRITTEN_OUT]


def test_a_workbook_s_cells_read_as_the_sheet_shows_them():
    book = workbook(Fares=[["Route", "Discount", "From", "Fare"], ["North", 0.125, datetime.date(2031, 3, 4), 1250]])
    for cell, shown in {"B2": "0.0%", "C2": "d mmm yyyy", "D2": '"£"#,##0.00'}.items():
        book["Fares"][cell].number_format = shown
    assert read_as(saved(book), "a.xlsx") == [
        "Fares. Route: North; Discount: 12.5%; From: 4 Mar 2031; Fare: £1,250.00."
    ]


def test_a_far_off_cell_costs_next_to_nothing():
    book = workbook(Fleet=ROWS)
    book["Fleet"]["XFD60000"] = "Checked"
    content = saved(book)
    tracemalloc.start()
    assert texts_of(content, "a.xlsx")[-1].endswith("Checked")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.html", "a.docx"])
def test_too_many_cells_are_refused(name, monkeypatch):
    monkeypatch.setattr("demur.spreadsheets.sheets.CELL_LIMIT", 8)
    content = {
        "a.csv": "\n".join(map(",".join, ROWS)),
        "a.xlsx": saved(workbook(Fleet=ROWS)),
        "a.html": "<table>" + "<tr><td>1<td>2<td>3" * 3,
        "a.docx": saved(word_file(ROWS)),
    }[name]
    with pytest.raises(DemurError, match="over the limit of 8 cells"):
        texts_of(content, name)


def test_mail_gives_its_fields_and_one_body_and_keeps_its_attachments():
    message = EmailMessage()
    message["From"], message["Subject"] = "Zoë Adler <z@example.com>", "Pier"
    message["Date"] = "Tue, 04 Mar 2031 09:00:00 +0000"
    message.set_content("The piér is shut.", cte="quoted-printable")
    plain = texts_of(message.as_bytes(), "a.eml")
    message.add_alternative("<p>The <b>piér</b> is shut.</p>", subtype="html")
    message.add_attachment(b"%PDF", "application", "pdf", filename="plan.pdf")
    assert texts_of(message.as_bytes(), "a.eml") == plain
    assert plain == [
        "From | Zoë Adler <z@example.com>",
        "Date | Tue, 04 Mar 2031 09:00:00 +0000",
        "Subject | Pier",
        "The piér is shut.",
    ]
    assert extract(message.as_bytes(), "a.eml").attachments == [("plan.pdf", b"%PDF")]
