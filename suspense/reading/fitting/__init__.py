"""Fitting a reader to labelled passages. The default reader is built by this same code."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from suspense.arrays import FloatArray, IntArray
from suspense.errors import InputError
from suspense.output import StrPath
from suspense.reading.encoder import Encoder
from suspense.reading.fitting.labels import Labels, Run, read_runs
from suspense.reading.fitting.scores import Agreement, effect_aucs
from suspense.reading.heads import Heads
from suspense.reading.language_model import DEFAULT_MODEL, DEFAULT_REVISION, find_model
from suspense.reading.reading import Progress
from suspense.reading.spaces import StateSpace, load_space
from suspense.story import Story, require_english

FOLDS = 3
PENALTIES = (0.02, 0.1, 0.5, 2.5)
LEAST_EFFECT_AUC = 0.70


def fit(
    passages: StrPath | Iterable[Run],
    *,
    model: StrPath = DEFAULT_MODEL,
    revision: str | None = None,
    states: StateSpace | StrPath | None = None,
    layer: int | None = None,
    novels: Sequence[Story] = (),
    members: int = 1,
    in_order: Sequence[Story] = (),
    device: str | None = None,
    precision: str | None = None,
    progress: Callable[[str], Progress] | None = None,
) -> Heads:
    """Fit heads for any causal language model. Save them, and pass the folder as `reader`.

    The layer and the regularisation are chosen on held-out authors. Runs whose `split` is "test"
    are only scored. `novels` give the prior and calibrate the forecast. `members` readouts are
    averaged. From stories `in_order`, the reader learns to spot shuffled sentences.
    `progress` is given each stage's name, and returns that stage's callback.
    """
    runs = read_runs(passages) if isinstance(passages, str | os.PathLike) else passages
    space = load_space(states) if isinstance(states, str | os.PathLike) else states
    labels = Labels.from_runs(runs, space)
    fitting, test = np.flatnonzero(labels.splits != "test"), np.flatnonzero(labels.splits == "test")
    folds = _folds(labels, fitting)
    lm = find_model(model, revision or (DEFAULT_REVISION if model == DEFAULT_MODEL else None))
    if layer is not None and not 1 <= layer <= lm.depth:
        raise InputError(f"{lm.name} has layers 1 to {lm.depth}. There is no layer {layer}.")
    stage = progress or (lambda _: lambda done, total: None)

    from suspense.reading.fitting import calibration, features, shuffled, training

    source = features.Source(lm, device, precision)
    by_layer = {} if layer else source.score_layers(labels, folds, stage("Choosing the layer"))
    layer = layer or max(by_layer, key=by_layer.__getitem__)
    tokens = source.tokens(labels.stories, layer, stage("Reading the passages"))
    penalty, losses, held_out = training.cross_validate(
        tokens, labels, folds, PENALTIES, stage("Choosing the regularisation")
    )
    readouts, report = [], stage("Fitting")
    for seed in range(members):
        readouts.append(training.train(tokens, labels, fitting, penalty, seed))
        report(seed + 1, members)
    names = readouts[0].outputs
    about = {"name": lm.name, "revision": lm.revision, "fingerprint": lm.fingerprint}
    if lm.revision is None:
        about["folder"] = str(lm.folder)
    unfitted = Heads(about, layer, labels.spaces, names, {}, _is_english(labels))
    aucs = effect_aucs(unfitted.chances(held_out), labels, labels.rows(fitting))
    dropped = {f"effect/{name}" for name, auc in aucs.items() if not auc >= LEAST_EFFECT_AUC}
    if in_order:
        report = stage("Learning to spot shuffled sentences")
        readouts.append(shuffled.train_spotter(source, layer, in_order, report))
    readout = training.average(readouts, without=dropped)
    weights = dict(readout.weights)
    heads = replace(unfitted, outputs=readout.outputs, weights=weights)
    encoder = Encoder(lm, heads, device, precision)
    books = encoder.encode([novel.scenes for novel in novels], stage("Reading the novels"))
    for name in labels.spaces:
        logits = [heads.logits(book.outputs, name) for book in books]
        weights |= calibration.calibrate(
            name, labels, fitting, unfitted.logits(held_out, name), logits
        )
    # The memory has seen the held-out outputs, so they are scored without it.
    forgetful = {name: 0 * weight for name, weight in weights.items()}
    scores = {
        "runs": len(fitting),
        "passages": len(labels.rows(fitting)),
        "authors": len(set(labels.authors[fitting])),
        "novels": len(novels),
        "layers": {str(number): score for number, score in by_layer.items()},
        "penalty": penalty,
        "penalties": {str(tried): loss for tried, loss in losses.items()},
        "held_out_authors": _scores(
            replace(unfitted, weights=forgetful), labels, fitting, held_out
        ),
    }
    if len(test):
        scores["test"] = _scores(heads, labels, test, tokens.outputs(readout, labels.rows(test)))
    return replace(heads, scores=scores)


def _folds(labels: Labels, runs: IntArray) -> list[IntArray]:
    """Runs in groups of like size, with each author in one."""
    from sklearn.model_selection import GroupKFold

    if (authors := len(set(labels.authors[runs]))) < FOLDS:
        raise InputError(
            f"Fitting holds authors out, so it needs runs by at least {FOLDS} outside the test "
            f"split, and there are {authors}. Add runs, or leave `author` out to hold out runs."
        )
    if not labels.follows[labels.rows(runs)].any():
        raise InputError("A forecast is learned from runs of two or more consecutive passages.")
    return [runs[out] for _, out in GroupKFold(FOLDS).split(runs, groups=labels.authors[runs])]


def _is_english(labels: Labels) -> bool:
    try:
        require_english(Story.from_scenes([story.scenes[0].text for story in labels.stories]))
    except InputError:
        return False
    return True


def _scores(heads: Heads, labels: Labels, runs: IntArray, outputs: FloatArray) -> dict[str, Any]:
    rows = labels.rows(runs)
    spaces = {
        name: Agreement.of(heads, name, labels, outputs).scores(rows) for name in heads.spaces
    }
    aucs = effect_aucs(heads.chances(outputs), labels, rows)
    return {"spaces": spaces, "effects": {n: auc for n, auc in aucs.items() if not np.isnan(auc)}}
