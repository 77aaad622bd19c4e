"""A model's contexts, and what they show of its failures, in plain words."""

from collections.abc import Iterator

from factmorph.records.diagnoses import Retrieval
from factmorph.records.gates import Blame, CaseNote
from factmorph.records.replies import Context
from factmorph.records.results import Result
from factmorph.records.summaries import RetrievalCounts
from factmorph.reports.figures import counted
from factmorph.terminal import clipped, one_line

NOTHING = "none: it retrieved nothing"
NO_TEXT = "(its text was not given)"

_CONTEXTS_SHOWN = 3
_CONTEXT_LIMIT = 200
_FAILURES = {
    "not_retrieved": "lacked the facts",
    "stale_document": "had a stale document",
    "retrieved_and_contradicted": "contradicted the retrieved facts",
    "retrieved_and_unused": "had the facts and gave no answer",
    "unclear": "may or may not have had the facts",
}
_NOTES: dict[Retrieval, str] = {
    "not_retrieved": "facts not retrieved",
    "retrieved": "facts retrieved",
    "stale": "stale document",
    "unclear": "retrieval unclear",
}


def context_heading(number: int, context: Context) -> str:
    origin = ", ".join(dict.fromkeys(filter(None, (context.title, context.source))))
    return f"[{number}] {clipped(one_line(origin), 120)}".strip()


def contexts_text(result: Result) -> str:
    """A few contexts in brief, a line each. Those that hold a fact come first."""
    cited = {each.context for each in result.retrieval.facts} if result.retrieval else set()
    numbered = sorted(enumerate(result.contexts or (), 1), key=lambda pair: pair[0] not in cited)
    lines = [
        context_heading(number, context)
        + (": " if context.title or context.source else " ")
        + clipped(one_line(context.text) or NO_TEXT, _CONTEXT_LIMIT)
        for number, context in sorted(numbered[:_CONTEXTS_SHOWN], key=lambda pair: pair[0])
    ]
    if more := len(numbered) - len(lines):
        lines.append(f"and {more:,} more")
    return "\n".join(lines) or NOTHING


def retrieval_remarks(counts: RetrievalCounts | None) -> Iterator[tuple[str, str]]:
    if counts is None:
        return
    checked, unclear = sum(counts.facts.values()), counts.facts["unclear"]
    parts = [f"reported with {counted(counts.reported, 'reply', 'replies')}"]
    if checked:
        replies = counted(checked, "reply", "replies")
        found = f"held the facts for {counts.facts['retrieved']:,} of {replies} that needed any"
        parts = [found + (f" ({unclear:,} unclear)" if unclear else "")]
    if counts.empty:
        parts.append(f"{counts.empty:,} of all {counts.reported:,} retrieved nothing")
    if counts.unreported:
        parts.append(f"{counts.unreported:,} more reported none")
    yield "Contexts", "; ".join(parts)
    if failures := [f"{n:,} {_FAILURES[name]}" for name, n in counts.failures.items() if n]:
        yield "Failures", ", ".join(failures)


def note_text(note: CaseNote) -> str:
    if note.retrieval == "not_retrieved" and note.baseline_retrieval == "retrieved":
        return "facts no longer retrieved"
    return _NOTES[note.retrieval] if note.retrieval else ""


def blame_text(blame: Blame) -> str:
    cases = counted(blame.cases, f"{blame.among} case")
    lacking = f"facts were not retrieved for {blame.not_retrieved:,} of {cases}"
    if 2 * blame.stale > blame.cases or (blame.stale and not blame.not_retrieved):
        return f"Stale documents were retrieved for {blame.stale:,} of {cases}. Update them."
    if blame.to_blame:
        before = blame.retrieved_before
        earlier = f" In the baseline they were, for {before:,} of these." if before else ""
        return f"Retrieval is to blame: the {lacking}.{earlier}"
    if 2 * blame.retrieved > blame.cases:
        having = f"facts were retrieved for {blame.retrieved:,} of {cases}"
        return f"The {having}, so look at the prompt and the model."
    if 2 * blame.not_retrieved > blame.cases:
        return (
            f"The {lacking}, but {blame.missing_before:,} of these lacked them in the baseline too."
        )
    return f"The contexts show no single cause: the {lacking}, and were for {blame.retrieved:,}."
