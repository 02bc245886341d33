"""Word documents, as they would read with every tracked change accepted."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cache

from lxml import etree

from suspense.story.blocks import Document
from suspense.story.formats.archive import Archive, attribute, local_name
from suspense.story.formats.flow import PAGE_BREAK, Flow, Look, points, style_level, style_matter
from suspense.story.headings import is_closed

# A text box is stored twice, the second time as a `Fallback` for older readers.
_SKIPPED = ("del", "moveFrom", "Fallback", "pPrChange", "rPrChange", "sectPrChange", "rt")
_CHARACTERS = {"tab": " ", "ptab": " ", "cr": "\n", "noBreakHyphen": "-"}
_TYPE = ("b", "u", "sz")
_RUN_SETTINGS = [f"{{*}}{name}" for name in (*_TYPE, "vanish", "rStyle")]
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
        runs = list(_runs(paragraph, styles))
        text = carried + "".join(text for text, _ in runs)
        if paragraph in joined or "dropCap" in settings:
            carried = text
            continue
        carried = ""
        look = _look(settings, [run for text, run in runs if text.strip()])
        if settings.get("name", "").lower() == "title" and not title and not look.level:
            title = " ".join(text.split())
        if look.level and not text.strip() and settings.get("numId", "0") != "0":
            # Word supplies the whole heading, by automatic numbering.
            numbers[key := (settings["numId"], settings.get("ilvl", ""))] += 1
            text += str(numbers[key])
        flow.add(text, look)
        if _is_ruled(paragraph, text):
            flow.add_rule()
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
        root = archive.xml("word/styles.xml") if "word/styles.xml" in archive else None
        styles = () if root is None else root.iter("{*}style")
        self._own = {attribute(style, "styleId"): _settings(style) for style in styles}
        defaults = root.find("{*}docDefaults//{*}sz") if root is not None else None
        self._defaults = {"sz": attribute(defaults, "val") or ""}
        self._inherited = cache(self._resolve)

    def of(self, properties: etree._Element | None) -> Settings:
        own = _settings(properties)
        for name in _TYPE:  # of the paragraph mark, not of the text
            own.pop(name, None)
        return self._defaults | self._inherited(own.get("pStyle", "Normal")) | own

    def of_run(self, properties: etree._Element) -> Settings:
        own = {
            local_name(mark.tag): attribute(mark, "val") or ""
            for mark in properties.iterchildren(*_RUN_SETTINGS)
        }
        return self._inherited(own["rStyle"]) | own if "rStyle" in own else own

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
    return settings.get(name, "0") not in ("0", "false", "off", "none")


def _is_ruled(paragraph: etree._Element, text: str) -> bool:
    """Word turns a typed `***` or `---` into a border under the paragraph above."""
    borders = paragraph.find("{*}pPr/{*}pBdr")
    if borders is not None:
        sides = [local_name(b.tag) for b in borders if attribute(b, "val") not in ("nil", "none")]
        if sides == ["bottom"] and (not text.strip() or is_closed(text.strip())):
            return True
    return not text.strip() and any(attribute(r, "hr") for r in paragraph.iter("{*}rect"))


def _look(settings: Settings, runs: list[Settings]) -> Look:
    runs = [settings | run for run in runs]
    name, outline = settings.get("name", ""), settings.get("outlineLvl", "")
    return Look(
        level=int(outline) + 1
        if outline.isdecimal() and int(outline) < _BODY_LEVEL
        else style_level(name),
        centred=settings.get("jc") == "center" or name.lower() in ("title", "subtitle"),
        bold=all(_is_on(run, "b") or _is_on(run, "u") for run in runs),
        size=min((points(run.get("sz", "")) for run in runs), default=0) / 2,
        new_page=_is_on(settings, "pageBreakBefore"),
        matter=style_matter(name),
    )


def _runs(paragraph: etree._Element, styles: _Styles) -> Iterator[tuple[str, Settings]]:
    """The text of each of the paragraph's own runs, and how it is set."""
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
                settings = styles.of_run(child)
            elif tag == "br":
                text += PAGE_BREAK if attribute(child, "type") == "page" else "\n"
            else:
                text += _CHARACTERS.get(tag, "")
        if not _is_on(settings, "vanish"):
            yield text, settings
