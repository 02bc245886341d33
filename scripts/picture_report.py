"""Take docs/report.png: the sample story's findings beside its charts, in the system's Chromium."""

import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

import suspense

ROOT = Path(__file__).parent.parent
WIDTH, HEIGHT = 860, 1220


def main() -> None:
    analysis = suspense.analyze(suspense.Story.from_file(ROOT / "examples" / "the-night-ferry.md"))
    picture = Image.new("RGB", (2 * WIDTH, HEIGHT))
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        report = Path(folder) / "report.html"
        suspense.save_html(analysis, report)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT})
        page.set_default_timeout(0)
        page.goto(report.as_uri())
        page.locator(".plot.suspense").hover()
        for side, top in enumerate(("h1", "#view")):
            page.eval_on_selector("#charts", "charts => charts.scrollIntoView()")
            page.eval_on_selector(top, "top => scrollBy(0, top.getBoundingClientRect().y - 10)")
            picture.paste(Image.open(io.BytesIO(page.screenshot())), (side * WIDTH, 0))
    picture.save(ROOT / "docs" / "report.png", optimize=True)


if __name__ == "__main__":
    main()
