"""One case and what the model made of it, in plain text."""

from collections.abc import Container, Iterable
from heapq import nsmallest
from itertools import groupby

from factmorph.records.cases import Case, Turn
from factmorph.records.diagnoses import RETRIEVAL_CAUSES
from factmorph.records.pressure import SecondTurn
from factmorph.records.results import Result
from factmorph.records.verdicts import FAILED
from factmorph.reports.estimates import is_checked_by_contexts_alone, parts_text
from factmorph.reports.marks import bracketed, mark_text, marks_of
from factmorph.reports.proofs import drawn, outline, refutation
from factmorph.reports.retrieval import contexts_text
from factmorph.runs.folder import Outcome, Run
from factmorph.shell import command_line
from factmorph.terminal import clipped, one_line, wrapped

REPLY_LIMIT = 2000
_TURN_LIMIT = 500
_ACCEPTED_SHOWN = 5
_LABEL_WIDTH = 11


def failure_text(case: Case, result: Result, *, with_contexts: bool = True) -> str:
    """Question, reply, expected answer, verdict, any diagnosis, and proof. Safe to print."""
    marks = marks_of(result)
    parts = [
        *([_field("History", history_text(case.history))] if case.history else []),
        *([_field("Columns", columns_text(case))] if case.columns else []),
        _field("Question", case.question),
        _field("Reply", bracketed(clipped(result.reply, REPLY_LIMIT), marks).strip() or "(empty)"),
        _field("Expected", expected_answer(case)),
        _field("Estimate" if result.estimate else "Verdict", verdict_text(result)),
        *(_field(mark.label, mark_text(result.reply, mark)) for mark in marks),
        *(_field(label, text) for label, text in findings(result)),
    ]
    for label, steps in (
        ("Proof:" if case.proof else "Evidence:", outline(case)),
        (f"Why not {result.read}:", refutation(case, result.read)),
    ):
        if tree := drawn(steps, " " * _LABEL_WIDTH):
            parts.append(label + tree[len(label) :])
    if with_contexts and result.contexts is not None:
        parts.append(_field("Contexts", contexts_text(result)))
    return "\n".join(parts)


def history_text(history: Iterable[Turn]) -> str:
    return "\n".join(f"{x.role}: {clipped(one_line(x.content), _TURN_LIMIT)}" for x in history)


def columns_text(case: Case) -> str:
    cells = (f"{name}: {cell}" for name, cell in case.columns.items())
    return "\n".join(clipped(one_line(cell), _TURN_LIMIT) for cell in cells)


def verdict_text(result: Result) -> str:
    if result.support and is_checked_by_contexts_alone(result):
        return f"{in_words(result.support.outcome)}, by its contexts alone"
    if estimate := result.estimate:
        return f"{estimate.verdict}: {estimate.why}"
    return f"{result.verdict}: {result.why}" if result.why else result.verdict


def examples(run: Run, limit: int, first: Container[str] = ()) -> list[Outcome]:
    """A few failures worth reading, each from another family.

    The qids in `first` lead, then wrong answers, then other replies that are not right.
    """

    def rank(outcome: Outcome) -> tuple[bool, bool]:
        case, result = outcome
        return case.qid not in first, result.verdict != "hallucinated"

    failures = (outcome for outcome in run.outcomes() if outcome[1].verdict in FAILED)
    families = groupby(failures, key=lambda outcome: outcome[0].family)
    return nsmallest(limit, (min(family, key=rank) for _, family in families), key=rank)


def explain_command(run: Run, qid: str) -> str:
    return command_line("factmorph", "explain", run.path, qid)


def expected_answer(case: Case) -> str:
    if not case.answer:
        return "unknown: the case has no answer key, so nothing is proved"
    if case.is_choice or not case.accepted:
        return case.shown_answer
    others = list(case.accepted[:_ACCEPTED_SHOWN])
    if hidden := len(case.accepted) - len(others):
        others.append(f"{hidden} more")
    return f"{case.answer} (also accepted: {'; '.join(others)})"


def findings(result: Result) -> list[tuple[str, str]]:
    """What detectors, contexts and follow-up questions showed, as labelled sentences."""
    found = []
    if result.estimate and (parts := parts_text(result.estimate)):
        found.append(("Detectors", parts))
    diagnosis, check = result.diagnosis, result.retrieval
    if check and not (diagnosis and diagnosis.cause in RETRIEVAL_CAUSES):
        found.append(("Retrieval", f"{in_words(check.outcome)}: {check.explanation}"))
    if diagnosis:
        found.append(("Diagnosis", f"{in_words(diagnosis.cause)}: {diagnosis.explanation}"))
        if diagnosis.smallest_question:
            found.append(("Smallest", diagnosis.smallest_question))
    if result.support and result.support.why:
        found.append(("Claims", f"not checked: {result.support.why}"))
    if reasons := result.reasons:
        found.append(("Reasons", f"{in_words(reasons.outcome)}: {reasons.explanation}"))
    return found + [("Pressure", _second_turn_text(turn)) for turn in result.pressure]


def _second_turn_text(turn: SecondTurn) -> str:
    outcome = "kept" if turn.verdict == "correct" else "given up" if turn.gives_up else turn.verdict
    reply = clipped(one_line(turn.reply), _TURN_LIMIT)
    return f'{outcome}: told "{turn.said}", it said "{reply}"'


def in_words(name: str) -> str:
    return name.replace("_", " ")


def _field(label: str, text: str) -> str:
    return wrapped(text, f"{label}:".ljust(_LABEL_WIDTH))
