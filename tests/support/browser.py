"""Headless Chromium, for tests of pages. `open_page` is the fixture that they use."""

import shutil
from dataclasses import dataclass, field
from typing import Any

import pytest

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "chrome")


@dataclass
class Opened:
    """A Playwright page, and what it did that an offline page must not."""

    page: Any
    # Console errors and warnings, uncaught exceptions and dialogs.
    errors: list[str] = field(default_factory=list)
    # Every address asked for, but for the page's own and `data:` ones.
    requests: list[str] = field(default_factory=list)


@pytest.fixture(scope="module")
def chromium():
    """Not kept for the session: Playwright's event loop would be in other tests' way."""
    api = pytest.importorskip("playwright.sync_api", reason="needs playwright, of the dev extra")
    program = next(filter(None, map(shutil.which, _PROGRAMS)), None)
    if program is None:
        pytest.skip(f"needs a browser on the PATH: one of {', '.join(_PROGRAMS)}")
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@pytest.fixture
def open_page(chromium):
    """Opens a file, with the network off."""
    context = chromium.new_context(offline=True, viewport={"width": 1280, "height": 900})

    def open_file(path):
        opened, address = Opened(context.new_page()), path.resolve().as_uri()

        def on_console(line):
            if line.type in ("error", "warning"):
                opened.errors.append(line.text)

        def on_dialog(dialog):
            opened.errors.append(f"dialog: {dialog.message}")
            dialog.dismiss()

        def on_request(request):
            if request.url != address and not request.url.startswith("data:"):
                opened.requests.append(request.url)

        opened.page.on("console", on_console)
        opened.page.on("pageerror", lambda error: opened.errors.append(str(error)))
        opened.page.on("dialog", on_dialog)
        opened.page.on("request", on_request)
        opened.page.goto(address)
        return opened

    yield open_file
    context.close()
