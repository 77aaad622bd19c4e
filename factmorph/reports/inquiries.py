"""What diagnoses, checks of reasons and a hunt found, in words that each format lays out."""

from collections import Counter
from typing import NamedTuple

from factmorph.records.diagnoses import RETRIEVAL_CAUSES
from factmorph.records.hunts import Hunt
from factmorph.reports.failures import in_words
from factmorph.reports.figures import counted, percent
from factmorph.reports.retrieval import retrieval_remarks
from factmorph.runs.folder import HUNT_FOLDER, REGRESSIONS, Run

_QIDS_SHOWN = 3
_FLAGGED = ("knowledge_error", "inference_error", "both")


class Inquiries(NamedTuple):
    causes: dict[str, int]
    """The commonest first, as with `reasons`."""
    reasons: dict[str, int]
    right_for_a_false_reason: list[str]
    """The qids."""
    hunt: Hunt | None


def inquiries(run: Run) -> Inquiries:
    causes, reasons, flagged = Counter[str](), Counter[str](), []
    for result in run.results():
        if result.diagnosis:
            causes[result.diagnosis.cause] += 1
        if result.reasons:
            reasons[result.reasons.outcome] += 1
            if result.verdict == "correct" and result.reasons.outcome in _FLAGGED:
                flagged.append(result.qid)
    return Inquiries(dict(causes.most_common()), dict(reasons.most_common()), flagged, run.hunt())


def inquiry_remarks(run: Run) -> list[tuple[str, str]]:
    """Labelled sentences. A plain run has none."""
    found, remarks = inquiries(run), list(retrieval_remarks(run.summary.retrieval))
    if found.causes.keys() - set(RETRIEVAL_CAUSES):
        remarks.append(("Causes", _counts(found.causes)))
    if found.reasons:
        remarks.append(("Reasons", _counts(found.reasons)))
    if flagged := found.right_for_a_false_reason:
        examples = ", ".join(flagged[:_QIDS_SHOWN]) + (", ..." if flagged[_QIDS_SHOWN:] else "")
        text = f"{counted(len(flagged), 'right answer')} with a false reason: {examples}"
        remarks.append(("Flagged", text))
    return remarks + (_hunt_remarks(found.hunt, run) if found.hunt else [])


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {in_words(name)}" for name, count in counts.items())


def _hunt_remarks(hunt: Hunt, run: Run) -> list[tuple[str, str]]:
    if not hunt.calls:
        why = "the facts give no fresh case near the failures" if hunt.suite_failures else None
        return [("Hunt", f"no calls were spent, as {why or 'there was no failure to start from'}")]
    folder = run.path / HUNT_FOLDER
    text = (
        f"{counted(hunt.failures, 'failure')} in {counted(hunt.calls, 'further call')} "
        f"({percent(hunt.failures / hunt.calls)}, against "
        f"{percent(hunt.suite_failures / hunt.suite_calls)} in the suite). No rate counts them."
    )
    if hunt.undecided or hunt.suite_undecided:
        text += (
            f" Undecided, and so perhaps failures too: {hunt.undecided:,} of these calls, and "
            f"{hunt.suite_undecided:,} in the suite."
        )
    if hunt.ran_dry:
        text += " The facts near the failures ran out."
    remarks = [("Hunt", f"{text} They are in {folder}")]
    if hunt.weak_spots:
        spots = (
            f"{spot.name} ({spot.kind}, {spot.failed} of {spot.families} families)"
            for spot in hunt.weak_spots
        )
        remarks.append(("Weak", "; ".join(spots)))
    if hunt.failed_families:
        failed = counted(hunt.failed_families, "failed family", "failed families")
        remarks.append(("Saved", f"{failed}, as the suite {folder / REGRESSIONS}"))
    return remarks
