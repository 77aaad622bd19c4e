"""Whether a reply says more than the contexts that came with it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from factmorph.detectors.claims import ClaimChecker, ToCheck
from factmorph.detectors.claims.nli_verifier import Nli
from factmorph.detectors.claims.review import SupportChecker
from factmorph.detectors.claims.statements import statements
from factmorph.detectors.claims.support import CHECKER, check_support
from factmorph.harness.calls import Ask
from factmorph.reader.reply.refusals import refusal_pattern
from factmorph.records.cases import Case
from factmorph.records.claims import CheckedAnswer, CheckedClaim, Span
from factmorph.records.results import Result
from factmorph.records.support import NOTHING_RETRIEVED, ReplySupport, Support, UnsupportedSpan
from factmorph.retrieval import Passage
from factmorph.text.sentences import sentence_ends
from factmorph.text.thinking import separate_thinking

_CLAUSE_END = re.compile(r"[.,;:!?](?!\S)|\n| (?:but|although|though) ")
_BARE = 4
"""The most words in a sentence that only picks an answer, such as "The answer is B."."""


def support_by_words(case: Case, result: Result, refusals: Sequence[str]) -> ReplySupport:
    asked = to_check(case, result, refusals)
    if not asked.evidence:
        return _support(result, with_nothing_retrieved(asked), CHECKER)
    checked = check_support(asked.answer, asked.question, asked.evidence)
    return _support(result, checked, checked.checker)


class Reviewer:
    """An NLI model, a judge or both read the claims that words leave in doubt."""

    def __init__(self, nli: Nli | None, ask: Ask | None, name: str) -> None:
        self._checker = SupportChecker(ClaimChecker(nli, ask), model_name=name)
        self._name = f"{CHECKER} + {name}"

    def supports(
        self, outcomes: Sequence[tuple[Case, Result]], refusals: Sequence[str]
    ) -> Iterator[ReplySupport]:
        """A reply is `unchecked` if a call about it failed."""
        asked = [to_check(case, result, refusals) for case, result in outcomes]
        read = iter(self._checker.check([each for each in asked if each.evidence]))
        for (_, result), each in zip(outcomes, asked, strict=True):
            checked = next(read) if each.evidence else with_nothing_retrieved(each)
            yield _support(result, checked, self._name)


def to_check(case: Case, result: Result, refusals: Sequence[str]) -> ToCheck:
    """A reply with spaces in place of all that is no claim, so that spans keep their places."""
    said, reply = separate_thinking(result.reply).text, result.reply
    if (at := reply.rfind(said)) >= 0:
        reply = " " * at + said
    reply = _blanked(reply, _refusals_in(reply, refusals))
    if case.answer and not case.is_free_text:
        reply = _blanked(reply, _picks_in(reply, result.read or ""))
    name = f"{case.qid}, repeat {result.repeat + 1}" if result.repeat else case.qid
    return ToCheck(reply, _evidence(case, result), case.question, name)


def with_nothing_retrieved(asked: ToCheck) -> CheckedAnswer:
    """Every claim is then unsupported."""
    claims = []
    for statement in statements(asked.answer, asked.question):
        start, end = statement.span
        text = asked.answer[start:end]
        span = Span(start=start, end=end, text=text, reason=NOTHING_RETRIEVED)
        claims.append(
            CheckedClaim(
                claim=statement.text, span=statement.span, label="NEI", risk=1, at_fault=(span,)
            )
        )
    return CheckedAnswer(
        id=asked.id,
        question=asked.question,
        answer=asked.answer,
        claims=tuple(claims),
        risk=bool(claims),
        checker=CHECKER,
    )


def _evidence(case: Case, result: Result) -> list[Passage]:
    """The contexts, and what the case itself told the model. The prompt under test is none."""
    if result.contexts is None:
        return []
    found = [
        Passage(context.source or str(number), context.title, context.text)
        for number, context in enumerate(result.contexts, 1)
    ]
    found += [Passage("the case's passage", "", case.passage)] if case.passage else []
    turns = enumerate(case.history, 1)
    return found + [Passage(f"turn {number} of the history", "", x.content) for number, x in turns]


def _refusals_in(reply: str, phrases: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The clause around each, since a phrase may be only part of one."""
    for found in (x for phrase in phrases for x in refusal_pattern(phrase).finditer(reply)):
        start = max((x.end() for x in _CLAUSE_END.finditer(reply, 0, found.start())), default=0)
        after = _CLAUSE_END.search(reply, found.end())
        yield start, after.end() if after else len(reply)


def _picks_in(reply: str, read: str) -> Iterator[tuple[int, int]]:
    """A bare Yes or letter has a proved verdict, which an estimate could only blur."""
    picks = {"yes", "no", "true", "false", read.casefold()}
    for start, end in pairwise([0, *sentence_ends(reply, chat=True), len(reply)]):
        words = re.findall(r"\w+", reply[start:end].casefold())
        if words and len(words) <= _BARE and picks & {words[0], words[-1]}:
            yield start, end


def _blanked(text: str, places: Iterable[tuple[int, int]]) -> str:
    for start, end in places:
        text = text[:start] + re.sub(".", " ", text[start:end]) + text[end:]
    return text


def _support(result: Result, checked: CheckedAnswer, checker: str) -> ReplySupport:
    if checked.risk is None:
        why = checked.error or checked.problem
        return ReplySupport(outcome="unchecked", checker=checker, why=why)
    spans = {
        (span.start, span.end): UnsupportedSpan(
            start=span.start,
            end=span.end,
            text=result.reply[span.start : span.end],
            sentence=result.reply[slice(*claim.span)],
            reason=span.reason,
            risk=claim.risk or 0,
            evidence=claim.evidence,
            contradicted=claim.label == "CONTRADICT",
        )
        for claim in checked.claims
        for span in claim.at_fault
        if checked.flagged
    }
    has_a_bare_link = any(not context.text.strip() for context in result.contexts or ())
    if checked.flagged and has_a_bare_link and not any(x.contradicted for x in spans.values()):
        why = "A source came without its text, which may hold what the others lack."
        return ReplySupport(outcome="unchecked", checker=checker, why=why)
    outcome: Support = "supported" if checked.claims else "no_claim"
    return ReplySupport(
        outcome="unsupported" if checked.flagged else outcome,
        checker=checker,
        risk=checked.risk,
        spans=tuple(spans[place] for place in sorted(spans)),
    )
