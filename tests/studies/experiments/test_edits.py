"""Ablations and shuffles, which read a story again."""

from pathlib import Path

import pandas as pd
import pytest

from suspense import InputError, Settings, Story, analyze, analyze_states
from suspense.studies.experiments import ablate, shuffle
from suspense.studies.experiments.passages import Passages

FACES = Path(__file__).parents[3] / "examples" / "faces.csv"
SCENES = [
    "The kitchen was warm, and Ada shelled peas. Her brother read the paper aloud.",
    "“Lock the door,” he said. A man with a knife was loose on the moor. She laughed at him.",
    "They ate their supper and talked about the hens. The clock struck nine.",
    "The door flew open. The man stood there, knife in hand, and Ada screamed.",
    "By morning he was caught, and they slept until noon.",
]
CLUE = "A man with a knife was loose on the moor."


@pytest.fixture(scope="module")
def story():
    return Story.from_scenes(SCENES)


@pytest.mark.parametrize("replacement", ["", "The wind was getting up."])
def test_an_ablation_is_the_edited_story_less_the_original(story, replacement):
    found = ablate(story, passage=CLUE.upper(), replacement=replacement, twist="flew open")
    edited = analyze(Story.from_scenes([scene.replace(CLUE, replacement) for scene in SCENES]))
    change = (edited.scenes["suspense"] - analyze(story).scenes["suspense"])[2:]
    own = found.table.query("kind == 'passage' and measure == 'suspense'")
    assert own["change"].tolist() == pytest.approx(change.tolist())
    assert change.abs().max() > 1e-4

    twist = found.table.query("twist and measure == 'reversal'").set_index("edit")
    assert set(twist["scene"]) == {3}
    net = twist["change"][0] - twist["change"][1:].mean()
    assert found.results["effect"][0] == pytest.approx(net)
    assert found.results["low"][0] <= net <= found.results["high"][0]
    far_on = found.table.query("distance == 2 and measure == 'reversal'").set_index("edit")[
        "change"
    ]
    assert found.results["effect"][1] == pytest.approx(far_on[0] - far_on[1:].mean())


def test_removed_scenes_leave_later_ones_paired(story):
    found = ablate(story, scenes="2-3", placebos=0, measure="suspense")
    edited = analyze(Story.from_scenes([SCENES[0], *SCENES[3:]]))
    own = found.table.query("measure == 'suspense'")
    assert own["scene"].tolist() == [3, 4]
    assert own["edited"].tolist() == pytest.approx(edited.scenes["suspense"][1:].tolist())


def test_passages_and_their_placebos():
    text = Passages(pd.DataFrame({"text": SCENES}))
    assert text.words(text.quoted('"lock the door" he said', "")) == "“Lock the door,” he said."
    speech = Passages(pd.DataFrame({"text": ["“Run. He is here.” She ran."]}))
    assert speech.words(speech.quoted("he is here", "")) == "He is here."
    across = text.edited(text.quoted("at him. They ate", ""), "and cooked", 3)["text"]
    assert across[1].endswith("She laughed and cooked")
    assert across[2].startswith("their supper")

    placebos = [text.words(one) for one in text.others_like(text.quoted(CLUE, ""), 3, 19)]
    assert "Her brother read the paper aloud." in " ".join(placebos)
    assert all(one.endswith(".") and "knife" not in one for one in placebos)
    assert text.others_like(text.numbered("2", ""), 3, 19) == [
        text.numbered(scene, "") for scene in "13"
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "either --passage or --scenes"),
        ({"passage": "the butler"}, "nowhere"),
        ({"passage": "the door"}, "more than once"),
        ({"scenes": "3-9"}, "from 1 to 5"),
        ({"scenes": 5}, "No scene follows"),
        ({"scenes": 2, "twist": 1}, "must come after"),
    ],
)
def test_ablations_that_are_refused(story, options, message):
    with pytest.raises(InputError, match=message):
        ablate(story, **options)


def test_a_shuffle_covers_every_measure_and_keeps_the_original(story):
    settings = Settings(window_words=10)
    found, original = shuffle(story, settings, shuffles=3), analyze(story, settings)
    results = found.results.set_index("label")
    for name in ("suspense", "plot_twist", "reversal", "complexity", "pivot"):
        assert results["value"][name] == pytest.approx(original.summary[name])
    assert results["value"]["circuitousness"] == pytest.approx(original.path.circuitousness)
    shuffled = found.table.query("order == 'shuffled' and measure == 'pivot'")["value"]
    assert shuffled.nunique() == 3
    assert results["baseline"]["pivot"] == pytest.approx(shuffled.mean())


def test_a_saved_analysis_is_not_read_again_by_another_reader(story):
    with pytest.raises(InputError, match=r"another reader.*emotion"):
        shuffle(analyze(story, states="emotion"))


def test_shuffled_frames_lose_their_moods():
    found = shuffle(analyze_states(FACES), shuffles=5)
    results = found.results.set_index("label")
    assert results["low"]["predictability"] > 0 > results["high"]["pivot"]
    assert results["effect"]["complexity"] == pytest.approx(0, abs=1e-9)
    assert "lowers" in found.finding
