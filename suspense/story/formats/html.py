"""Web pages, and the pages of an EPUB."""

from __future__ import annotations

import re
from dataclasses import replace

from lxml import etree

from suspense.story.blocks import Document
from suspense.story.files import decode
from suspense.story.formats import plain
from suspense.story.formats.archive import check_markup
from suspense.story.formats.flow import Flow, Look, points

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
        "author's note": "userstuff",  # on a quotation, in Archive of Our Own's downloads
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
_NOTE_NUMBER = re.compile(r"\W*\d{0,3}\W*|\[[a-z]{1,2}\]")
_NOTE_LINK = re.compile(r"#(?:cmnt_ref|ftnt_ref|_ftnref|_ednref|_msoanchor_)\d")  # back to the text
_NOTE_LABEL = re.compile(r"Chapter (?:End Notes|Notes|Summary)|See the end of the \w+ for .*notes")
_CLASS_RULE = re.compile(r"\.([\w-]++)\s*+\{([^{}]*+)\}")
_BOLD = re.compile(r"font-weight\s*:\s*(?:bold|[6-9]00)")
_FONT_SIZE = re.compile(r"font-size\s*:([^;]*)")


def read(data: bytes) -> Document:
    root = parse_html(data)
    flow = Flow()
    add_page(root, flow)
    named = root.xpath("//p[contains(concat(' ', @class, ' '), ' title ')]")
    document = flow.document("".join(named[0].itertext()) if len(named) == 1 else "")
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
    page = _Page(flow, root)
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if event == "end":
            page.close(element)
        elif not page.open(element):
            walk.skip_subtree()
    page.flush()
    return page.anchors


class _Page:
    def __init__(self, flow: Flow, root: etree._Element) -> None:
        has_main = root.find(".//main") is not None
        self._rules = dict(_CLASS_RULE.findall(" ".join(s.text or "" for s in root.iter("style"))))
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
        self._flow.new_page |= bool(_NEW_PAGE.search(element.get("style", "")))
        if _is_unread(element, marks):
            return False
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
            text = "".join(self._pieces)
            note = _NOTE_LABEL.fullmatch(text.strip())
            self._flow.add(text, Look(matter="author's note") if note else self._look)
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
        rules = (self._rules.get(name, "") for name in element.get("class", "").split())
        style = ";".join([element.get("style", ""), *rules])
        if tag in ("b", "strong") or _BOLD.search(style):
            look = replace(look, bold=True)
        if size := _FONT_SIZE.search(style):
            look = replace(look, size=points(size[1]))
        if tag not in _BLOCKS:
            return look
        setting = f"{element.get('align', '')} {element.get('class', '')} {style}"
        if tag in ("center", "hgroup") or _CENTRED.search(setting):
            look = replace(look, centred=True)
        matter = next((_MATTER[mark] for mark in sorted({tag, *marks}) if mark in _MATTER), "")
        if tag == "footer" and element.getparent().tag == "body":
            matter = "page furniture"
        if len(element) and _NOTE_LINK.match(element[0].get("href", "")):
            matter = "note"
        if tag == "p" and element.get("class") == "message":
            matter = "page furniture" if "Archive" in "".join(element.itertext()) else matter
        if "epigraph" in marks and tag in ("section", "body"):
            matter = "epigraph"
        return replace(look, matter=matter) if matter else look


def _marks(element: etree._Element) -> set[str]:
    types = f"{element.get('epub:type', '')} {element.get('role', '').replace('doc-', '')}"
    classes = _CLASSES | {"userstuff"} if element.tag == "blockquote" else _CLASSES
    return {*types.split(), *classes.intersection(element.get("class", "").split())}


def _is_unread(element: etree._Element, marks: set[str]) -> bool:
    if element.tag in _UNREAD or marks & _UNREAD_TYPES or element.get("hidden") is not None:
        return True
    linked = element.tag == "sup" and (
        element.find("a") is not None or element.getparent().tag == "a"
    )
    if linked and _NOTE_NUMBER.fullmatch("".join(element.itertext())[:20]):
        return True
    return bool(_HIDDEN.search(element.get("style", "")))
