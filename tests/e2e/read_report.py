"""Prints a report's text as its readers see it, each line led by html, md or svg.

Fails on a malformed plot, an element that the report never writes, or a link that leaves its
folder or leads nowhere.
"""
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

ELEMENTS = set("""html head meta link title style body header nav main h1 h2 h3 p a b strong span ul
    li div figure figcaption img table thead tbody tr th td details summary pre code""".split())


class Page(HTMLParser):
    def __init__(self, kind, folder):
        super().__init__()
        self.kind, self.folder, self.open = kind, folder, []

    def handle_starttag(self, tag, attrs):
        assert tag in ELEMENTS, tag
        if tag not in ("meta", "link", "img"):
            self.open.append(tag)
        for name, link in attrs:
            if name in ("href", "src") and not link.startswith(("#", "data:,")):
                assert link.startswith("figures/") and (self.folder / link).stat().st_size, link

    def handle_startendtag(self, tag, attrs):
        self.handle_starttag(tag, attrs)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag, tag

    def handle_data(self, data):
        print(self.kind, data)


def main(folder):
    sys.stdout.reconfigure(encoding="utf-8")
    markdown = subprocess.check_output(
        ["cmark-gfm", "--unsafe", "-e", "table", "-e", "strikethrough", folder / "report.md"])
    for kind, text in (("html", (folder / "index.html").read_bytes()), ("md", markdown)):
        page = Page(kind, folder)
        page.feed(text.decode())
        assert not page.open, page.open
    for plot in folder.glob("figures/*.svg"):
        for text in ElementTree.parse(plot).iterfind(".//{*}text"):
            print("svg", "".join(text.itertext()).replace("\u200b", ""))


main(Path(sys.argv[1]))
