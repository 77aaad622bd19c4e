"""What the demo prints of its first run."""

from itertools import chain, zip_longest

from factmorph.reports.failures import failure_text
from factmorph.runs.folder import Outcome, Run

_SHOWN = 3
_CAUSES = ("missing_fact", "faulty_inference")


def hallucinations_text(run: Run) -> str:
    """A few about different facts, with different causes where the run has them."""
    wrong = [outcome for outcome in run.outcomes() if outcome[1].verdict == "hallucinated"]
    by_cause = ([x for x in wrong if _cause(x) == cause] for cause in _CAUSES)
    mixed = filter(None, chain(*zip_longest(*by_cause), wrong))
    by_fact: dict[object, Outcome] = {}
    for case, result in mixed:
        by_fact.setdefault(result.diagnosis.facts if result.diagnosis else case.qid, (case, result))
    shown = list(by_fact.values())[:_SHOWN]
    verdicts = run.summary.verdicts
    opening = (
        f"{run.summary.model} got {verdicts['correct']:,} of {run.summary.cases:,} questions "
        f"right,\nand hallucinated on {len(wrong):,}{'. For example:' if shown else '.'}"
    )
    return "\n\n".join([opening, *(failure_text(*outcome) for outcome in shown)])


def _cause(outcome: Outcome) -> str:
    diagnosis = outcome[1].diagnosis
    return diagnosis.cause if diagnosis else ""
