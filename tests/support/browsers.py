"""Chromium and Firefox, if they are on the path. With `QUESTGYM_NEEDS_BROWSERS` set, they must be."""

import os
import shutil

import pytest

PROGRAMS = {"chromium": ["chromium", "chromium-browser", "google-chrome"], "firefox": ["firefox-esr", "firefox"]}
OPTIONS = {"chromium": {"args": ["--disable-gpu", "--disable-quic"]}, "firefox": {"channel": "moz-firefox"}}
PHONE = {"width": 390, "height": 740}
only_in_chromium = pytest.mark.parametrize("browser", ["chromium"], indirect=True)


@pytest.fixture(scope="module", params=PROGRAMS)
def browser(request):
    from playwright.sync_api import sync_playwright

    if not (program := next(filter(None, map(shutil.which, PROGRAMS[request.param])), None)):
        (pytest.fail if os.environ.get("QUESTGYM_NEEDS_BROWSERS") else pytest.skip)(f"there is no {request.param}")
    with sync_playwright() as driver:
        yield getattr(driver, request.param).launch(executable_path=program, **OPTIONS[request.param])


@pytest.fixture
def visit(browser, tmp_path):
    """Opens some HTML. The test fails if that logs anything, raises, or asks for any other file."""
    faults, contexts = [], []

    def open_page(html, link="", **options):
        (path := tmp_path / "page.html").write_text(html, encoding="utf-8")
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda fault: faults.append(str(fault)))
        page.on(
            "request", lambda request: request.url.startswith((path.as_uri(), "data:")) or faults.append(request.url)
        )
        page.goto(path.as_uri() + link)
        page.wait_for_function("!document.querySelector('questgym-player:not([ready])')")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
