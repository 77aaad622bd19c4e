"""A fitted ensemble, and its word on one answer, for a terminal."""

from factmorph.records.calibrations import Calibration, Check
from factmorph.reports.auroc.wording import estimate_text, figure
from factmorph.reports.figures import percent
from factmorph.terminal import columns, one_line, wrapped


def calibration_text(calibration: Calibration) -> str:
    found, reliability = calibration.detection_rate, calibration.reliability
    opening = (
        f"Fitted to {calibration.hallucinated:,} hallucinated and {calibration.right:,} right "
        f"answers of {calibration.settings.model} on {calibration.dataset}. On held-out entities:"
    )
    figures = [
        ("AUROC", estimate_text(calibration.auroc)),
        ("Brier, ECE", f"{figure(reliability.brier)}, {figure(reliability.ece)}"),
        ("Threshold", f"a probability above {percent(calibration.threshold)}"),
        ("Right answers flagged", f"at most {percent(calibration.false_alarm_rate)}"),
        (
            "Hallucinations flagged",
            f"{percent(found.value)} ({percent(found.low)} to {percent(found.high)})",
        ),
    ]
    terms = sorted(calibration.ensemble.terms, key=lambda term: -abs(term.weight))
    weights = [("detector", "weight"), *((t.detector, f"{t.weight:+z.2f}") for t in terms)]
    blocks = [
        f"{wrapped(opening)}\n{columns(figures, align='ll')}",
        columns(weights, align="lr"),
    ]
    if calibration.auroc.low <= 0.5:
        blocks.append(wrapped("This ensemble is not shown to beat guessing.", "note: "))
    return "\n\n".join(blocks)


def check_text(check: Check) -> str:
    if check.probability is None:
        return (
            f"{wrapped(one_line(check.answer), 'Answer: ')}\nDeclined: there is nothing to check."
        )
    verdict = (
        f"{check.verdict.capitalize()}: the probability of a hallucination is "
        f"{percent(check.probability)}, and the alarm is above {percent(check.threshold)}."
    )
    parts = sorted(check.contributions.items(), key=lambda part: -abs(part[1]))
    rows = [(name, f"{check.scores[name]:z.3f}", f"{part:+z.2f}") for name, part in parts]
    return "\n\n".join(
        [
            f"{wrapped(one_line(check.answer), 'Answer: ')}\n{wrapped(verdict)}",
            columns([("detector", "score", "log-odds"), *rows], align="lrr"),
            wrapped(check.caveat),
        ]
    )
