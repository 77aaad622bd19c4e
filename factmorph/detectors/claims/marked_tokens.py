"""Claims from a classifier that marks the unsupported tokens of an answer."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Protocol

from factmorph.detectors.claims import ToCheck
from factmorph.detectors.claims.support import Evaluation, span_of
from factmorph.encoders.checkers import Token, token_prompt
from factmorph.encoders.windows import SPECIAL_TOKENS, windows
from factmorph.records.claims import FLAGGED_FROM, CheckedClaim

_LEAST_ROOM = 32
_PER_PASSAGE = 8
"""The tokens that a passage's number may take."""


class Marker(Protocol):
    @property
    def max_tokens(self) -> int: ...

    def count_tokens(self, text: str) -> int: ...

    def marks(self, prompt: str, answer: str) -> list[Token]: ...


def marked_claims(
    asked: ToCheck, found: Sequence[Evaluation], marker: Marker
) -> list[CheckedClaim]:
    """One pass, unless the answer takes more than half of what the model reads."""
    claims: list[CheckedClaim] = []
    frame = marker.count_tokens(token_prompt(asked.question, [])) + SPECIAL_TOKENS
    for run in _runs(found, marker):
        start, end = run[0].compared.statement.span[0], run[-1].compared.statement.span[1]
        if len(run) == len(found) and marker.count_tokens(asked.answer) <= marker.max_tokens // 2:
            start, end = 0, len(asked.answer)
        room = marker.max_tokens - frame - marker.count_tokens(asked.answer[start:end])
        if room < _LEAST_ROOM:
            claims += map(_unread, run)
            continue
        prompt = token_prompt(asked.question, _passages(asked, run, room, marker))
        marks = marker.marks(prompt, asked.answer[start:end])
        tokens = [Token(start + x.start, start + x.end, x.risk) for x in marks]
        claims += [_claim(asked.answer, each, tokens) for each in run]
    return claims


def _runs(found: Sequence[Evaluation], marker: Marker) -> Iterator[list[Evaluation]]:
    run: list[Evaluation] = []
    size = 0
    for each in found:
        tokens = marker.count_tokens(each.compared.statement.said)
        if run and size + tokens > marker.max_tokens // 2:
            yield run
            run, size = [], 0
        run.append(each)
        size += tokens
    if run:
        yield run


def _passages(asked: ToCheck, run: Sequence[Evaluation], room: int, marker: Marker) -> list[str]:
    """The contexts as they were given or, if they do not fit, the closest of their sentences."""
    whole = [each if isinstance(each, str) else each.titled for each in asked.evidence]
    size = 0
    if all((size := size + marker.count_tokens(x) + _PER_PASSAGE) <= room for x in whole):
        return whole
    contexts = run[0].compared.contexts
    words = [word for each in run for word in each.compared.terms.content]
    close = contexts.overlaps(words)
    ranked = [at for n in range(3) for each in run for at in each.compared.support[n : n + 1]]
    ranked += sorted(close, key=lambda at: -close[at])
    texts = [contexts.sentences[at].alone for at in dict.fromkeys(ranked)][:room]
    return [
        window.text for window in windows(texts, "", marker.count_tokens, room - _PER_PASSAGE)[:1]
    ]


def _claim(answer: str, found: Evaluation, tokens: Sequence[Token]) -> CheckedClaim:
    statement, support = found.compared.statement, found.compared.support
    start, end = statement.span
    own = [
        x._replace(start=max(x.start, start), end=min(x.end, end))
        for x in tokens
        # Citations and courtesies are blank in `said`.
        if x.end > start and statement.said[max(x.start - start, 0) : x.end - start].strip()
    ]
    runs = [list(x) for marked, x in groupby(own, lambda x: x.risk >= FLAGGED_FROM) if marked]
    places = [
        (run[-1].end - len(answer[run[0].start : run[-1].end].lstrip()), run[-1].end)
        for run in runs
    ]
    risk = max((token.risk for token in own), default=0.0)
    return CheckedClaim(
        claim=statement.text,
        span=statement.span,
        label="NEI" if places else "SUPPORT",
        evidence=found.compared.contexts.sentences[support[0]].quote if support else None,
        support=round(1 - risk, 4),
        risk=risk,
        at_fault=tuple(span_of(answer, *place) for place in places),
    )


def _unread(found: Evaluation) -> CheckedClaim:
    statement = found.compared.statement
    problem = "The claim and the question leave the model no room for evidence."
    return CheckedClaim(claim=statement.text, span=statement.span, label=None, problem=problem)
