"""What the report says in words, and which of the story's text it carries."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from suspense.effects import find_elements
from suspense.manuscript.findings import book_measures
from suspense.manuscript.moments import Ending, Section
from suspense.manuscript.wording import MEASURES, counted, reader_name
from suspense.noise import NOTES
from suspense.norms import NO_NORMS
from suspense.report.curves import Curves
from suspense.story.prose import ending, opening

_SECTIONS = (
    *("climax", "ending", "strongest_endings", "weakest_endings"),
    *("twists", "slack", "pivotal", "teasers"),
)
_MEASURES = MEASURES | {
    "reversal_peak": ("Sharpest twist", "its least foreseen loss, gain or revelation")
}
_HEADLINES = ("suspense", "reversal_peak", "pivot", "complexity")
# A copy to share quotes at most this share of the text, in pieces of at most so many characters.
_SHARED, _LONGEST_SHARED, _SHORTEST_SHARED = 0.1, 200, 20
_FOLDERS = re.compile(r"^(?:[A-Za-z]:)?[~.]*[/\\].*[/\\](?=[^/\\])|^\w+://.*")


@dataclass(frozen=True)
class Passage:
    """`level` is its suspense from 0 to 100. It `continues` a paragraph of the scene before."""

    scene: int
    paragraphs: list[str]
    level: int
    continues: bool


def content(curves: Curves, share: bool) -> dict[str, Any]:
    """The template's variables. With `share`, there are no passages and quotations are cut."""
    analysis, findings = curves.analysis, curves.findings
    words = analysis.summary["words"]
    sections = [findings.sections[key] for key in _SECTIONS]
    if share:
        sections = _shortened(sections, int(analysis.scenes["text"].str.len().sum()))
    counts = {"word": words, "chapter": len(analysis.chapters), "scene": len(analysis.scenes)}
    quoted = {each.scene: each.quotation for section in sections for each in section.moments}
    passages = {} if share else _passages(curves)
    measures, elements = _measures(curves), find_elements(analysis)
    signature = {key: _FOLDERS.sub("…/", str(value)) for key, value in analysis.signature.items()}
    # These change how every finding should be taken, so they go above them.
    grave = [*NOTES.values(), NO_NORMS, *(findings.notes if analysis.space.name != "plot" else ())]
    notes = [*analysis.notes, *findings.notes]
    return {
        "name": curves.title,
        "counts": [counted(number, noun) for noun, number in counts.items() if number],
        "share": share,
        "has_text": words > 0,
        "reference": findings.norms and findings.norms.description,
        "warnings": [note for note in notes if note in grave],
        "notes": [note for note in notes if note not in grave],
        "sections": sections,
        "measures": measures,
        "headlines": [measures[key] for key in _HEADLINES if key in findings.ranks],
        "reader": reader_name(signature),
        "chapters": _chapters(curves, passages),
        "quoted": quoted if share else {},
        "dimensions": elements.by_dimension(),
        "element_notes": elements.notes,
        "left_out": [
            {**piece, "opening": "" if share else piece["opening"]} for piece in analysis.left_out
        ],
        "signature": signature,
    }


def _shortened(sections: list[Section], characters: int) -> list[Section]:
    count = sum(len(section.moments) for section in sections)
    length = min(int(_SHARED * characters / max(count, 1)), _LONGEST_SHARED)

    def short(moment: Any) -> Any:
        cut = ending if isinstance(moment, Ending) else opening
        quotation = cut(moment.quotation, length) if length >= _SHORTEST_SHARED else ""
        return replace(moment, quotation=quotation)

    return [replace(each, moments=tuple(map(short, each.moments))) for each in sections]


def _measures(curves: Curves) -> dict[str, dict[str, Any]]:
    values, ranks = book_measures(curves.analysis), curves.findings.ranks
    return {
        key: {"name": name, "means": means, "value": values[key][0], "rank": ranks.get(key)}
        for key, (name, means) in _MEASURES.items()
        if key in values
    }


def _passages(curves: Curves) -> dict[int, list[Passage]]:
    """By chapter."""
    view, scenes = curves.view, curves.analysis.scenes
    if curves.findings.norms:
        levels = view.percentiles("suspense", curves.suspense)
    else:
        levels = np.interp(curves.suspense, curves.limits, (0, 100))
    whole = [True, *scenes["ends_paragraph"]]
    passages = defaultdict(list)
    for scene, chapter in enumerate(scenes["chapter"].tolist()):
        if paragraphs := [line for line in view.text(scene).splitlines() if line.strip()]:
            passages[chapter].append(
                Passage(scene, paragraphs, int(levels[scene]), not whole[scene])
            )
    return passages


def _chapters(curves: Curves, passages: dict[int, list[Passage]]) -> list[dict[str, Any]]:
    endings = {each.chapter: each for each in curves.findings.endings}
    rows = curves.analysis.chapters[["first_scene", "words", "suspense"]].itertuples()
    return [
        {
            "name": curves.view.places[chapter],
            "scene": first,
            "words": words,
            "suspense": suspense,
            "ending": endings.get(chapter),
            "passages": passages.get(chapter, []),
        }
        for chapter, first, words, suspense in rows
    ]
