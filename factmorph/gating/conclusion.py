"""Why a gate ended as it did, in a few sentences with no markup."""

import re
from collections.abc import Iterator, Sequence

from factmorph.records.gates import (
    CEILINGS,
    Breaks,
    BrokenFact,
    CaseNote,
    GateOutcome,
    Metric,
    Sensitivity,
    Status,
    UnsupportedNote,
)
from factmorph.records.support import NOTHING_RETRIEVED
from factmorph.reports.estimates import NAMES
from factmorph.reports.figures import (
    counted,
    percent,
    value_text,
)
from factmorph.reports.overview import how_to_settle
from factmorph.reports.refutations import refuted_text
from factmorph.reports.retrieval import blame_text
from factmorph.runs.logs import CANNOT_BE_ASKED
from factmorph.terminal import clipped, one_line

_TITLES: dict[Status, str] = {
    "passed": "Passed",
    "failed": "Failed",
    "broken": "Broken run",
    "too_small": "Suite too small",
    "inconclusive": "Cannot tell",
}
_NAMED_IN_THE_CONCLUSION = 2
_ENDS_IN_A_PREPOSITION = re.compile(r"^.+ (?:in|at|on|by|to|of|for|from|with|as)$")
_QUOTED = 80
_REPLY_QUOTED = 200
"""A chatty reply comes to its answer late."""
_SENTENCE_QUOTED = 300


def status_title(outcome: GateOutcome) -> str:
    return "Recorded" if outcome.recorded and outcome.passed else _TITLES[outcome.status]


def conclusion(outcome: GateOutcome) -> str:
    """Why the gate ended as it did, and which claims it could not judge."""
    support = outcome.support
    if support and support.in_doubt and outcome.status == "inconclusive":
        alone = outcome.model_copy(update={"support": None})
        rest = "" if alone.passed else f" {_reasons(alone)}"
        return f"Unsupported claims may have risen. {support.gap}{rest}"
    return f"{_reasons(outcome)} {support.gap if support else ''}".rstrip()


def _reasons(outcome: GateOutcome) -> str:
    if outcome.broken:
        return f"{outcome.broken} This is neither a pass nor a regression."
    if outcome.status == "failed":
        blame = [blame_text(outcome.retrieval)] if outcome.retrieval else []
        failures = (
            *_failures(outcome),
            *blame,
            *_missed_estimates(outcome),
            *_unsupported(outcome),
        )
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
    if outcome.comparison and outcome.comparison.changes:
        held.append("No drop from the baseline beyond noise.")
        if same := outcome.comparison.same_undecided:
            held.append(
                f"{counted(same, 'undecided reply', 'undecided replies')} unchanged, word for word."
            )
    if outcome.support and outcome.support.change and not outcome.support.gap:
        held.append("No rise in unsupported claims beyond noise, which is an estimate.")
    if (support := outcome.support) and support.change and support.change.difference.value > 0:
        held += (
            f"Some replies are newly unsupported. {_claim_text(x)}" for x in support.claims[:1]
        )
    if (recorded := outcome.recorded) and recorded.cases:
        times = f" each of the {recorded.observations} times that they were asked"
        held.append(
            f"{recorded.steadily_right:,} of {counted(recorded.cases, 'case')} were right"
            f"{times * (recorded.observations > 1)}."
        )
    if (
        outcome.recorded
        and outcome.support
        and outcome.support.counts
        and (rate := outcome.support.counts.unsupported_rate)
    ):
        held.append(f"An estimated {percent(rate.value)} of the replies make unsupported claims.")
    if outcome.limits:
        held.append(f"{counted(len(outcome.limits), 'limit')} met.")
    if outcome.must_pass:
        held.append(f"{counted(outcome.must_pass.cases, 'must-pass case')} correct.")
    if checks := outcome.estimate_limits:
        held.append(f"{counted(len(checks), 'limit')} on estimates met, which proves no answer.")
    return (" ".join(held) or "The run is complete.") + _oracle_caution(outcome)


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
    return f'For one, "{question}": expected {_set_off(answer)}, got {_quoted_last(reply)}'


def _shortfall(found: Sensitivity, outcome: GateOutcome) -> str:
    cases = outcome.cases - (outcome.estimates.cases if outcome.estimates else 0)
    wanted = _points(found.wanted_drop or 0)
    if found.cases_needed is None:
        return f"Accuracy is too low to drop by {wanted}, so no suite like this one could show it."
    return (
        f"Detecting a drop of {wanted} takes about {found.cases_needed:,} cases like these, "
        f"and the suite has {cases:,}."
    )


