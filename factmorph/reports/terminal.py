"""Runs as plain text for an 80-column terminal."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from factmorph.records.rates import Rate
from factmorph.records.summaries import DIMENSIONS, Dimension, Scores, Summary
from factmorph.reports import overview
from factmorph.reports.estimates import estimate_view, flagged_examples
from factmorph.reports.failures import examples, explain_command, failure_text
from factmorph.reports.faults import faults_of, stale_documents
from factmorph.reports.figures import NO_FIGURE, counted, interval, rate_text, value_text
from factmorph.reports.inquiries import inquiry_remarks
from factmorph.reports.refutations import stale_text
from factmorph.reports.support import unsupported_examples
from factmorph.runs.folder import Run
from factmorph.terminal import WIDTH, clipped, columns, one_line, wrapped

# A run's summary, which its user waits for, needs neither.
if TYPE_CHECKING:
    from factmorph.reports.side_by_side import Contrast
    from factmorph.runs.rejudging import Rejudged

_NAME_LIMIT = 20
_EXAMPLES = 3
_GROUPS_SHOWN = 3
_MOST_IN_A_SUMMARY = 15


def summary_text(run: Run) -> str:
    """The headline figures, and the rates by level, reasoning, category, document and column."""
    dimensions: list[Dimension] = ["difficulty", "reasoning", "category"]
    if_few: tuple[Dimension, ...] = ("document", "relation")
    dimensions += (x for x in if_few if len(run.summary.slices.get(x, ())) <= _MOST_IN_A_SUMMARY)
    return _joined(_summary(run, dimensions))


def terminal_report(runs: Sequence[Run], contrasts: Sequence["Contrast"]) -> str:
    """One run in full, or several side by side."""
    if contrasts:
        return _joined(_side_by_side(runs, contrasts))
    [run] = runs
    return _joined([*_summary(run, DIMENSIONS), _violations(run.summary), *_failures(run)])


def _joined(blocks: Iterable[str]) -> str:
    return "\n\n".join(filter(None, blocks))


def _summary(run: Run, dimensions: Sequence[Dimension]) -> list[str]:
    summary = run.summary
    scored = summary.overall.accuracy is not None
    telling = overview.telling_slices(summary)
    slices = {name: telling[name] for name in dimensions if name in telling}
    return [
        _alert(run),
        _labelled([("Model", summary.model), ("Suite", overview.scope(run))]),
        _fault_lines(run),
        stale_text(stale_documents(run)),
        _headline(summary) if scored else "",
        _labelled(overview.remarks(summary)),
        _slice_table(slices) if scored else "",
        _unstable(run),
        _labelled([*inquiry_remarks(run), *overview.too_easy(run)]),
        *_estimates(run),
    ]


def _fault_lines(run: Run) -> str:
    found = faults_of(run)
    if not found.groups:
        return ""
    groups, lines = found.groups[:_GROUPS_SHOWN], [f"{found.title} ({found.size:,}):"]
    for group in groups:
        if group.name or len(found.groups) > 1:
            lines.append(clipped(f"  {group.name or 'others'} ({group.size:,})", WIDTH))
        for each in group.faults[: _GROUPS_SHOWN // len(groups)]:
            lines.append(wrapped(each.question, "    "))
            lines.append(
                clipped(f"      expected {clipped(each.expected, 30)}; said {each.said}", WIDTH)
            )
            lines += [wrapped(each.note, "      ")] if each.note else []
    command = one_line(explain_command(run, groups[0].faults[0].qid))
    return "\n".join([*lines, f"The first in full: {command}"])


def _estimates(run: Run, letter: str = "") -> list[str]:
    if not (view := estimate_view(run)):
        return []
    return [
        f"Run {letter}:" if letter else "",
        columns(view.table, align="lrrl"),
        _labelled(view.remarks),
        columns(view.parts, align="lrr"),
    ]


def _alert(run: Run, letter: str = "") -> str:
    alert = overview.alert(run)
    return wrapped(alert.text, f"{alert.title.upper()}{letter}: ") if alert else ""


def _labelled(lines: Iterable[tuple[str, str]], width: int = 10) -> str:
    return "\n".join(wrapped(one_line(text), f"{label}: ".ljust(width)) for label, text in lines)


def _headline(summary: Summary) -> str:
    rows = [("", "rate", "95% interval", "")]
    for figure in overview.headline(summary):
        rate = figure.rate
        shown = (value_text(rate), interval(rate)) if rate else (NO_FIGURE, "")
        rows.append((figure.name, *shown, figure.counts))
    return columns(rows, align="lrrl")


def _slice_table(slices: dict[Dimension, dict[str, Scores]]) -> str:
    """One table, so that the columns of all dimensions line up."""
    any_left_out = any(overview.left_out(s) for group in slices.values() for s in group.values())
    rows: list[tuple[str, ...]] = []
    for dimension, group in slices.items():
        title = overview.DIMENSION_TITLES[dimension]
        rows += [("",) * 5, (title, "cases", "accuracy", "hallucination rate", "left out")]
        rows += [
            (
                _page_name(name) if dimension == "document" else _slice_name(name),
                f"{scores.cases:,}",
                _aligned(scores.accuracy),
                _aligned(scores.hallucination_rate),
                f"{overview.left_out(scores):,}",
            )
            for name, scores in group.items()
        ]
    width = 5 if any_left_out else 4
    return columns((row[:width] for row in rows[1:]), align="lrllr"[:width])


def _page_name(page: str) -> str:
    """Paths differ at their ends."""
    return f"  {clipped(one_line(page)[::-1], _NAME_LIMIT)[::-1]}"


def _slice_name(name: str) -> str:
    return f"  {clipped(one_line(name), _NAME_LIMIT)}"


def _aligned(rate: Rate | None) -> str:
    value, _, bounds = rate_text(rate).partition(" ")
    return f"{value:>6} {bounds}"


def _unstable(run: Run) -> str:
    cases = overview.unstable_cases(run)
    heading = f"Unstable cases ({len(cases)} of {len(run.summary.unstable):,}):"
    lines = [wrapped(f"{one_line(qid)}: {text}", "  ", "    ") for qid, text in cases]
    return "\n".join([heading, *lines]) if cases else ""


def _violations(summary: Summary) -> str:
    rows = [
        (f"  {relation}", f"{rate.total:,}", _aligned(rate))
        for relation, rate in overview.telling_violations(summary).items()
    ]
    heading = ("Metamorphic relation", "pairs", "violated")
    return columns([heading, *rows], align="lrl") if rows else ""


def _failures(run: Run) -> list[str]:
    groups = {
        "Some failures": examples(run, _EXAMPLES),
        "Some answers that the oracle flagged": flagged_examples(run, _EXAMPLES),
        "Some replies with unsupported claims": unsupported_examples(run, _EXAMPLES),
    }
    blocks = []
    for title, shown in groups.items():
        blocks += [f"{title} (--html lists them all):"] if shown else []
        for case, result in shown:
            command = one_line(explain_command(run, case.qid))
            blocks.append(f"{failure_text(case, result)}\nMore:      {command}")
    return blocks


def _side_by_side(runs: Sequence[Run], contrasts: Sequence["Contrast"]) -> list[str]:
    from factmorph.reports import side_by_side

    lettered = list(zip(side_by_side.LETTERS, runs, strict=False))
    return [
        *(_alert(run, f" ({letter})") for letter, run in lettered),
        *(wrapped(text, "WARNING: ") for contrast in contrasts for text in contrast.warnings),
        _labelled(((letter, f"{run.path}, {run.summary.model}") for letter, run in lettered), 3),
        columns(side_by_side.rates_table(runs), align="lrllr"),
        columns(side_by_side.changes_table(contrasts), align="lrllrr"),
        _labelled((f"{contrast.letter} vs A", contrast.differences) for contrast in contrasts),
        wrapped(side_by_side.CHANGES_NOTE),
        _accuracy_by_slice(runs),
        *(block for letter, run in lettered for block in _estimates(run, letter)),
    ]


def _accuracy_by_slice(runs: Sequence[Run]) -> str:
    from factmorph.reports import side_by_side

    rows: side_by_side.Table = []
    for heading, *body in side_by_side.slice_tables(runs):
        rows += [("",) * len(heading), tuple(heading)]
        rows += [(_slice_name(name), *rates) for name, *rates in body]
    return "Accuracy by slice:\n" + columns(rows, align="l" + "r" * len(runs)) if rows else ""


def rejudged_text(done: "Rejudged") -> str:
    moves = (f"{count:,} from {old} to {new}" for (old, new), count in done.changes.most_common())
    changed = f"{counted(done.changes.total(), 'verdict')} changed: {', '.join(moves)}"
    text = f"by {done.run.info.reader}; {changed if done.changes else 'no verdict changed'}"
    return f"{summary_text(done.run)}\n\n{wrapped(one_line(text), 'Read:     ')}"
