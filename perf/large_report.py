"""How long the HTML report of a large run takes to write, open, filter and unfold.

python -m perf.large_report SUITE
"""

import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from playwright.sync_api import sync_playwright

from factmorph.api import reporting, running
from perf.goals import Figure, conclude

ROUNDS = 5
# Timed in the page, up to the frame after the one that draws the change.
UNTIL_DRAWN = """async () => {
    const start = performance.now();
    ACTION;
    await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
    return (performance.now() - start) / 1000;
}"""
ACTIONS = {
    "search": "filters.search.value = 'the'; filters.dispatchEvent(new Event('input'))",
    "open a failure": "list.querySelector('summary').click()",
}


def agree_at_length(prompt: str) -> str:
    return "Yes. " + "That is what the sources that I remember say about it. " * 4


def seconds(work: Callable[[], object]) -> float:
    start = perf_counter()
    work()
    return perf_counter() - start


def main(suite: str, folder: Path) -> None:
    run = running.run(suite, model=agree_at_length, output=folder / "run")
    file = folder / "report.html"
    times: dict[str, list[float]] = {}
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for _ in range(ROUNDS):
            measured = {
                "only read the run": seconds(lambda: sum(1 for _ in run.outcomes())),
                "write the page": seconds(lambda: reporting.report(run, html=file)),
                "load the page": seconds(lambda: page.goto(file.as_uri())),
            }
            for name, action in ACTIONS.items():
                measured[name] = page.evaluate(UNTIL_DRAWN.replace("ACTION", action))
            for name, value in measured.items():
                times.setdefault(name, []).append(value)
    print(f"{run.summary.cases:,} cases, {file.stat().st_size / 1e6:.1f} MB, median of {ROUNDS}")
    conclude(*(Figure(f"{name}, seconds", median(values)) for name, values in times.items()))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
