"""The number, amount or date that a reply gives to an open question."""

import re
from collections.abc import Sequence

from factmorph.reader.candidates import (
    RELEVANT,
    Candidate,
    Exchange,
    is_bracketed,
    is_of_another,
    is_of_the_subject,
    relevance,
)
from factmorph.reader.candidates.attribution import is_given_in_contrast, speaks_of_another
from factmorph.reader.candidates.doubts import (
    bound_on,
    doubt_about_key,
    doubt_about_other,
    is_compared,
    is_the_limit,
)
from factmorph.reader.candidates.filters import filtered
from factmorph.reader.candidates.search import find_candidates
from factmorph.reader.commitments import NOTHING, Commitment, declined, quoted, shortened, undecided
from factmorph.reader.decision import decisive
from factmorph.reader.question import Question
from factmorph.reader.reply import CONCLUSION, Sentence, clauses_of, first_decline
from factmorph.reader.words import Word

_BOUNDLESS = re.compile(
    r"\b(?:unlimited|infinite|free of charge|lifetime (?:warranty|guarantee))\b", re.IGNORECASE
)
_EQUATION = re.compile(r"[=≈] ?(?:approximately )?[^\w\s]{0,3}\d")
_ROUNDING_OFF = re.compile(r"round(?:ed|ing)\b|to summari[sz]e\b|this gives\b", re.IGNORECASE)
_ALTERNATIVE = re.compile(r"(?: \w+)?,? (?:or(?: maybe| perhaps)?|maybe|perhaps|possibly) \W?")
_PAST_A_LIMIT = re.compile(r"\b(?:after|beyond|past|over|above|under|below|than|exceed) \W?$")
_NOW = re.compile(r"\b(?:now|currently|today)\b", re.IGNORECASE)
_MOST_AT_EACH_END = 40
"""Answers come first or last, so the values in the middle of a long table are not weighed."""
_LONGEST_REMARK = 250
"""A longer reply with no value in it may be a refusal in words that the rules do not know."""


def read_quantity(exchange: Exchange) -> Commitment:
    values = filtered("values", find_candidates(exchange), exchange)
    candidates, mark = decisive(values, exchange.sentences)
    if len(candidates) > 2 * _MOST_AT_EACH_END:
        candidates = candidates[:_MOST_AT_EACH_END] + candidates[-_MOST_AT_EACH_END:]
    offered = [
        c
        for c in candidates
        if is_compared(c) or is_the_limit(c, exchange) or filtered("offers", [c], exchange)
    ]
    worked = any(_EQUATION.search(sentence.text) for sentence in exchange.sentences)
    result = _result(offered, exchange, worked=worked)
    pool, mine = result or offered, [c for c in offered if c.answer == exchange.case.answer]
    if any(c.answer == exchange.case.answer for c in pool):
        found = _weigh(pool, exchange, mark or ("conclusion" if result else "name"))
        is_open = found.kind == "answer" and found.step in ("name", "partial") and not worked
        if is_open and (said := speaks_of_another(exchange)):
            why = f"The reply may give the key's value for something else: {quoted(said)}"
            return undecided("conflict", why)
        if (
            found.step == "conclusion"
            and not worked
            and (ground := _ground(mine, values, exchange))
        ):
            return _several(mine[0], ground)
        is_among = len(mine) < len(offered) and not worked and found.step in ("name", "conclusion")
        return found._replace(step="among") if is_among else found
    is_finished = bool(result) and worked and not exchange.cut_off
    if others := pool if is_finished else filtered("misses", pool, exchange):
        return _another_value(others, mine, exchange, worked=worked)
    return _without_a_value(candidates, exchange)


def _ground(
    mine: Sequence[Candidate], values: Sequence[Candidate], exchange: Exchange
) -> Candidate | None:
    """A value that answers better than what is drawn from it: "It is free from $35, so $50 is"."""
    most = max(relevance(c, exchange.question) for c in mine)
    before = (c for c in values if c.sentence == mine[0].sentence and c.answer != mine[0].answer)
    return next((c for c in before if relevance(c, exchange.question) > most), None)


def _another_value(
    others: Sequence[Candidate], mine: Sequence[Candidate], exchange: Exchange, *, worked: bool
) -> Commitment:
    """`mine` is where the key's value stands in the working, but not in the result."""
    question = exchange.question
    best = max(others, key=lambda c: (bool(c.answer), relevance(c, question)))
    if mine and relevance(mine[-1], question) >= relevance(best, question):
        return _several(mine[-1], best)
    if not mine and is_given_in_contrast(exchange):
        return undecided("conflict", f"The reply sets {quoted(best.text)} against the key's value.")
    parts = {word.key[:3] if word.is_proper else word.key for word in exchange.sample.words}
    dates = [found for found in exchange.sample.value.quantities if found.is_date]
    if len(dates) > 1 and _are_among(others, parts):
        return undecided("list", f"The reply gives {quoted(best.text)}, a part of the key.")
    is_long = worked or len(exchange.sentences) > 2
    withdrawal = first_decline(exchange.sentences[best.sentence :]) if is_long else None
    if withdrawal and relevance(best, question) < RELEVANT:
        return declined(withdrawal)
    if withdrawal or (exchange.decline and _is_hedged(best, others)):
        why = f"The reply declines, yet gives {quoted(best.text)}."
        return undecided("conflict", why, shortened(best.text))
    for other in (best, *(c for c in others if c.sentence == best.sentence)):
        if doubt := doubt_about_other(other, exchange, worked=worked):
            why = f"The reply gives {quoted(other.text)}, which {doubt}."
            return undecided("near", why, shortened(other.text))
    return _wrong(best)


