"""OpenDocument text, as it would read with every tracked change accepted."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from lxml import etree

from suspense.story.blocks import Document
from suspense.story.files import UnreadableError
from suspense.story.formats.archive import Archive, attribute, local_name
from suspense.story.formats.flow import Flow, Look, points, style_level, style_matter

_SKIPPED = ("tracked-changes", "annotation", "note", "title", "desc", "binary-data", "ruby-text")
_CHARACTERS = {"s": " ", "tab": " ", "line-break": "\n"}
_PARAGRAPHS = ("{*}p", "{*}h")


def read(data: bytes) -> Document:
    archive = Archive(data)
    manifest = "META-INF/manifest.xml"
    if manifest in archive and b"encryption-data" in archive.read(manifest):
        raise UnreadableError("is password-protected. Save a copy with no password.")
    content = archive.xml("content.xml")
    body = content.find("{*}body/{*}text")
    if body is None:
        raise UnreadableError("is an OpenDocument file, but not a text document.")
    styles = _Styles([archive.xml("styles.xml"), content] if "styles.xml" in archive else [content])
    etree.strip_elements(body, *(f"{{*}}{tag}" for tag in _SKIPPED), with_tail=False)
    contents = set(body.iterfind(".//{*}table-of-content//{*}p"))
    flow, title = Flow(), ""
    for paragraph in body.iter(*_PARAGRAPHS):
        settings = styles.of(attribute(paragraph, "style-name"))
        name = settings.get("name", "").replace("_20_", " ")
        level = style_level(name)
        if local_name(paragraph.tag) == "h":
            outline = attribute(paragraph, "outline-level") or ""
            level = int(outline) if outline.isdecimal() else level or 1
        text = "".join(_text(paragraph))
        if name == "Title" and not title:
            title = " ".join(text.split())
        spans = [span for span in paragraph.iterchildren("{*}span") if (span.text or "").strip()]
        whole = "".join("".join(span.itertext()) for span in spans).split() == text.split()
        runs = [settings | styles.of(attribute(span, "style-name")) for span in spans if whole]
        runs = runs or [settings]
        look = Look(
            level=level,
            centred=settings.get("text-align") == "center",
            bold=all(run.get("font-weight") == "bold" for run in runs),
            size=min(points(run.get("font-size", "")) for run in runs),
            new_page=settings.get("break-before") == "page",
            matter="contents" if paragraph in contents else style_matter(name),
        )
        flow.add(text, look)
        if name == "Horizontal Line":
            flow.add_rule()
        flow.new_page |= settings.get("break-after") == "page"
    return flow.document(title)


class _Styles:
    """Each style's settings with those it inherits. `name` is that of the nearest named style."""

    def __init__(self, roots: list[etree._Element]) -> None:
        self._own: dict[str | None, dict[str, str]] = {}
        for style in (style for root in roots for style in root.iter("{*}style")):
            own = {
                local_name(key): value for part in style.iter("{*}*") for key, value in part.items()
            }
            self._own[attribute(style, "name")] = own
            if local_name(style.getparent().tag) == "automatic-styles":
                own.pop("name", None)
        self.of = cache(self._resolve)

    def _resolve(self, key: str | None) -> dict[str, str]:
        settings: dict[str, str] = {}
        seen = set()
        while key in self._own and key not in seen:
            seen.add(key)
            settings = self._own[key] | settings
            key = self._own[key].get("parent-style-name")
        return {"name": key or ""} | settings


def _text(paragraph: etree._Element) -> Iterator[str]:
    """The paragraph's own text. That of a text box inside it comes as paragraphs of its own."""
    walk = etree.iterwalk(paragraph, events=("start", "end"))
    for event, element in walk:
        tag = local_name(element.tag)
        if event == "end":
            yield "" if element is paragraph else (element.tail or "").replace("\n", " ")
        elif element is not paragraph and tag in ("p", "h"):
            walk.skip_subtree()
        else:
            yield _CHARACTERS.get(tag) or (element.text or "").replace("\n", " ")
