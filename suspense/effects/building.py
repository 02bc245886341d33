"""Making a catalogue from a batch run."""

from __future__ import annotations

from contextlib import suppress

import numpy as np
import pandas as pd

from suspense.arrays import FloatArray
from suspense.effects.catalogue import Catalogue, Tag
from suspense.effects.elements import Profile
from suspense.effects.ontology import Ontology, load_ontology
from suspense.effects.reference import check_kind
from suspense.effects.traits import EFFECT
from suspense.errors import InputError
from suspense.output import StrPath
from suspense.reading import Progress
from suspense.story.columns import column_key
from suspense.story.tables import numbers
from suspense.studies.batch import Run


def build_catalogue(
    run: Run | StrPath,
    *,
    ontology: Ontology | StrPath | None = None,
    kind: str | None = None,
    progress: Progress | None = None,
) -> Catalogue:
    """Tag every scored story of a run, as `find_elements` would. No model is needed."""
    run = run if isinstance(run, Run) else Run.open(run)
    ontology, kind = load_ontology(ontology), check_kind(kind)
    if not run.scored or not any(name.startswith(EFFECT) for name in run.columns("scenes")):
        raise InputError(
            f"The run in {run.folder} has no story with scene effects. "
            "Run `suspense batch` with the default reader."
        )
    places = {definition.name: place for place, definition in enumerate(ontology)}
    ids, titles, tagged, scores = [], [], [], []
    for id, analysis in run.analyses():
        profile = Profile.of(analysis, kind)
        ids.append(id)
        titles.append(analysis.title or id)
        tagged.append(sorted(places[match.definition.name] for match in profile.matches(ontology)))
        scores.append(profile.levels)
        if progress:
            progress(len(ids), run.scored)
    profiles = pd.DataFrame(scores).fillna(0).round(2)
    stories = run.stories[run.stories["error"].isna()]
    notes = {f"Stories that the run could not score are left out: {run.failed:,}.": run.failed}
    return Catalogue(
        ids=ids,
        titles=titles,
        tags=[Tag(e.name, e.dimension, e.meaning, e.rule, e.spoiler) for e in ontology],
        tagged=tagged,
        columns=numeric_columns(stories[list(run.carried)]),
        traits=list(profiles),
        profiles=np.ascontiguousarray(profiles),
        scenes=stories["scenes"].to_numpy(int),
        signature=run.signature,
        notes=tuple(note for note, holds in notes.items() if holds),
    )


def numeric_columns(table: pd.DataFrame) -> dict[str, FloatArray]:
    """Those that could be blended with a score, and the `year` that tells namesakes apart."""
    found = {}
    for name in table:
        if table[name].map(pd.api.types.is_scalar).all():
            with suppress(InputError):
                found["year" if column_key(name) == "year" else name] = numbers(table, name)
    return {name: v.to_numpy() for name, v in found.items() if not np.isnan(v).all()}
