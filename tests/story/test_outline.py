import json

from tests.story.books import HEADINGS, TEXTS, text


def test_json_from_standard_input(cli):
    done = cli("outline", "-", "--json", "--scene-words", 27, input="For Ana\n\n" + text())
    outline = json.loads(done.stdout)
    assert [(c["title"], c["words"], c["scenes"]) for c in outline["chapters"]] == [
        (heading, len(body.split()), 2) for heading, body in zip(HEADINGS, TEXTS, strict=True)
    ]
    assert outline["left_out"] == [{"kind": "dedication", "words": 2, "opening": "For Ana"}]


def test_markup_and_escape_codes_stay_text(cli):
    done = cli("outline", "-", "--chapter-pattern", "@", input="@ [red]One\x1b[2J\n\nShe turned to")
    assert "@ [red]One" in done.stdout
    assert "\x1b" not in done.stdout
    assert "[2J" not in done.stdout
    assert "stops mid-sentence" in done.stdout


def test_bad_input_gets_one_message(cli, tmp_path):
    done = cli("outline", tmp_path / "gone.docx")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert "gone.docx does not exist" in done.stderr
