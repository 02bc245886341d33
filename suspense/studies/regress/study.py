"""From runs to a regression."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from suspense.arrays import BoolArray, FloatArray
from suspense.errors import InputError
from suspense.reading import Progress
from suspense.studies.pool import Metadata, Pool, Runs, listed, records
from suspense.studies.regress import models
from suspense.studies.regress.topics import topic_intensities
from suspense.studies.regress.variables import DYNAMICS, PATH, SUSPENSE, Variables

TOPICS = 100
RESAMPLES = 1000
MOST_DUMMIES = 500
_STORIES_FOR_A_TOPIC = 5
_SPARE_STORIES = 10
_FEWEST_CLUSTERS = 2 * models.FOLDS
_ALIKE = 0.8


@dataclass(frozen=True, eq=False)
class Regression:
    """A coefficient is the change in the outcome for one standard deviation of its term.

    `coefficients` has a row for each measure and numeric control. `fit` has one for the lasso,
    for least squares, and for the lasso without the measures. `data` is what was fitted.
    """

    outcome: str
    n: int
    parameters: int
    topics: int
    fixed_effects: dict[str, int]
    cluster: str | None
    left_out: dict[str, int]
    signature: dict[str, Any] = field(repr=False)
    notes: tuple[str, ...] = field(repr=False)
    coefficients: pd.DataFrame = field(repr=False)
    fit: pd.DataFrame = field(repr=False)
    data: pd.DataFrame = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        facts = {k: v for k, v in vars(self).items() if not isinstance(v, pd.DataFrame)}
        tables = {"coefficients": self.coefficients, "fit": self.fit}
        return {"format": 1, **facts, **{k: records(v.reset_index()) for k, v in tables.items()}}


def regress(
    runs: Runs,
    outcome: str,
    *,
    suspense: bool = False,
    dynamics: bool = False,
    measures: str | Sequence[str] = (),
    covariates: str | Sequence[str] = (),
    counts: str | Sequence[str] = (),
    fixed_effects: str | Sequence[str] = (),
    cluster: str | None = None,
    topics: int | None = None,
    log1p: bool = False,
    keep_noise: bool = False,
    metadata: Metadata = None,
    resamples: int = RESAMPLES,
    seed: int = 0,
    progress: Progress | None = None,
) -> Regression:
    """Regress `outcome` on speed, volume and circuitousness, or on `measures` in their place.

    `counts` are covariates taken as log(1 + x), as the outcome is with `log1p`. By default there
    are 100 `topics`, or one for every five stories if that is fewer.
    """
    if (topics or 0) < 0 or resamples < 100:
        raise InputError("Use 0 or more --topics, and 100 or more --resamples.")
    pool = Pool.open(runs, metadata)
    variables = Variables.of(pool, outcome, log1p)
    variables.add_measures(
        [*(listed(measures) or PATH), *SUSPENSE * suspense, *DYNAMICS * dynamics]
    )
    for names, logged in ((covariates, False), (counts, True)):
        for name in listed(names):
            variables.add_covariate(name, logged)
    effects = [variables.add_labels(name, "--fixed-effect") for name in listed(fixed_effects)]
    cluster = cluster and variables.add_labels(cluster, "--cluster")
    used, left_out = variables.complete(keep_noise)
    y, labels = variables.outcome[used], variables.labels.reindex(pool.stories.index)[used]
    terms = pd.concat([variables.measures, variables.controls], axis=1)[used]
    sizes = {name: int(labels[name].nunique()) for name in effects}
    levels, dummies = _fixed_effects(labels, sizes)

    has_text = "log words" in terms
    if topics is None:
        topics = min(TOPICS, len(y) // _STORIES_FOR_A_TOPIC) * has_text
    elif topics and not has_text:
        raise InputError("These stories came from tables of states, and have no text for topics.")
    parameters = terms.shape[1] + dummies.shape[1] + len(np.unique(levels))
    clusters = pd.factorize(labels[cluster], sort=True)[0] if cluster else np.arange(len(y))
    _require_enough(y, parameters + topics, len(np.unique(clusters)), left_out)
    intensities = _topics(pool, used, topics, seed, progress)

    is_measure = np.arange(terms.shape[1]) < variables.measures.shape[1]
    standard = _standardised(np.hstack([terms, intensities]))
    roles = np.repeat(
        [models.MEASURE, models.CONTROL, models.TOPIC, models.CONTROL],
        [part.shape[1] for part in (variables.measures, variables.controls, intensities, dummies)],
    )
    problem = models.Problem(np.hstack([standard, dummies]), y.to_numpy(), roles, levels, clusters)
    coefficients = _coefficients(problem, terms.columns, resamples, seed)
    coefficients.insert(0, "kind", np.where(is_measure, "measure", "control"))
    data = pd.concat([pool.stories["id"][used], y, terms, labels], axis=1).reset_index(drop=True)
    return Regression(
        outcome=str(y.name),
        n=len(y),
        parameters=parameters + intensities.shape[1],
        topics=topics,
        fixed_effects=sizes,
        cluster=cluster,
        left_out=left_out,
        signature=pool.runs[0].signature,
        notes=(*variables.notes, *_notes(coefficients, terms.loc[:, is_measure])),
        coefficients=coefficients,
        fit=_fit(problem, seed),
        data=pd.concat([data, pd.DataFrame(intensities).add_prefix("LDA topic ")], axis=1),
    )


def _fixed_effects(labels: pd.DataFrame, sizes: dict[str, int]) -> tuple[np.ndarray, FloatArray]:
    """The codes of the effect with the most levels, and dummy columns for the others."""
    if not sizes:
        return np.zeros(len(labels), int), np.empty((len(labels), 0))
    largest, *others = sorted(sizes, key=sizes.__getitem__, reverse=True)
    if (count := sum(sizes[name] for name in others)) > MOST_DUMMIES:
        raise InputError(
            f"Besides {largest!r}, the fixed effects have {count:,} levels, and the limit is "
            f"{MOST_DUMMIES}. Use coarser ones, or give numbers with --covariate."
        )
    dummies = [pd.get_dummies(labels[name], drop_first=True, dtype=float) for name in others]
    codes = pd.factorize(labels[largest], sort=True)[0]
    return codes, np.hstack([np.empty((len(labels), 0)), *dummies])


def _require_enough(y: pd.Series, parameters: int, clusters: int, left_out: dict[str, int]) -> None:
    # Every training fold must still have more stories than parameters.
    needed = parameters * models.FOLDS // (models.FOLDS - 1) + _SPARE_STORIES
    if len(y) < needed:
        lost = ", ".join(f"{reason} ({count:,})" for reason, count in left_out.items())
        raise InputError(
            f"{parameters:,} parameters need at least {needed:,} stories, and {len(y):,} are "
            f"usable. {f'Left out: {lost}. ' * bool(lost)}Add stories, or use fewer --topics, "
            "fixed effects or measures."
        )
    if y.nunique() < 2:
        raise InputError(f"{y.name!r} is the same for every story, so there is nothing to explain.")
    if clusters < _FEWEST_CLUSTERS:
        raise InputError(
            f"--cluster needs at least {_FEWEST_CLUSTERS} clusters, and there are {clusters}. "
            "For so few, use --fixed-effect."
        )


def _topics(
    pool: Pool, used: BoolArray, topics: int, seed: int, progress: Progress | None
) -> FloatArray:
    """Intensities sum to one, so the commonest topic is left out as the others' reference."""

    def texts() -> Iterator[str]:
        scored = (text for run in pool.runs for _, text in run.texts())
        wanted = used[pool.stories["error"].isna()]
        return (text for text, keep in zip(scored, wanted, strict=True) if keep)

    if topics < 2:
        return np.empty((used.sum(), 0))
    intensities = topic_intensities(texts, int(used.sum()), topics, seed, progress)
    return intensities[:, np.argsort(-intensities.mean(axis=0))[1:]]


