"""Web pages, and the pages of an EPUB."""

from __future__ import annotations

import re
from dataclasses import replace

from lxml import etree

from suspense.story.blocks import Document
from suspense.story.files import decode
from suspense.story.formats import plain
from suspense.story.formats.archive import check_markup
from suspense.story.formats.flow import Flow, Look

_BLOCK_TAGS = (
    "p div section article main body blockquote li dd dt tr pre center address header footer aside "
    "nav figure figcaption caption hgroup table ul ol dl hr h1 h2 h3 h4 h5 h6"
)
_UNREAD_TAGS = "head script style template noscript svg del rt rp button select textarea iframe"
_BLOCKS, _UNREAD = frozenset(_BLOCK_TAGS.split()), frozenset(_UNREAD_TAGS.split())
_UNREAD_TYPES = frozenset(
    {"noteref", "pagebreak", "backlink", "pagenum", "pageno", "fnanchor", "footnote-ref"}
)
# By tag, `epub:type`, ARIA role or class.
_MATTER = {
    name: kind
    for kind, names in {
        "contents": "nav toc landmarks loi page-list",
        "title page": "titlepage halftitlepage cover",
        "licence": "imprint colophon copyright-page pg-boilerplate",
        "dedication": "dedication",
        "acknowledgements": "acknowledgments",
        "caption": "figcaption caption",
        "note": "footnote footnotes endnote endnotes rearnote rearnotes",
    }.items()
    for name in names.split()
}
_CLASSES = _UNREAD_TYPES | {"toc", "pg-boilerplate", "footnote", "footnotes", "caption"}
_SELF_CLOSED = re.compile(r"<(title|script|style|textarea|iframe)\b[^<>]*/>", re.IGNORECASE)
_HIDDEN = re.compile(r"display\s*:\s*none")
_CENTRED = re.compile(r"\bcent(?:er|re)")
_NEW_PAGE = re.compile(r"break-before\s*:\s*(?:always|page)")
_DROP_CAP = re.compile(r"drop-?_?cap", re.IGNORECASE)
_SCENE_BREAK = re.compile(r"(?:scene|section|space)-?_?break", re.IGNORECASE)
_NOTE_NUMBER = re.compile(r"\W*\d{0,3}\W*")


def read(data: bytes) -> Document:
    root = parse_html(data)
    flow = Flow()
    add_page(root, flow)
    document = flow.document()
    document.fallback_title = " ".join((root.findtext(".//title") or "").split())
    return document


def parse_html(data: bytes) -> etree._Element:
    check_markup(data)
    text = _SELF_CLOSED.sub("", decode(data))
    parser = etree.HTMLParser(
        encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True
    )
    root = etree.fromstring(text.encode() or b" ", parser)
    return etree.Element("html") if root is None else root


def add_page(root: etree._Element, flow: Flow) -> dict[str, int]:
    """Add the page's paragraphs, and return the index of the block at each anchor."""
    page = _Page(flow, has_main=root.find(".//main") is not None)
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if event == "end":
            page.close(element)
        elif not page.open(element):
            walk.skip_subtree()
    page.flush()
    return page.anchors


class _Page:
    def __init__(self, flow: Flow, has_main: bool) -> None:
        self.anchors: dict[str, int] = {}
        self._flow = flow
        self._looks = [Look(matter="page furniture" if has_main else "")]
        self._initial = False  # a drop cap, set in a box of its own, awaits the rest of its word
        self._pieces: list[str] = []
        self._look: Look | None = None  # of the text gathered so far

    def open(self, element: etree._Element) -> bool:
        """Enter the element; False if nothing inside it is to be read as it comes."""
        tag, marks = element.tag, _marks(element)
        if tag in _BLOCKS and not self._initial:
            self.flush()
        for anchor in filter(None, (element.get("id"), element.get("name"))):
            self.anchors.setdefault(anchor, len(self._flow.blocks))
        look = self._look_of(element, marks)
        self._looks.append(look)
        if _is_unread(element, marks):
            return False
        self._flow.new_page |= bool(_NEW_PAGE.search(element.get("style", "")))
        if tag == "hr" or _SCENE_BREAK.search(element.get("class", "")):
            self.flush()
            self._flow.add_rule()
        if tag == "pre":
            for block in plain.parse("".join(element.itertext())).blocks:
                block.matter = block.matter or look.matter
                self._flow.blocks.append(block)
            return False
        if tag == "br":
            self._pieces.append("\n")
        elif tag in ("td", "th"):
            self._write(" ")
        elif tag == "img" and len(letter := element.get("alt", "")) == 1 and letter.isupper():
            self._write(letter)  # an illustrated initial
        self._write(element.text)
        return True

    def close(self, element: etree._Element) -> None:
        if _DROP_CAP.search(element.get("class", "")) and len(
            letter := "".join(self._pieces).strip()
        ) in (1, 2):
            self._pieces, self._initial = [letter], element.tag in _BLOCKS
        elif element.tag in _BLOCKS and not self._initial:
            self.flush()
        self._looks.pop()
        self._write(element.tail)

    def flush(self) -> None:
        if self._look:
            self._flow.add("".join(self._pieces), self._look)
        self._pieces, self._look = [], None

    def _write(self, text: str | None) -> None:
        if not text or (self._initial and text.isspace()):
            return
        self._initial = False
        self._pieces.append(text.replace("\n", " ").replace("\f", " "))
        look = self._looks[-1]
        if not text.isspace() and (self._look is None or (self._look.bold and not look.bold)):
            self._look = look

    def _look_of(self, element: etree._Element, marks: set[str]) -> Look:
        look, tag = self._looks[-1], str(element.tag)
        if tag == "main":
            look = replace(look, matter="")
        if re.fullmatch("h[1-6]", tag):
            look = replace(look, level=int(tag[1]))
        if tag in ("b", "strong") or "bold" in element.get("style", ""):
            look = replace(look, bold=True)
        if tag not in _BLOCKS:
            return look
        setting = " ".join(element.get(name, "") for name in ("align", "style", "class"))
        if tag in ("center", "hgroup") or _CENTRED.search(setting):
            look = replace(look, centred=True)
        matter = next((_MATTER[mark] for mark in sorted({tag, *marks}) if mark in _MATTER), "")
        if tag == "footer" and element.getparent().tag == "body":
            matter = "page furniture"
        if "epigraph" in marks and tag in ("section", "body"):
            matter = "epigraph"
        return replace(look, matter=matter) if matter else look


def _marks(element: etree._Element) -> set[str]:
    types = f"{element.get('epub:type', '')} {element.get('role', '').replace('doc-', '')}"
    return {*types.split(), *_CLASSES.intersection(element.get("class", "").split())}


def _is_unread(element: etree._Element, marks: set[str]) -> bool:
    if element.tag in _UNREAD or marks & _UNREAD_TYPES or element.get("hidden") is not None:
        return True
    linked = element.tag == "sup" and (
        element.find("a") is not None or element.getparent().tag == "a"
    )
    if linked and _NOTE_NUMBER.fullmatch("".join(element.itertext())[:20]):
        return True
    return bool(_HIDDEN.search(element.get("style", "")))
