"""Formats that are zip archives of XML parts. No part may refer to anything outside the archive."""

import io
import re
import zipfile
from typing import Any

from lxml import etree

from demur.documents.limits import UNPACKED_LIMIT
from demur.files import require_small_unpacked

_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/(\w+)(/extendedProperties|/customProperties)?")


def opened(content: bytes, name: str) -> zipfile.ZipFile:
    require_small_unpacked(content, name, UNPACKED_LIMIT)
    return zipfile.ZipFile(io.BytesIO(content))


def xml_of(content: bytes) -> Any:
    parser = etree.XMLParser(resolve_entities=False, huge_tree=True, remove_comments=True, remove_pis=True)
    return etree.fromstring(content, parser)


def transitional(content: bytes, name: str) -> bytes:
    """An Office file as the libraries know it. Strict OOXML has the same parts under other namespaces."""
    with opened(content, name) as old:
        if "_rels/.rels" not in old.namelist() or not _STRICT.search(old.read("_rels/.rels")):
            return content
        with zipfile.ZipFile(result := io.BytesIO(), "w") as new:
            for part in old.namelist():
                is_xml = part.endswith((".xml", ".rels"))
                new.writestr(part, _STRICT.sub(_usual_namespace, old.read(part)) if is_xml else old.read(part))
    return result.getvalue()


def _usual_namespace(found: re.Match[bytes]) -> bytes:
    rest = (found[3] or b"").replace(b"Properties", b"-properties")
    return b"http://schemas.openxmlformats.org/%s/2006/%s%s" % (found[1], found[2], rest)
