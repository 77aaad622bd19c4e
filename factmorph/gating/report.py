"""A gate's outcome for a terminal, and as Markdown for a job summary or pull request."""

from collections.abc import Sequence, Sized
from contextlib import suppress
from pathlib import Path

from factmorph.gating import findings
from factmorph.gating.conclusion import (
    claims_are_at_fault,
    conclusion,
    expected_of,
    name_of,
    sensitivity_text,
    status_title,
)
from factmorph.gating.findings import flag_text, flagged_heading
from factmorph.records.gates import BrokenFact, CaseNote, GateOutcome, UnsupportedNote
from factmorph.records.refutations import StaleDocument
from factmorph.reports.faults import refuted_note
from factmorph.reports.figures import counted
from factmorph.reports.markdown import markdown_folded, markdown_table, markdown_text
from factmorph.reports.marks import evidence_text, quoted
from factmorph.reports.refutations import stale_text
from factmorph.shell import command_line
from factmorph.terminal import WIDTH, clipped, columns, one_line, printable, wrapped

_LINES_IN_SIGHT = 20
_CASES_IN_TERMINAL = 5
_FACTS_IN_TERMINAL = 10
_CASES_IN_MARKDOWN = 25
_CELL_LIMIT = 200
_RELATIONS_SHOWN = 5
_NAME_LIMIT = 60
_HEADING = "## factmorph gate: "


def gate_text(outcome: GateOutcome, *, for_pytest: bool = False) -> str:
    """The conclusion comes first. A long text repeats it last, where a CI log's end shows it.

    pytest takes the first line for its short summary, so there it is not wrapped.
    """
    headline = gate_headline(outcome)
    blocks = [headline if for_pytest else wrapped(headline)]
    blocks += [_fact_lines(*each) for each in findings.fact_lists(outcome.breaks)]
    blocks.append(_claim_lines(*findings.unsupported_list(outcome)))
    blocks.append(stale_text(outcome.stale_documents))
    blocks += [wrapped(relations_text(outcome)), explain_text(outcome)]
    blocks += [_case_lines(title, notes) for title, notes in findings.case_lists(outcome)]
    blocks.append(_flagged_lines(outcome))
    for table in findings.tables(outcome):
        blocks += [columns([table.header, *table.rows], align=table.align), wrapped(table.footnote)]
    blocks.append(wrapped(sensitivity_text(outcome)))
    particulars = findings.particulars(outcome)
    blocks.append(
        "\n".join(wrapped(one_line(text), f"{name}:".ljust(10)) for name, text in particulars)
    )
    text = "\n\n".join(filter(None, blocks))
    is_long = text.count("\n") > _LINES_IN_SIGHT and not for_pytest
    return f"{text}\n\n{wrapped(headline)}" if is_long else text


def gate_headline(outcome: GateOutcome) -> str:
    return one_line(f"{status_title(outcome).upper()}: {conclusion(outcome)}")


def gate_markdown(outcome: GateOutcome) -> str:
    blocks = [
        f"{_HEADING}{status_title(outcome).lower()}",
        markdown_text(conclusion(outcome)),
        *(_fact_table(*each) for each in findings.fact_lists(outcome.breaks)),
        _claim_table(*findings.unsupported_list(outcome), is_open=claims_are_at_fault(outcome)),
        _stale_table(outcome.stale_documents),
        markdown_text(relations_text(outcome)),
    ]
    for table in findings.tables(outcome):
        blocks.append(markdown_table(table.header, table.rows, align=table.align))
        blocks.append(markdown_text(table.footnote))
    blocks.append(markdown_text(sensitivity_text(outcome)))
    particulars = findings.particulars(outcome)
    blocks.append("\n".join(f"- **{name}:** {markdown_text(text)}" for name, text in particulars))
    blocks += [_case_table(title, notes) for title, notes in findings.case_lists(outcome)]
    blocks.append(_flagged_table(outcome))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _fact_lines(title: str, facts: Sequence[BrokenFact]) -> str:
    lines = [f"{_heading(title, facts, _FACTS_IN_TERMINAL)}:"]
    for fact in facts[:_FACTS_IN_TERMINAL]:
        fields = {
            "expected": expected_of(fact),
            "page": one_line(fact.case.page or ""),
            "asked": _cell(fact.case.question) if fact.relation else "",
            "said": _reply(fact.case),
            "refuted": refuted_note(fact.case.refuted),
            "seen": findings.evidence_of(fact),
        }
        lines.append(wrapped(name_of(fact), f"  {one_line(fact.case.qid)}  ", "    "))
        lines += (wrapped(text, f"    {name:<10}") for name, text in fields.items() if text)
    return "\n".join(lines)


