"""A gate's outcome for a terminal, and as Markdown for a job summary or pull request."""

from collections.abc import Sequence

from factmorph.gating import findings
from factmorph.gating.estimate_findings import flag_text, flagged_heading
from factmorph.gating.leads import explain_text, relations_text
from factmorph.records.gates import CaseNote, GateOutcome
from factmorph.reports.markup import markdown_folded, markdown_table, markdown_text
from factmorph.terminal import WIDTH, clipped, columns, one_line, wrapped

_CASES_IN_TERMINAL = 5
_CASES_IN_MARKDOWN = 25
_CELL_LIMIT = 200


def gate_text(outcome: GateOutcome) -> str:
    """The conclusion comes last, where the end of a CI log shows it."""
    particulars = findings.particulars(outcome)
    blocks = [
        "\n".join(wrapped(one_line(text), f"{name}:".ljust(10)) for name, text in particulars)
    ]
    blocks += [_case_lines(title, notes) for title, notes in findings.case_lists(outcome)]
    blocks.append(_flagged_lines(outcome))
    for table in findings.tables(outcome):
        blocks += [columns([table.header, *table.rows], align=table.align), wrapped(table.footnote)]
    blocks.append(wrapped(findings.sensitivity_text(outcome)))
    blocks += [wrapped(relations_text(outcome)), explain_text(outcome)]
    blocks.append(wrapped(gate_headline(outcome)))
    return "\n\n".join(filter(None, blocks))


def gate_headline(outcome: GateOutcome) -> str:
    return one_line(f"{findings.TITLES[outcome.status].upper()}: {findings.conclusion(outcome)}")


def gate_markdown(outcome: GateOutcome) -> str:
    blocks = [
        f"## factmorph gate: {findings.TITLES[outcome.status].lower()}",
        markdown_text(findings.conclusion(outcome)),
        markdown_text(relations_text(outcome)),
    ]
    for table in findings.tables(outcome):
        blocks.append(markdown_table(table.header, table.rows, align=table.align))
        blocks.append(markdown_text(table.footnote))
    blocks.append(markdown_text(findings.sensitivity_text(outcome)))
    particulars = findings.particulars(outcome)
    blocks.append("\n".join(f"- **{name}:** {markdown_text(text)}" for name, text in particulars))
    blocks += [_case_table(title, notes) for title, notes in findings.case_lists(outcome)]
    blocks.append(_flagged_table(outcome))
    return "\n\n".join(filter(None, blocks)) + "\n"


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
            wrapped(clipped(one_line(note.question), _CELL_LIMIT), "    "),
            clipped(f"    expected {_cell(note.answer, 30)}; replied {_reply(note)}", WIDTH),
        ]
    return "\n".join(lines)


def _case_table(title: str, notes: Sequence[CaseNote]) -> str:
    rows = [
        (_cell(n.question), _cell(n.answer), _reply(n), findings.verdicts_text(n), _cell(n.qid))
        for n in notes[:_CASES_IN_MARKDOWN]
    ]
    table = markdown_table(("Question", "Expected", "Reply", "Verdict", "qid"), rows, align="lllll")
    return markdown_folded(_heading(title, notes, _CASES_IN_MARKDOWN), table)


def _heading(title: str, notes: Sequence[CaseNote], shown: int) -> str:
    if len(notes) <= shown:
        return f"{title} ({len(notes)})"
    return f"{title} (first {shown} of {len(notes):,}; gate --json lists all)"


def _reply(note: CaseNote) -> str:
    return _cell(note.reply) or "(empty)"


def _cell(text: str, limit: int = _CELL_LIMIT) -> str:
    return clipped(one_line(text), limit)
