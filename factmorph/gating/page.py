"""A gate's outcome, for the top of the HTML report."""

from collections.abc import Iterator

from factmorph.gating import findings
from factmorph.gating.conclusion import (
    claims_are_at_fault,
    conclusion,
    expected_of,
    sensitivity_text,
    status_title,
)
from factmorph.records.gates import BrokenFact, CaseNote, GateOutcome, UnsupportedNote
from factmorph.reports.faults import Fault, FaultList, GateView, fault, grouped, refuted_note
from factmorph.reports.marks import evidence_text


def gate_view(outcome: GateOutcome) -> GateView:
    is_red = outcome.status in ("failed", "broken")
    particulars = [each for each in findings.particulars(outcome) if each[0] != "Report"]
    if sensitivity := sensitivity_text(outcome):
        particulars.append(("Power", sensitivity))
    return GateView(
        title=status_title(outcome),
        tone="good" if outcome.passed else "bad" if is_red else "warn",
        conclusion=conclusion(outcome),
        lists=[each for each in _lists(outcome) if each.groups],
        tables=findings.tables(outcome),
        particulars=particulars,
    )


def _lists(outcome: GateOutcome) -> Iterator[FaultList]:
    for title, facts in findings.fact_lists(outcome.breaks):
        yield grouped(title, map(_of_fact, facts))
    if claims_are_at_fault(outcome):
        title, claims = findings.unsupported_list(outcome)
        yield grouped(title, map(_of_claim, claims))
    for title, notes in findings.case_lists(outcome) if not outcome.passed else ():
        if title != findings.GOT_BETTER:
            yield grouped(title, map(_of_case, notes))


def _of_fact(fact: BrokenFact) -> tuple[str, Fault]:
    case = fact.case
    note = refuted_note(case.refuted) or findings.evidence_of(fact)
    found = fault(case.qid, case.question, expected_of(fact), case.reply or "(empty)", note)
    return findings.home_of(fact), found


def _of_case(case: CaseNote) -> tuple[str, Fault]:
    note = refuted_note(case.refuted) or findings.verdicts_text(case)
    found = fault(case.qid, case.question, case.answer, case.reply or "(empty)", note)
    return case.page or case.relation or "", found


def _of_claim(claim: UnsupportedNote) -> tuple[str, Fault]:
    why = f"{claim.span.reason}. {evidence_text(claim.span)}"
    return "", fault(claim.qid, claim.question, "", claim.span.sentence, why)
