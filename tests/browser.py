"""A headless Chromium for tests: `from tests.browser import visit`, then ask for `visit`."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")


@pytest.fixture(scope="module")
def visit():
    """`visit(path or address, **context options)` gives a Playwright page.

    `page.requests` lists what it asked for, and `page.errors` its script and policy errors.
    """
    program = next(filter(None, map(shutil.which, _NAMES)), None)
    if program is None:
        pytest.skip("there is no Chromium or Chrome on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)

        def open_page(target, **options):
            for earlier in browser.contexts:
                earlier.close()
            page = browser.new_context(**options).new_page()
            page.set_default_timeout(120_000)
            page.requests, page.errors = [], []
            page.on("request", lambda request: page.requests.append(request.url))
            page.on("pageerror", lambda error: page.errors.append(str(error)))
            page.on("console", lambda line: line.type == "error" and page.errors.append(line.text))
            page.goto(target.as_uri() if isinstance(target, Path) else target)
            return page

        yield open_page
        browser.close()
