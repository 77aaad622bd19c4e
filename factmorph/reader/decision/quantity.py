"""The number, amount or date that a reply gives to an open question."""

import re

from factmorph.reader.candidates import (
    RELEVANT,
    Candidate,
    Exchange,
    is_bracketed,
    is_of_another,
    is_of_the_subject,
    relevance,
)
from factmorph.reader.candidates.filters import filtered
from factmorph.reader.candidates.search import find_candidates
from factmorph.reader.commitments import NOTHING, Commitment, conflict, declined, quoted, shortened
from factmorph.reader.decision import decisive, listed_with

_BOUNDLESS = re.compile(r"\b(?:unlimited|free of charge|lifetime (?:warranty|guarantee))\b", re.I)


def read_quantity(exchange: Exchange) -> Commitment:
    question, key = exchange.question, exchange.case.answer
    candidates, mark = decisive(find_candidates(exchange), exchange.sentences)
    offered = filtered("offers", candidates, exchange)
    mine = [c for c in offered if c.answer == key]
    if not mine:
        if others := filtered("misses", offered, exchange):
            return _wrong(max(others, key=lambda c: (bool(c.answer), relevance(c, question))))
        if denials := [c for c in candidates if c.answer == key and c.role == "denied"]:
            why = f"The reply denies it: {quoted(denials[0].clause.text)}"
            return Commitment("other", None, "denial", why)
        if exchange.decline:
            return declined(exchange.decline)
        if said := next((s.text for s in exchange.sentences if _BOUNDLESS.search(s.text)), None):
            why = f"The reply says {quoted(said)}"
            return Commitment("other", shortened(said), "mismatch", why)
        return NOTHING
    best = max(mine, key=lambda c: relevance(c, question))
    others = [c for c in offered if c.answer != key]
    if others and all(map(is_bracketed, mine)) and not is_bracketed(others[-1]):
        return _wrong(others[-1])
    is_misplaced = exchange.sample.measure and all(is_of_another(c, question) for c in mine)
    if is_misplaced and (own := [c for c in offered if is_of_the_subject(c, question)]):
        return _wrong(own[0])
    group, joiner = listed_with(best, offered)
    if joiner == "or" and (listed := [c for c in group if c.answer != key]):
        return conflict(best.text, listed[0].text)
    for earlier in offered[: offered.index(mine[0])]:
        theirs = relevance(earlier, question)
        is_apart = earlier.clause is not mine[0].clause
        if is_apart and theirs >= RELEVANT and theirs > relevance(best, question):
            return _wrong(earlier)
    step = "partial" if best.fit == "partial" else mark or "name"
    return Commitment("answer", best.spelling, step, f"The reply gives {quoted(best.text)}.")


def _wrong(candidate: Candidate) -> Commitment:
    gives = f"The reply gives {quoted(candidate.text)}"
    if candidate.answer is not None:
        return Commitment("answer", candidate.answer, "rival", f"{gives}, which is proved wrong.")
    why = f"{gives}, which is no accepted answer."
    return Commitment("other", shortened(candidate.text), "mismatch", why)
