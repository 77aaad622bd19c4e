"""The facts that broke, in words, before any markup."""

from collections.abc import Iterator, Sequence

from factmorph.records.gates import Breaks, BrokenFact
from factmorph.reports.figures import counted
from factmorph.terminal import clipped, one_line

_NAMED_IN_THE_CONCLUSION = 2
_QUOTED = 80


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


def failure(breaks: Breaks) -> str:
    allowance = f", with {breaks.allowed:,} allowed" if breaks.allowed else ""
    return f"{counted(len(breaks.confirmed), 'fact')} broke{allowance}. {_named(breaks.confirmed)}"


def doubt(breaks: Breaks) -> str:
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


def assurance(breaks: Breaks) -> Iterator[str]:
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


def asked_again(breaks: Breaks | None) -> list[tuple[str, str]]:
    if not (breaks and breaks.calls):
        return []
    text = f"{counted(breaks.calls, 'further call')}, which no rate counts"
    if breaks.cleared:
        text += f"; {counted(breaks.cleared, 'fact')} came right again"
    return [("Re-asked", text)]


def quoted_last(text: str) -> str:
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
        sentences.append(f"{subject}: expected {expected_of(fact)}, got {quoted_last(said)}")
    return " ".join(sentences)


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")