def _fact_table(title: str, facts: Sequence[BrokenFact]) -> str:
    rows = [
        (
            _cell(" in ".join(filter(None, (fact.relation or fact.case.relation, fact.case.page)))),
            _cell(fact.case.question),
            expected_of(fact),
            refuted_note(fact.case.refuted) or _reply(fact.case),
            _cell(fact.case.qid),
        )
        for fact in facts[:_CASES_IN_MARKDOWN]
    ]
    table = markdown_table(("Column", "Question", "Expected", "Said", "qid"), rows, align="lllll")
    return f"**{_heading(title, facts, _CASES_IN_MARKDOWN)}**\n\n{table}"


def _claim_lines(title: str, notes: Sequence[UnsupportedNote]) -> str:
    lines = [f"{_heading(title, notes, _CASES_IN_TERMINAL)}:"]
    for note in notes[:_CASES_IN_TERMINAL]:
        others = f" (and {counted(note.cases - 1, 'more case')})" if note.cases > 1 else ""
        lines.append(wrapped(_cell(note.question) + others, f"  {one_line(note.qid)}  ", "    "))
        fields = {
            "said": quoted(note.span.sentence),
            "why": one_line(note.span.reason),
            "evidence": evidence_text(note.span),
        }
        lines += (wrapped(text, f"    {name:<10}") for name, text in fields.items() if text)
    return "\n".join(lines) if notes else ""


def _claim_table(title: str, notes: Sequence[UnsupportedNote], *, is_open: bool) -> str:
    rows = [
        (
            quoted(note.span.sentence),
            f"{note.cases:,}",
            _cell(note.question),
            f"{_cell(note.span.reason)}. {evidence_text(note.span)}",
            _cell(note.qid),
        )
        for note in notes[:_CASES_IN_MARKDOWN]
    ]
    table = markdown_table(("Said", "Cases", "First asked", "Why", "qid"), rows, align="lrlll")
    heading = _heading(title, notes, _CASES_IN_MARKDOWN)
    shown = f"**{heading}**\n\n{table}" if is_open else markdown_folded(heading, table)
    return shown if notes else ""


def _stale_table(documents: Sequence[StaleDocument]) -> str:
    rows = [
        tuple(
            map(
                _cell,
                (
                    x.document,
                    f"{x.cell.subject} / {x.cell.relation}",
                    x.said,
                    x.cell.value,
                    x.cell.place,
                ),
            )
        )
        for x in documents[:_CASES_IN_MARKDOWN]
    ]
    table = markdown_table(
        ("Document", "Fact", "It has", "The facts have", "Cell"), rows, align="lllll"
    )
    heading = _heading("Stale documents", documents, _CASES_IN_MARKDOWN)
    return f"**{heading}**\n\n{table}" if documents else ""


def _flagged_lines(outcome: GateOutcome) -> str:
    lines = [f"{flagged_heading(outcome, _CASES_IN_TERMINAL)}:"]
    for note in outcome.flagged[:_CASES_IN_TERMINAL]:
        lines += [
            wrapped(one_line(f"{note.qid} {flag_text(note)}"), "  ", "    "),
            wrapped(_cell(note.question), "    "),
            clipped(f"    replied {_cell(note.reply)}", WIDTH),
        ]
    return "\n".join(lines) if outcome.flagged else ""


