"""What the page shows is what is read."""

import datetime
import io
import zipfile
from email.message import EmailMessage

import numpy as np
import pypdfium2
import pytest
from builders import blocks_of, lines, pdf_file, read_as, run, saved, scan, slides, texts_of, word_file, workbook
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from fpdf import FPDF
from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFont
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from scripted import scripted

import demur
from demur.documents.extraction import extract
from demur.documents.formats.pdf.picture import picture_of


@pytest.mark.parametrize(
    ("markup", "texts"),
    [
        (
            "<p>Fee: <input value=70> <input type=hidden value=1><select><option>A<option selected>B</select>",
            ["Fee: 70 B"],
        ),
        ("<style>.up {vertical-align: super}</style><p>10<span class=up>6</span>", ["10⁶"]),
        ("<style>.up {position: relative; top: -0.33em}</style><p>12 m<span class=up>2</span>", ["12 m²"]),
        ("<p><input type=checkbox>Cat<input type=radio checked>Dog", ["☐ Cat ☒ Dog"]),
        ("<ol type=I start=4><li>Go</ol><ol reversed><li>Set<li>Run</ol>", ["IV. Go", "2. Set", "1. Run"]),
        ("<table><tr><td rowspan=0>A<td>1<tr><td>2</tbody><tbody><tr><td>B<td>3</table>", ["A | 1", "A | 2", "B | 3"]),
        ("<meta charset=UTF-8><p>5 € in Köln</p><!--".encode() + b"\xe9-->", ["5 € in Köln"]),
    ],
)
def test_html(markup, texts):
    assert texts_of(markup, "a.html") == texts


@pytest.mark.parametrize("spanned", [True, False])
def test_a_section_row_names_the_rows_under_it(spanned):
    book = workbook(Hire=[["Boat", "Fee", "Deposit"], ["May"], ["Canoe", 8, 50], ["June"], ["Canoe", 9, 50]])
    for cells in ["A2:C2", "A4:C4"] * spanned:
        book["Hire"].merge_cells(cells)
    assert "June, Boat: Canoe; June, Fee: 9;" in read_as(saved(book), "a.xlsx")[0]


def test_cells_that_are_alike_or_empty_make_no_section():
    table = "|Free|Pro|\n|-|-|\n|Yes|Yes|\n|No|Yes|\n|Not yet|Not yet|"
    assert texts_of(table, "a.md") == ["Free | Pro", "Yes | Yes", "No | Yes", "Not yet | Not yet"]
    assert "Name: Ben; Phone: 12" in read_as("Name,Phone,Room\nAnna,,\nBen,12,A\nCleo,,\nDan,14,B", "a.csv")[0]


def test_two_header_rows_stand_over_values_with_units():
    text = "Tent,Packed,,Pitched,\n,Length,Weight,Length,Height\nDome,40 cm,2 kg,210 cm,95 cm"
    assert "Pitched, Height: 95 cm" in read_as(text, "a.csv")[0]


def field(code, result="", settings=""):
    def mark(kind, inside=""):
        return f'<w:r><w:fldChar w:fldCharType="{kind}">{inside}</w:fldChar></w:r>'

    return (
        mark("begin", f"<w:ffData>{settings}</w:ffData>") + code + (result and mark("separate") + result) + mark("end")
    )


