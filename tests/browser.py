"""A real Chromium for the tests of pages: `from browser import chromium, page` in a conftest."""

import shutil

import pytest


@pytest.fixture(scope="module")
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@pytest.fixture
def page(chromium):
    """A fresh tab. The test fails if the page raises, logs an error or opens a dialog."""
    tab = chromium.new_page(viewport={"width": 1400, "height": 900})
    tab.set_default_timeout(10_000)
    faults = []
    tab.on("pageerror", faults.append)
    tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    tab.on("console", lambda line: line.type == "error" and faults.append(line.text))
    yield tab
    tab.close()
    assert not faults, faults