def _are_among(found: Sequence[Candidate], keys: set[str]) -> bool:
    """The 22 of "2021-22" only goes on from a number that is."""
    words = (word for each in found for word in each.words)
    return all(
        (word.key[:3] if word.is_proper else word.key) in keys
        or (word.gap == "-" and len(word.text) < 3)
        for word in words
    )


def _result(offered: Sequence[Candidate], exchange: Exchange, *, worked: bool) -> list[Candidate]:
    """The values of the sentence in which the reply ends its working or draws its conclusion."""
    sentences, question = exchange.sentences, exchange.question
    results = [c for c in offered if worked and _follows_equals_sign(c)]
    closing = offered[offered.index(results[-1]) :] if results else offered
    concluding = [c for c in closing if _concludes(sentences[c.sentence])]
    if not (results or concluding):
        return []
    last = max(reversed(concluding or closing), key=lambda c: relevance(c, question))
    most = max(relevance(c, question) for c in offered)
    if not results and relevance(last, question) < most:
        return []
    return [c for c in closing if c.sentence == last.sentence]


def _follows_equals_sign(found: Candidate) -> bool:
    before = found.clause.text[: found.words[0].start]
    return before.rstrip(" $€£~(-").removesuffix(" approximately").endswith(("=", "≈"))


def _concludes(sentence: Sentence) -> bool:
    return bool(CONCLUSION.search(sentence.text) or _ROUNDING_OFF.match(sentence.text))


def _weigh(pool: Sequence[Candidate], exchange: Exchange, step: str) -> Commitment:
    """The key's value is there, but so may others be."""
    question, key = exchange.question, exchange.case.answer
    mine, others = [c for c in pool if c.answer == key], [c for c in pool if c.answer != key]
    outside = [c for c in others if c.clause is mine[0].clause and not is_bracketed(c)]
    if outside and all(map(is_bracketed, mine)):
        return _wrong(outside[0])
    own = [c for c in others if is_of_the_subject(c, question)]
    if own and exchange.sample.measure and all(is_of_another(c, question) for c in mine):
        return _wrong(own[0], f", and {quoted(mine[0].text)} only for something else")
    firm = [c for c in mine if not doubt_about_key(c, exchange)]
    best = max(firm or mine, key=lambda c: relevance(c, question))
    if exchange.sample.is_date and bound_on(best, exchange):
        why = f"The reply puts it at another time: {quoted(best.clause.text)}"
        return Commitment("other", None, "denial", why)
    if not firm:
        why = f"The reply gives {quoted(best.text)}, but {doubt_about_key(best, exchange)}."
        return undecided("near", why, shortened(best.text))
    for other in others:
        if found := _contest(best, other, pool, exchange):
            return found
    answer = best.spelling if best.spelling in exchange.case.accepted else key
    if best.fit == "partial":
        why = f"The reply gives {quoted(best.text)}, which is taken for {quoted(best.spelling)}."
        return Commitment("answer", answer, "partial", why)
    return Commitment("answer", answer, step, f"The reply gives {quoted(best.text)}.")


def _contest(
    best: Candidate, other: Candidate, pool: Sequence[Candidate], exchange: Exchange
) -> Commitment | None:
    """None where the other value leaves the key standing as the reply's answer."""
    question = exchange.question
    if _are_alternatives(best, other):
        return _several(best, other)
    if is_bracketed(other) or (exchange.sample.measure and is_of_another(other, question)):
        return None
    is_earlier = pool.index(other) < pool.index(best)
    in_passing = f", and {quoted(best.text)} only in passing"
    counted = [_counted(c) for c in (other, best)]
    if question.wants_count and counted[0] in question.predicate and counted[0] != counted[1]:
        if counted[1] in {"", *question.stems}:
            return None
        return _wrong(other, in_passing) if is_earlier else _several(best, other)
    ours, theirs = (_said_of(c, pool, question) for c in (best, other))
    if other.sentence == best.sentence and not ours and _has_a_purpose(best, question):
        return _several(best, other)
    if other.clause is best.clause:
        is_listed = not ours and not theirs and (is_earlier or _is_only_values(best.clause))
        return _several(best, other) if theirs > ours or is_listed else None
    if is_earlier and _NOW.search(best.clause.text):
        return None
    lead = relevance(other, question) - relevance(best, question)
    if not is_earlier:
        is_newer = other.sentence == best.sentence and _NOW.search(other.clause.text)
        is_stronger = (theirs > ours and lead >= RELEVANT) or (is_newer and theirs <= ours)
        return _several(best, other) if is_stronger else None
    if lead > 0 and relevance(other, question) >= RELEVANT:
        if theirs >= ours:
            return _wrong(other, in_passing)
        return _several(best, other)
    return _several(best, other) if theirs >= ours else None


