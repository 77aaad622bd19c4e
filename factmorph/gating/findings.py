"""What stands under a gate's conclusion: labelled lines, tables and lists, with no markup."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from factmorph.gating.conclusion import metric_in_words
from factmorph.records.gates import (
    CEILINGS,
    Breaks,
    BrokenFact,
    CaseNote,
    Change,
    Comparison,
    EstimateCheck,
    FlaggedNote,
    GateOutcome,
    LimitCheck,
    UnsupportedNote,
)
from factmorph.records.verdicts import Label
from factmorph.reports.estimates import NAMES, TITLE, keyless_remarks
from factmorph.reports.faults import Table
from factmorph.reports.figures import (
    counted,
    difference_text,
    p_text,
    percent,
    rate_text,
    value_text,
)
from factmorph.reports.retrieval import note_text
from factmorph.reports.settings import setting_text

GOT_BETTER = "Got better"
_SLICES_SHOWN = 4
_CHANGE_HEADER = ("baseline", "run", "points (95% interval)", "p", "")
_ESTIMATES_HEADER = (TITLE, "limit", "run (95% interval)", "")
_UNDECIDED_IN_A_BASELINE = (
    "If the model words those replies afresh, a test may end in CANNOT TELL. Then record the "
    "baseline with --judge SPEC."
)


def particulars(outcome: GateOutcome) -> list[tuple[str, str]]:
    """Labelled lines on what was compared."""
    if outcome.broken:
        return []
    size = f"{counted(outcome.cases, 'case')} in {counted(outcome.families, 'family', 'families')}"
    lines = [("Run", f"{outcome.run} ({outcome.model}; {size})")]
    if comparison := outcome.comparison:
        lines.append(("Baseline", comparison.baseline))
        differences = map(setting_text, comparison.settings)
        lines += [("Changed", text) for text in differences] or [("Changed", "no recorded setting")]
    elif outcome.accuracy:
        rates = rate_text(outcome.accuracy), rate_text(outcome.hallucination_rate)
        lines.append(("Rates", "accuracy {}, hallucination rate {}".format(*rates)))
    if outcome.accuracy and (undecided := outcome.accuracy.undecided):
        share = f"{undecided.count:,} of {counted(outcome.accuracy.total, 'reply', 'replies')}"
        lines.append(("Unsure", f"{share} undecided; accuracy is {value_text(outcome.accuracy)}"))
        if outcome.recorded and not outcome.judge:
            lines.append(("Warning", _UNDECIDED_IN_A_BASELINE))
    lines += _asked_again_lines(outcome.breaks)
    lines += [("Wrote", outcome.recorded.path)] if outcome.recorded else []
    lines += [("Report", outcome.report)] if outcome.report else []
    lines += _oracle_lines(outcome) + _support_lines(outcome)
    return lines + [("Warning", warning) for warning in outcome.warnings]


def tables(outcome: GateOutcome) -> list[Table]:
    comparison = outcome.comparison
    found = [_change_table(comparison)] if comparison and comparison.changes else []
    if outcome.support and (change := outcome.support.change):
        row = (
            "unsupported rate",
            *_figures(change),
            _mark(not change.regressed, outcome.support.in_doubt),
        )
        footnote = (
            "The share of replies that seem to say more than their contexts, paired on "
            f"{counted(change.difference.cases, 'case')}."
        )
        found.append(Table(("Estimated", *_CHANGE_HEADER), [row], "lrrrrl", footnote))
    if outcome.limits:
        found.append(_limit_table(outcome.limits))
    if rows := _estimate_rows(outcome.estimate_limits):
        found.append(Table(_ESTIMATES_HEADER, rows, "lrrl"))
    return found


def case_lists(outcome: GateOutcome) -> list[tuple[str, Sequence[CaseNote]]]:
    facts = [fact for _, facts in fact_lists(outcome.breaks) for fact in facts]
    named = {fact.case.qid for fact in facts}
    worse = outcome.comparison.worse if outcome.comparison else ()
    undecided = outcome.comparison.undecided if outcome.comparison else ()
    lists: list[tuple[str, Sequence[CaseNote]]] = [
        ("Must-pass cases that failed", outcome.must_pass.failed if outcome.must_pass else ()),
        (
            "Must-pass cases that are undecided",
            outcome.must_pass.undecided if outcome.must_pass else (),
        ),
        ("Also got worse" if named else "Got worse", [x for x in worse if x.qid not in named]),
        ("Undecided, and may have got worse", outcome.may_have_broken or undecided),
        (GOT_BETTER, outcome.comparison.better if outcome.comparison else ()),
        ("Unstable between repeats", outcome.unstable),
    ]
    return [(title, notes) for title, notes in lists if notes]


def verdicts_text(note: CaseNote) -> str:
    now = _tally(note.verdicts)
    text = f"{_tally(note.baseline_verdicts)} -> {now}" if note.baseline_verdicts else now
    return f"{text} ({note_text(note)})" if note.retrieval else text


def _tally(verdicts: Sequence[Label]) -> str:
    if len(set(verdicts)) == 1:
        return verdicts[0]
    return ", ".join(f"{len(list(same))} {label}" for label, same in groupby(sorted(verdicts)))


def _change_table(comparison: Comparison) -> Table:
    overall = [change for change in comparison.changes if not change.slice]
    in_slices = [change for change in comparison.changes if change.slice]
    regressed = sorted((c for c in in_slices if c.regressed), key=lambda change: change.p_value)
    slices = len({change.slice for change in in_slices})
    footnote = f"Paired on {counted(overall[0].difference.cases, 'case')}. "
    worse = list(dict.fromkeys(change.slice for change in regressed if change.slice))
    if slices:
        footnote += f"Of {counted(slices, 'slice')} tested too, {len(worse) or 'none'} regressed. "
    footnote += f"p is one-sided and adjusted for all tests; {comparison.alpha:g} or less fails."
    if overall[0].at_best:
        footnote += (
            " At worst, undecided replies were right in the baseline and are wrong now. At best it "
            "is the other way round."
        )
    if comparison.same_undecided:
        footnote += " Undecided replies that have not changed count as wrong on both sides."
    rows = [row for change in overall for row in _change_rows(change)]
    for name in worse[:_SLICES_SHOWN]:
        rows.append((name, "", "", "", "", ""))
        rows += [row for x in in_slices if x.slice == name for row in _change_rows(x)]
    return Table(("", *_CHANGE_HEADER), rows, "lrrrrl", footnote)


def _change_rows(change: Change) -> list[tuple[str, ...]]:
    indent = "  " if change.slice else ""
    name, mark = (
        indent + metric_in_words(change.metric),
        _mark(not change.regressed, change.in_doubt),
    )
    if not change.at_best:
        return [(name, *_figures(change), mark)]
    return [
        (name, "", "", "", "", mark),
        (f"{indent}  at worst", *_figures(change), ""),
        (f"{indent}  at best", *_figures(change.at_best), ""),
    ]


def _mark(is_ok: bool, in_doubt: bool) -> str:
    return "OPEN" if in_doubt else "ok" if is_ok else "FAIL"


def _figures(change: Change) -> tuple[str, ...]:
    return (
        percent(change.difference.before),
        percent(change.difference.after),
        difference_text(change.difference),
        p_text(change.p_value),
    )


def _limit_table(checks: Sequence[LimitCheck]) -> Table:
    rows = [
        (
            f"{check.slice or ''} {metric_in_words(check.metric)}".strip(),
            f"{'max' if check.metric == 'hallucination_rate' else 'min'} {percent(check.limit)}",
            rate_text(check.rate),
            _mark(check.met, check.in_doubt),
        )
        for check in checks
    ]
    return Table(("", "limit", "run (95% interval)", ""), rows, "lrrl")


def evidence_of(fact: BrokenFact) -> str:
    before = "right" if fact.case.baseline_verdicts[0] == "correct" else "no wrong answer"
    text = f"{before} {_times(fact.times_before)} in the baseline, "
    text += f"worse {_times(fact.times_since)} since" if fact.times_since else "no answer since"
    if fact.wordings > 1:
        text += f", in each of {fact.wordings:,} wordings"
    if fact.followers:
        text += f"; {counted(fact.followers, 'case')} resting on it got worse too"
    return text


def fact_lists(breaks: Breaks | None) -> list[tuple[str, Sequence[BrokenFact]]]:
    if breaks is None:
        return []
    lists = [("Broken facts", breaks.confirmed)]
    if breaks.in_doubt or breaks.failed:
        lists.append(("Suspected, not confirmed", breaks.unconfirmed))
    return [(title, _by_home(facts)) for title, facts in lists if facts]


def home_of(fact: BrokenFact) -> str:
    """Its document or its column."""
    return fact.case.page or fact.relation or fact.case.relation or ""


def _by_home(facts: Sequence[BrokenFact]) -> list[BrokenFact]:
    sizes = Counter(map(home_of, facts))
    return sorted(facts, key=lambda fact: (-sizes[home_of(fact)], home_of(fact)))


def _asked_again_lines(breaks: Breaks | None) -> list[tuple[str, str]]:
    if not (breaks and breaks.calls):
        return []
    text = f"{counted(breaks.calls, 'further call')}, which no rate counts"
    if breaks.cleared:
        text += f"; {counted(breaks.cleared, 'fact')} came right again"
    return [("Re-asked", text)]


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


def _estimate_rows(checks: Sequence[EstimateCheck]) -> list[tuple[str, ...]]:
    return [
        (
            NAMES[check.metric],
            f"{'max' if check.metric in CEILINGS else 'min'} {percent(check.limit)}",
            rate_text(check.figure),
            "ok" if check.met else "FAIL",
        )
        for check in checks
    ]


def _oracle_lines(outcome: GateOutcome) -> list[tuple[str, str]]:
    return keyless_remarks(outcome.estimates) if outcome.estimates else []


def _support_lines(outcome: GateOutcome) -> list[tuple[str, str]]:
    counts = outcome.support.counts if outcome.support else None
    if not (counts and counts.unsupported_rate):
        return []
    share = f"an estimated {rate_text(counts.unsupported_rate)} of replies unsupported"
    return [("Claims", f'{share}, by "{counts.checker}"')]


def unsupported_list(outcome: GateOutcome) -> tuple[str, Sequence[UnsupportedNote]]:
    """A title, and the sentences under it."""
    if (support := outcome.support) is None:
        return "", ()
    kind = "Newly unsupported" if support.change else "Unsupported"
    return f"{kind} claims, as estimates", support.claims


def flagged_heading(outcome: GateOutcome, shown: int) -> str:
    total = outcome.estimates.verdicts["flagged"] if outcome.estimates else 0
    extent = f"{total}" if total <= shown else f"first {shown} of {total:,}"
    return f"Flagged by the oracle, as estimates ({extent})"


def flag_text(note: FlaggedNote) -> str:
    parts = sorted(note.contributions.items(), key=lambda part: -abs(part[1]))
    return f"{percent(note.probability)} ({', '.join(f'{n} {x:+z.2f}' for n, x in parts)})"
