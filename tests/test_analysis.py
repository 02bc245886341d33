"""The main job, from Python and from the command."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import jensenshannon
from scipy.stats import entropy

import suspense
from suspense import Analysis, Story

FRENCH = (
    "Il faisait nuit quand le vieux marin rentra au port. Personne ne l'attendait sur le quai, et "
    "la maison de sa sœur était fermée depuis longtemps. Il frappa pourtant trois fois à la porte."
)


@pytest.fixture(scope="module")
def analysis(sample):
    return suspense.analyze(Story.from_file(sample))


def test_the_json_holds_the_documented_fields_and_they_follow_from_the_states(
    cli, sample, analysis
):
    printed = json.loads(cli("analyze", sample, "--json").stdout)
    assert {"format", "title", "signature", "runtime", "notes", "path"} <= set(printed)
    scenes = printed["scenes"]
    states, forecasts = ([list(s[key].values()) for s in scenes] for key in ("state", "forecast"))
    assert [s["suspense"] for s in scenes] == pytest.approx(entropy(forecasts, base=2, axis=1))
    twists = jensenshannon(forecasts[:-1], states[1:], base=2, axis=1) ** 2
    assert [s["plot_twist"] for s in scenes] == pytest.approx([None, *twists])
    pooled = entropy(np.mean(states, axis=0), base=2)
    assert printed["summary"]["complexity"] == pytest.approx(pooled)
    endings = {scene["chapter"]: scene["suspense"] for scene in scenes}
    assert [chapter["cliffhanger"] for chapter in printed["chapters"]] == list(endings.values())
    assert printed["summary"] == analysis.summary


def test_a_saved_analysis_opens_whole(analysis, tmp_path):
    analysis.save(tmp_path / "saved.json")
    assert Analysis.load(tmp_path / "saved.json").to_dict() == analysis.to_dict()


def test_an_analysis_in_the_first_format_opens_whole(cli):
    file = Path(__file__).parent / "analysis-format-1.json"
    assert Analysis.load(file).to_dict() == json.loads(file.read_text())
    assert cli("analyze", file).returncode == 0


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_very_short_story_gives_what_is_defined(analysis, count):
    short = suspense.analyze(Story.from_scenes(analysis.scenes.text[:count].tolist())).to_dict()
    assert short["summary"]["suspense"] > 0
    assert (short["summary"]["plot_twist"] is None) == (count == 1)
    assert short["summary"]["predictability"] is None
    assert short["path"]["volume"] is None
    assert {"Predictability", "Volume"} <= {note.split()[0] for note in short["notes"]}


def test_options_reach_the_signature_and_the_figures(analysis, sample):
    other = suspense.analyze(Story.from_file(sample), states="emotion", pivot="kl")
    assert (other.signature["states"], other.signature["pivot"]) == ("emotion", "kl")
    assert other.scenes.reversal.isna().all()
    assert other.scenes["pivot"][1] == pytest.approx(entropy(*other.states[[1, 0]], base=2))


def test_text_stays_text_in_the_terminal_and_in_csv(cli, tmp_path):
    text = (
        "# [red]One\x1b[2J\n\n=1+1 was all that the note said, and she read it twice in the hall."
    )
    done = cli("analyze", "-", "--csv", tmp_path / "scenes.csv", input=text)
    assert "[red]One" in done.stdout
    assert "\x1b" not in done.stdout
    with (tmp_path / "scenes.csv").open(encoding="utf-8-sig") as file:
        assert next(csv.DictReader(file))["text"].startswith("'=1+1")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (bytes(range(256)) * 9, "not text"),
        (None, "story.txt"),
        (FRENCH.encode(), "French"),
    ],
    ids=["empty", "binary", "missing", "French"],
)
def test_bad_input_gets_one_message(cli, tmp_path, content, cause):
    if content is not None:
        (tmp_path / "story.txt").write_bytes(content)
    done = cli("analyze", tmp_path / "story.txt")
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert cause in done.stderr


def test_without_the_model_or_a_network_the_message_says_what_to_do(cli, sample, tmp_path):
    done = cli("analyze", sample, env={"HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"})
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert "SmolLM2-135M" in done.stderr
    assert "--model-dir" in done.stderr


def test_an_output_never_replaces_the_input(cli, tmp_path):
    (file := tmp_path / "story.txt").write_text("She waited by the door all night.")
    assert cli("analyze", file, "--csv", file).returncode == 2
    assert file.read_text() == "She waited by the door all night."


def test_help_imports_no_heavy_library(cli):
    imports = set(cli("--help", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr.split())
    assert "typer" in imports
    assert not imports & {"numpy", "pandas", "torch"}


def test_every_public_name_exists():
    assert all(getattr(suspense, name).__name__ == name for name in suspense.__all__)
