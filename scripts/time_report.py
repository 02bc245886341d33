"""Time a book's report: writing it, and opening it in the system's Chromium.

    python scripts/time_report.py BOOK

BOOK is a manuscript or a saved analysis. CPU is that of the page's whole process.
"""

import argparse
import shutil
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

import suspense
from suspense.cli.options import analysis_of

RUNS = 3
# Milliseconds from navigation: to the first text on screen, and to the frame after the last chart.
TIMES = """async () => {
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const [text] = performance.getEntriesByName("first-contentful-paint");
  if (document.querySelector(".plot:not(:has(svg .trace))")) throw Error("A chart is missing.");
  return [text?.startTime ?? performance.now(), performance.now()];
}"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("book", type=Path)
    parser.add_argument("--browser", default=shutil.which("chromium"))
    given = parser.parse_args()
    book = analysis_of(given.book, suspense.Settings())
    line = suspense.analyze(suspense.Story.from_text("The door opened, and there he stood."))
    print("    words  write (s)  size (MB)  findings (s)  charts (s)  CPU (s)")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        report = Path(folder) / "report.html"
        suspense.save_html(line, report)  # loads the libraries
        for analysis in (line, book):
            start = time.perf_counter()
            suspense.save_html(analysis, report)
            written, runs = time.perf_counter() - start, []
            for _ in range(RUNS):
                # A new browser each time, so that it has compiled and cached nothing.
                with playwright.chromium.launch(executable_path=given.browser) as browser:
                    page = browser.new_page()
                    tools = page.context.new_cdp_session(page)
                    tools.send("Performance.enable", {"timeDomain": "threadTicks"})
                    page.goto(report.as_uri(), timeout=0)
                    times = page.evaluate(TIMES)
                    metrics = tools.send("Performance.getMetrics")["metrics"]
                    used = next(each["value"] for each in metrics if each["name"] == "ProcessTime")
                    runs.append([*times, 1000 * used])
            text, charts, cpu = (median(times) / 1000 for times in zip(*runs, strict=True))
            words, size = analysis.summary["words"], report.stat().st_size / 1e6
            print(f"{words:9,} {written:10.2f} {size:10.1f} {text:13.2f} {charts:11.2f} {cpu:8.2f}")


if __name__ == "__main__":
    main()
