"""What one passage does to the scenes after it, beside what other passages do."""

from __future__ import annotations

import pandas as pd

from suspense.analysis import Analysis
from suspense.errors import InputError
from suspense.manuscript.wording import counted
from suspense.reading import Progress
from suspense.settings import Settings
from suspense.story.prose import count_words, opening, tidy
from suspense.studies.experiments import subjects
from suspense.studies.experiments.inference import against
from suspense.studies.experiments.manifest import Input, Manifest
from suspense.studies.experiments.passages import Passages, Span
from suspense.studies.experiments.result import Experiment, how_read, results_table, with_interval
from suspense.studies.statistics import holm

_NOT_OPTIONS = ("story", "settings", "progress")
# Scenes beyond which little of an edit is left in what a fitted reader's model sees.
_REACH = 3


def ablate(
    story: subjects.Subject,
    settings: Settings | None = None,
    *,
    passage: str | None = None,
    scenes: str | int | None = None,
    replacement: str = "",
    twist: str | int | None = None,
    measure: str | None = None,
    horizon: int = 5,
    placebos: int = 19,
    chapter_pattern: str | None = None,
    progress: Progress | None = None,
) -> Experiment:
    """Remove or replace `passage`, a quotation, or `scenes`, such as "4-6". Nothing is random.

    `twist` is a later scene's number or a quotation from it, and by default the scene that is
    highest in `measure`: `reversal`, or `plot_twist` where there is none. `horizon` is in scenes.
    Scenes count from 1 here, as in reports, and from 0 in the result's table, as in all tables.
    """
    options = {name: value for name, value in locals().items() if name not in _NOT_OPTIONS}
    settings = settings or Settings()
    if (passage is None) == (scenes is None):
        raise InputError("Say what to take out, with either --passage or --scenes.")
    subjects.at_least("horizon", horizon, 1)
    subjects.at_least("placebos", placebos, 0)
    inputs = [Input.of("story", story)]
    analysis = subjects.analysed(subjects.opened(story, chapter_pattern), settings, progress)
    if analysis.signature.get("reader") == "table" and (replacement or passage):
        raise InputError("A table of states has no text to edit. Remove steps with --scenes.")
    measure = measure or ("reversal" if analysis.space.turning else "plot_twist")
    text, count = Passages(analysis.scenes), len(analysis.scenes)
    span = (
        text.numbered(str(scenes), "scenes") if passage is None else text.quoted(passage, "passage")
    )
    last = text.scene_at(span.end - 1)
    target = _target(analysis, text, last, twist, measure)

    spans = [span, *text.others_like(span, target, placebos)]
    # A placebo is read only as far as it is measured, unless what comes later may count.
    reach = count if settings.measures or settings.rollouts else max(horizon, target - last)
    variants = [text.edited(span, tidy(replacement), count)] + [
        text.edited(one, "", max(target, text.scene_at(one.end - 1) + reach) + 1)
        for one in spans[1:]
    ]
    original, *edited = subjects.reread(analysis, [analysis.scenes, *variants], settings, progress)
    measures = [name for name in subjects.MEASURES if analysis.scenes[name].notna().any()]
    measures = list(dict.fromkeys([measure, *measures]))
    table = pd.concat(
        _changes(original, after, variant.index, measures, text, one, edit)
        for edit, (one, variant, after) in enumerate(zip(spans, variants, edited, strict=True))
    )
    table["twist"] = table["scene"] == target
    table["same_distance"] = table["distance"] == target - last
    measured = table["twist"] | table["same_distance"] | (table["distance"] <= horizon)
    table = table[measured | (table["edit"] == 0)]

    results = _results(table, measure, measures, target, horizon)
    verb = "Replacing" if replacement else "Removing"
    at_twist = table[(table["edit"] == 0) & table["twist"]].iloc[0]
    finding = (
        f"{verb} “{opening(text.words(span))}” moves {measure} at scene {target + 1} "
        f"(“{opening(analysis.scenes['text'][target], 50)}”) from {at_twist['original']:.3f} to "
        f"{at_twist['edited']:.3f}."
    )
    if results["p"][:2].notna().any():
        cautious = results.loc[results["p"][:2].idxmax()]
        finding += f" Net of removing other passages, that is {with_interval(cautious, '+.4f')}."
    size = (
        counted(last + 1 - text.scene_at(span.start), "scene")
        if passage is None
        else counted(count_words(text.words(span)), "word")
    )
    methods = (
        f"{how_read(analysis.signature)} A passage of {size}, "
        f"ending in scene {last + 1} of {count:,}, was {'replaced' if replacement else 'removed'} "
        "and the story read again with all other cuts kept. We took the change (edited less "
        f"original) in {measure} at scene {target + 1}"
        + (", the highest after the passage in the original" if twist is None else "")
        + f", and each measure's mean change over the next {horizon} scenes. As placebos, each of "
        f"the {len(spans) - 1} nearest passages of like length before scene {target + 1} was "
        "removed in turn, and measured both at that scene and at the same distance after itself; "
        "we report the comparison with the larger p-value. An effect is the change less the "
        "placebos' mean change, standardised by their standard deviation. The 95% interval and "
        "p-value use Student's t for one new observation; the exact two-sided p-value by rank is "
        "given too."
    )
    manifest = Manifest.of("ablate", inputs, options, settings, analysis.signature)
    notes = _notes(analysis, last, target, len(spans) - 1)
    table = table.reset_index(drop=True)
    return Experiment("ablate", finding, results, table, methods, notes, manifest)


