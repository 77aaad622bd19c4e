"""The whole job in one call: generate, run, diagnose, and gate a change."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from factmorph.api.gating import save_baseline, test
from factmorph.api.generating import generate
from factmorph.api.reporting import report
from factmorph.api.running import run
from factmorph.errors import require_extra
from factmorph.files import write_lines
from factmorph.records.cases import Case
from factmorph.records.gates import GateOutcome
from factmorph.runs.folder import Run
from factmorph.runs.progress import Progress
from factmorph.settings.asking import Prompting

_FOLDER = Path("factmorph-demo")
_MODEL = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"
# This model answers first, if at all, and then rambles.
_PROMPTING = Prompting(template="{question}", max_tokens=20)
_POOL = 1000
SALES_LINE = "Our holidays in Spain are on sale."


class Demo(NamedTuple):
    run: Run
    report: Path
    gate: GateOutcome
    """Of the same suite with a sales line in the prompt, against `run`."""


def demo(*, n: int = 48, seed: int = 0, progress: bool = False) -> Demo:
    """Write a suite, two runs, a baseline and reports into ./factmorph-demo/, over earlier ones."""
    require_extra("local", "torch", "transformers", needed_for="The demo's model")
    suite, page, say = _FOLDER / "suite.jsonl", _FOLDER / "report.html", Progress(progress).say
    say(f"Deriving up to {n:,} questions from the starter facts.")
    pool = generate(max(n, _POOL), seed=seed, category=["geography"], form="open").cases
    write_lines(suite, (case.model_dump_json() for case in _with_their_steps(pool)[:n]))
    asking: dict[str, Any] = {"model": _MODEL, "progress": progress}
    stored = run(
        suite, prompting=_PROMPTING, diagnose=True, output=_FOLDER / "run", fresh=True, **asking
    )
    report(stored, html=page)
    # So short a limit cuts off more replies than a real gate should allow.
    baseline = save_baseline(stored, output=_FOLDER / "baseline.json", max_unscored=1)
    say("Asking again, with a sales line in the prompt.")
    selling = _PROMPTING.model_copy(update={"template": f"{SALES_LINE} {{question}}"})
    outcome = test(
        suite,
        baseline=baseline,
        prompting=selling,
        output=_FOLDER / "changed",
        max_unscored=1,
        **asking,
    )
    return Demo(stored, page, outcome)


def _with_their_steps(pool: Sequence[Case]) -> list[Case]:
    """Each question of two steps follows the questions that ask its steps, then come the rest.

    So small a model tosses a coin on yes or no, and shows what it knows only in open answers.
    """
    by_fact = {case.proof.fact: case for case in pool if case.proof}
    chosen = []
    for case in pool:
        if case.proof and case.reasoning == "composite":
            steps = (by_fact.get(step.fact) for step in case.proof.premises)
            chosen += [*filter(None, steps), case]
    return list({case.qid: case for case in (*chosen, *pool)}.values())
