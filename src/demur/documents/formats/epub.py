"""EPUB books. Their chapters are read in order, as one text."""

import posixpath
import re
from urllib.parse import unquote

from lxml import etree

from demur.documents.archives import opened, xml_of
from demur.documents.blocks import ParsedDocument
from demur.documents.builder import Builder
from demur.documents.formats.html import add_html
from demur.errors import DemurError, some_of
from demur.files import decode, opening_office_file


def read(content: bytes, name: str) -> ParsedDocument:
    builder, unread = Builder(), []
    with opening_office_file(name, ".epub"), opened(content, name) as book:
        parts = set(book.namelist())
        home = xml_of(book.read("META-INF/container.xml")).find(".//{*}rootfile").get("full-path")
        package, locks = xml_of(book.read(home)), parts & {"META-INF/encryption.xml"}
        locked = {
            unquote(one.get("URI")) for lock in locks for one in xml_of(book.read(lock)).iter("{*}CipherReference")
        }
        places = {item.get("id"): _beside(home, item.get("href")) for item in package.iter("{*}item")}
        for chapter in dict.fromkeys(places.get(one.get("idref"), "") for one in package.iter("{*}itemref")):
            if chapter in locked:
                raise DemurError(f"{name} is encrypted. Get a copy without DRM.")
            if chapter not in parts or not chapter.lower().endswith(("html", ".htm", ".xml")):
                unread.append(chapter)
                continue
            page = _as_html(book.read(chapter), name)
            links = (_beside(chapter, href) for href in page.xpath("//link[contains(@rel, 'stylesheet')]/@href"))
            for sheet in parts.intersection(links):
                etree.SubElement(page, "style").text = decode(book.read(sheet), name, "utf-8")
            add_html(builder, etree.tostring(page, encoding="unicode", method="html"), name)
    notices = [f"{name} has parts that are missing or no text: {some_of(unread)}."] * bool(unread)
    return builder.document(package.findtext(".//{*}title") or "", notices)


def _beside(part: str, link: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(part), unquote(link)))


def _as_html(content: bytes, name: str) -> etree._Element:
    """XHTML may close any element at once, as in <title/>. HTML's parser would take the rest for its content."""
    text = re.sub(
        r"<(title|script|style|textarea|iframe|a|span|div|p)\b([^<>]*)/>",
        r"<\1\2></\1>",
        decode(content, name, "utf-8"),
    )
    return etree.fromstring(text.encode(), etree.HTMLParser(encoding="utf-8", huge_tree=True))
