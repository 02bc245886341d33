import pypdfium2
import pytest
from lxml import etree
from PIL import Image

import suspense


def test_the_figure_is_saved_in_each_format(ferry, tmp_path):
    for name in ("curve.PNG", "curve.pdf"):
        suspense.save_plot(ferry, tmp_path / name)
    with Image.open(tmp_path / "curve.PNG") as picture:
        assert (picture.format, picture.width) == ("PNG", 2000)
    text = pypdfium2.PdfDocument(tmp_path / "curve.pdf")[0].get_textpage().get_text_range()
    assert all(words in text for words in (ferry.title, "Suspense (bits)", "Romantic", "Chapter"))


def test_a_title_stays_literal(hostile, tmp_path):
    suspense.save_plot(hostile, tmp_path / "curve.svg")
    assert hostile.title in etree.parse(tmp_path / "curve.svg").getroot().itertext()


def test_an_unknown_format_is_refused(ferry, tmp_path):
    with pytest.raises(suspense.InputError, match=r"\.png, \.svg or \.pdf"):
        suspense.save_plot(ferry, tmp_path / "curve.docx")
    assert list(tmp_path.iterdir()) == []


def test_a_saved_analysis_renders_again_without_the_model(cli, ferry, tmp_path):
    saved, page, figure = (tmp_path / name for name in ("saved.json", "a.html", "a.svg"))
    ferry.save(saved)
    env = {"HF_HOME": str(tmp_path / "none"), "HF_HUB_OFFLINE": "1", "PYTHONPROFILEIMPORTTIME": "1"}
    done = cli("analyze", saved, "--html", page, "--share", "--plot", figure, env=env)
    assert done.returncode == 0
    assert " jinja2\n" in done.stderr
    assert " torch\n" not in done.stderr
    assert page.read_text(encoding="utf-8") == suspense.html_report(ferry, share=True)
    for output in (page, figure):
        assert tmp_path.name not in output.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--share"], "--html"), (["--plot", "a.gif"], ".png"), (["--html", "story.html"], "input")],
)
def test_outputs_are_checked_before_the_story_is_read(cli, tmp_path, options, cause):
    (tmp_path / "story.html").write_text("")
    done = cli("analyze", "story.html", *options, cwd=tmp_path)
    assert done.returncode == 2
    assert cause in done.stderr
