"""The whole job in one call: generate, run and report."""

from pathlib import Path
from typing import NamedTuple

from factmorph.api.generating import generate
from factmorph.api.reporting import report
from factmorph.api.running import run
from factmorph.errors import require_extra
from factmorph.runs.folder import Run
from factmorph.runs.progress import Progress
from factmorph.settings.asking import Prompting

_FOLDER = Path("factmorph-demo")
_MODEL = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"
# This model answers first, if at all, and then rambles.
_PROMPTING = Prompting(max_tokens=32)


class Demo(NamedTuple):
    run: Run
    report: Path


def demo(*, n: int = 120, seed: int = 0, progress: bool = False) -> Demo:
    """Write suite.jsonl, run/ and report.html into ./factmorph-demo/, over any earlier ones."""
    require_extra("local", "torch", "transformers", needed_for="The demo's model")
    suite, page = _FOLDER / "suite.jsonl", _FOLDER / "report.html"
    Progress(progress).say(f"Deriving up to {n:,} cases from the starter facts.")
    generate(n, seed=seed, output=suite)
    stored = run(
        suite,
        model=_MODEL,
        prompting=_PROMPTING,
        output=_FOLDER / "run",
        fresh=True,
        progress=progress,
    )
    report(stored, html=page)
    return Demo(stored, page)
