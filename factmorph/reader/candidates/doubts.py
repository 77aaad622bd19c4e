"""Why the key's own number may not give the key, and why another number may not exclude it."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from factmorph.reader.candidates import LONGEST_CLAUSE, Candidate, Exchange, is_of_another
from factmorph.reader.candidates.quantities import (
    PERIODS,
    SaidAmount,
    amounts_in,
    fit_of,
    is_of_its_kind,
    quantities_in,
)
from factmorph.reader.reply import Sentence
from factmorph.reader.words import Span
from factmorph.text.amounts import rate_of
from factmorph.text.units import units_beside, units_spelt

_GAP = r" (?:about |around )?[^\w\s]{0,2}$"
_BOUND = re.compile(
    rf"\b(?:(?P<below>under|below|(?:less|fewer|lower) than)|over|above|(?:more|higher) than){_GAP}"
    r"|(?:(?P<less><)|>) ?\W?$",
    re.IGNORECASE,
)
_BOUND_IN_TIME = re.compile(rf"\b(?:(?P<below>before|prior to|earlier than)|after){_GAP}", re.I)
_LOOSE_BOUND = re.compile(rf"\b(?:(?P<below>up to|at most)|at least){_GAP}", re.IGNORECASE)
_DENIED_BOUND = re.compile(r"\bnot? (?:\w+ ){1,2}\W?$", re.IGNORECASE)
_COMPARISON = re.compile(r"\b(?:more|less|fewer|higher|lower|earlier|later) than \W?$", re.I)
_RANGE = re.compile(r"-| to ")
_BETWEEN = re.compile(r"\bbetween \W?$", re.IGNORECASE)
_DIFFERENCE = re.compile(r"\b(?:sav(?:e|ings?)|discount|reduced by)(?: of)? \W?$", re.IGNORECASE)
_AS_DIFFERENCE = re.compile(r" (?:off|cheaper|(?:more|less) than)\b|/(?!(?:5|10|100)\b)\d")
_ASKS_A_DIFFERENCE = re.compile(r"sav|discount|\boff\b|reduc|differ|\b(?:more|less)\b|cheaper|%")
_RECURRING = re.compile(
    r"\b(?:per|plan|tier|subscri|member|licen[sc]e|rent|salar|wage|pay|fee|rate|allowance"
    r"|hour|da(?:y|ily)|week|month|quarter|year|annual)",
    re.IGNORECASE,
)
_FALL = re.compile(r"\b(?:decreas|declin|drop|f[ae]ll|down|loss|lost|reduc|outflow|below)", re.I)
_RISE = re.compile(r"\b(?:grow|grew|increas|rise|rose|gain)", re.IGNORECASE)
_FELL_BY = re.compile(
    r"\b(?:decreased?|declined?|drop(?:ped)?|f[ae]ll|fallen|down|shr[au]nk|contracted)"
    r"(?: by| of)?(?: about| around)? \W?$",
    re.IGNORECASE,
)
_WITHDRAWN = re.compile(
    r"(?: \w+){0,2} (?:(?:is|are) )?no longer\b(?! than)"
    r"|(?: \w+){0,2} (?:is|was|has been) (?:discontinued|retired|disconnected|deprecated)\b"
)
_FORMERLY = re.compile(r"\b(?:used to(?<!is used to)|previously|formerly) (?:\w+ ){0,3}\W?$", re.I)
_CHANGE = re.compile(r"\b(?:\w+ed|rose|fell|grew|went|up|down|cut) from \W?$", re.IGNORECASE)
_TO_A_VALUE = re.compile(r"%?(?: [a-z]+){0,2} to \W?\d")
_ASKS_THE_PAST = re.compile(
    r"\b(?:before|previous|former|original|initial|old|used to|from|start|lowest|minimum)", re.I
)
_ASKS_LEAST = re.compile(r"\b(?:minimum|youngest|lowest|at least)\b", re.IGNORECASE)
_ASKS_MOST = re.compile(r"\b(?:maximum|oldest|highest|at most|limit)\b", re.IGNORECASE)
_BELOW = re.compile(r"\b(?:under|below|(?:younger|less) than) \W?$")
_ABOVE = re.compile(r"\b(?:over|above|(?:older|more) than) \W?$")


def amount_of(found: Candidate) -> SaidAmount | None:
    amounts = _amounts(found.clause)
    return next((said for said in amounts if said.span.overlaps(found.span)), None)


@lru_cache(maxsize=8)
def _amounts(clause: Sentence) -> Sequence[SaidAmount]:
    words = clause.words[:LONGEST_CLAUSE]
    return amounts_in(clause.text, words, list(quantities_in(words)))


def bound_on(found: Candidate, exchange: Exchange) -> int:
    """-1 for "under" or "before" a value, and 1 for "over" or "after", unless the case says so."""
    pattern = _BOUND_IN_TIME if exchange.sample.is_date else _BOUND
    bound = pattern.search(before := _before(found))
    if not bound or exchange.sample.literal or found.words[0].article:
        return 0
    word = bound[0].split()[0].lower()
    is_asked = word in f"{exchange.case.answer} {exchange.question.text}".lower().split()
    if is_asked or _DENIED_BOUND.search(before) or is_the_limit(found, exchange):
        return 0
    return -1 if bound["below"] or word.startswith("<") else 1


def is_compared(found: Candidate) -> bool:
    """After "more than" or "no less than", a value is neither denied nor an aside."""
    return bool(_COMPARISON.search(_before(found)))


def is_the_limit(found: Candidate, exchange: Exchange) -> bool:
    """Asked for the minimum age, "not for children under 12" gives 12."""
    if found.role != "denied" or found.answer != exchange.case.answer:
        return False
    sides = ((_ASKS_LEAST, _BELOW), (_ASKS_MOST, _ABOVE))
    return any(x.search(exchange.question.text) and y.search(_before(found)) for x, y in sides)


def _before(found: Candidate) -> str:
    start = found.words[0].start
    return found.clause.text[max(start - 40, 0) : start]


def doubt_about_key(found: Candidate, exchange: Exchange) -> str | None:
    """Completes "The reply gives 5, but ..."."""
    is_withdrawn = _WITHDRAWN.match(found.clause.text, found.words[-1].end)
    if is_withdrawn and not exchange.sample.is_date:
        return "as one that no longer holds"
    if _has_changed(found, exchange):
        return "as an earlier value"
    if exchange.sample.literal:
        return None
    if bound_on(found, exchange):
        return "only as a bound"
    value, question = exchange.sample.value, exchange.question
    if len(value.quantities) == 1 and _range_of(found, exchange):
        return "only as one end of a range"
    said = amount_of(found) if value.readings else None
    if not said:
        return None
    words = found.clause.words
    if changed := _changed_by_a_word(found, said, exchange):
        return changed
    if value.measure and not said.amount.units and not said.amount.per and said.amount.number:
        for noun in words[said.span.last + 1 : said.span.last + 2]:
            if noun.joined and noun.is_content and noun.stem not in question.stems:
                return "in a unit that cannot be compared"
    said_keys = {word.key for word in words}
    if any(
        f"un{w.key}" in said_keys and w.key not in said_keys for w in question.words if w.key[2:]
    ):
        return "for the opposite of what was asked"
    named = question.subject & {word.stem for word in words}
    is_sibling = 0 < len(named) < len(question.subject) < 4
    return "for something else" if is_sibling and is_of_another(found, question) else None


def _has_changed(found: Candidate, exchange: Exchange) -> bool:
    """As in "fell from 18% to 16%", unless the question asks how things were, or began."""
    if exchange.sample.is_date or _ASKS_THE_PAST.search(exchange.question.text):
        return False
    text, start = found.clause.text, found.words[0].start
    if _FORMERLY.search(text, max(start - 40, 0), start):
        return True
    return bool(_CHANGE.search(_before(found)) and _TO_A_VALUE.match(text, found.words[-1].end))


def _changed_by_a_word(found: Candidate, said: SaidAmount, exchange: Exchange) -> str | None:
    known, question, text = exchange.sample.value.readings[0], exchange.question, found.clause.text
    is_difference = _DIFFERENCE.search(_before(found)) or _AS_DIFFERENCE.match(text, said.end)
    asked = f"{question.text} {exchange.case.answer}".lower()
    if is_difference and not _ASKS_A_DIFFERENCE.search(asked):
        return "only as a difference or a part"
    is_rise = known.number > 0 and _RISE.search(asked) and not _FALL.search(asked)
    if is_rise and _FELL_BY.search(_before(found)):
        return "as a fall"
    if _is_another_rate(said, text, exchange):
        return "as a rate, which the key is not"
    if known.scale[0] != "USD" or not said.amount.is_price:
        return None
    meant = {"USD", *(unit.dimension for w in question.words for unit in units_spelt(w.text))}
    return None if said.amount.scale[0] in meant else "in a currency that the key may not mean"


def _is_another_rate(said: SaidAmount, text: str, exchange: Exchange) -> bool:
    known, per, question = exchange.sample.value.readings[0], said.amount.per, exchange.question
    if known.per or not known.number or not per:
        return False
    if known.is_price:
        is_meant = _RECURRING.search(f"{question.whole} {text[: said.start]}")
        return bool(per & PERIODS) and not is_meant
    if asked := rate_of(question.text) & PERIODS:
        return per.isdisjoint(asked) and bool(per & PERIODS or known.units)
    # Hours a week and days a year go without saying.
    is_monthly = per >= rate_of("/month") and "month" not in question.text
    return known.scale[0] == "time" and is_monthly


def doubt_about_other(found: Candidate, exchange: Exchange, *, worked: bool) -> str | None:
    """Completes "The reply gives 5, which ..."."""
    value = exchange.sample.value
    if exchange.sample.literal:
        return None
    if len(value.quantities) > 1:
        pairs = pairwise(quantities_in(found.clause_words))
        rows = [Span(a.span.first, b.span.last) for a, b in pairs if b.span.first < a.span.last + 3]
        return None if any(map(found.span.overlaps, rows)) else "has another form than the key"
    if _leaves_room(found, exchange):
        return "is a bound or a range that the key lies within"
    said = amount_of(found) if value.readings else None
    if not said:
        return None
    known = value.readings[0]
    # A generated key is the recorded count, however round it looks.
    is_exact = exchange.case.subject and not (said.hedged or said.amount.units or worked)
    if not is_exact and value.is_near(said, worked=worked):
        return "is too near to the key to exclude it"
    opposite = said._replace(amount=said.amount._replace(number=-said.amount.number))
    is_fall = _FALL.search(f"{exchange.question.text} {found.clause.text}") or worked
    if (is_fall or known.is_price) and value.fit(opposite):
        return "may be the key with its sign put another way"
    is_foreign = known.units and not is_of_its_kind(said.amount, known)
    is_foreign = is_foreign or _has_another_unit(found, said, exchange)
    if said.amount.number != known.number and (is_foreign or value.could_be_in_another_unit(said)):
        return "is in a unit that cannot be compared"
    return None


def _has_another_unit(found: Candidate, said: SaidAmount, exchange: Exchange) -> bool:
    """Weeks where days were asked for, or percentage points for a key in basis points."""
    value, after = exchange.sample.value, found.clause.words[said.span.last + 1 :][:1]
    if said.amount.units:
        asked = {unit for word in exchange.question.words for unit in units_spelt(word.text)}
        is_converted = any(asked & {*units_beside(unit)} for unit in said.amount.units)
        return not value.readings[0].units and is_converted and asked.isdisjoint(said.amount.units)
    if not after or not after[0].is_content:
        return False
    if "(" in after[0].gap:
        return bool(units_spelt(after[0].text))
    known = exchange.question.stems | {word.stem for word in value.rest}
    is_counted = found.text[0].isdecimal() and after[0].gap == " " and not value.measure
    return bool(value.rest) and is_counted and after[0].stem not in known


def _leaves_room(found: Candidate, exchange: Exchange) -> bool:
    value = exchange.sample.value
    for said in quantities_in(found.words):
        if said.decade and fit_of(value.quantities[0], said):
            return True
    if ends := _range_of(found, exchange):
        return value.order_of(ends[0]) * value.order_of(ends[1]) <= 0
    loose = _LOOSE_BOUND.search(_before(found))
    question = exchange.question
    is_limit = value.quantities[0].is_date or question.wants_count
    is_limit = is_limit or bool(
        _ASKS_MOST.search(question.text) or _ASKS_LEAST.search(question.text)
    )
    side = bound_on(found, exchange) or (loose and not is_limit and (-1 if loose["below"] else 1))
    amount = amount_of(found)
    return bool(side and amount and value.order_of(amount) == side)


def _range_of(found: Candidate, exchange: Exchange) -> tuple[SaidAmount, SaidAmount] | None:
    """Two years with a dash or "to" are a life or a term of office, and no guess."""
    text, amounts = found.clause.text, _amounts(found.clause)
    for low, high in pairwise(amounts):
        if not (low.span.overlaps(found.span) or high.span.overlaps(found.span)):
            continue
        gap, before = text[low.end : high.start], text[max(low.start - 12, 0) : low.start]
        is_between = gap == " and " and _BETWEEN.search(before)
        is_span = _RANGE.fullmatch(gap) and not before.endswith(("from ", " by "))
        is_span = is_span and low.has_sign >= high.has_sign  # Not "in 2022 to $5".
        if is_between or (is_span and not exchange.sample.is_date):
            units = low.amount.units or high.amount.units
            return low._replace(amount=low.amount._replace(units=units)), high
    return None