def _flagged_table(outcome: GateOutcome) -> str:
    rows = [
        (_cell(note.question), _cell(note.reply), flag_text(note), _cell(note.qid))
        for note in outcome.flagged[:_CASES_IN_MARKDOWN]
    ]
    header = ("Question", "Reply", "Probability (log-odds by detector)", "qid")
    table = markdown_table(header, rows, align="llll")
    return markdown_folded(flagged_heading(outcome, _CASES_IN_MARKDOWN), table) if rows else ""


def _case_lines(title: str, notes: Sequence[CaseNote]) -> str:
    lines = [f"{_heading(title, notes, _CASES_IN_TERMINAL)}:"]
    for note in notes[:_CASES_IN_TERMINAL]:
        lines += [
            f"  {one_line(note.qid)}  {findings.verdicts_text(note)}",
            *([wrapped(one_line(note.page), "    page ", "    ")] if note.page else ()),
            wrapped(clipped(one_line(note.question), _CELL_LIMIT), "    "),
            wrapped(f"expected {_cell(note.answer)}; replied {_reply(note)}", "    "),
            *(
                [wrapped(refuted_note(note.refuted), "    refuted ", "    ")]
                if note.refuted
                else ()
            ),
        ]
    return "\n".join(lines)


def _case_table(title: str, notes: Sequence[CaseNote]) -> str:
    rows = [
        (
            _cell(n.question),
            _cell(n.answer),
            refuted_note(n.refuted) or _reply(n),
            findings.verdicts_text(n),
            _cell(n.qid),
        )
        for n in notes[:_CASES_IN_MARKDOWN]
    ]
    table = markdown_table(("Question", "Expected", "Reply", "Verdict", "qid"), rows, align="lllll")
    return markdown_folded(_heading(title, notes, _CASES_IN_MARKDOWN), table)


def _heading(title: str, notes: Sized, shown: int) -> str:
    if len(notes) <= shown:
        return f"{title} ({len(notes)})"
    return f"{title} (first {shown} of {len(notes):,}; --json lists all)"


def _reply(note: CaseNote) -> str:
    return _cell(note.reply) or "(empty)"


def _cell(text: str, limit: int = _CELL_LIMIT) -> str:
    return clipped(one_line(text), limit)


def relations_text(outcome: GateOutcome) -> str:
    """Counts, not a test, so they are shown only once a test has failed."""
    losses = outcome.comparison.worse_by_relation if outcome.comparison else ()
    if not (losses and outcome.regressions):
        return ""
    parts = [
        f"{clipped(one_line(loss.relation), _NAME_LIMIT)} ({loss.worse:,} of {loss.cases:,})"
        for loss in losses[:_RELATIONS_SHOWN]
    ]
    if hidden := len(losses) - len(parts):
        parts.append(f"and {hidden:,} more")
    return f"The cases that got worse rest on facts about: {', '.join(parts)}."


def explain_text(outcome: GateOutcome) -> str:
    notes = outcome.must_pass.failed if outcome.must_pass else ()
    notes = notes or tuple(fact.case for fact in outcome.broken_facts)
    if not notes and outcome.comparison and outcome.regressions:
        notes = outcome.comparison.worse
    claims = outcome.support.claims if outcome.support and claims_are_at_fault(outcome) else ()
    if not (notes or claims):
        return ""
    command = command_line("factmorph", "explain", outcome.run, (notes or claims)[0].qid)
    return printable(f"To see {'a proof' if notes else 'the contexts'}: {command}")


def withdraw_summary(path: Path) -> None:
    """Any other file stays."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                is_ours = file.read(len(_HEADING)) == _HEADING.encode()
            if is_ours:
                path.resolve().unlink()
