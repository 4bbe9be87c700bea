"""Prints a report's text as its readers see it: a line for each block, led by its file's name.

A table's row is one line, with | between its cells, and a command is led by $. Fails on a malformed
plot, an element that the report never writes, or a link that leaves its folder or leads nowhere.
"""
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

INLINE = set("a b i strong span img code td th".split())
BLOCKS = set("""html head meta link title body header nav main section h1 h2 h3 p ul li div figure
    figcaption table thead tbody tr details summary pre""".split())


class Page(HTMLParser):
    def __init__(self, folder, path, text):
        super().__init__()
        self.folder, self.path, self.open, self.line = folder, path, [], ""
        self.feed(text)
        assert not self.open, self.open

    def check_link(self, link):
        name, _, anchor = link.partition("#")
        target = (self.path.parent / name).resolve() if name else self.path
        assert self.folder in target.parents and target.stat().st_size, link
        assert not anchor or f'id="{anchor}"' in target.read_text("utf-8"), link

    def end_line(self):
        if self.line.strip():
            print(self.path.relative_to(self.folder), " ".join(self.line.split()))
        self.line = ""

    def handle_starttag(self, tag, attrs):
        assert tag in INLINE | BLOCKS, tag
        if tag not in ("meta", "link", "img"):
            self.open.append(tag)
        if tag in BLOCKS:
            self.end_line()
        self.line += {"td": " | ", "th": " | ", "code": "$ "}.get(tag, "")
        for name, link in attrs:
            if name in ("href", "src") and link != "data:,":
                self.check_link(link)

    def handle_startendtag(self, tag, attrs):
        self.handle_starttag(tag, attrs)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag, tag
        if tag in BLOCKS:
            self.end_line()

    def handle_data(self, data):
        self.line += data


def main(folder):
    sys.stdout.reconfigure(encoding="utf-8")
    for path in sorted(folder.rglob("*.html")):
        Page(folder, path, path.read_text("utf-8"))
    for path in sorted(folder.rglob("*.md")):
        Page(folder, path, subprocess.check_output(
            ["cmark-gfm", "--unsafe", "-e", "table", "-e", "strikethrough", path]).decode())
    for plot in sorted(folder.glob("figures/*.svg")):
        for text in ElementTree.parse(plot).iterfind(".//{*}text"):
            print(plot.relative_to(folder), "".join(text.itertext()).replace("\u200b", "").strip())


main(Path(sys.argv[1]).resolve())
