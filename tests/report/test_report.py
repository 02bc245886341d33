"""The report, in a browser."""
# ruff: noqa: F811 (pytest finds the imported fixture by its name)

import re

import numpy as np
import pandas as pd
import pypdfium2
import pytest

import suspense
from tests.browser import visit  # noqa: F401

CHARTS = ["suspense", "romance", "stream", "heartbeat", "endings", "path"]


@pytest.fixture
def report(visit, tmp_path):
    """Opens a report, and afterwards checks that it was silent and asked for nothing."""
    pages = []

    def open_report(analysis, share=False, **options):
        path = tmp_path / "report.html"
        suspense.save_html(analysis, path, share=share)
        pages.append(visit(path, offline=True, **options))
        return pages[-1]

    yield open_report
    for page in pages:
        assert page.errors == []
        assert page.requests == [(tmp_path / "report.html").as_uri()]


def drawn(page):
    return page.eval_on_selector_all(
        ".plot:has(svg .trace path)", "plots => plots.map(plot => plot.dataset.chart)"
    )


def passage(page):
    return "\n".join(page.locator("#passage[open] #passage-text p").all_text_contents())


def click_dot(page, chart, dot, trace=1):
    """With the mouse, where the charting library drew it."""
    mark = page.locator(f".{chart} .trace:nth-child({trace}) .point").nth(dot)
    page.locator(f".plot.{chart}").scroll_into_view_if_needed()
    box = mark.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def test_findings_come_first_and_the_charts_show_the_analysis(report, ferry):
    page = report(ferry)
    assert "holds the whole manuscript" in page.locator("main p").first.inner_text()
    assert page.locator("h2").all_inner_texts()[:2] == ["Findings", "Charts"]
    for key, section in suspense.assess(ferry).sections.items():
        said = page.locator(f"#{key}").text_content()
        assert section.note in said
        for moment in section.moments:
            assert all(part in said for part in (moment.place, moment.claim, moment.quotation))
    assert drawn(page) == CHARTS
    assert page.locator(".how").count() == len(CHARTS)
    for chart, values in {
        "suspense": ferry.scenes["suspense"],
        "romance": ferry.effects["longing"],
        "heartbeat": ferry.scenes["pivot"],
    }.items():
        shown = page.eval_on_selector(f".{chart} .chart", "chart => chart.data[0].y")
        np.testing.assert_allclose(np.array(shown, float), values, atol=1e-4)
    assert "SmolLM2" in page.locator("#reader").inner_text()
    elements = suspense.find_elements(ferry).elements
    assert page.locator("#elements b").all_text_contents() == [each.name for each in elements]
    first = next(each for each in elements if each.scene is not None)
    for section, scene in (("ending", len(ferry.scenes) - 1), ("elements", first.scene)):
        page.locator(f"#{section} a").first.click()
        assert passage(page) == ferry.scenes["text"][scene]
        page.keyboard.press("Escape")


def test_clicking_a_point_opens_its_passage_and_leads_into_the_manuscript(report, ferry):
    page, texts = report(ferry), ferry.scenes["text"]
    for chart, dot, trace, scene in (
        ("suspense", 13, 1, 13),
        ("endings", 1, 2, ferry.chapters["ending_scene"][1]),
        ("path", 4, 1, ferry.windows["scene"][4]),
    ):
        click_dot(page, chart, dot, trace)
        assert passage(page) == texts[scene]
        page.click("#passage-close")
    page.select_option("#view", "2")
    click_dot(page, "suspense", 9)
    assert passage(page) == texts[9]
    page.click("#passage-read")
    assert page.locator("#scene-9").is_visible()
    assert page.evaluate("document.activeElement.id") == "scene-9"

    page.check("#unfold")
    assert " ".join(page.locator("#manuscript p:not([class])").all_text_contents()).split() == (
        " ".join(texts).split()
    )
    widths = page.eval_on_selector_all(
        ".scene", "all => all.map(one => parseFloat(getComputedStyle(one, '::before').width))"
    )
    by_suspense = np.array(widths)[np.argsort(ferry.scenes["suspense"])]
    assert (np.diff(by_suspense) >= 0).all()
    assert by_suspense[-1] > by_suspense[0]


