"""GNOME's help is written in Mallard. This turns one of its pages into the HTML that a help browser would show."""

from lxml import etree

_IN_HTML = {
    "steps": "ol",
    "list": "ul",
    "terms": "dl",
    "item": "li",
    "screen": "pre",
    **{tag: tag for tag in ("p", "table", "tr", "td", "thead")},
    **dict.fromkeys(("page", "section", "note", "example", "figure"), "div"),
}
_NOT_SHOWN = ("info", "comment", "media", "links")
_BETWEEN_PARTS = {"keyseq": "+", "guiseq": " > "}


def as_html(content: bytes) -> bytes:
    page = etree.fromstring(content, etree.XMLParser(remove_comments=True, remove_pis=True))
    etree.strip_elements(page, *(f"{{*}}{tag}" for tag in _NOT_SHOWN), with_tail=False)
    names = {element: etree.QName(element).localname for element in page.iter()}
    for element, name in names.items():
        parent = element.getparent()
        element.tag = _tag_for(name, names.get(parent, ""))
        element.attrib.clear()
        for part in element[:-1] if name in _BETWEEN_PARTS else ():
            part.tail = _BETWEEN_PARTS[name]
    return b"<meta charset=utf-8>" + etree.tostring(page, method="html", encoding="utf-8")


def _tag_for(name: str, parent: str) -> str:
    if name == "title":
        return {"page": "h1", "section": "h2"}.get(parent, "p")
    if name == "code" and parent != "p":
        return "pre"
    return "div" if parent == "terms" else _IN_HTML.get(name, "span")
