"""How quick the preview's page is with all 1,000 notes of MEDDOCAN, in headless Chromium."""

import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, sync_playwright

import deid_audit as da
from benchmarks.real_counts import data_folder
from deid_audit.core import Corpus
from deid_audit.formats import read_notes

RUNS = 5
_SET = """const field = document.querySelector({0!r}); field.value = {1!r};
    field.dispatchEvent(new Event("input", {{bubbles: true}}))"""
ACTIONS = {
    "filter by group": _SET.format("select.group", "0"),
    "clear the filters": 'document.getElementById("clear").click()',
    "first search": _SET.format("#search", "hospital"),
    "later search": _SET.format("#search", "madre"),
    "next leak": 'document.getElementById("next").click()',
    "next note": 'document.dispatchEvent(new KeyboardEvent("keydown", {key: "j"}))',
}
# A timer set in an animation frame fires once that frame is drawn.
_UNTIL_DRAWN = """async () => {{ const start = {start}; {action};
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - start; }}"""


def write_page(path: Path) -> None:
    start = time.process_time()
    folders = (data_folder() / "meddocan" / split for split in ("train", "dev", "test"))
    corpus = Corpus([note for folder in folders for note in read_notes(folder)])
    # `rules` leaks a lot, which gives the page the most to do.
    da.preview(corpus, "rules", path, sex_m="female")
    print(
        f"{len(corpus):,} notes, "
        f"{path.stat().st_size / 1e6:.1f} MB, made in {time.process_time() - start:.1f} s of CPU"
    )


def measured(browser: Browser, path: Path) -> Iterator[tuple[str, float, float]]:
    """Milliseconds until each action is drawn: by the clock, and in the page's CPU time."""
    page = browser.new_page(offline=True)
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    page.goto(path.as_uri())
    spent = 0.0
    for name, action in {"open": "", **ACTIONS}.items():
        start = "performance.now()" if action else 0
        wall = page.evaluate(_UNTIL_DRAWN.format(start=start, action=action))
        metrics = session.send("Performance.getMetrics")["metrics"]
        total = 1000 * next(each["value"] for each in metrics if each["name"] == "TaskDuration")
        yield name, wall, total - spent
        spent = total
    page.close()


def main() -> None:
    program = shutil.which("chromium") or sys.exit("needs chromium on the PATH")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        write_page(path := Path(folder, "preview.html"))
        browser = playwright.chromium.launch(executable_path=program)
        runs = [list(measured(browser, path)) for _ in range(RUNS)]
    for alike in zip(*runs, strict=True):
        names, wall, cpu = zip(*alike, strict=True)
        print(f"{names[0]}: {median(wall):.0f} ms, {median(cpu):.0f} ms of CPU (medians of {RUNS})")


if __name__ == "__main__":
    main()