def test_the_keyboard_moves_one_cursor_through_every_chart(report, ferry):
    page = report(ferry)
    page.focus("#view")
    for key in ("Tab", "End", "ArrowLeft", "ArrowLeft"):
        page.keyboard.press(key)
    scene = len(ferry.scenes) - 3
    said = page.get_attribute(".plot.suspense", "aria-valuetext")
    assert f"{round(ferry.scenes['suspense'][scene], 4):.2f} bits" in said
    dot = page.locator(".suspense .point").nth(scene).bounding_box()
    for chart in CHARTS[:-1]:
        cursor = page.locator(f".{chart} .cursor").bounding_box()
        assert cursor["x"] == pytest.approx(dot["x"] + dot["width"] / 2, abs=1.5)
    for key in ("Enter", "ArrowRight"):
        page.keyboard.press(key)
    assert passage(page) == ferry.scenes["text"][scene + 1]
    page.keyboard.press("Escape")
    assert page.evaluate("document.activeElement.dataset.chart") == "suspense"


def test_it_fits_a_dark_phone_and_prints_light(report, ferry):
    page = report(ferry, color_scheme="dark", viewport={"width": 320, "height": 640})
    page.check("#unfold")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert max(map(int, re.findall(r"\d+", colour))) < 50
    page.uncheck("#unfold")

    page.set_viewport_size({"width": 1400, "height": 900})
    page.evaluate(
        """() => addEventListener("beforeprint", () => {
          const chart = document.querySelector(".chart");
          window.seen = [chart.layout.width, chart.data[0].line.color];
        })"""
    )
    sheets = pypdfium2.PdfDocument(page.pdf(format="A4"))
    text = " ".join(sheet.get_textpage().get_text_range() for sheet in sheets)
    assert all(words in text for words in ("The climax", "The state stream", "bits", "Start"))
    assert "Open every chapter" not in text
    assert page.evaluate("seen") == [630, "#0068a3"], "narrow, and in the light theme's blue"
    assert np.median(sheets[0].render(scale=0.2).to_numpy()) > 240


def test_a_copy_to_share_holds_little_of_the_text(report, ferry):
    def runs(text):
        words = re.findall(r"[a-z]+", re.sub(r"&#?\w+;", " ", text.lower()))
        return {tuple(words[at : at + 4]) for at in range(len(words) - 3)}

    story = runs(" ".join(ferry.scenes["text"]))
    whole, shared = (suspense.html_report(ferry, share=share) for share in (False, True))
    assert len(story & runs(whole)) > 0.9 * len(story)
    assert 0 < len(story & runs(shared)) < 0.1 * len(story)
    page = report(ferry, share=True)
    assert "not the manuscript" in page.inner_text("#holds")
    assert drawn(page) == CHARTS
    click_dot(page, "suspense", 1)
    assert page.locator("#passage-absent").is_visible()


def test_markup_stays_text_and_no_path_is_shown(report, hostile):
    page = report(hostile)
    assert page.inner_text("h1") == hostile.title
    assert page.title().startswith(hostile.title)
    assert page.locator(".suspense .xtick").all_text_contents() == ["1 <b>a</b>"] * 5
    for scene in range(3):
        click_dot(page, "suspense", scene)
        assert passage(page) == hostile.scenes["text"][scene]
        page.keyboard.press("Escape")
    assert page.locator("img").count() == 0
    assert "No norms match" in page.inner_text("#findings")
    assert "/home/ann" not in page.content()


def test_the_policy_stops_a_script_that_gets_into_the_page(visit, tmp_path, ferry):
    path = tmp_path / "altered.html"
    altered = suspense.html_report(ferry).replace("<h1>", "<script>window.ran=1</script><h1>", 1)
    path.write_text(altered, encoding="utf-8")
    page = visit(path)
    assert page.evaluate("window.ran") is None
    assert "Content Security Policy" in page.errors[0]


def test_one_scene_in_the_emotion_space(report):
    story = suspense.Story.from_text("The door opened, and she knew that they had found her.")
    page = report(suspense.analyze(story, states="emotion"))
    assert {"suspense", "stream"} <= set(drawn(page))
    assert "fear" in page.inner_text("#charts")
    click_dot(page, "suspense", 0)
    assert passage(page) == story.scenes[0].text


def test_a_long_table_of_states_is_smoothed_and_has_no_text(report):
    shares = np.random.default_rng(0).dirichlet(np.ones(3), 400)
    table = pd.DataFrame(shares, columns=["calm", "angry", "glad"])
    analysis = suspense.analyze_states(table, smoothing=1)
    page = report(analysis)
    assert "no story text" in page.inner_text("#holds")
    assert drawn(page) == ["suspense", "stream", "heartbeat", "endings"]
    assert page.locator("#manuscript").count() == 0
    width = int(re.search(r"averages (\d+)", page.inner_text("#how-suspense"))[1])
    expected = analysis.scenes["suspense"].rolling(width, center=True, min_periods=1).mean()
    shown = page.eval_on_selector(".suspense .chart", "chart => chart.data[1].y")
    np.testing.assert_allclose(shown, expected, atol=1e-4)
