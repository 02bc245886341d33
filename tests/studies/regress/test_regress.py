import json

import numpy as np
import pandas as pd
import pytest

from suspense import regress
from tests.studies.made_up import command, made_up_run, story  # noqa: F401

THEMES = (["ship", "harbour", "captain", "storm"], ["garden", "wedding", "letter", "dance"])
QUICK = {"resamples": 100, "topics": 0}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Speed helps a rating. Volume only goes with a theme that helps it."""
    random, stories = np.random.default_rng(0), []
    for at in range(160):
        theme, show = at % 2, at % 5
        speed, volume, turns, noise = random.normal(size=4) + np.array([0, 2 * theme, 0, 0])
        rating = 5 + 0.5 * speed + 2 * theme + show + 0.3 * noise
        stories.append(
            story(
                random.uniform(0, 0.5, 3),
                words=int(random.integers(80, 130)),
                text=" ".join(random.choice(THEMES[theme], 20)),
                path=tuple(np.exp([speed, volume, turns])) if at else None,
                flags=("looping",) if at == 1 else (),
                rating=rating if at != 2 else None,
                votes=int(np.expm1(rating)),
                show=f"show {show}",
                year=2000 + show,
                author=at // 4,
                change=noise,
            )
        )
    return made_up_run(tmp_path_factory.mktemp("run"), [*stories, story(None, rating=1.0)])


def test_topics_take_away_an_effect_that_is_only_the_theme(run):
    options = QUICK | {"fixed_effects": "show"}
    plain, topical = (regress(run, "rating", **options | {"topics": count}) for count in (0, 2))
    assert plain.coefficients["ols_low"]["log volume"] > 0.3
    speed, volume = (topical.coefficients.loc[f"log {name}"] for name in ("speed", "volume"))
    assert volume["ols_low"] < 0 < volume["ols_high"]
    planted = 0.5 * topical.data["log speed"].std()
    for model in ("ols", "lasso"):
        assert 0 < speed[f"{model}_low"] < planted < speed[f"{model}_high"]
    assert topical.fit["held_out_r2"]["lasso"] > topical.fit["held_out_r2"]["controls"] + 0.03
    assert topical.left_out == {"not scored": 1, "noise": 1, "no rating": 1, "no log speed": 1}


def test_counts_are_logged_and_terms_standardised(run):
    found = regress(
        run, "Votes", log1p=True, covariates="change", fixed_effects=["show", "author"], **QUICK
    )
    rows = run.stories.query("not noise").dropna(subset="speed")
    terms = np.log(rows[["speed", "volume", "circuitousness", "words", "sentences"]])
    terms["change"] = rows["change"]
    dummies = pd.get_dummies(rows[["show", "author"]].astype(str), dtype=float)
    x, y = np.hstack([(terms - terms.mean()) / terms.std(), dummies]), np.log1p(rows["votes"])
    expected = np.linalg.lstsq(x, y)[0]
    np.testing.assert_allclose(found.coefficients["ols"], expected[:6], atol=1e-8)
    error = np.mean((y - x @ expected) ** 2)
    assert found.fit.loc["ols", ["mse", "r2"]].tolist() == pytest.approx(
        [error, 1 - error / np.var(y)]
    )
    assert (found.n, found.parameters) == (158, np.linalg.matrix_rank(x))
    assert "--log1p" in regress(run, "votes", **QUICK).notes[0]


def test_a_term_that_the_fixed_effects_explain_has_no_coefficient(run):
    found = regress(
        run, "rating", covariates="year", fixed_effects="show", cluster="author", **QUICK
    )
    assert found.coefficients["ols"].isna().to_dict() == {
        term: term == "year" for term in found.coefficients.index
    }
    assert any("no coefficient: year" in note for note in found.notes)


def test_the_command(run, command, tmp_path):  # noqa: F811
    base = ("regress", run.folder, "--outcome", "rating", "--suspense", "--resamples", 100)
    plot, table = tmp_path / "plot.svg", tmp_path / "table.csv"
    status, out, _ = command(*base, "--topics", 0, "--plot", plot, "--csv", table)
    written = pd.read_csv(table).set_index("term")
    assert status == 0 and "n = 157" in out and "Held-out R²" in out and "●" in out
    assert f"{written['ols']['log speed']:+.3f} [" in out
    drawn = [line for line in out.splitlines() if "●" in line]
    assert len({line.index("│") for line in drawn}) == 1
    assert drawn[0].index("●") > drawn[0].index("│") + 21
    assert "log circuitousness" in plot.read_text("utf-8") and "pivot" in written.index
    printed = json.loads(command(*base, "--topics", 0, "--json")[1])
    assert printed["coefficients"][0]["ols"] == pytest.approx(written["ols"].iloc[0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--outcome", "ratings"], "Did you mean 'rating'"),
        (["--outcome", "show"], "'show 0' in column 'show' at story 0"),
        (["--outcome", "change", "--log1p"], "not a count"),
        (["--outcome", "rating", "--covariate", "Rating"], "is the outcome"),
        (["--outcome", "rating", "--topics", "150"], "157 are usable"),
        (["--outcome", "rating", "--cluster", "show"], "at least 10 clusters"),
        (["--outcome", "rating", "--measure", "predictability"], "No story has predictability"),
        (["--outcome", "rating", "--plot", "plot.doc"], ".png"),
    ],
)
def test_bad_input_has_one_message(run, command, options, message):  # noqa: F811
    status, out, error = command("regress", run.folder, *options)
    assert (status, out) == (2, "") and message in error and error.count("\n") == 1
