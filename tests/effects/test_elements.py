import json
import re
from dataclasses import replace

import numpy as np
import pytest

from suspense import InputError, Story, analyze, analyze_states
from suspense.effects import find_elements, load_ontology
from suspense.effects.reference import shipped_reference
from suspense.effects.traits import Curves

SYNOPSIS = """Marta Kell, a retired safecracker, is living quietly in Lisbon when her former partner
Oren arrives with news that her son has been arrested. Oren, who owes money to a smuggler named
Vass, persuades her to open one last vault in exchange for a lawyer. After they break into the bank,
Marta discovers that the vault holds only files, and that Oren is working for the police. She
escapes through the sewers while the officers surround the building. Meanwhile, her son is released
and goes to Vass, who takes him hostage. Marta later offers the files as a ransom. At the exchange,
Oren has a change of heart and shoots Vass, but he is wounded and dies before help arrives. Marta
and her son leave the city on a night train, and she burns the files."""


def names(analysis, **options):
    return {e.name: e for e in find_elements(analysis, **options).elements if not e.faint}


def test_the_ontology_has_six_dimensions_and_covers_every_effect(ferry):
    ontology = load_ontology()
    assert list(dict.fromkeys(each.dimension for each in ontology)) == [
        *("action", "pace", "causation", "atmosphere", "world", "character")
    ]
    traits = {condition.trait for each in ontology for condition in each.conditions}
    for effect in ferry.effects:
        assert {f"{s}(effect_{effect})" for s in ("mean", "opening", "ending", "rise")} <= traits
    assert all(each.spoiler for each in ontology if re.search(r"\b(ending|last)\(", each.rule))


def test_the_reference_is_that_of_the_shipped_reader(ferry):
    assert shipped_reference().signature == ferry.signature


def test_each_element_quotes_the_scene_that_it_names(ferry):
    found = find_elements(ferry)
    assert 20 <= len(found.elements) <= 60
    assert found.kind == "prose"
    for element in found.elements:
        words = re.findall(r"\w+", element.passage)[1:-1]
        assert words
        assert " ".join(words) in " ".join(re.findall(r"\w+", ferry.scenes.text[element.scene]))


def test_traits_agree_with_working_by_hand():
    values = np.array([[1.0], [5.0], [2.0], [4.0]])
    traits = Curves(("x",), values, (0, 1, 2, 3), {}).traits
    # Four scenes have an opening and an ending of 1.4.
    assert traits["opening(x)"] == pytest.approx((1 + 0.4 * 5) / 1.4)
    assert traits["ending(x)"] == pytest.approx((4 + 0.4 * 2) / 1.4)
    assert traits["rise(x)"] == pytest.approx(np.polyfit(np.linspace(0, 1, 4), values[:, 0], 1)[0])
    assert [traits[f"{s}(x)"] for s in ("mean", "middle", "peak", "late_peak")] == [3, 3.5, 5, 4]


def test_an_effect_is_named_by_where_it_falls(ferry, plant):
    size = len(ferry.scenes)
    ramp = 1 / (1 + np.exp(-np.linspace(-7, 4, size)))
    early, late = names(plant(effect_eeriness=ramp[::-1])), names(plant(effect_eeriness=ramp))
    assert early["eerie opening"].scene < 3
    assert late["eerie ending"].scene >= size - 3
    assert "rising eeriness" in late
    assert not {"eerie ending", "rising eeriness"} & early.keys()
    assert "eerie opening" not in late
    assert "pervasive eeriness" in names(plant(effect_eeriness=0.9))
    assert not [n for n in names(plant(effect_eeriness=0.0005)) if "eeri" in n]


def test_shapes_come_from_the_measures(ferry, plant):
    size = len(ferry.scenes)
    climbing, position = np.linspace(0.1, 2.6, size), np.linspace(0, 1, size)
    assert {"slow burn", "unresolved ending"} <= names(plant(suspense=climbing)).keys()
    assert {"running start", "full closure"} <= names(plant(suspense=climbing[::-1])).keys()
    gain = np.where((position > 0.5) & (position < 0.85), 0.8, 0.01)
    loss = np.where(position >= 0.85, 0.9, 0.01)
    assert "false victory" in names(plant(state_gain=gain, state_loss=loss))
    assert "false victory" not in names(plant(state_gain=gain, state_loss=0.001))
    turn = np.where(np.arange(size) == size - 3, 0.6, 0.0)
    assert names(plant(reversal=turn))["late reversal"].scene == size - 3
    assert "late reversal" not in names(plant(reversal=turn[::-1]))


def test_a_synopsis_is_ranked_among_synopses():
    analysis = analyze(Story.from_text(SYNOPSIS), scene_words=35)
    assert find_elements(analysis).kind == "synopsis"
    assert find_elements(analysis, kind="prose").kind == "prose"


def test_a_single_scene_has_no_elements_of_position():
    found = find_elements(analyze(Story.from_text("She ran, and the dogs were close behind her.")))
    assert all(element.rule.startswith(("mean", "peak", "story")) for element in found.elements)
    assert any("need 2 scenes" in note for note in found.notes)


def test_a_reader_may_lack_an_effect_or_all_of_them(ferry, plant, sample):
    funny = plant(effect_humour=0.9)
    assert "pervasive humour" in names(funny)
    without = names(replace(funny, scenes=funny.scenes.drop(columns="effect_humour")))
    assert without
    assert not [e for e in without.values() if "effect_humour" in e.rule]
    found = find_elements(analyze_states(sample.parent / "faces.csv"))
    assert found.elements == ()
    assert "no scene effects" in found.notes[0]


def test_another_space_keeps_the_effects_but_not_the_shapes(sample):
    found = find_elements(analyze(Story.from_file(sample), states="emotion"))
    assert found.elements
    assert not [e for e in found.elements if re.search(r"suspense|pivot|state_", e.rule)]


def test_an_ontology_of_ones_own(plant, tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(
        '[mood]\n"larks" = { meaning = "Fun.", rule = "mean(effect_humour) > 90" }\n'
        '"gloom" = { meaning = "No fun.", rule = "mean(effect_humour) < 10" }\n',
        encoding="utf-16",
    )
    (element,) = find_elements(plant(effect_humour=0.95), ontology=path).elements
    assert (element.name, element.dimension) == ("larks", "mood")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('x = { meaning = "", rule = "mean(suspense) >= lots" }', "needs conditions like"),
        ('x = { meaning = "", rule = "most(suspense) > 50" }', "not measured"),
        ('x = { meaning = "", rule = "mean(effect_humor) > 50" }', "not measured"),
        ('x = { rule = "mean(suspense) > 50" }', "takes a meaning"),
        ("x = 3", "not a .dimension"),
        ("x = ", "not an ontology"),
        ("", "at least one element"),
    ],
)
def test_a_bad_ontology_is_refused(tmp_path, line, message):
    (tmp_path / "bad.toml").write_text(f"[mood]\n{line}\n")
    with pytest.raises(InputError, match=message):
        load_ontology(tmp_path / "bad.toml")


def test_the_command_prints_the_same_elements(cli, ferry, tmp_path):
    replace(ferry, title="[red]\x1b[2JFerry").save(tmp_path / "ferry.json")
    expected = find_elements(ferry).elements
    printed = json.loads(cli("effects", tmp_path / "ferry.json", "--json").stdout)
    assert [each["name"] for each in printed["elements"]] == [each.name for each in expected]
    screen = cli("effects", tmp_path / "ferry.json").stdout
    assert screen.startswith("[red][2JFerry")
    assert all(each.name in screen for each in expected)
