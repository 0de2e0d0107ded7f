"""Manuals from Debian's documentation packages, fetched with apt."""

import subprocess
from functools import cache
from pathlib import Path

from demur.documents.blocks import ParsedDocument
from demur.documents.extraction import extract
from demur.documents.limits import FILE_LIMIT
from demur.files import read_bytes
from recipes.mixture.mallard import as_html

PRODUCTS = {
    "borgbackup-doc": "Borg",
    "cups-server-common": "CUPS",
    "docker-doc": "Docker",
    "gnome-user-docs": "GNOME",
    "mkdocs-doc": "MkDocs",
    "nodejs-doc": "Node",
    "postgresql-doc-15": "PostgreSQL",
    "python-django-doc": "Django",
    "python-flask-doc": "Flask",
    "python-pytest-doc": "Pytest",
    "python-scrapy-doc": "Scrapy",
    "rclone": "Rclone",
    "restic": "Restic",
    "sqlite3-doc": "SQLite",
    "supervisor-doc": "Supervisor",
    "tomcat10-docs": "Tomcat",
    "varnish-doc": "Varnish",
}
"""Each package is under a BSD, MIT, Apache or PostgreSQL licence, under CC BY-SA, or in the public domain."""


def unpacked(package: str, folder: Path) -> Path:
    """Fetches it into `folder`, unless it is there."""
    if not (folder / package).exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "download", "-qq", package], cwd=folder, check=True)
        subprocess.run(["dpkg-deb", "-x", next(folder.glob(f"{package}_*.deb")), folder / package], check=True)
    return folder / package


class Manuals:
    """A source is a package's name and a path inside it: `restic/usr/share/doc/restic/html/faq.html`."""

    def __init__(self, folder: Path) -> None:
        self._folder, self.document = folder, cache(self._document)
        for package in PRODUCTS:
            unpacked(package, folder)

    def _document(self, source: str) -> ParsedDocument:
        content = read_bytes(self._folder / source, FILE_LIMIT)
        return extract(as_html(content), f"{source}.html") if source.endswith(".page") else extract(content, source)


def article_of(source: str) -> str:
    return f"{PRODUCTS[source.partition('/')[0]]} {Path(source).name.partition('.')[0].lower()}"
