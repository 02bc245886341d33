"""EPUB: pages in spine order, with chapters where the navigation document puts them."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from suspense.story.blocks import Block, Document, leave_out, total_words
from suspense.story.files import UnreadableError, check_words
from suspense.story.formats.archive import Archive, damaged
from suspense.story.formats.flow import Flow
from suspense.story.formats.html import add_page, parse_html

_FONT_OBFUSCATION = ("http://www.idpf.org/2008/embedding", "http://ns.adobe.com/pdf/enc#RC")
_LICENCES = ("META-INF/rights.xml", "META-INF/license.lcpl", "META-INF/sinf.xml")


class _Entry(NamedTuple):
    target: str  # a page, or page#anchor
    label: str
    depth: int


def read(data: bytes) -> Document:
    archive = Archive(data)
    rootfile = archive.xml("META-INF/container.xml").find(".//{*}rootfile")
    if rootfile is None:
        raise damaged("it names no package document")
    base = rootfile.get("full-path", "")
    package = archive.xml(base)
    items = {item.get("id"): item for item in package.iterfind("{*}manifest/{*}item")}
    spine = {}
    for reference in package.iterfind("{*}spine/{*}itemref"):
        if (item := items.get(reference.get("idref"))) is None:
            raise damaged("its spine names a page that it does not have")
        if "html" in item.get("media-type", "html"):
            spine[_resolve(base, item.get("href", ""))] = reference.get("linear") != "no"
    _refuse_drm(archive, list(spine))

    flow, places, words = Flow(), {}, 0
    for page, linear in spine.items():
        start = places[page] = len(flow.blocks)
        flow.new_page = True
        anchors = add_page(parse_html(archive.read(page)), flow)
        places |= {f"{page}#{anchor}": at for anchor, at in anchors.items()}
        leave_out([] if linear else flow.blocks[start:], "outside the reading order")
        check_words(words := words + total_words(flow.blocks[start:]))
    entries = list(_navigation(archive, base, list(items.values())))
    title = " ".join((package.findtext("{*}metadata//{*}title") or "").split())
    return Document(_with_headings(flow.blocks, entries, places), title)


def _resolve(base: str, href: str) -> str:
    page, mark, anchor = unquote(href).partition("#")
    path = posixpath.normpath(posixpath.join(posixpath.dirname(base), page)) if page else base
    return path.lstrip("/") + mark + anchor


def _refuse_drm(archive: Archive, spine: list[str]) -> None:
    locked = False
    if "META-INF/encryption.xml" in archive:
        methods = archive.xml("META-INF/encryption.xml").iterfind(".//{*}EncryptedData")
        locked = any(
            not any(
                m.get("Algorithm") in _FONT_OBFUSCATION for m in data.iter("{*}EncryptionMethod")
            )
            for data in methods
        )
    if any(name in archive for name in _LICENCES):
        locked = locked or any(b"html" not in archive.read(page)[:2000] for page in spine)
    if locked:
        raise UnreadableError(
            "is locked with DRM, so its text cannot be read. Use a DRM-free copy."
        )


def _navigation(archive: Archive, base: str, items: list[etree._Element]) -> Iterator[_Entry]:
    """EPUB 3's navigation document or, failing that, EPUB 2's NCX."""
    present = [
        (item, path) for item in items if (path := _resolve(base, item.get("href", ""))) in archive
    ]
    for item, path in present:
        if "nav" in item.get("properties", "").split():
            lists = list(parse_html(archive.read(path)).iter("nav"))
            lists.sort(key=lambda nav: "toc" not in nav.get("epub:type", ""))
            for link in lists[0].iter("a") if lists else ():
                depth = sum(1 for _ in link.iterancestors("li"))
                yield _Entry(
                    _resolve(path, link.get("href", "")), "".join(link.itertext()), depth or 1
                )
            return
    for item, path in present:
        if item.get("media-type") == "application/x-dtbncx+xml":
            for source in archive.xml(path).iterfind(".//{*}navPoint/{*}content"):
                label = source.getparent().findtext("{*}navLabel/{*}text") or ""
                depth = sum(1 for _ in source.iterancestors("{*}navPoint"))
                yield _Entry(_resolve(path, source.get("src", "")), label, depth)


def _with_headings(
    blocks: list[Block], entries: list[_Entry], places: dict[str, int]
) -> list[Block]:
    """The blocks, with each entry's label in place of the heading that it points at."""
    labels: dict[int, list[Block]] = {}
    for entry in entries:
        at = places.get(entry.target, places.get(entry.target.partition("#")[0], len(blocks)))
        while at < len(blocks) and blocks[at].is_break:
            at += 1
        label = Block(" ".join(entry.label.split()), level=entry.depth)
        taken = any(other.level >= label.level for other in labels.get(at, ()))
        if at < len(blocks) and label.text and not taken and blocks[at].matter in ("", "caption"):
            labels.setdefault(at, []).append(label)
    if len(labels) < 2:
        return blocks
    headed: list[Block] = []
    label = Block("")
    for at, block in enumerate(blocks):
        if at in labels:
            headed += labels[at]
            label = headed[-1]
        if headed and headed[-1] is label and _repeats(block, label, first=at in labels):
            continue
        block.demote()
        block.new_page &= bool(block.level)  # a chapter may run over several files
        headed.append(block)
    return headed


def _repeats(block: Block, label: Block, first: bool) -> bool:
    """Whether the block is the page's own form of the heading."""
    if block.is_prose:
        return False
    if block.is_break or _letters(block.text) in _letters(label.text):
        return True
    if block.heading and label.heading and not first:
        return block.heading.number == label.heading.number and block.heading.sure
    return first and bool(
        block.level or (block.heading and (block.heading.sure or not block.heading.title))
    )


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))
