"""PDF: lines from PDFium, less running heads and page numbers, joined again into paragraphs."""

from __future__ import annotations

import ctypes
import re
import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import pypdfium2 as pdfium
from pypdfium2 import raw

from suspense.story.blocks import Block, Document, is_ornament
from suspense.story.files import UnreadableError, check_words
from suspense.story.formats.archive import damaged
from suspense.story.headings import is_closed, is_title, parse_heading
from suspense.story.prose import soften_hyphens

_PDFIUM = threading.Lock()  # it is not thread-safe
# PDFium marks a hyphen at a line's end with one of these, and gives no line break after it.
_LINE = re.compile(r"[^\s\ufffe\x02][^\r\n\ufffe\x02]*[\ufffe\x02]?")
_PAGE_NUMBER = re.compile(
    r"\W*(?:page |p\. ?)?(?:\d{1,4}|(?-i:[ivxl]{1,6}))(?: ?(?:of|/) ?\d+)?\W*", re.IGNORECASE
)
_PAGE_OF = re.compile(r"page \d+(?: of \d+)?", re.IGNORECASE)
_BOLD = re.compile(rb"bold|black|heavy", re.IGNORECASE)
_LARGER = 1.12
_SCAN_WORDS = 10  # a page: fewer are a stamp or a page number on a picture


@dataclass(eq=False)
class _Line:
    """Lengths are in points, and `y` is the baseline's depth below the top of the page."""

    text: str
    page: int
    left: float
    right: float
    y: int
    size: float
    bold: bool


@dataclass(frozen=True)
class _Body:
    """How most of the text is set."""

    size: float
    bold: bool
    leading: float
    margins: tuple[float, float]  # on even and odd pages
    width: float
    bottom: float

    def indent(self, line: _Line) -> float:
        return line.left - self.margins[line.page % 2]

    def room(self, line: _Line) -> float:
        return self.margins[line.page % 2] + self.width - line.right

    def is_display(self, line: _Line) -> bool:
        indent = self.indent(line)
        centred = indent > 5 * self.size and abs(indent - self.room(line)) < 3 * self.size
        return centred or line.size > _LARGER * self.size or line.bold > self.bold


def read(data: bytes) -> Document:
    with _PDFIUM:
        pages = _pages(data)
    lines = [line for page in pages for line in page]
    size = _commonest(line.size for line in lines for _ in range(0, len(line.text), 20))
    furniture = _furniture(pages, size)
    kept = [line for page in pages for line in _with_initials(page, size) if line not in furniture]
    blocks = [
        Block(" ".join(line.text for line in lines if line in furniture), matter="running heads")
    ]
    return Document([*(_blocks(kept, _body(kept, size)) if kept else ()), *blocks])


def _pages(data: bytes) -> list[list[_Line]]:
    pages, words, pictures = [], 0, 0
    try:
        with pdfium.PdfDocument(data) as document:
            for number, page in enumerate(document):
                pages.append(list(_lines(page, number)))
                on_page = sum(len(line.text.split()) for line in pages[-1])
                check_words(words := words + on_page)
                pictures += on_page < _SCAN_WORDS and any(
                    page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])
                )
                page.close()
    except pdfium.PdfiumError as error:
        if "password" in str(error).lower():
            raise UnreadableError("is password-protected. Save a copy with no password.") from error
        raise damaged("it cannot be opened as a PDF") from error
    if not words or (2 * pictures > len(pages) and words < 50 * pictures):
        raise UnreadableError(
            "has no text layer: it looks like a scan. Run OCR on it, or use the original document."
        )
    return pages