def _sentence_start(metric: Metric, slice_name: str | None) -> str:
    return metric_in_words(metric).capitalize() + (f" in {slice_name}" if slice_name else "")


def metric_in_words(metric: Metric) -> str:
    return metric.replace("_", " ")


def _points(share: float) -> str:
    return f"{100 * share:.1f} points"


def name_of(fact: BrokenFact) -> str:
    relation = _ENDS_IN_A_PREPOSITION.sub(r'"\g<0>"', fact.relation or "")
    name = f"{relation} of {fact.subject}" if relation else fact.case.question
    return clipped(one_line(name), 160)


def expected_of(fact: BrokenFact) -> str:
    value = clipped(one_line(fact.value or fact.case.answer), _QUOTED)
    return f"{value} (changed since the baseline)" if fact.changed else value


def _breaks_text(breaks: Breaks) -> str:
    allowance = f", with {breaks.allowed:,} allowed" if breaks.allowed else ""
    return f"{counted(len(breaks.confirmed), 'fact')} broke{allowance}. {_named(breaks.confirmed)}"


def _doubt_text(breaks: Breaks) -> str:
    advice = (
        "To settle it, run `factmorph test` where the model answers, against a baseline that "
        "`factmorph test --update-baseline` recorded."
    )
    if breaks.obstacle == CANNOT_BE_ASKED:
        advice = "Compare longer logs, or let so many pass with --allow-breaks N."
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


def _set_off(key: str) -> str:
    """A key that is a sentence is quoted, so that it does not seem to end ours."""
    return f'"{key}"' if key.endswith((".", "?", "!")) else key


def _quoted_last(text: str) -> str:
    """A quotation that ends a sentence."""
    return f'"{text}"' if text.endswith((".", "?", "!")) else f'"{text}".'


def _named(facts: Sequence[BrokenFact]) -> str:
    sentences = []
    for fact in facts[:_NAMED_IN_THE_CONCLUSION]:
        if refuted := fact.case.refuted:
            sentences.append(refuted_text(refuted))
            continue
        said = clipped(one_line(fact.case.reply), _REPLY_QUOTED)
        subject = f"The {name_of(fact)}" if fact.relation else f'"{name_of(fact)}"'
        # A bare Yes or No means nothing without its question.
        if fact.relation and fact.case.answer != fact.value:
            said += f'" to "{clipped(one_line(fact.case.question), 160)}'
        subject += f" in {one_line(fact.case.page)}" if fact.case.page else ""
        expected = _set_off(expected_of(fact))
        sentences.append(f"{subject}: expected {expected}, got {_quoted_last(said)}")
    return " ".join(sentences)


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


def _unsupported(outcome: GateOutcome) -> Iterator[str]:
    if (support := outcome.support) is None:
        return
    if support.change and support.failed:
        yield (
            "The estimated share of replies with claims that their contexts do not support rose "
            f"by {_points(support.change.difference.value)}, more than noise explains."
        )
    if claims_are_at_fault(outcome):
        yield _claim_text(support.claims[0])
        if all(note.span.reason == NOTHING_RETRIEVED for note in support.claims):
            yield "Nothing was retrieved for any of these replies, so look at the retriever."


def _claim_text(note: UnsupportedNote) -> str:
    who = f"The replies to {note.cases:,} cases say" if note.cases > 1 else "One reply says"
    return f"{who} {_quoted_last(clipped(one_line(note.span.sentence), _SENTENCE_QUOTED))}"


def claims_are_at_fault(outcome: GateOutcome) -> bool:
    """Whether the gate failed on unsupported claims, and has some to show."""
    is_missed = any(check.metric == "unsupported_rate" for check in outcome.missed_estimates)
    support = outcome.support
    return bool(support and support.claims and (support.failed or is_missed))


def _unanswered_text(name: str, answered: float) -> str:
    return f"{name} meets no limit, as only {percent(answered)} of the questions got an answer."


def _oracle_caution(outcome: GateOutcome) -> str:
    """It ends the conclusion, which is all that many readers of a CI log see."""
    oracle = outcome.estimates.oracle if outcome.estimates else None
    relied_on = any(
        check.metric in ("flagged_rate", "oracle_score") for check in outcome.estimate_limits
    )
    drifted = relied_on and oracle and oracle.changes
    return " The oracle is not calibrated for this run." if drifted else ""
