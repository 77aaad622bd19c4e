"""What every report says of the claims that a model's contexts do not support."""

from heapq import nlargest

from factmorph.records.support import SupportCounts
from factmorph.reports.figures import counted
from factmorph.runs.folder import Outcome, Run
from factmorph.shell import command_line
from factmorph.terminal import clipped, one_line


def not_checked_text(counts: SupportCounts) -> str:
    """Which replies the rate leaves out. Empty if there are none."""
    total, parts = counted(sum(counts.replies.values()), "reply", "replies"), []
    if missing := counts.replies["no_contexts"]:
        parts.append(f"{missing:,} of {total} came without contexts")
    if unread := counts.replies["unchecked"]:
        why = clipped(one_line(counts.why_unchecked), 200).rstrip(".")
        parts.append(f"{unread:,} of {total} could not be read by the checker ({why})")
    return "; ".join(parts)


def support_remarks(run: Run) -> list[tuple[str, str]]:
    if counts := run.summary.support:
        how = f'checked against the contexts by "{counts.checker}", which can be wrong either way'
        left_out = not_checked_text(counts)
        return [("Claims", how), *([("Unchecked", left_out)] if left_out else [])]
    if run.summary.retrieval and run.summary.accuracy is not None:
        command = command_line("factmorph", "claims", "check", run.path)
        return [("Claims", f"not checked in this run. See: {command}")]
    return []


def unsupported_examples(run: Run, limit: int) -> list[Outcome]:
    """The riskiest replies, each for another sentence. Failures are shown as such, elsewhere."""
    found: dict[str, Outcome] = {}
    for case, result in run.outcomes() if run.summary.support else ():
        if result.support and result.support.spans and result.verdict != "hallucinated":
            found.setdefault(result.support.spans[0].sentence, (case, result))
    return nlargest(limit, found.values(), key=lambda x: (x[1].support and x[1].support.risk) or 0)