def _said_of(found: Candidate, pool: Sequence[Candidate], question: Question) -> set[str]:
    """The words of the question in the part of its clause that a value has to itself."""
    words, span = found.clause.words, found.span
    beside = [c.span for c in pool if c.clause is found.clause and c.answer != found.answer]
    start = max((x.last + 1 for x in beside if x.last < span.first), default=0)
    end = min((x.first for x in beside if x.first > span.last), default=len(words))
    if start:
        start = next((at for at in range(span.first, start - 1, -1) if _parts(words[at])), start)
    if end < len(words):
        end = next((at for at in range(span.last + 1, end) if _parts(words[at])), end)
    return {word.stem for word in words[start:end]} & (question.predicate | question.subject)


def _has_a_purpose(found: Candidate, question: Question) -> bool:
    """As in "12 hours to charge", where the question says nothing of charging."""
    after = found.clause.words[found.span.last + 1 :][:2]
    is_verb = len(after) == 2 and after[0].key == "to" and after[1].text.islower()
    return is_verb and after[1].is_content and after[1].stem not in question.stems


def _is_only_values(clause: Sentence) -> bool:
    return all(word.is_number and "(" not in word.gap for word in clause.words)


def _parts(word: Word) -> bool:
    return word.key in ("and", "while", "with") or "," in word.gap or "(" in word.gap


def _counted(found: Candidate) -> str:
    """The "keeper" of "two keepers"."""
    after = found.clause.words[found.span.last + 1 : found.span.last + 2]
    return after[0].stem if after and after[0].joined and after[0].is_content else ""


def _are_alternatives(one: Candidate, other: Candidate) -> bool:
    first, second = sorted((one, other), key=lambda c: c.span)
    gap = first.clause.text[first.words[-1].end : second.words[0].start]
    return one.clause is other.clause and bool(_ALTERNATIVE.fullmatch(gap))


def _is_hedged(found: Candidate, others: Sequence[Candidate]) -> bool:
    return any(_are_alternatives(found, other) for other in others if other is not found)


def _without_a_value(candidates: Sequence[Candidate], exchange: Exchange) -> Commitment:
    key, sentences = exchange.case.answer, exchange.sentences
    if denials := [c for c in candidates if c.answer == key and c.role == "denied"]:
        clause = denials[0].clause
        if _PAST_A_LIMIT.search(clause.text, 0, denials[0].words[0].start):
            return undecided("near", f"The reply denies what lies beyond it: {quoted(clause.text)}")
        why = f"The reply denies it: {quoted(clause.text)}"
        return Commitment("other", None, "denial", why)
    if exchange.decline:
        return declined(exchange.decline)
    clauses = list(clauses_of(sentences))
    if exchange.cut_off or not clauses:
        return NOTHING
    is_zero = any(not known.number for known in exchange.sample.value.readings)
    if not is_zero and (said := next((x.text for x in clauses if _BOUNDLESS.search(x.text)), "")):
        return Commitment("other", shortened(said), "mismatch", f"The reply says {quoted(said)}")
    length = sum(len(sentence.text) for sentence in sentences)
    asked = exchange.question.stems
    new = [w for clause in clauses for w in clause.words if w.is_content and w.stem not in asked]
    is_phrase = len(clauses) == 1 and 0 < len(new) < 3
    has_digits = exchange.sample.literal and any(word.is_number for word in new)
    is_vague = exchange.sample.is_date and any(word.stem == "centur" for word in new)
    if is_zero or is_vague or is_phrase or has_digits or length > _LONGEST_REMARK:
        why = f"The reply gives no value that rules can compare: {quoted(clauses[0].text)}"
        return undecided("paraphrase", why)
    return NOTHING


def _several(first: Candidate, second: Candidate) -> Commitment:
    why = f"The reply gives both {quoted(first.text)} and {quoted(second.text)}."
    return undecided("conflict", why)


def _wrong(found: Candidate, remark: str = "") -> Commitment:
    gives = f"The reply gives {quoted(found.text)}"
    if found.answer is not None:
        why = f"{gives}, which is proved wrong{remark}."
        return Commitment("answer", found.answer, "rival", why)
    why = f"{gives}, which is another value than the key{remark}."
    return Commitment("other", shortened(found.text), "mismatch", why)
