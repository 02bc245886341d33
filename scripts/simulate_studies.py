"""Check `compare` and `regress` on simulated stories, where the truth is known.

python scripts/simulate_studies.py compare|ols|lasso [--trials 1000]
python scripts/simulate_studies.py halves --run RUN
"""

import argparse
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from suspense.studies.compare.board import Rules, tabulate
from suspense.studies.compare.design import Design
from suspense.studies.compare.sample import Sample
from suspense.studies.pool import Pool
from suspense.studies.regress import models

EFFECT = 0.2
SLOPE = 0.5  # suspense for each unit of log length
PLANTED = np.array([0.2, -0.2, 0.0])  # speed, volume, circuitousness


@dataclass(frozen=True)
class Contest:
    """Each tuple has an entry for each system. All but the first get the planted effect."""

    prompts: tuple[int, ...] = (32, 32)
    stories: tuple[int, ...] = (1, 1)  # for each prompt
    spreads: tuple[float, ...] = (0.3, 0.3)
    longer: float = 0.0  # the others' log length, less the first's
    missing: float = 0.0
    paired: bool = True
    skewed: bool = False
    effect: float = EFFECT

    def stories_table(self, random):
        noise = (
            (lambda n: random.exponential(size=n) - 1) if self.skewed else random.standard_normal
        )
        tension, size = 0.3 * noise(max(self.prompts)), random.normal(0, 0.2, max(self.prompts))
        parts = []
        for system, settings in enumerate(
            zip(self.prompts, self.stories, self.spreads, strict=True)
        ):
            prompts, stories, spread = settings
            prompt = np.repeat(np.arange(prompts), stories)
            taste = random.normal(0, 0.1, prompts)[prompt]
            shared = tension[prompt] if self.paired else 0.0
            logs = random.normal(self.longer * (system > 0), 0.3, len(prompt))
            logs += size[prompt] * self.paired
            value = (
                self.effect * (system > 0)
                + SLOPE * logs
                + shared
                + taste
                + spread * noise(len(logs))
            )
            part = {"group": f"s{system}", "suspense": value, "length": 500 * np.exp(logs)}
            parts.append(pd.DataFrame(part | {"prompt": prompt.astype(str) if self.paired else ""}))
        table = pd.concat(parts, ignore_index=True)
        return table[random.random(len(table)) >= self.missing].assign(noise=False)


CONTESTS = {
    "96 prompts": Contest(prompts=(96, 96)),
    "32 prompts": Contest(),
    "8 prompts": Contest(prompts=(8, 8)),
    "32 prompts, skewed scores": Contest(skewed=True),
    "32 prompts, 1 and 5 stories each, 25% lost": Contest(
        stories=(1, 5), spreads=(0.5, 0.2), missing=0.25
    ),
    "12 and 96 prompts": Contest(prompts=(12, 96), spreads=(0.5, 0.2)),
    "Unpaired, 10 and 200 stories": Contest(prompts=(10, 200), spreads=(0.5, 0.2), paired=False),
    "No effect, 32 prompts": Contest(effect=0),
    "No effect, one system 50% longer": Contest(effect=0, longer=np.log(1.5)),
    "No effect, 8 systems": Contest((32,) * 8, (1,) * 8, (0.3,) * 8, effect=0),
}


def judge(stories, seed):
    """The means and the differences that `compare` gives for suspense."""
    design = Design.of(stories["group"], stories["prompt"], np.ones(len(stories), bool), seed=seed)
    return tabulate(design, Sample(stories, np.empty(0), pd.DataFrame()), Rules(baseline=0))


def compare_trial(contest, seed):
    """Coverage is of the first system's mean, and of the second's difference from it."""
    means, differences = judge(contest.stories_table(np.random.default_rng([1, seed])), seed)
    trial = {}
    for basis, adjusted in (("raw", False), ("adjusted", True)):
        mean = next(row for row in means.itertuples() if row.adjusted == adjusted)
        tests = [row for row in differences.itertuples() if row.adjusted == adjusted]
        if tests and not mean.withheld:
            level = SLOPE * np.log(mean.at_length / 500) if adjusted else 0
            gap = contest.effect + SLOPE * contest.longer * (not adjusted)
            trial |= {
                f"{basis} mean covered": float(mean.low <= level <= mean.high),
                f"{basis} gap covered": float(tests[0].low <= gap <= tests[0].high),
                f"{basis} gap": tests[0].value,
                f"{basis} any differ": float(any(test.differs for test in tests)),
            }
    return trial