@pytest.mark.parametrize(
    ("inside", "text"),
    [
        (field(field("", run("3")), run("70")), "70"),
        (field("", settings='<w:checkBox><w:default w:val="1"/></w:checkBox>'), "☒"),
        (field("", settings='<w:checkBox><w:default w:val="1"/><w:checked w:val="0"/></w:checkBox>'), "☐"),
        (field("", settings='<w:ddList><w:listEntry w:val="A"/><w:listEntry w:val="B"/></w:ddList>'), "A"),
        (f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{run('Type here')}</w:sdtContent></w:sdt>", ""),
        (f"<w:r><w:ruby><w:rt>{run('やま')}</w:rt><w:rubyBase>{run('山')}</w:rubyBase></w:ruby></w:r>", "山"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0FE"/></w:r>', "☒"),
    ],
)
def test_words_fields_and_controls(inside, text):
    assert texts_of(saved(word_file(run("Is: ") + inside + run("."))), "a.docx") == [f"Is: {text}."]


def test_word_reads_a_box_in_a_cell_and_embedded_html_and_names_what_it_cannot():
    document = word_file([["Fee", ""], ["Term", "2 years"]])
    box = f"<w:r {nsdecls('w')}><w:pict><w:txbxContent><w:p>{run('70')}</w:p></w:txbxContent></w:pict></w:r>"
    document.tables[0].cell(0, 1).paragraphs[0]._p.append(parse_xml(box))  # noqa: SLF001
    for name, kind in (("a.htm", "text/html"), ("b.bin", "application/x-odd")):
        part = Part(PackURI(f"/word/{name}"), kind, b"<p>Signed.</p>", document.part.package)
        link = document.part.relate_to(part, "http://example.org/aFChunk")
        document.element.body.sectPr.addprevious(parse_xml(f'<w:altChunk {nsdecls("w", "r")} r:id="{link}"/>'))
    found = extract(saved(document), "a.docx")
    assert (
        found.pages == ["Fee | 70\nTerm | 2 years\n\nSigned."] and "embedded part that is not read" in found.notices[0]
    )


def test_word_numbers_a_list_by_its_style_and_may_never_restart_a_level():
    def item(level):
        return f'<w:pPr><w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="70"/></w:numPr></w:pPr>{run("Go.")}'

    document = word_file(*map(item, (0, 1, 0, 1)))
    for tag, inside in (
        ('abstractNum w:abstractNumId="70"', '<w:numStyleLink w:val="S"/>'),
        ('num w:numId="70"', '<w:abstractNumId w:val="70"/>'),
        (
            'abstractNum w:abstractNumId="71"',
            '<w:styleLink w:val="S"/><w:lvl w:ilvl="0"><w:lvlText w:val="%1."/></w:lvl>'
            '<w:lvl w:ilvl="1"><w:lvlRestart w:val="0"/><w:lvlText w:val="(%2)"/></w:lvl>',
        ),
    ):
        document.part.numbering_part.element.append(parse_xml(f"<w:{tag} {nsdecls('w')}>{inside}</w:{tag.split()[0]}>"))
    assert texts_of(saved(document), "a.docx") == ["1. Go.", "(1) Go.", "2. Go.", "(2) Go."]


def rewritten(content, changes):
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(file := io.BytesIO(), "w") as new:
        for name in old.namelist():
            part = old.read(name)
            for before, after in changes.items():
                part = part.replace(before.encode(), after.encode())
            new.writestr(name, part)
    return file.getvalue()


@pytest.mark.parametrize("suffix", ["docx", "pptx", "xlsx"])
def test_strict_office_files_read_as_usual_ones(suffix):
    usual = saved(
        {"docx": word_file((None, "Go.")), "pptx": slides(("A", "Go.")), "xlsx": workbook(A=[["Go."]])}[suffix]
    )
    kinds = "officeDocument wordprocessingml presentationml spreadsheetml drawingml".split()
    strict = rewritten(usual, {f"schemas.openxmlformats.org/{one}/2006": f"purl.oclc.org/ooxml/{one}" for one in kinds})
    assert texts_of(strict, f"a.{suffix}") == texts_of(usual, f"a.{suffix}")


def test_a_chart_of_any_kind_shows_its_figures_in_their_formats():
    (figures := CategoryChartData(number_format="0%")).categories = [datetime.date(2031, 5, 1)]
    figures.add_series("Share", [0.4])
    (deck := slides(("Sales", "Up."))).slides[0].shapes.add_chart(XL_CHART_TYPE.PIE, 0, 6 * 10**6, 99, 99, figures)
    assert "2031-05-01 | 40%" in texts_of(rewritten(saved(deck), {"pieChart": "pie3DChart"}), "a.pptx")


def pdf_with(annotations, form="", labels=("Name:", "Size:", "Paid:")):
    text = "".join(f"BT /F 11 Tf 60 {700 - 30 * at} Td ({one}) Tj ET " for at, one in enumerate(labels))
    links = " ".join(f"{5 + at} 0 R" for at in range(len(annotations)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{form and f'/AcroForm<</Fields[{links}]>>'}>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Annots[{links}]"
        "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
        f"<</Length {len(text)}>>stream\n{text}\nendstream",
        *(
            f"<</Type/Annot/T(f{at})/Rect[110 {695 - 30 * row} 250 {712 - 30 * row}]{own}>>"
            for at, (row, own) in enumerate(annotations)
        ),
    ]
    body = "".join(f"{number} 0 obj\n{own}\nendobj\n" for number, own in enumerate(objects, 1))
    return f"%PDF-1.7\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


def test_a_pdf_gives_its_filled_fields_and_typed_on_text_beside_their_labels():
    fields = [
        (0, "/Subtype/Widget/FT/Tx/V(Ada Lund)"),
        (0, "/Subtype/Widget/FT/Tx/F 2/V(Hidden)"),
        (1, "/Subtype/Widget/FT/Ch/Ff 131072/Opt[[(s)(Small)][(l)(Large)]]/V(l)"),
        (2, "/Subtype/Widget/FT/Btn/V/Yes/AS/Yes/AP<</N<</Yes 4 0 R>>>>"),
    ]
    assert read_as(pdf_with(fields, form="yes"), "a.pdf") == ["Name: Ada Lund. Size: Large. Paid: ☒."]
    assert "Size: Large" in read_as(pdf_with([(1, "/Subtype/FreeText/Contents(Large)")]), "a.pdf")[0]


def test_struck_words_are_not_read_and_underlined_ones_are():
    (pdf := FPDF(unit="pt")).add_page()
    for text, style in (("The rent is ", ""), ("$400", "S"), (" $350", "U"), (" a week.", "")):
        pdf.set_font("helvetica", style, 11)
        pdf.write(14, text)
    pdf.line(10, 35, 580, 35)
    assert texts_of(bytes(pdf.output()), "a.pdf") == ["The rent is $350 a week."]


@pytest.mark.parametrize(
    ("head", "tail", "joined"),
    [
        ("help@mail.", "example.org", "help@mail.example.org"),
        ("https://example.org/how-", "to", "https://example.org/how-to"),
        ("https://example.org/", "docs/a.html", "https://example.org/docs/a.html"),
        ("https://example.org/", "whenever", "https://example.org/ whenever"),
    ],
)
def test_an_address_that_is_broken_at_a_lines_end_is_whole(head, tail, joined):
    content = pdf_file(
        lines([f"If the pump should ever fail in the night, you can turn to {head}", f"{tail} for help."])
    )
    assert texts_of(content, "a.pdf")[0].endswith(f"{joined} for help.")


def test_a_price_list_with_dots_is_read_and_a_table_of_contents_is_not():
    def dotted(*entries):
        return lines(f"{title} {'.' * 30} {number}" for title, number in entries)

    pages = [
        dotted(("Boats", 2), ("Bikes", 3)),
        *(lines([title, "They are for hire."]) for title in ("Boats", "Bikes")),
    ]
    texts = texts_of(pdf_file(*pages, dotted(("Helmet", 2), ("Lock", 4)), lines(["The end."])), "a.pdf")
    assert [text for text in texts if text[-1].isdigit()] == ["Helmet | 2", "Lock | 4"]


def test_a_fact_in_the_running_header_is_read_once():
    pages = [
        [(60, 40, f"Issued 4 May 2031, page {at}"), *lines([f"Keep bay {'ABC'[at - 1]} dry."])] for at in (1, 2, 3)
    ]
    assert sum("Issued" in text for text in texts_of(pdf_file(*pages), "a.pdf")) == 1


def test_figures_beside_a_cell_of_two_lines_are_no_powers():
    page = [(60, 100, "Item"), (200, 100, "Count"), (60, 120, "Rope, blue,"), (60, 132, "ten metres"), (200, 126, "36")]
    assert "36" in " ".join(texts_of(pdf_file(page), "a.pdf"))


def test_addresses_side_by_side_stay_apart_and_a_form_keeps_its_labels():
    buyer, depot = (
        ["Bill to:", "Ada Lund", "12 Mill Lane", "York YO1 7HH"],
        ["Ship to:", "Depot 4", "9 Dock Road", "Hull HU1 2AB"],
    )
    document = extract(pdf_file(lines(buyer) + lines(depot, x=320)), "a.pdf")
    assert document.pages == ["\n".join(buyer) + "\n\n" + "\n".join(depot)]
    form = lines(["Name", "Street", "Town"]) + lines(buyer[1:], x=200)
    assert blocks_of(pdf_file(form), "a.pdf")[1] == ("row", "Street | 12 Mill Lane")


@pytest.mark.parametrize("cell", ["Box of 50 pens", "4000 Sales", "The road to 2030"])
def test_a_cell_like_a_street_leaves_its_table_whole(cell):
    page = lines(["Item", "Stapler", cell, "Paper"]) + lines(["Price", "9.00", "12.50", "40.00"], x=260)
    assert f"{cell} | 12.50" in texts_of(pdf_file(page), "a.pdf")


def test_a_dashed_line_strikes_nothing():
    (pdf := FPDF(unit="pt")).add_page()
    pdf.set_font("helvetica", size=11)
    for left in range(60, 400, 6):
        pdf.line(left, 500, left + 3, 500)
    pdf.text(150, 504, "Return this by 4 May")
    assert texts_of(bytes(pdf.output()), "a.pdf") == ["Return this by 4 May"]


def test_a_typed_value_stands_in_its_blank():
    content = pdf_with([(0, "/Subtype/FreeText/Contents(75)")], labels=[f"I will pay {'_' * 24} euros."])
    assert texts_of(content, "a.pdf") == ["I will pay 75 euros."]


def boxed(content, name, quote):
    """The share of the picture's ink that lies in the boxes of the quote's last occurrence."""
    document = extract(content, name)
    start = document.pages[0].rindex(quote)
    png, [box] = picture_of(content, name, 0, document.sheets[0], document.pages[0], start, start + len(quote))
    picture = Image.open(io.BytesIO(png)).convert("L")
    left, top, width, height = (share * size for share, size in zip(box, picture.size * 2, strict=True))
    ink = [(np.asarray(one) < 128).sum() for one in (picture.crop((left, top, left + width, top + height)), picture)]
    return box, ink[0] / ink[1]


@pytest.mark.parametrize("turned", [0, 90])
def test_the_box_of_a_quote_comes_from_its_offsets(turned):
    document = pypdfium2.PdfDocument(pdf_file([(60, 100, "i i i WWW"), (60, 400, "i i i WWW")]))
    document[0].set_rotation(turned)
    box, ink = boxed(saved(document), "a.pdf", "WWW")
    assert 0.35 < ink < 0.48 and (0.5 < box[0] < 0.55 if turned else 0.45 < box[1] < 0.5)


def picture_file(picture, kind="PNG"):
    picture.save(file := io.BytesIO(), kind)
    return file.getvalue()


SCANNED = "The rent is 350 pounds for\nthe week, paid on Monday."


@pytest.mark.parametrize("degrees", [180, 90])
def test_a_scan_is_read_whichever_way_up_and_its_words_keep_their_place(degrees):
    content = picture_file(scan(SCANNED).rotate(degrees, expand=True, fillcolor="white"))
    assert boxed(content, "a.png", "The rent is 350 pounds for")[1] == pytest.approx(0.5, abs=0.08)


def test_a_scan_of_16_bits_and_one_under_a_stamp_are_read():
    deep = scan(SCANNED).convert("L").convert("I").point(lambda value: 200 * value + 5000).convert("I;16")
    assert "350 pounds" in texts_of(picture_file(deep, "TIFF"), "a.tif")[0]
    (pdf := FPDF(unit="pt", format=(550, 150))).add_page()
    pdf.image(scan(SCANNED), 0, 0, 550)
    pdf.set_font("helvetica", size=9)
    pdf.text(20, 130, "Received by the letting office, and filed under number 00017-2031")
    assert "350 pounds" in " ".join(texts_of(bytes(pdf.output()), "a.pdf"))


def test_text_that_ocr_cannot_read_is_named():
    picture, font = scan(SCANNED.splitlines()[0]), ImageFont.truetype(findfont("DejaVu Sans"), 36)
    ImageDraw.Draw(picture).text((40, 200), "Плата вносится по понедельникам", "black", font)
    assert "could not read well" in extract(picture_file(picture), "a.png").notices[0]


def mail(text, *attached):
    (message := EmailMessage()).set_content(text)
    for name, content in attached:
        message.add_attachment(content, "application", "octet-stream", filename=name)
    return message.as_bytes()


def test_attachments_are_documents_of_their_own_down_to_a_depth(cli, tmp_path):
    nested = mail("Deepest.")
    for _ in range(4):
        nested = mail("Forwarded.", ("in.eml", nested))
    offer = pdf_file(lines(["The rent is 350 pounds."]))
    files = [("../offer.pdf", offer), ("offer.pdf", b"%PDF"), ("a.zip", b"PK"), ("in.eml", nested)]
    (path := tmp_path / "a.eml").write_bytes(mail("See the offer.", *files))
    for _ in ("parsed", "from the cache"):
        with pytest.warns(demur.DemurWarning) as said:
            documents = demur.Documents(path)
        assert [source.count("/in.eml") for source in documents.collection.sources()] == [0, 0, 1, 2, 3]
        assert all(
            any(words in str(one.message) for one in said)
            for words in ("offer (2).pdf is damaged", "a.zip", "over 3 deep")
        )
        answer = scripted({"350 pounds": 9}).ask("What is the rent?", documents)
        assert (answer.source, answer.page) == (f"{path}/offer.pdf", 1) and documents.collection.content(
            answer.source
        ) == offer
    with pytest.warns(demur.DemurWarning):
        assert not any("offer" in one for one in demur.Documents(path, exclude=["offer*"]).collection.sources())
    cli("extract", "--field", "rent=What is the rent?", path, "--model", "tiny", "--out", tmp_path / "a.csv")
    assert len((tmp_path / "a.csv").read_text().splitlines()) == 1 + 5


@pytest.mark.parametrize(
    ("kind", "body", "text"),
    [
        ("format=flowed; delsp=yes", b"Order KX4 \r\n410 is due.", "Order KX4410 is due."),
        ("charset=gb2312", "王喆".encode("gbk"), "王喆"),
        ("charset=shift_jis", "②山﨑".encode("cp932"), "②山﨑"),
    ],
)
def test_a_mails_body_is_read_by_its_labels(kind, body, text):
    assert texts_of(f"Content-Type: text/plain; {kind}\r\n\r\n".encode() + body, "a.eml") == [text]


def test_a_mail_goes_on_after_an_inline_attachment():
    (message := EmailMessage()).set_content("Before. After.")
    message.add_alternative("<p>Before.", subtype="html")
    (rich := message.get_payload(1)).add_attachment(
        b"%PDF", "application", "pdf", disposition="inline", filename="a.pdf"
    )
    rich.add_attachment("<p>After.", subtype="html", disposition="inline")
    assert texts_of(message.as_bytes(), "a.eml") == ["Before.", "After."]
