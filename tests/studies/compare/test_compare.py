from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from scripts.simulate_studies import CONTESTS, EFFECT, Contest, compare_trial, judge
from suspense import InputError, compare
from suspense.studies.compare import Condition
from suspense.studies.state_batch import batch_states
from tests.studies.made_up import made_up_run, story


def test_ranks_mark_ties_and_withhold_the_rest(result, hostile):
    groups = result.groups
    assert groups.index[0] == hostile and groups.index[-1] == "salad"
    places = groups.dropna(subset="rank")[["rank", "rank_worst", "tied"]].T.to_dict("list")
    assert places == {hostile: [1, 1, False], "Human": [2, 3, True], "twin": [2, 3, True]}
    assert groups["withheld"][groups["rank"].isna()].to_dict() == {
        "long": "lengths do not overlap",
        "rare": "too few stories",
        "salad": "noise",
    }
    assert np.isnan(result.mean("suspense", True)["value"]["long"])
    assert "not always a better story" in result.notes[0]


def test_noise_does_not_lead_even_unadjusted(contest, result):
    assert result.mean("suspense", False)["value"].idxmax() == "salad"
    assert compare(contest, adjusted=False).groups.index[0] == "long"
    assert compare(contest, keep_noise=True).groups.index[0] == "salad"
    assert compare(contest, lowest_first=True).groups["rank"]["Human"] == 1


def test_counts_and_usable_n(result):
    counts = result.groups[["stories", "usable", "failed", "truncated", "looping", "salad"]]
    assert counts.loc["Human"].tolist() == [14, 12, 1, 0, 1, 0]
    assert counts.loc["salad"].tolist() == [12, 6, 0, 0, 0, 6]
    assert result.mean("suspense", False)["n"]["twin"] == 12
    assert result.mean("late_suspense", False)["n"]["twin"] == 9
    assert "speed" not in result.measures


def test_figures_agree_with_scipy(contest, result):
    kept = contest.stories.query("not noise").dropna(subset="suspense")
    wide = kept.pivot(index="prompt_id", columns="system", values="suspense")
    np.testing.assert_allclose(result.mean("suspense", False)["value"][wide.columns], wide.mean())
    test = result.against_baseline("suspense", False).loc["twin"]
    expected = stats.ttest_rel(wide["twin"], wide["Human"])
    low, high = expected.confidence_interval()
    assert test["pairs"] == 12
    assert (test["low"], test["high"]) == pytest.approx((low, high), abs=(high - low) / 25)
    assert test["p"] == pytest.approx(expected.pvalue, abs=0.03) and test["p_holm"] >= test["p"]
    assert test["wins"] == pytest.approx((wide["twin"] > wide["Human"]).mean())
    pooled = np.sqrt(wide[["twin", "Human"]].var().mean())
    assert test["g"] == pytest.approx(test["value"] / pooled * (1 - 3 / 87))
    unpaired = compare(contest, baseline="Human", pair=False).against_baseline("suspense", False)
    assert unpaired["error"]["twin"] > 3 * test["error"]

    pivots = kept.query("system == 'twin'")["pivot"]
    states = contest.scenes[contest.scenes["id"].isin(kept.query("system == 'twin'")["id"])]
    twin = result.groups.loc["twin"]
    assert twin["mean_pivot_se"] == pytest.approx(stats.sem(pivots))
    pool = states[["state_calm", "state_shock"]].mean()
    assert twin["pooled_entropy"] == pytest.approx(stats.entropy(pool, base=2))


def test_the_adjustment_is_an_analysis_of_covariance():
    stories = Contest(longer=0.4, effect=0).stories_table(np.random.default_rng(0))
    raw, adjusted = judge(stories, 0)[1].itertuples()
    dummies = pd.get_dummies(stories["prompt"], dtype=float)
    design = np.column_stack([stories["group"] == "s1", np.log(stories["length"]), dummies])
    assert adjusted.value == pytest.approx(np.linalg.lstsq(design, stories["suspense"])[0][0])
    assert raw.differs and not adjusted.differs


def test_simulated_intervals_cover():
    contest = CONTESTS["32 prompts, 1 and 5 stories each, 25% lost"]
    trials = pd.DataFrame([compare_trial(contest, seed) for seed in range(120)]).mean()
    assert trials.filter(like="covered").between(0.89, 0.995).all(), trials
    assert trials["adjusted gap"] == pytest.approx(EFFECT, abs=0.03)


