"""The figures and sentences that every form of the AUROC report shares."""

from collections.abc import Iterable, Iterator

from factmorph.records.evaluations import Estimate, Evaluation
from factmorph.reports.figures import NO_FIGURE, counted, duration

FEW_ANSWERS = 20


def figure(value: float | None) -> str:
    return NO_FIGURE if value is None else f"{value:.3f}"


def span(estimate: Estimate) -> str:
    return f"{estimate.low:.2f}-{estimate.high:.2f}"


def estimate_text(estimate: Estimate | None) -> str:
    """`0.812 (0.75-0.86)`"""
    return f"{figure(estimate.value)} ({span(estimate)})" if estimate else NO_FIGURE


def change_text(change: Estimate | None) -> str:
    """`-0.031 (-0.082 to +0.020)`"""
    return f"{change.value:+z.3f} ({change.low:+z.3f} to {change.high:+z.3f})" if change else ""


def calls_text(calls: float | None) -> str:
    return NO_FIGURE if calls is None else f"{calls:.1f}".removesuffix(".0")


def seconds_text(seconds: float | None) -> str:
    if seconds is None:
        return NO_FIGURE
    return "<1 ms" if 0 < seconds < 0.001 else duration(seconds)


def basis(evaluation: Evaluation) -> str:
    """Which answers the figures rest on, and what became of the others."""
    text = (
        f"{counted(evaluation.answers, 'answer')}, labelled by {evaluation.labels}. The figures "
        f"rest on {evaluation.hallucinated:,} hallucinated and {evaluation.right:,} right ones."
    )
    left_out = [f"{count:,} {verdict}" for verdict, count in evaluation.unlabelled.items()]
    if evaluation.unscored:
        lacking = (f"{m.name} {m.missing:,}" for m in evaluation.methods if m.missing)
        left_out.append(f"{evaluation.unscored:,} without a score ({', '.join(lacking)})")
    return f"{text} Left out for all methods: {', '.join(left_out)}." if left_out else text


def warnings(evaluation: Evaluation) -> Iterator[str]:
    fewer, kind = min((evaluation.right, "right"), (evaluation.hallucinated, "hallucinated"))
    if evaluation.unlabelled.get("keyless") == evaluation.answers:
        yield "No case has an answer key, so there are no labels and no AUROC."
    elif not fewer:
        yield f"There is no {kind} answer to compare with, and so no AUROC. Ask more questions."
    elif fewer < FEW_ANSWERS:
        yield f"With only {counted(fewer, f'{kind} answer')}, the ranking may well be chance."
    for name, why in evaluation.not_ranked.items():
        yield f"{name} is not ranked. {why}"


def numbered_notes(evaluations: Iterable[Evaluation]) -> dict[str, int]:
    notes = (method.note for each in evaluations for method in each.methods if method.note)
    return {note: number for number, note in enumerate(dict.fromkeys(notes), 1)}


def has_relations(evaluation: Evaluation) -> bool:
    return any(method.auroc_within_relations for method in evaluation.methods)