def _standardised(columns: FloatArray) -> FloatArray:
    spread = columns.std(axis=0, ddof=1)
    varies = spread > 1e-9 * np.abs(columns).max(axis=0)
    return (columns - columns.mean(axis=0)) * varies / np.where(varies, spread, 1)


def _coefficients(
    problem: models.Problem, terms: pd.Index, resamples: int, seed: int
) -> pd.DataFrame:
    fits = {
        "lasso": models.lasso_intervals(problem, resamples, seed),
        "ols": models.least_squares_intervals(problem),
    }
    known = models.identified(problem)
    columns = {
        f"{model}_{name}".removesuffix("_value"): np.where(known, values, np.nan)[: len(terms)]
        for model, fields in fits.items()
        for name, values in fields.items()
    }
    return pd.DataFrame(columns, terms.rename("term"))


def _fit(problem: models.Problem, seed: int) -> pd.DataFrame:
    lasso = partial(models.lasso, seed=seed)
    controls = problem.columns(problem.roles != models.MEASURE)
    rows = {
        "lasso": models.errors(problem, lasso, seed),
        "ols": models.errors(problem, models.least_squares, seed),
        "controls": models.errors(
            controls, lasso if models.TOPIC in controls.roles else models.least_squares, seed
        ),
    }
    table = pd.DataFrame(rows.values(), pd.Index(rows, name="model"), ["mse", "held_out_mse"])
    explained = 1 - table / problem.y.var()
    return table.assign(r2=explained["mse"], held_out_r2=explained["held_out_mse"])


def _notes(coefficients: pd.DataFrame, measures: pd.DataFrame) -> Iterator[str]:
    if len(lost := coefficients.index[coefficients["ols"].isna()]):
        yield (
            "These do not vary, or vary only with other terms or the fixed effects, so they have "
            f"no coefficient: {', '.join(lost)}."
        )
    correlations = (
        measures.corr().where(np.triu(np.ones((measures.shape[1],) * 2, bool), 1)).stack()
    )
    for (first, second), r in correlations[correlations.abs() > _ALIKE].items():
        yield (
            f"{first} and {second} go together (r = {r:.2f}). Each coefficient holds the other "
            "constant, and is less certain for it."
        )
    yield "A coefficient is an association. It does not show that changing a story would help it."
