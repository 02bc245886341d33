"""Build models/ontology-reference.json. Run it whenever the default reader changes.

suspense batch DATA/novels/*.txt -o novels
python scripts/build_ontology_reference.py novels

Prose of every length comes from the reference novels, whole and in excerpts that end where a
chapter does. Synopses are model-written, from training/ and scripts/data/. No film is used.
"""

import argparse
import json
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import special
from sklearn.linear_model import LogisticRegression

from suspense import Analysis, Run, Settings, Story, analyze, path_shape
from suspense.effects.reference import FORMAT, SHIPPED, Reference, style
from suspense.effects.traits import Curves
from suspense.measures.information import pooled_complexity
from suspense.output import write_text
from suspense.story import SCENE_WORDS
from suspense.story.tables import read_rows

TRAINING = Path(__file__).parent.parent / "training"
SYNOPSES = Path(__file__).parent / "data" / "synopses.jsonl"
# Excerpts of so many scenes, and how many of them to take from each novel.
EXCERPTS = {1: 4, 2: 4, 3: 4, 4: 4, 6: 4, 10: 4, 20: 3, 60: 2}
SETTINGS = Settings()


def excerpts(novel: Analysis, size: int, count: int, random: np.random.Generator) -> list[Analysis]:
    ends = novel.chapters["ending_scene"].to_numpy() + 1
    found = []
    for end in random.permutation(ends[ends >= size])[:count]:
        scenes = novel.scenes.iloc[end - size : end]
        windows = Story.from_scenes(scenes["text"].tolist()).windows()
        path = path_shape(SETTINGS.loaded_embedder.embed(windows))
        summary = {"complexity": pooled_complexity(novel.states[end - size : end])}
        found.append(replace(novel, scenes=scenes, path=path, summary=summary))
    return found


def written() -> tuple[list[Analysis], list[Analysis]]:
    """The model-written prose, and the synopses."""
    rows = [row for path in sorted(TRAINING.glob("written-*.jsonl")) for row in read_rows(path)]
    prose, synopses = (
        [
            analyze(Story.from_text("\n\n".join(part["text"] for part in row["passages"])))
            for row in rows
            if row["kind"] == kind
        ]
        for kind in ("prose", "synopsis")
    )
    # These are told at twice the usual pace, so half a scene's words hold a scene's events.
    brief = [Story.from_text(row["text"]) for row in read_rows(SYNOPSES)]
    return prose, synopses + [analyze(story, scene_words=SCENE_WORDS // 2) for story in brief]


def telling(prose: list[Analysis], synopses: list[Analysis]) -> dict[str, float]:
    cues = pd.DataFrame([style(story, Curves.of(story)) for story in [*prose, *synopses]])
    cues = cues.drop(columns="constant")
    labels = np.arange(len(cues)) >= len(prose)
    fit = LogisticRegression(max_iter=2000).fit((cues - cues.mean()) / cues.std(), labels)
    weights = fit.coef_[0] / cues.std()
    constant = fit.intercept_[0] - weights @ cues.mean()
    return {"constant": round(float(constant), 3)} | weights.round(3).to_dict()


def departures(prose: Reference, synopses: list[Analysis]) -> dict[str, list[float]]:
    """How far each trait of a synopsis lies from that of prose, and how widely it varies."""
    names, curves = list(prose.usual), [Curves.of(story) for story in synopses]
    means, deviations = np.stack([prose.expected(names, len(c), "prose") for c in curves], axis=1)
    gaps = pd.DataFrame([each.traits for each in curves], columns=names) - means
    # Few synopses give a poor deviation, so it is drawn halfway to that of prose.
    stretch = (((gaps - gaps.mean()) / deviations).std() + 1) / 2
    return pd.DataFrame([gaps.mean(), stretch]).dropna(axis=1).round(4).to_dict("list")


def build(novels: list[Analysis]) -> Reference:
    random = np.random.default_rng(0)
    groups = {
        size: [part for novel in novels for part in excerpts(novel, size, count, random)]
        for size, count in EXCERPTS.items()
    }
    groups[int(np.median([len(novel.scenes) for novel in novels]))] = novels
    tables = [pd.DataFrame([Curves.of(s).traits for s in group]) for group in groups.values()]
    # A trait that short excerpts lack takes its figures from the shortest that have it.
    means, deviations = (
        pd.DataFrame([t.agg(how).where(t.count() > len(t) / 2) for t in tables]).bfill().ffill()
        for how in ("mean", "std")
    )
    usual = {
        name: [means[name].round(4).tolist(), deviations[name].clip(1e-3).round(4).tolist()]
        for name in means
    }
    rates = special.logit(pd.concat([novel.effects for novel in novels]).mean())
    prose, synopses = written()
    reference = Reference(
        signature=SETTINGS.signature(),
        lengths=list(groups),
        usual=usual,
        synopses={},
        rates=rates.add_prefix("effect_").round(3).to_dict(),
        telling=telling([*groups[4], *groups[6], *prose], synopses),
    )
    print(f"{len(novels)} novels, {sum(map(len, tables[:-1]))} excerpts, {len(synopses)} synopses")
    return replace(reference, synopses=departures(reference, synopses))


def save(reference: Reference) -> None:
    saved = {"format": FORMAT, **asdict(reference)}
    write_text(SHIPPED, json.dumps(saved, separators=(",", ":"), allow_nan=False) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("novels", type=Run.open, help="the run of the reference novels")
    run = parser.parse_args().novels
    if run.signature != SETTINGS.signature():
        parser.error("the run was not made with the default reader and settings")
    save(build([analysis for _, analysis in run.analyses()]))


if __name__ == "__main__":
    main()
