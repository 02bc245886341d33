import json

import numpy as np
import pytest
from typer.testing import CliRunner

from suspense import InputError, Settings, Story, analyze
from suspense.cli import build_app
from suspense.extras import MEASURES

PLOT = """Mara keeps the lighthouse with her father and longs to see the city.
One night a stranger is washed ashore with a locked iron box.
She hides him in the cellar and agrees to carry the box inland.
On the road she learns that the harbour master is hunting for it.
She burns the only bridge behind her, and can never go home.
His men catch her, take the box and leave her for dead.
She follows them to the harbour and exposes him before the whole town.
Years later she keeps the lighthouse herself, and is content with it."""


@pytest.fixture(scope="module")
def synopsis():
    return Story.from_scenes(PLOT.splitlines())


def test_the_command_adds_columns_and_shows_turning_points(tmp_path):
    file = tmp_path / "plot.txt"
    file.write_text(PLOT.replace("\n", "\n\n"), encoding="utf-8")
    command = ["analyze", str(file), "--scene-words=12", "--measures=all", "--novelty-scenes=2"]
    saved = json.loads(CliRunner().invoke(build_app(), [*command, "--json"]).stdout)
    assert all(name in saved["scenes"][0] for names in MEASURES.values() for name in names)
    mean = np.mean([scene["surprisal"] for scene in saved["scenes"]])
    assert saved["summary"]["surprisal"] == pytest.approx(mean)
    marked = [index for index, scene in enumerate(saved["scenes"]) if scene["turning_point"]]
    assert marked == [point["scene"] for point in saved["details"]["turning_points"]]
    shown = CliRunner().invoke(build_app(), command).stdout
    assert "point of no return" in shown
    assert f"{mean:.3f}" in shown


def test_other_measures_leave_ours_as_they_are(synopsis):
    plain, more = analyze(synopsis), analyze(synopsis, measures=["Barron", "turning points"])
    assert more.signature == plain.signature
    assert more.scenes[plain.scenes.columns].equals(plain.scenes)
    assert "novelty" not in plain.scenes


def test_turning_points_that_cannot_be_had_are_null_with_a_reason(synopsis):
    short = Story.from_scenes(PLOT.splitlines()[:3])
    for story, states, reason in ((short, "plot", "need 5"), (synopsis, "emotion", "plot states")):
        analysis = analyze(story, states=states, measures="turning-points")
        assert analysis.details["turning_points"] is None
        assert any(reason in note for note in analysis.notes)


def test_an_unknown_measure_is_refused_at_once():
    with pytest.raises(InputError, match="'tension'"):
        Settings(measures="novelty,tension")
