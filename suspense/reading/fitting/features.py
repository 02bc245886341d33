"""A language model's view of labelled passages."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import torch
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from suspense.arrays import FloatArray, IntArray
from suspense.reading.blocks import plan_blocks
from suspense.reading.encoder import load_runner
from suspense.reading.engine.hardware import choose_hardware
from suspense.reading.engine.runner import Pool
from suspense.reading.fitting.labels import Labels
from suspense.reading.fitting.scores import correlation, mean_defined
from suspense.reading.fitting.training import Tokens
from suspense.reading.language_model import LanguageModel
from suspense.reading.reading import Progress
from suspense.story import Story

# Meaning is plainest in a model's middle: early layers hold words, and late ones the next word.
_DEPTHS = (0.35, 0.45, 0.55, 0.65, 0.75)
_RUNS_A_FOLD = 80  # enough to compare layers on


@dataclass(frozen=True)
class Source:
    model: LanguageModel
    device: str | None
    precision: str | None

    def tokens(self, stories: Sequence[Story], layer: int, progress: Progress) -> Tokens:
        passages = self._read(stories, (layer,), lambda states: states[:, 0].half(), progress)
        return Tokens(list(passages), choose_hardware("cpu").dtype)

    def score_layers(
        self, labels: Labels, folds: Sequence[IntArray], progress: Progress
    ) -> dict[int, float]:
        """How well a ridge regression on each layer's mean state reads held-out authors."""
        layers = tuple(sorted({max(1, round(share * self.model.depth)) for share in _DEPTHS}))
        random = np.random.default_rng(0)
        folds = [random.permutation(fold)[:_RUNS_A_FOLD] for fold in folds]
        runs = np.concatenate(folds)
        stories = [labels.stories[run] for run in runs]

        def mean(states: torch.Tensor) -> torch.Tensor:
            return states.mean(0, keepdim=True)

        passages = self._read(stories, layers, mean, progress)
        means = np.array([pieces.mean(axis=0) for pieces in passages])
        groups = np.repeat(np.arange(len(folds)), [len(labels.rows(fold)) for fold in folds])
        targets = np.hstack(list(labels.states.values()))[labels.rows(runs)]
        ridge = make_pipeline(StandardScaler(), RidgeCV(np.logspace(1, 5, 5)))
        scores = {}
        for index, layer in enumerate(layers):
            read = cross_val_predict(
                ridge, means[:, index], targets, groups=groups, cv=GroupKFold(len(folds))
            )
            scores[layer] = mean_defined(list(map(correlation, read.T, targets.T)), empty=0.0)
        return scores

    def _read(
        self, stories: Sequence[Story], layers: tuple[int, ...], pool: Pool, progress: Progress
    ) -> Iterator[FloatArray]:
        """Each passage's pooled pieces, end to end."""
        plans = [plan_blocks(self.model, story.scenes) for story in stories]
        blocks = [block for plan in plans for block in plan]
        owners = [(at, scene) for at, plan in enumerate(plans) for b in plan for scene in b.scenes]
        pieces: list[FloatArray] = []
        runner = load_runner(self.model, layers, self.device, self.precision)
        for pooled in runner.run(blocks, pool):
            pieces += pooled
            progress(len(pieces), len(owners))
        for _, places in groupby(range(len(owners)), owners.__getitem__):
            first, *others = (pieces[place] for place in places)
            yield np.concatenate([first, *others]) if others else first