def _lines(page: pdfium.PdfPage, number: int) -> Iterator[_Line]:
    characters, height = page.get_textpage(), page.get_height()
    x, y, font = ctypes.c_double(), ctypes.c_double(), ctypes.create_string_buffer(200)
    matrix = raw.FS_MATRIX()
    # PDFium counts UTF-16 units.
    text = characters.get_text_range(errors="surrogatepass")
    for found in _LINE.finditer(text):
        line = found[0].rstrip()
        offset = (
            found.start()
            if text.isascii()
            else len(text[: found.start()].encode("utf-16-le", "surrogatepass")) // 2
        )
        first, middle, last = (
            max(0, raw.FPDFText_GetCharIndexFromTextIndex(characters, offset + at))
            for at in (
                0,
                len(line[: len(line) // 2 + 1].rstrip()) - 1,
                len(line.rstrip("\ufffe\x02")) - 1,
            )
        )
        raw.FPDFText_GetCharOrigin(characters, first, x, y)
        left = x.value
        raw.FPDFText_GetCharOrigin(characters, middle, x, y)
        raw.FPDFText_GetMatrix(characters, middle, matrix)
        size = raw.FPDFText_GetFontSize(characters, middle) * (abs(matrix.d) or 1)
        bold = all(
            raw.FPDFText_GetFontInfo(characters, at, font, len(font), None)
            and _BOLD.search(font.value)
            for at in (first, last)
        )
        right = characters.get_charbox(last)[2]
        yield _Line(
            re.sub("[\ufffe\x02]", "-", line),
            number,
            left,
            right,
            round(height - y.value),
            round(size, 1),
            bold,
        )


def _commonest(values: Iterable[float]) -> float:
    return max(Counter(values).items(), key=lambda item: item[1], default=(0.0, 0))[0]


def _furniture(pages: list[list[_Line]], size: float) -> set[_Line]:
    """Lines at a page's edge, at a height where most pages have a number or the same words."""
    edges: set[_Line] = set()
    heights: dict[int, list[_Line]] = defaultdict(list)
    for page in filter(None, pages):
        depths = sorted({line.y for line in page})
        edges.update(line for line in page if line.y in depths[:2] + depths[-2:])
        for line in page:
            heights[line.y].append(line)
    exact = Counter(line.text for line in edges)
    numbered = Counter(_without_numbers(line) for line in edges)

    def repeats(line: _Line) -> bool:
        if line not in edges or is_ornament(line.text):
            return False
        if exact[line.text] > 1:
            return True
        heading = parse_heading(line.text)
        if line.size > _LARGER * size or (heading and heading.word):
            return False
        if _PAGE_NUMBER.fullmatch(line.text):
            return not line.bold or line.y > min(other.y for other in pages[line.page])
        return numbered[_without_numbers(line)] > 1

    furniture: set[_Line] = set()
    for lines in heights.values():
        common = len({line.page for line in lines}) >= max(min(2, len(pages) - 1), len(pages) / 20)
        found = [line for line in lines if repeats(line)]
        if common and 2 * len(found) > len(lines):
            furniture.update(
                found,
                (
                    line
                    for line in lines
                    if line in edges and is_title(line.text) and line.size == found[0].size
                ),
            )
    # A chapter's first page often has its number at the foot, unlike the others.
    feet = (max(page, key=lambda line: line.y) for page in pages if len(page) > 1)
    numbers = {line for line in edges if _PAGE_OF.fullmatch(line.text)}
    return furniture | numbers | {line for line in feet if line.text.strip("-–—[] ").isdecimal()}


def _with_initials(page: list[_Line], size: float) -> list[_Line]:
    """The lines, with each drop cap joined to the highest line that starts beside it."""
    lines = list(page)
    for cap in page:
        if len(cap.text.lstrip("“‘\"'")) == 1 and cap.size > 1.8 * size:
            beside = [
                line
                for line in lines
                if cap.y - cap.size < line.y <= cap.y + size / 2
                and line.size < _LARGER * size
                and -size < line.left - cap.right < 2 * size
            ]
            if beside:
                first = min(beside, key=lambda line: line.y)
                first.text = cap.text + first.text
                for line in beside:
                    line.left = cap.left
                lines.remove(cap)
    return lines


def _without_numbers(line: _Line) -> str:
    return re.sub(r"\d+", "", line.text).strip()


def _body(lines: list[_Line], size: float) -> _Body:
    def margin(parity: int) -> float:
        lefts = sorted(line.left for line in lines if line.page % 2 == parity) or [0]
        return lefts[len(lefts) // 10]

    margins = (margin(0), margin(1))
    widths = sorted(line.right - margins[line.page % 2] for line in lines)
    steps = [(a, b) for a, b in pairwise(lines) if a.page == b.page and b.y > a.y]
    within = [(a, b) for a, b in steps if b.text[0].islower()] or steps
    return _Body(
        size=size,
        bold=2 * sum(line.bold for line in lines) > len(lines),
        leading=_commonest(b.y - a.y for a, b in within) or size or 1,
        margins=margins,
        width=widths[len(widths) * 9 // 10],
        bottom=max(line.y for line in lines),
    )


def _blocks(lines: list[_Line], body: _Body) -> Iterator[Block]:
    texts = soften_hyphens("\n".join(line.text for line in lines), typeset=True).split("\n")
    starts = [
        0,
        *(at for at in range(1, len(lines)) if _starts_paragraph(lines[at - 1], lines[at], body)),
    ]
    for start, end in pairwise([*starts, len(lines)]):
        first, above = lines[start], lines[max(start - 1, 0)]
        text = "\n".join(texts[start:end]).replace("-\n-", "--")
        turned = first.page != above.page
        yield Block(
            text,
            display=all(map(body.is_display, lines[start:end])),
            new_page=turned
            and above.y < body.bottom - 5 * body.leading
            and is_title(" ".join(text.split())),
            gap=0 if turned else max(0, round((first.y - above.y) / body.leading) - 1),
        )


def _heads_chapter(line: _Line) -> bool:
    heading = parse_heading(line.text)
    return bool(heading and heading.kind == "chapter" and heading.sure and not heading.title)


def _starts_paragraph(above: _Line, line: _Line, body: _Body) -> bool:
    if is_ornament(above.text) or is_ornament(line.text):
        return True
    if max(above.size, line.size) > _LARGER * max(min(above.size, line.size), body.size):
        return True
    if above.page == line.page and line.y - above.y > 1.2 * max(body.leading, 1.3 * line.size) + 1:
        return True
    if line.text[0].islower() and not is_closed(above.text):
        return False
    if _heads_chapter(above) and not line.text.isupper():
        return True
    if is_closed(above.text) and _heads_chapter(line):
        return True
    if body.is_display(above) or body.is_display(line):
        return (
            body.is_display(above) != body.is_display(line)
            or above.page != line.page
            or any(parse_heading(text) for text in (above.text, line.text))
        )
    if is_closed(above.text) and body.indent(line) > max(0, body.indent(above)) + 0.5 * body.size:
        return True
    # Had the paragraph gone on, the next word would have fitted on the line above.
    word = (line.right - line.left) / len(line.text) * (len(line.text.split()[0]) + 1)
    spare = body.room(above) - word
    return spare > (2 * body.size if is_closed(above.text) else body.width / 4)
