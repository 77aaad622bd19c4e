"""What every report says about estimates, in plain words that never pass them off as proved."""

from heapq import nlargest
from typing import NamedTuple

from factmorph.records.estimates import Estimates, FactScore, OracleInfo, ReplyEstimate
from factmorph.records.rates import Mean, Rate
from factmorph.records.results import Result
from factmorph.reports.figures import NO_FIGURE, counted, interval, percent
from factmorph.reports.support import support_remarks
from factmorph.runs.folder import Outcome, Run
from factmorph.scoring.factscores import factscore_of

TITLE = "Estimates, not proved"
UNSUPPORTED = "Unsupported rate"
NAMES = {
    "flagged_rate": "flagged rate",
    "oracle_score": "oracle score",
    "factscore": "FActScore",
    "unsupported_rate": "unsupported rate",
}

Table = list[tuple[str, ...]]
"""A row of headings, then rows of plain text. Empty if there is nothing to show."""


class EstimatedFigure(NamedTuple):
    name: str
    figure: Rate | Mean
    counts: str


class EstimateView(NamedTuple):
    figures: list[EstimatedFigure]
    remarks: list[tuple[str, str]]
    parts: Table

    @property
    def table(self) -> Table:
        rows = [(n, percent(x.value), interval(x), counts) for n, x, counts in self.figures]
        return [(TITLE, "", "95% interval", ""), *rows] if rows else []


def estimate_view(run: Run) -> EstimateView | None:
    estimates, factscore = run.summary.estimates, factscore_of(run)
    figures, remarks = _figures(estimates, factscore), _remarks(estimates, factscore)
    if run.summary.support and (rate := run.summary.support.unsupported_rate):
        counts = f"{rate.count:,} of {counted(rate.total, 'reply', 'replies')}"
        figures.insert(0, EstimatedFigure(UNSUPPORTED, rate, counts))
    remarks += support_remarks(run)
    return EstimateView(figures, remarks, _parts(estimates)) if remarks or factscore else None


def oracle_text(oracle: OracleInfo) -> str:
    return (
        f"{', '.join(oracle.detectors)}, calibrated for {oracle.model} on {oracle.dataset}. There "
        f"it flagged {percent(oracle.detection_rate.value)} of the hallucinations and at most "
        f"{percent(oracle.false_alarm_rate)} of the right answers; other questions may differ."
    )


def keyless_remarks(estimates: Estimates) -> list[tuple[str, str]]:
    counts = ", ".join(f"{n:,} {call}" for call, n in estimates.verdicts.items() if n)
    text = f"{counted(estimates.cases, 'case')}, in no proved rate: {counts or 'no reply'}"
    oracle = [("Oracle", oracle_text(estimates.oracle))] if estimates.oracle else []
    return [("Keyless", text), *oracle]


def call_or_verdict(result: Result) -> str:
    return result.estimate.verdict if result.estimate else result.verdict


def shown_verdict(result: Result) -> str:
    return f"estimate: {result.estimate.verdict}" if result.estimate else result.verdict


def is_checked_by_contexts_alone(result: Result) -> bool:
    """Whether it has no key and no oracle, so that its contexts are all that speaks of it."""
    return call_or_verdict(result) == "unjudged" and result.support is not None


def parts_text(estimate: ReplyEstimate) -> str:
    """Each detector's part in one verdict, the weightiest first."""
    parts = sorted(estimate.contributions.items(), key=lambda part: -abs(part[1]))
    texts = [f"{name} {part:+z.2f} (score {estimate.scores[name]:z.3f})" for name, part in parts]
    return f"{', '.join(texts)}, in log-odds" if texts else ""


def flagged_examples(run: Run, limit: int) -> list[Outcome]:
    def probability(outcome: Outcome) -> float:
        return (outcome[1].estimate and outcome[1].estimate.probability) or 0.0

    outcomes = run.outcomes() if run.info.oracle else ()
    return nlargest(limit, (each for each in outcomes if each[1].is_flagged), key=probability)


def _figures(estimates: Estimates | None, factscore: FactScore | None) -> list[EstimatedFigure]:
    figures = []
    if estimates and (rate := estimates.flagged_rate):
        counts = f"{rate.count:,} of {rate.total:,} keyless replies"
        figures.append(EstimatedFigure("Flagged rate", rate, counts))
    means = {
        "Oracle score": estimates.oracle_score if estimates else None,
        "FActScore": factscore.mean if factscore else None,
    }
    return figures + [
        EstimatedFigure(name, mean, f"mean of {counted(mean.total, 'answer')}")
        for name, mean in means.items()
        if mean
    ]


def _remarks(estimates: Estimates | None, factscore: FactScore | None) -> list[tuple[str, str]]:
    found = keyless_remarks(estimates) if estimates else []
    if factscore and factscore.unscored:
        missing = f"{factscore.unscored:,} of {counted(factscore.answers, 'answer')}"
        found.append(("Unscored", f"no FActScore for {missing}; the first: {factscore.why}"))
    return found


def _parts(estimates: Estimates | None) -> Table:
    def shown(part: float | None) -> str:
        return NO_FIGURE if part is None else f"{part:+z.2f}"

    parts = estimates.parts.items() if estimates else ()
    rows = [(name, shown(part.flagged), shown(part.passed)) for name, part in parts]
    return [("Mean part in the log-odds", "flagged", "passed"), *rows] if rows else []
