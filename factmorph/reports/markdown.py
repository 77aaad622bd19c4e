"""Runs as GitHub-flavoured Markdown, short enough for a pull request comment."""

import re
from collections.abc import Iterable, Iterator, Sequence

from factmorph.records.summaries import RELATIONS, Scores, Summary
from factmorph.records.verdicts import FAILED
from factmorph.reports import overview, side_by_side
from factmorph.reports.estimates import estimate_view, flagged_examples
from factmorph.reports.failures import examples, explain_command, failure_text
from factmorph.reports.faults import stale_documents
from factmorph.reports.figures import NO_FIGURE, counted, interval, rate_text, value_text
from factmorph.reports.inquiries import inquiry_remarks
from factmorph.reports.refutations import stale_lines
from factmorph.reports.side_by_side import CHANGES_NOTE, LETTERS, Contrast
from factmorph.reports.support import unsupported_examples
from factmorph.runs.folder import Outcome, Run
from factmorph.terminal import clipped, one_line, printable

# GitHub refuses a comment of more than 65,536 characters. The rest is left for the user's words.
LENGTH_LIMIT = 60_000
_EXAMPLES = 10
_EXAMPLE_LIMIT = 4000
_CUT_NOTE = "Some details are left out for length. The HTML report has them all."
# Inline syntax, the marks that GitHub makes links of, and whatever would open a block.
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_~\[\]<>&|$#:@]|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= |$)", re.I)
# GitHub finds mentions, issue references and mail addresses after it has undone backslashes.
_NOTIFYING = re.compile(r"(?<=[@#])(?=\w)")
_WORD_JOINER = "\u2060"


def markdown_report(runs: Sequence[Run], contrasts: Sequence[Contrast]) -> str:
    """With several runs, the details are those of the last."""
    run = runs[-1]
    if contrasts:
        blocks = list(_side_by_side(runs, contrasts))
        last = f"### Run {contrasts[-1].letter}"
        details = [*_accuracy_by_slice(runs), last, *_headline(run)]
    else:
        blocks, details = list(_one_run(run)), list(_slices(run.summary))
    details += [*_violations(run.summary), *_unstable(run), *_failures(run, contrasts)]
    details += _estimated(run)
    room = LENGTH_LIMIT - sum(len(block) + 2 for block in blocks) - len(_CUT_NOTE)
    cut = False
    for block in details:
        if len(block) + 2 <= room:
            blocks.append(block)
            room -= len(block) + 2
        else:
            cut = True
    return "\n\n".join([*blocks, _CUT_NOTE] if cut else blocks) + "\n"


def _one_run(run: Run) -> Iterator[str]:
    yield f"## factmorph: {markdown_text(run.summary.model)}"
    yield from _alert(run)
    yield markdown_text(f"{overview.scope(run)}.")
    yield from _headline(run)


def _side_by_side(runs: Sequence[Run], contrasts: Sequence[Contrast]) -> Iterator[str]:
    lettered = list(zip(LETTERS, runs, strict=False))
    yield f"## factmorph: {len(runs)} runs side by side"
    for letter, run in lettered:
        yield from _alert(run, f" ({letter})")
    for contrast in contrasts:
        yield from (f"> [!WARNING]\n> {markdown_text(text)}" for text in contrast.warnings)
    yield _bullets([(letter, f"{run.path}, {run.summary.model}") for letter, run in lettered])
    heading, *rows = side_by_side.rates_table(runs)
    yield markdown_table(heading, rows, align="lrrrr")
    heading, *rows = side_by_side.changes_table(contrasts)
    yield markdown_table(heading, rows, align="lrrrrr")
    yield _bullets([(f"{contrast.letter} vs A", contrast.differences) for contrast in contrasts])
    yield CHANGES_NOTE


def _accuracy_by_slice(runs: Sequence[Run]) -> Iterator[str]:
    for heading, *rows in side_by_side.slice_tables(runs):
        table = markdown_table(heading, rows, align="l" + "r" * len(runs))
        yield markdown_folded(f"Accuracy by {heading[0].lower()}", table)


def _alert(run: Run, letter: str = "") -> Iterator[str]:
    if alert := overview.alert(run):
        kind = "CAUTION" if alert.broken else "WARNING"
        yield f"> [!{kind}]\n> **{alert.title}{letter}:** {markdown_text(alert.text)}"


