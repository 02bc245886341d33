import json

import pandas as pd
import pytest
from lxml import html
from markdown_it import MarkdownIt

from suspense import batch, compare
from suspense.report.leaderboard import comparison_markdown, comparison_page
from tests.browser import visit  # noqa: F401


def test_the_terminal_keeps_every_figure_at_any_width(contest, result, command):
    twin = result.mean("suspense", True)["value"]["twin"]
    for width in (60, 120):
        status, out, _ = command("compare", contest.folder, "--baseline", "Human", columns=width)
        assert status == 0 and "\x1b" not in out and "…" not in out
        assert max(map(len, out.splitlines())) <= width
        assert "=2–3" in out and f"{twin:.3f} ±" in out and "no overlap" in out


def test_the_gate_has_its_own_status_and_still_writes(contest, result, command, tmp_path, hostile):
    base = ("compare", contest.folder, "--baseline", "Human", "--json")
    assert command(*base, "--fail-if", "twin: suspense < 0")[0] == 0
    status, out, error = command(*base, "--fail-if", "suspense > 0.1", "--csv", tmp_path / "a.csv")
    assert status == 4 and "95% interval" in error and "\x1b" not in error
    assert json.loads(out) == json.loads(json.dumps(result.to_dict()))
    table = pd.read_csv(tmp_path / "a.csv").set_index("group")
    assert table.index[0] == "'" + hostile
    expected = result.against_baseline("pivot", True)["low"]["twin"]
    assert table["pivot_adjusted_difference_low"]["twin"] == pytest.approx(expected)


def test_the_run_is_never_overwritten(contest, command):
    status, _, error = command("compare", contest.folder, "--csv", contest.folder / "run.json")
    assert status == 2 and "is an input" in error


def test_markdown_keeps_names_as_text(result, hostile):
    page = html.fromstring(MarkdownIt().enable("table").render(comparison_markdown(result)))
    assert page.xpath("(//tbody)[1]/tr[1]/td[2]")[0].text_content() == hostile.replace("\x1b", "")
    assert not page.xpath("//img | //em")
    assert len(page.xpath("//table")) == 4 + len(result.measures)


def test_the_page_draws_every_group(result, visit, tmp_path):  # noqa: F811
    path = tmp_path / "board.html"
    path.write_text(comparison_page(result), encoding="utf-8")
    page = visit(path)
    assert page.locator("#curves .js-plotly-plot").count() == len(result.groups)
    page.select_option("#measure", "pivot")
    drawn = page.evaluate("document.getElementById('means').data[1].x")
    assert sorted(drawn) == pytest.approx(sorted(result.mean("pivot", False)["value"]))
    assert page.locator("img").count() == 0 and "<img src=x" in page.inner_text("#board")
    assert page.errors == [] and len(page.requests) == 1


def test_a_loop_of_alarms_read_by_the_real_model_is_not_ranked(sample, tmp_path):
    lines = [line for line in sample.read_text("utf-8").splitlines() if line[:1] not in "#"]
    prose = ["\n".join(lines[at : at + 4]) for at in range(0, 20, 4)]
    rows = [{"system": "writer", "text": text} for text in prose]
    alarm = "The killer was at the door. She screamed for help {} times. Blood was everywhere. "
    rows += [{"system": "alarms", "text": alarm.format(at + 2) * 8} for at in range(5)]
    groups = compare(batch(rows, tmp_path), min_stories=3).groups
    assert groups.index.tolist() == ["writer", "alarms"]
    assert groups.loc["alarms", ["looping", "withheld"]].tolist() == [5, "noise"]
