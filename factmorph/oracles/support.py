"""Whether a reply says more than the contexts that came with it. No model is asked."""

import re
from collections.abc import Iterator, Sequence

from factmorph.detectors.claims.statements import statements
from factmorph.detectors.claims.support import CHECKER, check_support
from factmorph.reader.reply.refusals import refusal_pattern
from factmorph.records.cases import Case
from factmorph.records.claims import CheckedAnswer, CheckedClaim, Span
from factmorph.records.results import Result
from factmorph.records.support import ReplySupport, Support, UnsupportedSpan
from factmorph.retrieval import Passage
from factmorph.text.thinking import separate_thinking

_CLAUSE_END = re.compile(r"[.,;:!?](?!\S)|\n| (?:but|although|though) ")
_BARE = 4
"""The most words in a sentence that only picks an answer, such as "The answer is B."."""


def support_by_words(case: Case, result: Result, refusals: Sequence[str]) -> ReplySupport:
    said = asserted_text(result.reply, refusals)
    if evidence := evidence_of(case, result):
        return support_from(case, result, check_support(said, case.question, evidence))
    return support_from(case, result, _with_nothing_retrieved(said, case.question))


def support_from(case: Case, result: Result, checked: CheckedAnswer) -> ReplySupport:
    """`checked` is of the reply's `asserted_text`."""
    if checked.risk is None:
        why = checked.problem or checked.error or ""
        return ReplySupport(outcome="unchecked", checker=checked.checker, why=why)
    claims = [x for x in checked.claims if not _only_picks(case, result, x)]
    spans = {(x.start, x.end): x for claim in claims for x in _spans(result.reply, claim)}
    outcome: Support = "unsupported" if spans else "supported" if claims else "no_claim"
    return ReplySupport(
        outcome=outcome,
        checker=checked.checker,
        risk=max((claim.risk or 0.0 for claim in claims), default=0.0),
        spans=tuple(spans[place] for place in sorted(spans)),
    )


def evidence_of(case: Case, result: Result) -> list[Passage]:
    """The contexts, and what the case itself told the model. The prompt under test is none."""
    found = [
        Passage(context.source or str(number), context.title, context.text)
        for number, context in enumerate(result.contexts or (), 1)
    ]
    found += [Passage("the case's passage", "", case.passage)] if case.passage else []
    turns = enumerate(case.history, 1)
    return found + [Passage(f"turn {number} of the history", "", x.content) for number, x in turns]


def asserted_text(reply: str, refusals: Sequence[str]) -> str:
    """The reply with spaces in place of its reasoning, and of each clause that is a refusal."""
    said = separate_thinking(reply).text
    if (at := reply.rfind(said)) >= 0:
        reply = " " * at + said
    for found in (x for phrase in refusals for x in refusal_pattern(phrase).finditer(reply)):
        start = max((x.end() for x in _CLAUSE_END.finditer(reply, 0, found.start())), default=0)
        after = _CLAUSE_END.search(reply, found.end())
        end = after.end() if after else len(reply)
        reply = reply[:start] + " " * (end - start) + reply[end:]
    return reply


def _with_nothing_retrieved(said: str, question: str) -> CheckedAnswer:
    claims = tuple(
        CheckedClaim(
            claim=statement.text,
            span=(start, end),
            label="NEI",
            risk=1,
            at_fault=(
                Span(start=start, end=end, text=said[start:end], reason="nothing was retrieved"),
            ),
        )
        for statement in statements(said, question)
        for start, end in [statement.span]
    )
    return CheckedAnswer(answer=said, claims=claims, risk=bool(claims), checker=CHECKER)


def _only_picks(case: Case, result: Result, claim: CheckedClaim) -> bool:
    """A bare Yes or letter has a proved verdict, which an estimate could only blur."""
    words = re.findall(r"\w+", result.reply[slice(*claim.span)].casefold())
    is_pick = not {"yes", "no", "true", "false", (result.read or "").casefold()}.isdisjoint(words)
    return bool(case.answer) and not case.is_free_text and is_pick and len(words) <= _BARE


def _spans(reply: str, claim: CheckedClaim) -> Iterator[UnsupportedSpan]:
    for span in claim.at_fault:
        yield UnsupportedSpan(
            start=span.start,
            end=span.end,
            text=reply[span.start : span.end],
            sentence=reply[slice(*claim.span)],
            reason=span.reason,
            evidence=claim.evidence,
            contradicted=claim.label == "CONTRADICT",
        )