def _headline(run: Run) -> Iterator[str]:
    summary = run.summary
    if summary.overall.accuracy:
        rows = [
            (figure.name, value_text(figure.rate), interval(figure.rate), figure.counts)
            if figure.rate
            else (figure.name, NO_FIGURE, "", "")
            for figure in overview.headline(summary)
        ]
        yield markdown_table(("", "rate", "95% interval", "count"), rows, align="lrrl")
    stale = (("Stale", line) for line in stale_lines(stale_documents(run)))
    yield _bullets([*stale, *overview.remarks(summary), *inquiry_remarks(run)])
    if view := estimate_view(run):
        if view.table:
            yield markdown_table(view.table[0], view.table[1:], align="lrrl")
        if view.remarks:
            yield _bullets(view.remarks)
        if view.parts:
            yield markdown_table(view.parts[0], view.parts[1:], align="lrr")


def _bullets(lines: Sequence[tuple[str, str]]) -> str:
    return "\n".join(f"- **{label}:** {markdown_text(text)}" for label, text in lines)


def _slices(summary: Summary) -> Iterator[str]:
    def row(name: str, scores: Scores) -> tuple[str, ...]:
        rates = rate_text(scores.accuracy), rate_text(scores.hallucination_rate)
        return name, f"{scores.cases:,}", *rates, f"{overview.left_out(scores):,}"

    for dimension, group in summary.slices.items() if summary.overall.accuracy else ():
        title = overview.DIMENSION_TITLES[dimension]
        heading = (title, "cases", "accuracy", "hallucination rate", "left out")
        table = markdown_table(heading, map(row, group, group.values()), align="lrrrr")
        yield markdown_folded(f"By {title.lower()}", table)


def _violations(summary: Summary) -> Iterator[str]:
    rows = [
        (relation, RELATIONS[relation], f"{rate.total:,}", rate_text(rate))
        for relation, rate in summary.consistency.violation_rates.items()
    ]
    if rows:
        table = markdown_table(("Relation", "expects", "pairs", "violated"), rows, align="llrr")
        yield markdown_folded("Metamorphic violations", table)


def _unstable(run: Run) -> Iterator[str]:
    if cases := overview.unstable_cases(run):
        title = f"{len(cases)} of {counted(len(run.summary.unstable), 'unstable case')}"
        yield markdown_folded(
            title, markdown_table(("qid", "question and verdicts"), cases, align="ll")
        )


def _estimated(run: Run) -> Iterator[str]:
    if estimates := run.summary.estimates:
        total = counted(estimates.verdicts["flagged"], "flagged answer")
        yield from _estimated_examples(run, flagged_examples(run, _EXAMPLES), total)
    if support := run.summary.support:
        total = counted(support.replies["unsupported"], "reply", "replies")
        shown = unsupported_examples(run, _EXAMPLES)
        yield from _estimated_examples(run, shown, f"{total} with unsupported claims")


def _estimated_examples(run: Run, shown: Sequence[Outcome], total: str) -> Iterator[str]:
    texts = [
        clipped(failure_text(case, result), _EXAMPLE_LIMIT)
        + f"\nMore:      {explain_command(run, case.qid)}"
        for case, result in shown
    ]
    if texts:
        title = f"{len(texts)} of {total} (estimates)"
        yield markdown_folded(title, "\n\n".join(map(markdown_block, texts)))


def _failures(run: Run, contrasts: Sequence[Contrast]) -> Iterator[str]:
    worse = set(contrasts[-1].worse) if contrasts else set()
    texts = [
        clipped(failure_text(case, result), _EXAMPLE_LIMIT)
        + ("\nChange:    worse than in A" if case.qid in worse else "")
        + f"\nMore:      {explain_command(run, case.qid)}"
        for case, result in examples(run, _EXAMPLES, first=worse)
    ]
    if texts:
        failures = counted(sum(run.summary.verdicts[label] for label in FAILED), "failure")
        yield markdown_folded(
            f"{len(texts)} of {failures}", "\n\n".join(map(markdown_block, texts))
        )


def markdown_text(text: str) -> str:
    """One line that renders as `text` in a paragraph, heading or table cell, and pings nobody."""
    quiet = _NOTIFYING.sub(_WORD_JOINER, one_line(text))
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", quiet)


def markdown_block(text: str) -> str:
    """A fenced block that nothing in `text` can close."""
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest_run + 1)
    return f"{fence}text\n{printable(text)}\n{fence}"


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]], *, align: str) -> str:
    """A table of plain-text cells. `align` has an `l` or an `r` for each column."""

    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    rule = line("--:" if side == "r" else ":--" for side in align)
    first, *rest = (line(map(markdown_text, cells)) for cells in (header, *rows))
    return "\n".join([first, rule, *rest])


def markdown_folded(title: str, body: str) -> str:
    """`title` is HTML, so it never holds text from outside."""
    return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"
