"""Word documents, as they would read with every tracked change accepted."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cache

from lxml import etree

from suspense.story.blocks import Document
from suspense.story.formats.archive import Archive, attribute, local_name
from suspense.story.formats.flow import PAGE_BREAK, Flow, Look, style_level, style_matter

# A text box is stored twice, the second time as a `Fallback` for older readers.
_SKIPPED = ("del", "moveFrom", "Fallback", "pPrChange", "rPrChange", "sectPrChange", "rt")
_CHARACTERS = {"tab": " ", "ptab": " ", "cr": "\n", "noBreakHyphen": "-"}
_BODY_LEVEL = 9

Settings = dict[str, str]


def read(data: bytes) -> Document:
    archive = Archive(data)
    root = archive.xml(_main_part(archive))
    styles = _Styles(archive)
    joined = set(
        root.iterfind(".//{*}pPr/{*}rPr/{*}del/../../..")
    )  # their paragraph mark is deleted
    etree.strip_elements(root, *(f"{{*}}{tag}" for tag in _SKIPPED))
    flow, carried, title = Flow(), "", ""
    numbers: Counter[tuple[str, str]] = Counter()
    for paragraph in root.iter("{*}p"):
        settings = styles.of(paragraph.find("{*}pPr"))
        runs = list(_runs(paragraph))
        text = carried + "".join(text for text, _ in runs)
        if paragraph in joined or "dropCap" in settings:
            carried = text
            continue
        carried = ""
        look = _look(settings, [bold for text, bold in runs if text.strip()])
        if settings.get("name", "").lower() == "title" and not title and not look.level:
            title = " ".join(text.split())
        if look.level and not text.strip() and settings.get("numId", "0") != "0":
            # Word supplies the whole heading, by automatic numbering.
            numbers[key := (settings["numId"], settings.get("ilvl", ""))] += 1
            text += str(numbers[key])
        flow.add(text, look)
        flow.new_page |= "sectPr" in settings and settings.get("type") != "continuous"
    flow.add(carried, Look())
    return flow.document(title)


def _main_part(archive: Archive) -> str:
    relations = archive.xml("_rels/.rels") if "_rels/.rels" in archive else ()
    targets = (
        r.get("Target", "") for r in relations if r.get("Type", "").endswith("/officeDocument")
    )
    return next(targets, "word/document.xml").lstrip("/")


class _Styles:
    def __init__(self, archive: Archive) -> None:
        styles = (
            archive.xml("word/styles.xml").iter("{*}style") if "word/styles.xml" in archive else ()
        )
        self._own = {attribute(style, "styleId"): _settings(style) for style in styles}
        self._inherited = cache(self._resolve)

    def of(self, properties: etree._Element | None) -> Settings:
        own = _settings(properties)
        own.pop("b", None)  # of the paragraph mark, not of the text
        return self._inherited(own.get("pStyle")) | own

    def _resolve(self, key: str | None) -> Settings:
        settings: Settings = {"name": key or ""} if key not in self._own else {}
        seen = set()
        while key in self._own and key not in seen:
            seen.add(key)
            own = self._own[key]
            if level := style_level(own.get("name", "")):
                own = {"outlineLvl": str(level - 1)} | own
            settings = own | settings
            key = own.get("basedOn")
        return settings


def _settings(properties: etree._Element | None) -> Settings:
    settings = {}
    for element in () if properties is None else properties.iterdescendants():
        tag = local_name(element.tag)
        settings[tag] = attribute(element, "val") or ""
        if tag == "framePr" and attribute(element, "dropCap") in ("drop", "margin"):
            settings["dropCap"] = ""
    return settings


def _is_on(settings: Settings, name: str) -> bool:
    return settings.get(name, "0") not in ("0", "false", "off")


def _look(settings: Settings, bold: list[bool]) -> Look:
    name, outline = settings.get("name", ""), settings.get("outlineLvl", "")
    return Look(
        level=int(outline) + 1
        if outline.isdecimal() and int(outline) < _BODY_LEVEL
        else style_level(name),
        centred=settings.get("jc") == "center" or name.lower() in ("title", "subtitle"),
        bold=_is_on(settings, "b") or all(bold),
        new_page=_is_on(settings, "pageBreakBefore"),
        matter=style_matter(name),
    )


def _runs(paragraph: etree._Element) -> Iterator[tuple[str, bool]]:
    """The text of each of the paragraph's own runs, and whether it is bold."""
    nested = paragraph.find(".//{*}p") is not None
    for run in paragraph.iter("{*}r"):
        if nested and next(run.iterancestors("{*}p")) is not paragraph:
            continue
        text, settings = "", {}
        for child in run:
            tag = local_name(child.tag)
            if tag == "t":
                text += (child.text or "").replace("\n", " ")
            elif tag == "rPr":
                settings = {
                    local_name(mark.tag): attribute(mark, "val") or ""
                    for mark in child.iterchildren("{*}b", "{*}vanish")
                }
            elif tag == "br":
                text += PAGE_BREAK if attribute(child, "type") == "page" else "\n"
            else:
                text += _CHARACTERS.get(tag, "")
        if not _is_on(settings, "vanish"):
            yield text, _is_on(settings, "b")
