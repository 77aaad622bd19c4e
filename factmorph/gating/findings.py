"""A gate's outcome in words and table rows, before any markup."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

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
    Metric,
    Sensitivity,
    Status,
)
from factmorph.records.verdicts import Label
from factmorph.reports.estimates import NAMES, TITLE, keyless_remarks
from factmorph.reports.figures import (
    counted,
    difference_text,
    p_text,
    percent,
    rate_text,
    value_text,
)
from factmorph.reports.overview import how_to_settle
from factmorph.reports.retrieval import blame_text, note_text
from factmorph.reports.settings import setting_text
from factmorph.terminal import clipped, one_line

_TITLES: dict[Status, str] = {
    "passed": "Passed",
    "failed": "Failed",
    "broken": "Broken run",
    "too_small": "Suite too small",
    "inconclusive": "Cannot tell",
}

_SLICES_SHOWN = 4
_NAMED_IN_THE_CONCLUSION = 2
_QUOTED = 80
_ESTIMATES_HEADER = (TITLE, "limit", "run (95% interval)", "")


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str
    footnote: str = ""


def title(outcome: GateOutcome) -> str:
    return "Recorded" if outcome.recorded and outcome.passed else _TITLES[outcome.status]


def conclusion(outcome: GateOutcome) -> str:
    """Why the gate ended as it did."""
    if outcome.broken:
        return f"{outcome.broken} This is neither a pass nor a regression."
    if outcome.status == "failed":
        blame = [blame_text(outcome.retrieval)] if outcome.retrieval else []
        failures = (*_failures(outcome), *blame, *_missed_estimates(outcome))
        return " ".join(failures) + _oracle_caution(outcome)
    if outcome.needs_a_judge:
        return " ".join([*_open_checks(outcome), _judge_advice(outcome)])
    if outcome.breaks and outcome.breaks.in_doubt:
        return _doubt_text(outcome.breaks)
    if outcome.powerless:
        return f"This gate could not have failed. {outcome.powerless}"
    if outcome.sensitivity and outcome.sensitivity.too_small:
        return _shortfall(outcome.sensitivity, outcome)
    return _what_held(outcome)


def _what_held(outcome: GateOutcome) -> str:
    held = list(_breaks_on_a_pass(outcome.breaks)) if outcome.breaks else []
    if outcome.comparison:
        held.append("No drop from the baseline beyond noise.")
        if same := outcome.comparison.same_undecided:
            held.append(
                f"{counted(same, 'undecided reply', 'undecided replies')} unchanged, word for word."
            )
    if recorded := outcome.recorded:
        held.append(
            f"{recorded.steadily_right:,} of {counted(recorded.cases, 'case')} were right each of "
            f"the {recorded.observations} times that they were asked."
        )
    if outcome.limits:
        held.append(f"{counted(len(outcome.limits), 'limit')} met.")
    if outcome.must_pass:
        held.append(f"{counted(outcome.must_pass.cases, 'must-pass case')} correct.")
    if checks := outcome.estimate_limits:
        held.append(f"{counted(len(checks), 'limit')} on estimates met, which proves no answer.")
    return (" ".join(held) or "The run is complete.") + _oracle_caution(outcome)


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
    lines += _asked_again_lines(outcome.breaks)
    lines += [("Wrote", outcome.recorded.path)] if outcome.recorded else []
    lines += [("Report", outcome.report)] if outcome.report else []
    lines += _oracle_lines(outcome)
    return lines + [("Warning", warning) for warning in outcome.warnings]


def tables(outcome: GateOutcome) -> list[Table]:
    found = [_change_table(outcome.comparison)] if outcome.comparison else []
    if outcome.limits:
        found.append(_limit_table(outcome.limits))
    if rows := _estimate_rows(outcome.estimate_limits):
        found.append(Table(_ESTIMATES_HEADER, rows, "lrrl"))
    return found


def sensitivity_text(outcome: GateOutcome) -> str:
    found = outcome.sensitivity
    if found is None:
        return ""
    noise = (
        "the rest flip by chance as they did here"
        if outcome.comparison
        else "nothing flips by chance, which only a baseline can tell"
    )
    if found.smallest_drop is None:
        text = "This suite has too few right answers for a drop in the rates to be detectable."
    else:
        text = (
            f"Smallest detectable drop in accuracy: {_points(found.smallest_drop)} "
            f"(caught {found.power:.0%} of the time if whole families go wrong and {noise})."
        )
    if found.too_small and outcome.status != "too_small":
        text += f" {_shortfall(found, outcome)}"
    return text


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
        ("Got better", outcome.comparison.better if outcome.comparison else ()),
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


def _failures(outcome: GateOutcome) -> Iterator[str]:
    if outcome.breaks and outcome.breaks.failed:
        yield _breaks_text(outcome.breaks)
    regressions = sorted(outcome.regressions, key=lambda change: change.p_value)
    for change in [change for change in regressions if not change.slice] or regressions[:1]:
        moved = "fell" if change.metric == "accuracy" else "rose"
        size = _points(abs((change.at_best or change).difference.value))
        yield (
            f"{_sentence_start(change.metric, change.slice)} {moved} by "
            f"{'at least ' if change.at_best else ''}{size}, more than noise explains."
        )
    if regressions and outcome.comparison and outcome.comparison.worse:
        yield _example(outcome.comparison.worse[0])
    for check in outcome.missed_limits[:2]:
        name = _sentence_start(check.metric, check.slice)
        if check.answered is not None:
            yield _unanswered_text(name, check.answered)
        elif check.rate:
            side = "above" if check.metric == "hallucination_rate" else "below"
            yield f"{name} is {value_text(check.rate)}, {side} {percent(check.limit)}."
        else:
            yield f"{name} is unknown: the model answered no two related cases."
    if more := len(outcome.missed_limits[2:]):
        yield f"{counted(more, 'more limit')} missed."
    if outcome.must_pass and (failed := len(outcome.must_pass.failed)):
        yield f"{failed:,} of {counted(outcome.must_pass.cases, 'must-pass case')} failed."


def _open_checks(outcome: GateOutcome) -> Iterator[str]:
    yield "The outcome depends on undecided replies."
    changes = outcome.comparison.changes if outcome.comparison else ()
    if change := next((x for x in changes if x.in_doubt), None):
        moved = "fallen" if change.metric == "accuracy" else "risen"
        size = _points(abs(change.difference.value))
        yield f"{_sentence_start(change.metric, change.slice)} may have {moved} by up to {size}."
    if notes := outcome.may_have_broken:
        yield f"{counted(len(notes), 'fact')} may have broken. {_example(notes[0])}"
    for check in [x for x in outcome.limits if x.in_doubt][:_NAMED_IN_THE_CONCLUSION]:
        if check.rate:
            name = _sentence_start(check.metric, check.slice)
            yield f"{name} is {value_text(check.rate)}, and its limit is {percent(check.limit)}."
    if outcome.must_pass and (count := len(outcome.must_pass.undecided)):
        yield f"{count:,} of {counted(outcome.must_pass.cases, 'must-pass case')} may have failed."


def _judge_advice(outcome: GateOutcome) -> str:
    if outcome.comparison:
        judge = "another --judge" if outcome.judge else "--judge SPEC"
        return (
            f"To settle it, read both sides with {judge}: add that to `factmorph test`, and record "
            "the baseline with it too. For stored runs, give it to `factmorph judge RUN`, which "
            "does not call the tested model."
        )
    return how_to_settle(outcome.run, outcome.judge)


def _example(note: CaseNote) -> str:
    question, answer, reply = (clipped(x, 120) for x in (note.question, note.answer, note.reply))
    return f'For one, "{question}": expected {answer}, got {_quoted_last(reply)}'


def _shortfall(found: Sensitivity, outcome: GateOutcome) -> str:
    cases = outcome.cases - (outcome.estimates.cases if outcome.estimates else 0)
    wanted = _points(found.wanted_drop or 0)
    if found.cases_needed is None:
        return f"Accuracy is too low to drop by {wanted}, so no suite like this one could show it."
    return (
        f"Detecting a drop of {wanted} takes about {found.cases_needed:,} cases like these, "
        f"and the suite has {cases:,}."
    )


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
    return Table(
        ("", "baseline", "run", "points (95% interval)", "p", ""), rows, "lrrrrl", footnote
    )


def _change_rows(change: Change) -> list[tuple[str, ...]]:
    indent = "  " if change.slice else ""
    name, mark = indent + _in_words(change.metric), _mark(not change.regressed, change.in_doubt)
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
            f"{check.slice or ''} {_in_words(check.metric)}".strip(),
            f"{'max' if check.metric == 'hallucination_rate' else 'min'} {percent(check.limit)}",
            rate_text(check.rate),
            _mark(check.met, check.in_doubt),
        )
        for check in checks
    ]
    return Table(("", "limit", "run (95% interval)", ""), rows, "lrrl")


def _sentence_start(metric: Metric, slice_name: str | None) -> str:
    return _in_words(metric).capitalize() + (f" in {slice_name}" if slice_name else "")


def _in_words(metric: Metric) -> str:
    return metric.replace("_", " ")


def _points(share: float) -> str:
    return f"{100 * share:.1f} points"


def name_of(fact: BrokenFact) -> str:
    name = f"{fact.relation} of {fact.subject}" if fact.relation else fact.case.question
    return clipped(one_line(name), 160)


def expected_of(fact: BrokenFact) -> str:
    value = clipped(one_line(fact.value or fact.case.answer), _QUOTED)
    return f"{value} (changed since the baseline)" if fact.changed else value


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
    return [(title, facts) for title, facts in lists if facts]


def _breaks_text(breaks: Breaks) -> str:
    allowance = f", with {breaks.allowed:,} allowed" if breaks.allowed else ""
    return f"{counted(len(breaks.confirmed), 'fact')} broke{allowance}. {_named(breaks.confirmed)}"


def _doubt_text(breaks: Breaks) -> str:
    advice = (
        "To settle it, run `factmorph test` where the model answers, against a baseline that "
        "`factmorph test --update-baseline` recorded."
    )
    if not breaks.unconfirmed[0].times_since:
        advice = "`factmorph explain` shows what came in place of an answer."
    return (
        f"{counted(len(breaks.unconfirmed), 'fact')} got worse, and that could not be confirmed. "
        f"{_named(breaks.unconfirmed)} {breaks.obstacle.rstrip('.')}. {advice}"
    )


def _breaks_on_a_pass(breaks: Breaks) -> Iterator[str]:
    """What a pass does and does not say of single facts."""
    if breaks.confirmed:
        yield f"{counted(len(breaks.confirmed), 'fact')} broke, with {breaks.allowed:,} allowed."
    if breaks.unconfirmed:
        yield (
            f"{counted(len(breaks.unconfirmed), 'fact')} got worse and could not be confirmed "
            f"({breaks.obstacle.rstrip('.')})."
        )
    if breaks.outweighed:
        yield "Some wordings broke and others were mended, so the rates decided."
    if not (breaks.confirmed or breaks.unconfirmed or breaks.outweighed):
        yield "No fact broke."


def _asked_again_lines(breaks: Breaks | None) -> list[tuple[str, str]]:
    if not (breaks and breaks.calls):
        return []
    text = f"{counted(breaks.calls, 'further call')}, which no rate counts"
    if breaks.cleared:
        text += f"; {counted(breaks.cleared, 'fact')} came right again"
    return [("Re-asked", text)]


def _quoted_last(text: str) -> str:
    """A quotation that ends a sentence."""
    return f'"{text}"' if text.endswith((".", "?", "!")) else f'"{text}".'


def _named(facts: Sequence[BrokenFact]) -> str:
    sentences = []
    for fact in facts[:_NAMED_IN_THE_CONCLUSION]:
        said = clipped(one_line(fact.case.reply), _QUOTED)
        subject = f"The {name_of(fact)}" if fact.relation else f'"{name_of(fact)}"'
        # A bare Yes or No means nothing without its question.
        if fact.relation and fact.case.answer != fact.value:
            said += f'" to "{clipped(one_line(fact.case.question), 160)}'
        sentences.append(f"{subject}: expected {expected_of(fact)}, got {_quoted_last(said)}")
    return " ".join(sentences)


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


def _missed_estimates(outcome: GateOutcome) -> Iterator[str]:
    for check in outcome.missed_estimates:
        name = f"The estimated {NAMES[check.metric]}"
        if check.figure and check.answered is not None:
            yield _unanswered_text(name, check.answered)
        elif check.figure:
            side = "above" if check.metric in CEILINGS else "below"
            yield f"{name} is {percent(check.figure.value)}, {side} {percent(check.limit)}."
        else:
            yield f"{name} is unknown: the model declined every question."


def _unanswered_text(name: str, answered: float) -> str:
    return f"{name} meets no limit, as only {percent(answered)} of the questions got an answer."


def _oracle_caution(outcome: GateOutcome) -> str:
    """It ends the conclusion, which is all that many readers of a CI log see."""
    oracle = outcome.estimates.oracle if outcome.estimates else None
    relied_on = any(check.metric != "factscore" for check in outcome.estimate_limits)
    drifted = relied_on and oracle and oracle.changes
    return " The oracle is not calibrated for this run." if drifted else ""


def _oracle_lines(outcome: GateOutcome) -> list[tuple[str, str]]:
    return keyless_remarks(outcome.estimates) if outcome.estimates else []


def flagged_heading(outcome: GateOutcome, shown: int) -> str:
    total = outcome.estimates.verdicts["flagged"] if outcome.estimates else 0
    extent = f"{total}" if total <= shown else f"first {shown} of {total:,}"
    return f"Flagged by the oracle, as estimates ({extent})"


def flag_text(note: FlaggedNote) -> str:
    parts = sorted(note.contributions.items(), key=lambda part: -abs(part[1]))
    return f"{percent(note.probability)} ({', '.join(f'{n} {x:+z.2f}' for n, x in parts)})"