def _target(
    analysis: Analysis, text: Passages, last: int, twist: str | int | None, measure: str
) -> int:
    values = pd.Series(subjects.measure_values(analysis.scenes, measure))
    if twist is None:
        later = values[~analysis.scenes["scrap"]].loc[last + 1 :].dropna()
        if later.empty:
            raise InputError("No scene follows the passage, so there is nothing for it to change.")
        return int(later.idxmax())
    find = text.numbered if str(twist).strip().isdecimal() else text.quoted
    target = text.scene_at(find(str(twist), "twist").end - 1)
    if target <= last:
        raise InputError(
            f"The twist is in scene {target + 1}, and must come after the passage, which ends "
            f"in scene {last + 1}. Name a later one, or lower --scene-words."
        )
    return target


def _changes(
    original: Analysis,
    edited: Analysis,
    kept: pd.Index,
    measures: list[str],
    text: Passages,
    span: Span,
    edit: int,
) -> pd.DataFrame:
    """A row for each measure of each later scene. Edit 0 is the passage; the rest are placebos."""
    last = text.scene_at(span.end - 1)
    later = kept[kept > last]
    after = edited.scenes.set_axis(kept)
    return pd.concat(
        pd.DataFrame(
            {
                "edit": edit,
                "kind": "placebo" if edit else "passage",
                "passage": opening(text.words(span)),
                "scene": later,
                "distance": later - last,
                "measure": name,
                "original": subjects.measure_values(original.scenes, name)[later],
                "edited": subjects.measure_values(after, name)[kept > last],
            }
        )
        for name in measures
    ).assign(change=lambda table: table["edited"] - table["original"])


def _results(
    table: pd.DataFrame, measure: str, measures: list[str], target: int, horizon: int
) -> pd.DataFrame:
    near = table[table["distance"] <= horizon]
    parts = [
        (f"scene {target + 1}, placebos there", measure, table[table["twist"]]),
        (f"scene {target + 1}, placebos as far on", measure, table[table["same_distance"]]),
    ]
    parts += [(f"next {horizon} scenes", name, near) for name in measures]
    rows = []
    for scope, name, part in parts:
        changes = part[part["measure"] == name].groupby("edit")["change"].mean()
        rows.append({"scope": scope, "label": name} | against(changes[0], changes.iloc[1:]))
    results = results_table(rows)
    results.loc[2:, "p_holm"] = holm(results["p"][2:])
    return results


def _notes(analysis: Analysis, last: int, target: int, placebos: int) -> tuple[str, ...]:
    reader = analysis.signature.get("reader")
    together = analysis.scenes["chapter"][target] == analysis.scenes["chapter"][last]
    notes = {
        "The twist is in a later chapter than the passage. This reader starts each chapter afresh "
        "and so cannot know of the clue: a small change is no evidence that the clue does "
        "nothing.": reader in ("fitted", "prompted") and not together,
        f"The twist comes {target - last} scenes after the passage, and this reader keeps little "
        f"of the wording beyond {_REACH}: a small change is no evidence that the clue does "
        "nothing.": reader == "fitted" and together and target - last > _REACH,
        f"An interval needs two placebos before the twist, and there are {placebos}.": placebos < 2,
    }
    return tuple(note for note, holds in notes.items() if holds)
