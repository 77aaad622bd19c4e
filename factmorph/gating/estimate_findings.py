"""A gate's limits on estimates in words and table rows. Each says that it is an estimate."""

from collections.abc import Iterator, Sequence

from factmorph.records.gates import CEILINGS, EstimateCheck, FlaggedNote, GateOutcome
from factmorph.reports.estimates import NAMES, TITLE, keyless_remarks
from factmorph.reports.figures import percent, rate_text

LIMITS_HEADER = (TITLE, "limit", "run (95% interval)", "")


def limit_rows(checks: Sequence[EstimateCheck]) -> list[tuple[str, ...]]:
    return [
        (
            NAMES[check.metric],
            f"{'max' if check.metric in CEILINGS else 'min'} {percent(check.limit)}",
            rate_text(check.figure),
            "ok" if check.met else "FAIL",
        )
        for check in checks
    ]


def misses(outcome: GateOutcome) -> Iterator[str]:
    for check in outcome.missed_estimates:
        name = f"The estimated {NAMES[check.metric]}"
        if check.figure and check.answered is not None:
            yield unanswered_text(name, check.answered)
        elif check.figure:
            side = "above" if check.metric in CEILINGS else "below"
            yield f"{name} is {percent(check.figure.value)}, {side} {percent(check.limit)}."
        else:
            yield f"{name} is unknown: the model declined every question."


def unanswered_text(name: str, answered: float) -> str:
    return f"{name} meets no limit, as only {percent(answered)} of the questions got an answer."


def caution(outcome: GateOutcome) -> str:
    """It ends the conclusion, which is all that many readers of a CI log see."""
    oracle = outcome.estimates.oracle if outcome.estimates else None
    relied_on = any(check.metric != "factscore" for check in outcome.estimate_limits)
    drifted = relied_on and oracle and oracle.changes
    return " The oracle is not calibrated for this run." if drifted else ""


def oracle_lines(outcome: GateOutcome) -> list[tuple[str, str]]:
    return keyless_remarks(outcome.estimates) if outcome.estimates else []


def flagged_heading(outcome: GateOutcome, shown: int) -> str:
    total = outcome.estimates.verdicts["flagged"] if outcome.estimates else 0
    extent = f"{total}" if total <= shown else f"first {shown} of {total:,}"
    return f"Flagged by the oracle, as estimates ({extent})"


def flag_text(note: FlaggedNote) -> str:
    parts = sorted(note.contributions.items(), key=lambda part: -abs(part[1]))
    return f"{percent(note.probability)} ({', '.join(f'{n} {x:+z.2f}' for n, x in parts)})"
