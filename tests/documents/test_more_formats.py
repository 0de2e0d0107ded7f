import io
import json
import struct
import zipfile

import pytest
from builders import blocks_of, read_as, texts_of
from compound_files import compound_file

from demur import DemurError
from demur.documents.extraction import extract


def zipped(parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return file.getvalue()


RST = """
Pump
====

.. toctree::
   hidden-page

.. include:: {secret}

.. raw:: html
   :file: {secret}

.. csv-table::
   :file: {secret}

Run :func:`~pump.core.start`, and see :ref:`the notes <notes>`::

    # prime it

    pump start

.. py:option:: --rate N
   :noindex:

   Litres a *minute*.

   .. versionadded:: 2.1

.. code-block:: sh
   :caption: Stopping

   pump stop

.. A comment.
"""


def test_rst_reads_sphinxs_markup_and_no_other_file(tmp_path):
    (secret := tmp_path / "secret.txt").write_text("4471")
    assert blocks_of(RST.format(secret=secret), "a.rst") == [
        ("heading", "Pump"),
        ("paragraph", "Run start, and see the notes:"),
        ("code", "# prime it\n\npump start"),
        ("term", "--rate N"),
        ("paragraph", "Litres a minute."),
        ("paragraph", "New in version 2.1"),
        ("code", "pump stop"),
    ]


ASCIIDOC = """= Pump
:rate: 40 litres

// A comment.
include::secret.adoc[]

It moves *{rate}* of
`a_b_c`, as https://example.org[the maker] says.

.To start
. Prime it.
** Slowly
. Run this:
+
[source,sh]
----
== pump <start>
----

Sizes
-----

Small:: For gardens.

[cols="2*", options="header"]
|===
|Part |Price
|Seal
|4
|===
"""


def test_asciidoc_keeps_its_structure():
    assert blocks_of(ASCIIDOC, "a.adoc") == [
        ("heading", "Pump"),
        ("paragraph", "It moves 40 litres of a_b_c, as the maker says."),
        ("paragraph", "To start"),
        ("item", "1. Prime it."),
        ("item", "Slowly"),
        ("item", "2. Run this:"),
        ("code", "== pump <start>"),
        ("heading", "Sizes"),
        ("term", "Small"),
        ("paragraph", "For gardens."),
        ("row", "Part | Price"),
        ("row", "Seal | 4"),
    ]


def test_mdx_loses_its_script_and_keeps_what_its_components_hold():
    text = """import Tabs from '@theme/Tabs';

# Setup {#setup}

<Tabs onChange={() => 1}>
  <TabItem label="Linux">
    Run **make**. {/* Not this. */}
  </TabItem>
</Tabs>

:::tip
Use `<Tabs>`.
:::
"""
    assert texts_of(text, "a.mdx") == ["Setup", "Linux", "Run make.", "Use <Tabs>."]


def test_a_notebook_gives_its_text_code_and_results():
    picture = {"data": {"image/png": "AAAA", "text/plain": ["<Figure>"]}}
    outputs = [{"text": ["loss ", "0.31\n"]}, picture, {"data": {"text/html": "<table><tr><td>a<td>1</table>"}}]
    cells = [
        {"cell_type": "markdown", "source": ["# Fit"]},
        {"cell_type": "code", "source": "fit()", "outputs": outputs},
    ]
    assert blocks_of(json.dumps({"cells": cells}), "a.ipynb") == [
        ("heading", "Fit"),
        ("code", "fit()"),
        ("code", "loss 0.31"),
        ("row", "a | 1"),
    ]


@pytest.mark.parametrize("name", ["a.rtf", "a.txt"])
def test_rtf_loses_what_is_hidden_deleted_or_struck(name):
    markup = r"""{\rtf1\ansi The caf\'e9 costs {\strike 5}{\deleted 6}\v 7\v0 8 \u8364?.\par
{\listtext 1.\tab}Pay 10{\super 6}.\par Part\cell Price\cell Town\cell\row Seal\cell 4\cell York\cell\row}"""
    assert read_as(markup, name) == ["The café costs 8 €. 1. Pay 10⁶. Part: Seal; Price: 4; Town: York."]


def test_a_book_is_read_in_the_order_of_its_spine_unless_it_is_locked():
    parts = {
        "META-INF/container.xml": '<container><rootfile full-path="book/all.opf"/></container>',
        "book/all.opf": '<package><title>Tides</title><item id="a" href="a.xhtml"/><item id="b" href="b%20b.xhtml"/>'
        '<item id="c" href="/etc/hostname"/><itemref idref="b"/><itemref idref="a"/><itemref idref="c"/></package>',
        "book/a.xhtml": '<html><head><title/><link rel="stylesheet" href="s.css"/></head>'
        '<p>Last.</p><p class="x">No.</p></html>',
        "book/b b.xhtml": "<html><body><h1>Première</h1></body></html>",
        "book/s.css": ".x {display: none}",
    }
    book = extract(zipped(parts), "a.epub")
    assert (book.title, book.pages) == ("Tides", ["Première\n\nLast."]) and "/etc/hostname" in book.notices[0]
    lock = {"META-INF/encryption.xml": '<encryption><CipherReference URI="book/a.xhtml"/></encryption>'}
    with pytest.raises(DemurError, match="without DRM"):
        extract(zipped(parts | lock), "a.epub")


def open_document(styles, body):
    names = " ".join(f'xmlns:{one}="urn:{one}"' for one in "office style text table draw presentation".split())
    entity = '<!DOCTYPE x [<!ENTITY outside SYSTEM "file:///etc/hostname">]>'
    return zipped({"content.xml": f"{entity}<office:x {names}>{styles}<office:body>{body}</office:body></office:x>"})


def test_an_open_document_text_reads_as_it_is_shown():
    styles = """<style:style style:name="H"><style:text-properties text:display="none"/></style:style>
        <text:list-style style:name="L"><text:level text:level="1" style:num-format="a"/></text:list-style>"""
    body = """<office:text><text:tracked-changes><text:p>Deleted.</text:p></text:tracked-changes>
        <text:h text:outline-level="1">Fees</text:h>
        <text:p>It is<text:s/><text:span text:style-name="H">5</text:span>9&outside;<text:note><text:note-citation
        >1</text:note-citation><text:note-body><text:p>Net.</text:p></text:note-body></text:note>.</text:p>
        <text:list text:style-name="L"><text:list-item><text:p>Pay.</text:p></text:list-item></text:list>
        </office:text>"""
    assert texts_of(open_document(styles, body), "a.odt") == ["Fees", "It is 9 [1].", "a. Pay.", "[1] Net."]


def test_open_document_slides_are_pages():
    def frame(role, text):
        box = f"<draw:text-box><text:p>{text}</text:p></draw:text-box>"
        return f'<draw:frame presentation:class="{role}">{box}</draw:frame>'

    styles = '<style:style style:name="H"><style:page presentation:visibility="hidden"/></style:style>'
    first = frame("outline", "It is 9.") + frame("title", "Fees") + frame("page-number", "1")
    first += f"<presentation:notes>{frame('notes', 'Or 7.')}</presentation:notes>"
    body = f'<draw:page>{first}</draw:page><draw:page draw:style-name="H">{frame("title", "Draft")}</draw:page>'
    deck = extract(open_document(styles, f"<office:presentation>{body}</office:presentation>"), "a.odp")
    assert deck.pages == ["Fees\n\nIt is 9.\n\nSpeaker notes\n\nOr 7.", ""] and "hidden slides" in deck.notices[0]


def outlook_item(header, **values):
    """Each value is named by its property's number. Bytes are binary, and numbers stand in the table itself."""
    table, streams = header, {}
    for key, value in values.items():
        kind = {bytes: 0x102, str: 0x1F, int: 3}[type(value)]
        stored = value.encode("utf-16-le") if kind == 0x1F else value
        table += struct.pack("<HHIQ", kind, int(key[1:], 16), 6, value if kind == 3 else len(stored))
        streams |= {} if kind == 3 else {f"__substg1.0_{key[1:]}{kind:04X}": stored}
    return streams | {"__properties_version1.0": table}


def test_an_outlook_mail_gives_its_fields_body_and_attachments():
    header = struct.pack("<8x4I8x", 0, 1, 0, 1)
    mail = outlook_item(header, p001A="IPM.Note", p0037="Fee", p1000="It is 9 €.", p0C1A="Ada", p0C1F="ada@example.org")
    mail["__attach_version1.0_#00000000"] = outlook_item(bytes(8), p3705=1, p3707="terms.txt", p3701=b"Pay soon.")
    document = extract(compound_file(mail), "a.msg")
    assert document.pages == ['From | "Ada" <ada@example.org>\nSubject | Fee\n\nIt is 9 €.']
    assert document.attachments == [("terms.txt", b"Pay soon.")]


@pytest.mark.parametrize(
    ("name", "markup", "texts"),
    [
        ("a.rst", "=== ===\nlongname 4\n=== ===\n", ["=== ===\nlongname 4\n=== ==="]),
        ("a.rst", "See :file:`~/app.toml` or :samp:`ls <dir>`.", ["See ~/app.toml or ls <dir>."]),
        ("a.rst", ".. confval:: wait\n   :default: 45\n\n   In seconds.", ["wait", "Default: 45", "In seconds."]),
        ("a.rst", ".. raw:: html\n\n   <p>Shown.</p>", ["Shown."]),
        ("a.adoc", "|===\n| a | 12| b\n| c 2+| d\n.2+| e | f | g\n| h | i\n|===",
         ["a | 12 | b", "c | d | d", "e | f | g", "e | h | i"]),
        ("a.adoc", "[%header,format=csv]\n|===\nPart,Price\nSeal,4\n|===", ["Part | Price", "Seal | 4"]),
        ("a.adoc", "Take\n.5 mg.\n\n[comment]\nNot\nthis.\n\nOr none.", ["Take .5 mg.", "Or none."]),
        ("a.adoc", "ifdef::pro[]\nIt is 9.\nendif::[]\nifndef::pro[It is 5.]\n\nifdef::x[Go.]", ["It is 5.", "Go."]),
        ("a.mdx", "You can\nexport it.\n\n~~~\na\n\nimport b\n~~~\n\nDone.",
         ["You can export it.", "a\n\nimport b", "Done."]),
        ("a.mdx", '|A|B|\n|-|-|\n|<Badge label="beta"/> x|5|', ["A | B", "beta x | 5"]),
        ("a.rtf", r"{\rtf1{\header K-7\par}\intbl Bath\par room\cell 7\cell\row\pard Pay{\*\footnote Net.}.\par}",
         ["Bath room | 7", "Pay.", "K-7", "Net."]),
    ],
)  # fmt: skip
def test_no_shown_text_is_lost_or_moved(name, markup, texts):
    assert texts_of(markup, name) == texts


def test_open_document_gives_headers_and_charts_and_nothing_beside_a_slide():
    styles = """<office:all><style:page-layout style:name="L"><style:x style:page-width="20cm"/></style:page-layout>
        <style:master-page style:name="M" style:page-layout-name="L"><style:header><text:p>No. K-7</text:p>
        </style:header><style:footer><text:p>Page 1</text:p></style:footer></style:master-page></office:all>"""
    assert texts_of(open_document(styles, "<office:text><text:p>Go.</text:p></office:text>"), "a.odt") == [
        "Go.",
        "No. K-7",
    ]
    shapes = (
        '<draw:frame draw:x="21cm" draw:width="1in"><text:p>Draft</text:p></draw:frame><draw:object draw:href="./c"/>'
    )
    deck = io.BytesIO(
        open_document(styles, f'<office:p><draw:page draw:master-page-name="M">{shapes}</draw:page></office:p>')
    )
    with zipfile.ZipFile(deck, "a") as archive:
        row = "<table-row><table-cell>May</table-cell><table-cell>311</table-cell></table-row>"
        archive.writestr("c/content.xml", f"<x><chart><table>{row}</table></chart></x>")
    assert texts_of(deck.getvalue(), "a.odp") == ["May | 311"]
