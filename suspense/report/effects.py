"""A story's elements, and a catalogue of them, in the terminal."""

from __future__ import annotations

from rich.console import Group
from rich.text import Text

from suspense.effects.catalogue import Catalogue
from suspense.effects.elements import StoryElements
from suspense.manuscript.wording import counted
from suspense.report.terminal_layout import Page, hanging, percent, text


def show_elements(found: StoryElements) -> None:
    page = Page()
    page.show(text(found.title or "Untitled", "bold"))
    if found.elements:
        among = "synopses" if found.kind == "synopsis" else "prose of its length"
        page.show(f"{counted(len(found.elements), 'element')}, each with its rank among {among}")
    for dimension, elements in found.by_dimension().items():
        page.heading(dimension.capitalize())
        rows = []
        for element in elements:
            name = text(element.name + " (faint)" * element.faint, "bold")
            claim = Text.assemble(name, "  ", text(element.meaning))
            place = text(element.place, "cyan")
            passage = Text.assemble(place, "  ", text(element.passage, "italic"))
            rows.append((Text(f"{percent(100 * element.strength):>3}"), Group(claim, passage)))
        page.show(hanging(rows))
    show_notes(page, found.notes)


def show_catalogue(catalogue: Catalogue, *, elements: bool = False) -> None:
    page, facts = Page(), catalogue.describe()
    page.show(
        f"{len(catalogue):,} {'story' if len(catalogue) == 1 else 'stories'} and "
        f"{counted(len(facts['elements']), 'element')}; a story has from "
        f"{catalogue.sizes.min():.0f} to {catalogue.sizes.max():.0f}, "
        f"and {catalogue.sizes.mean():.0f} on average."
    )
    if catalogue.columns:
        page.show(text(f"Columns for --blend: {', '.join(catalogue.columns)}."))
    dimensions = dict.fromkeys(tag["dimension"] for tag in facts["elements"]) if elements else {}
    for dimension in dimensions:
        page.heading(dimension.capitalize() or "Tags")
        page.show(
            hanging(
                (
                    Text(f"{tag['stories']:,}", justify="right"),
                    Text.assemble(text(tag["name"], "bold"), "  ", text(_gloss(tag))),
                )
                for tag in facts["elements"]
                if tag["dimension"] == dimension
            )
        )
    show_notes(page, catalogue.notes)


def show_notes(page: Page, notes: tuple[str, ...]) -> None:
    if notes:
        page.show("")
    for note in notes:
        page.show(text(note, "dim"))


def _gloss(tag: dict[str, str]) -> str:
    return tag["meaning"] + (" (spoiler)" if tag["spoiler"] else "")