def test_shapes_by_hand(tmp_path):
    # The first scene is three fifths of the words, with no suspense; the others have one bit.
    rising = story([0, 0.5, 1], expected=[0, 0.5, 0.5], words=[300, 100, 100], system="rising")
    random = np.random.default_rng(0)
    varied = [story(random.uniform(0, 0.5, 4), words=125, system="varied") for _ in range(6)]
    run = made_up_run(tmp_path, [*[rising] * 6, *varied])
    result = compare(run, baseline="rising")
    curve = result.curves.query("group == 'rising'")["value"]
    np.testing.assert_allclose(curve, [0] * 12 + [1] * 8, atol=1e-9)
    assert result.mean("late_suspense", False)["value"]["rising"] == pytest.approx(1)
    assert result.mean("twist_position", False)["value"]["rising"] == pytest.approx(0.7)
    assert result.twists.loc["rising"].tolist() == [0, 0, 0, 1, 0]

    scenes = run.scenes["suspense"].to_numpy()[18:].reshape(6, 4)
    pairs = [stats.pearsonr(*pair)[0] for pair in combinations(scenes, 2)]
    groups = result.groups
    assert groups["likeness"].to_dict() == pytest.approx({"rising": 1, "varied": np.mean(pairs)})
    gap = np.repeat(scenes.mean(axis=0), 5) - curve
    assert groups["curve_distance"]["varied"] == pytest.approx(np.sqrt((gap**2).mean()))
    shock = run.scenes["state_shock"][18:].mean()
    assert groups["state_distance"]["varied"] == pytest.approx(0.5 - shock)


def test_several_runs_and_unlike_signatures(tmp_path):
    stories = [story([0.1 + at / 50] * 2, run=at % 3) for at in range(6)]
    old, new = (made_up_run(tmp_path / name, stories) for name in ("old", "new"))
    same = compare([old, new.folder], pair="id", baseline="old")
    assert same.against_baseline("suspense", True).loc["new", ["pairs", "p"]].tolist() == [6, 1]
    with pytest.raises(InputError, match=r"signature.*pivot"):
        compare([old, made_up_run(tmp_path / "kl", stories, pivot="kl")])
    assert sorted(compare(old, "run").groups.index) == ["0", "1", "2"]
    with pytest.raises(InputError, match="named twice"):
        compare([old, old])

    table = tmp_path / "genres.csv"
    table.write_text("ID;Genre\n" + "".join(f"{at};{'ab'[at % 2]}\n" for at in range(5)))
    sizes = compare(old, "genre", metadata=table).groups["stories"]
    assert sizes.to_dict() == {"a": 3, "b": 2, "(none)": 1}


def test_tables_of_states_have_no_words_or_path(tmp_path, command):
    random = np.random.default_rng(0)
    for show, mix, steps in (("reality", [5, 5, 5], 12), ("drama", [9, 1, 1], 40)):
        (tmp_path / "shows" / show).mkdir(parents=True)
        for episode in range(5):
            rows = pd.DataFrame(random.dirichlet(mix, steps), columns=["joy", "fear", "anger"])
            rows.to_csv(tmp_path / "shows" / show / f"{episode}.csv", index=False)
    run = batch_states(tmp_path / "shows", tmp_path / "run")
    groups = compare(run, "folder").groups
    assert groups["rank"].tolist() == [1, 2] and groups.index[0].endswith("reality")
    assert groups["pooled_entropy"].iloc[0] == pytest.approx(np.log2(3), abs=0.02)
    assert command("compare", run.folder, "--full", "--html", tmp_path / "page.html")[0] == 0


@pytest.mark.parametrize(
    ("condition", "failing"),
    [
        ("twin: suspense < 0", None),
        ("twin: suspense.low < 0", "twin differs"),
        ("twin: suspense.low < -0.2", None),
        ("twin:Late Suspense.high>-1e-3", "twin differs"),
        ("salad: suspense < 0", "cannot be tested (noise)"),
        ("long: suspense < 0", "--raw"),
        ("twin: speed < 0", "no story has it"),
    ],
)
def test_the_gate(result, condition, failing):
    failures = Condition.parse(condition).failures(result)
    assert [failing in failure for failure in failures] == [True] * bool(failing)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--by", "sistem"], "Did you mean 'system'"),
        (["--baseline", "People"], "Use one of"),
        (["--sort", "joy"], "no measure called 'joy'"),
        (["--pair", "system"], "cannot both"),
        (["--fail-if", "suspense < 0"], "--baseline"),
        (["--fail-if", "suspense is low"], "Cannot read the condition"),
    ],
)
def test_bad_input_has_one_message(contest, command, options, message):
    status, out, error = command("compare", contest.folder, *options)
    assert (status, out) == (2, "") and message in error and error.count("\n") == 1
