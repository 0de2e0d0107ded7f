"""Files of each format, built for the tests, and a document's blocks in a form that is easy to compare."""

import io

import docx
import openpyxl
import pptx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from fpdf import FPDF

from demur.documents.extraction import extract
from demur.retrieval.cutting import passages_of


def blocks_of(content, name):
    document = extract(content if isinstance(content, bytes) else content.encode(), name)
    return [(block.kind, document.text_of(block)) for block in document.blocks]


def texts_of(content, name):
    return [text for _, text in blocks_of(content, name)]


def read_as(content, name):
    """What a reader is shown."""
    document = extract(content if isinstance(content, bytes) else content.encode(), name)
    return [passage.text for passage in passages_of(document)]


def saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()


def word_file(*parts):
    """Each part is (style, text), a list of rows, or a paragraph's inner XML."""
    document = docx.Document()
    for part in parts:
        if isinstance(part, tuple):
            document.add_paragraph(part[1], part[0])
        elif isinstance(part, list):
            for row, texts in zip(document.add_table(len(part), len(part[0])).rows, part, strict=True):
                for cell, text in zip(row.cells, texts, strict=True):
                    cell.text = text
        else:
            document.element.body.sectPr.addprevious(parse_xml(f"<w:p {nsdecls('w', 'r')}>{part}</w:p>"))
    return document


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def pdf_file(*pages):
    """Each page is a list of (x, y, text), in points, and perhaps a size and a style."""
    pdf = FPDF(unit="pt")
    for page in pages:
        pdf.add_page()
        for x, y, text, *font in page:
            size, style = [*font, *(11, "")[len(font) :]]
            pdf.set_font("helvetica", style, size)
            pdf.text(x, y, text)
    return bytes(pdf.output())


def lines(texts, x=60, y=150):
    return [(x, y + 14 * number, text) for number, text in enumerate(texts)]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def slides(*pages):
    deck = pptx.Presentation()
    for title, body in pages:
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, body
    return deck


def scan(text):
    from PIL import Image, ImageDraw, ImageFont

    picture = Image.new("RGB", (1100, 300), "white")
    ImageDraw.Draw(picture).multiline_text((40, 100), text, "black", ImageFont.load_default(36), spacing=14)
    return picture
