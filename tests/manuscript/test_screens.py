import json
import re
from dataclasses import replace

import pandas as pd
import pytest
from rich.cells import cell_len
from typer.testing import CliRunner

from suspense import Story, analyze, analyze_states, assess, diff, find_cuts
from suspense.cli import build_app
from suspense.report.cuts import show_cuts
from suspense.report.diff import show_diff
from suspense.report.terminal import show_findings
from suspense.story import Chapter
from tests.manuscript import toys

HOSTILE = "[bold]x[/bold] \x1b[2J :smile: 長い"


@pytest.fixture
def shown(capsys, monkeypatch):
    def run(show, result, width=80, **options):
        monkeypatch.setenv("COLUMNS", str(width))
        show(result, **options)
        screen = capsys.readouterr().out
        assert max(map(cell_len, screen.splitlines())) <= width
        assert not re.search(r"\b(nan|None)\b|\x1b", screen)
        return screen

    return run


def flat(screen):
    return " ".join(screen.split())


def command(*arguments):
    result = CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


@pytest.mark.parametrize("width", [60, 200])
def test_the_screen_holds_what_a_writer_needs(shown, norms, width):
    findings = assess(toys.analysis("plain calm tense", "plain secret calm", "calm"), norms=norms)
    screen = shown(show_findings, findings, width)
    assert re.search(r"1  Chapter 1  . \d\d%  open", screen)
    assert "▲1" in screen
    for part in (
        findings.twists[0].claim,
        findings.twists[0].quotation,
        "Speed",
        "toy reader",
        "6 books",
    ):
        assert part in flat(screen)


@pytest.mark.parametrize("width", [60, 200])
def test_130_chapters_all_show_and_stay_compact(shown, norms, width):
    findings = assess(toys.analysis(*["calm", "plain tense"] * 65), norms=norms)
    screen = shown(show_findings, findings, width)
    assert len(re.findall(r"[▁-█] +\d+%", screen)) == 130
    assert len(screen.splitlines()) < 90
    assert "130  Chapter 130" in shown(show_findings, findings, width, full=True)


def test_one_scene_says_what_it_cannot_give(shown):
    screen = flat(shown(show_findings, assess(toys.analysis("calm")), 60))
    assert "1 scene" in screen
    assert "A twist needs two scenes" in screen
    assert "Speed needs 2 windows" in screen


@pytest.mark.parametrize("full", [False, True])
def test_a_table_of_states_has_no_text_or_path(shown, full):
    table = pd.DataFrame({"joy": [0.9] * 15 + [0.1] * 15, "fear": [0.1] * 15 + [0.9] * 15})
    screen = flat(shown(show_findings, assess(analyze_states(table)), full=full))
    assert "Expected joy; fear came" in screen
    assert "Speed" not in screen
    assert " words" not in screen


def test_text_stays_text_on_every_screen(shown):
    texts = (toys.prose("calm calm", 1), toys.prose("calm tense", 2))
    story = Story(HOSTILE, tuple(Chapter(HOSTILE, f"{text} {HOSTILE}.") for text in texts))
    screens = (
        shown(show_findings, assess(analyze(story, toys.SETTINGS)), 60, full=True),
        shown(
            show_diff, diff(story, replace(story, chapters=story.chapters[::-1]), toys.SETTINGS), 60
        ),
        shown(show_cuts, find_cuts(story, toys.SETTINGS, episodes=2), 60),
    )
    for screen in screens:
        assert flat(screen).count("[bold]x[/bold] [2J :smile:") >= 2


def test_the_diff_screen(shown, norms):
    old, new = toys.story("calm calm", "plain calm"), toys.story("calm calm", "plain tense")
    screen = flat(shown(show_diff, diff(old, new, toys.SETTINGS, norms=norms)))
    assert re.search(r"Cliffhanger \d\.\d\d → \d\.\d\d ▲ rose closed → open", screen)
    assert "Chapter 1" not in screen
    assert "same text" in shown(show_diff, diff(old, old, toys.SETTINGS, norms=norms))


def test_json_carries_findings_and_percentiles(sample):
    result = json.loads(command("analyze", sample, "--json", "--genre", "mystery"))
    best = result["findings"]["strongest_endings"]["moments"][0]
    assert best["rank"]["phrase"].endswith("mystery chapter endings")
    assert (
        best["rank"]["percentile"] == result["chapters"][best["chapter"]]["cliffhanger_percentile"]
    )
    assert result["norms"]["genre"] == "mystery"
    assert 0 <= result["percentiles"]["speed"]["percentile"] <= 100
    assert 0 <= result["scenes"][1]["percentiles"]["reversal"] <= 100


def test_own_norms_from_the_command_line(ferry, sample, tmp_path):
    (tmp_path / "books").mkdir()
    for number, chapter in enumerate(ferry.chapters):
        (tmp_path / "books" / f"{number}.txt").write_text(chapter.text, encoding="utf-8")
    command("norms", "build", tmp_path / "books", "-o", tmp_path / "mine.json", "--name", "tales")
    assert "5 tales" in command("norms", "show", tmp_path / "mine.json")
    assert "of 5 books" in command("analyze", sample, "--norms", tmp_path / "mine.json")
    assert "mystery" in command("norms")
    assert (
        len(json.loads(command("cuts", sample, "--episodes", 4, "--json"))["even"]["episodes"]) == 4
    )


def test_cached_drafts_are_compared_without_torch(cli, sample, ferry_analysis):
    result = cli("diff", sample, sample, "--json", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert {each["status"] for each in json.loads(result.stdout)["chapters"]} == {"unchanged"}
    assert re.search(r"\| +numpy$", result.stderr, re.MULTILINE)
    assert not re.search(r"\| +torch$", result.stderr, re.MULTILINE)