@dataclass(frozen=True)
class Corpus:
    stories: int = 770
    topics: int = 0
    levels: int = 4
    clusters: int = 0
    uneven: bool = False

    def problem(self, random):
        """Speed and volume go together, and both follow length, the first topic and the level."""
        n = self.stories
        levels = np.arange(n) % self.levels
        clusters = random.integers(self.clusters, size=n) if self.clusters else np.arange(n)

        def draw():
            own = random.standard_normal(n)
            return (own + random.standard_normal(n)[clusters]) / 2**0.5 if self.clusters else own

        topics = random.dirichlet(np.full(self.topics + 1, 0.1), n)[:, :-1]
        topics = (topics - topics.mean(axis=0)) / topics.std(axis=0)
        length, level = draw(), random.standard_normal(self.levels)[levels]
        common = draw() + 0.5 * (length + level + topics[:, :1].sum(axis=1))
        measures = (
            np.column_stack([common + 0.7 * draw(), common + 0.7 * draw(), 1.5 * draw()]) / 1.5
        )
        spread = 0.3 + 0.5 * np.abs(measures[:, 0]) if self.uneven else 0.7
        y = (
            measures @ PLANTED
            + 0.3 * (length + level + topics[:, :1].sum(axis=1))
            + spread * draw()
        )
        x = np.column_stack([measures, length, topics])
        roles = np.repeat([models.MEASURE, models.CONTROL, models.TOPIC], [3, 1, self.topics])
        return models.Problem(x, y, roles, levels, clusters)


CORPORA = {
    "770 stories, 100 topics": Corpus(topics=100),
    "770 stories, 100 topics, uneven errors": Corpus(topics=100, uneven=True),
    "60 stories, 12 topics": Corpus(60, topics=12),
    "600 stories, a fixed effect of 300 levels": Corpus(600, levels=300),
    "770 stories in 32 clusters": Corpus(clusters=32),
}


def regress_trial(corpus, seed, lasso=False):
    problem = corpus.problem(np.random.default_rng([2, seed]))
    fit = (
        models.lasso_intervals(problem, 200, seed)
        if lasso
        else models.least_squares_intervals(problem)
    )
    covered = (fit["low"][:3] <= PLANTED) & (fit["high"][:3] >= PLANTED)
    names = ("speed", "volume", "circuitousness")
    return dict(zip(names, fit["value"], strict=False)) | {
        "effects covered": covered[:2].mean(),
        "null covered": float(covered[2]),
    }


def halves(run, trials):
    """How often two random halves of one real system differ in suspense."""
    pool, random = Pool.open(run), np.random.default_rng(3)
    stories = Sample.of(pool).stories.assign(system=pool.given["system"].to_numpy(), prompt="")
    stories = stories.loc[~stories["failed"] & ~stories["noise"]]
    systems = [
        own[["suspense", "length", "noise", "prompt"]] for _, own in stories.groupby("system")
    ]
    found = []
    for seed in range(trials):
        own = systems[seed % len(systems)]
        tests = judge(own.assign(group=random.permutation(len(own)) % 2), seed)[1]
        found.append(dict(zip(("raw", "adjusted"), tests["differs"].astype(float), strict=False)))
    return pd.DataFrame(found).mean()


STUDIES = {
    "compare": (CONTESTS, compare_trial),
    "ols": (CORPORA, regress_trial),
    "lasso": (CORPORA, partial(regress_trial, lasso=True)),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=[*STUDIES, "halves"])
    parser.add_argument("--run", help="the batch whose systems are split in halves")
    parser.add_argument("--trials", type=int, default=1000)
    options = parser.parse_args()
    if options.study == "halves":
        if not options.run:
            parser.error("halves needs --run")
        print(halves(options.run, options.trials).round(3).to_string())
        return
    cases, trial = STUDIES[options.study]
    table = {
        name: pd.DataFrame([trial(case, seed) for seed in range(options.trials)]).mean()
        for name, case in cases.items()
    }
    print(pd.DataFrame(table).T.round(3).to_string())


if __name__ == "__main__":
    main()
