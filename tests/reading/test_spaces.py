import pytest

from suspense import InputError, StateSpace, load_space
from suspense.reading.spaces import PLOT

FRENCH = """calm = "calme"
turning = ["révélation"]
[states]
calme = "rien n’est en jeu"
"révélation" = { description = "une vérité cachée éclate", words = ["secret", "aveu"] }
[prompt]
state = "Cette scène en un mot :"
"""


def test_built_in_spaces_go_by_name():
    assert load_space("Plot") is PLOT
    with pytest.raises(InputError, match="plot, emotion or a TOML file"):
        load_space("mood")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_file_gives_the_same_space_however_it_was_saved(tmp_path, encoding, newline):
    path = tmp_path / "intrigue.toml"
    path.write_text(FRENCH, encoding=encoding, newline=newline)
    assert load_space(path).to_dict() == {
        "name": "intrigue",
        "states": ["calme", "révélation"],
        "turning": ["révélation"],
        "calm": "calme",
        "descriptions": {"calme": "rien n’est en jeu", "révélation": "une vérité cachée éclate"},
        "words": {"révélation": ["secret", "aveu"]},
        "prompt": {"state": "Cette scène en un mot :"},
    }


def test_the_examples_load_and_survive_saving(sample):
    spaces = [load_space(path) for path in sample.parent.glob("*.toml")]
    assert spaces
    for space in spaces:
        assert StateSpace.from_dict(space.to_dict()).to_dict() == space.to_dict()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", r"no \[states\] table"),
        ('[states]\nfear = "dread"', "two or more states"),
        ("[states]\nfear = “dread”", "straight quotes"),
        ('[states]\na = "x"\na = "y"\n', "line 3"),
        ('[states]\na = "x"\nA = "y"', "'A' twice"),
        ('[states]\na = "x"\nb = 3', "description of 'b'"),
        ('[states]\na = "x"\nb = ""', "description of 'b'"),
        ('[states]\na = "x"\nb = { description = "y", word = "z" }', "'word' in the state 'b'"),
        ('[states]\na = "x"\nb = "y"\ncalm = "a"', r"Move it above \[states\]"),
        ('[states]\na = "x"\nb = "y"\nturning = ["a"]', r"Move it above \[states\]"),
        ('turning = ["c"]\n[states]\na = "x"\nb = "y"', "'c', which is not a state"),
        ('quiet = "a"\n[states]\na = "x"\nb = "y"', "'quiet'"),
        ('states = ["a", "b"]', "to be a table"),
        ('name = "plot"\n[states]\na = "x"\nb = "y"', "built-in plot space"),
    ],
)
def test_a_bad_file_gets_its_cause(tmp_path, content, cause):
    path = tmp_path / "mine.toml"
    path.write_text(content, encoding="utf-8")
    with pytest.raises(InputError, match=cause):
        load_space(path)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.toml does not exist"):
        load_space(tmp_path / "gone.toml")
