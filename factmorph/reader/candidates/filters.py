"""The filters that drop candidates, by name and in the order in which they apply.

`python -m perf.reading_filters` measures what each earns.
"""

import re
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from factmorph.reader.candidates import (
    RELEVANT,
    Candidate,
    Exchange,
    is_bracketed,
    is_echo,
    is_of_another,
    relevance,
)
from factmorph.reader.candidates.quantities import is_of_its_kind
from factmorph.reader.reply.refusals import REFERRAL
from factmorph.reader.vocabulary import DISCOURSE, PREPOSITIONS, WORDS
from factmorph.text.units import units_spelt

Scope = Literal["amounts", "numbers", "values", "names", "all", "offers", "open", "misses"]

_OPERATOR_AFTER = re.compile(r"\)* ?(?:[+/x÷=]|- | ) ?[ (]*[$€£]?[ (]*\d| (?:[+/x÷] | ?\([A-Z])")
_OPERATOR_BEFORE = re.compile(r"(?:(?:\d%?|illion|\)) [x-]|\)| [+/÷]|\d[+/]) ?[ ($€£]*$")
_FACTOR = re.compile(r"\b(?:multipl|divid)\w+ (?:\w+ ){0,2}by \W?$")
_ASKS_A_DATE = re.compile(r"\b(?:year|date|when|blank|born|died?)\b", re.IGNORECASE)
_IT_WAS = re.compile(r"\b(?:it|that|date) (?:was|is) (?:on |in )?$", re.IGNORECASE)
_LABELS = re.compile(r"[ -]decimal|-[A-Z]\b")
_OPENING_ADVERB = re.compile(r"\w{5,}ly, ")
_YEAR = re.compile(r"(?:19|20)\d\d")


def _is_another_dimension(found: Candidate, exchange: Exchange) -> bool:
    """An amount that is all of the reply is its answer, whatever the unit."""
    known, words = exchange.sample.measure, found.clause.words
    is_all = len(exchange.sentences) == 1 and len(words) == len(found.words)
    return bool(found.amount and known and not is_all and not is_of_its_kind(found.amount, known))


def _is_incidental_number(found: Candidate, _: Exchange) -> bool:
    """A plain number that is a year, or part of a name or a count: "Osprey 2", "3 modes"."""
    if found.amount and found.amount.units:
        return False
    span, words = found.span, found.clause_words
    word, after = words[span.first], words[span.last + 1 : span.last + 2]
    before = words[span.first - 1] if span.first else None
    if word.gap in ("-", "/") or any(each.gap in ("-", "/") for each in after):
        return True  # 24/7, or a telephone number
    if before and ((word.joined and before.is_proper) or before.key in ("in", "since")):
        return True
    return bool(after) and after[0].joined and (after[0].is_content or after[0].is_number)


def _confuses_date_and_count(found: Candidate, exchange: Exchange) -> bool:
    """Where a year is asked for, "in 476" is one; where a count is, "in 1990" is not."""
    span, words, number = found.span, found.clause_words, found.quantity
    if not number or len(words) < 3:
        return False
    before = words[span.first - 1].key if span.first else ""
    if exchange.sample.is_date:
        if number.value is None:
            return not exchange.sample.value.quantities[0].month
        question, key = exchange.question, exchange.sample.value.quantities[0]
        if not (question.wants_time or key.month or key.era or _ASKS_A_DATE.search(question.text)):
            return False  # A stock of 2020 only looks like a year.
        return not (number.is_date or (before in ("in", "year") and len(words[span.last].key) == 3))
    return bool(number.month) or (number.is_date and before in PREPOSITIONS)


def _is_of_another_sort(found: Candidate, exchange: Exchange) -> bool:
    """A price or a year where a ratio or a count is asked for, or the "two steps" to a ratio."""
    value, first = exchange.sample.value, found.words[0]
    if not value.readings or exchange.sample.literal or len(found.clause.words) < 3:
        return False
    is_year = len(found.words) == 1 and _YEAR.fullmatch(first.text) and not first.has_currency_sign
    is_far = not 500 < value.readings[0].number < 10_000
    after = found.clause.words[found.span.last + 1 : found.span.last + 2]
    is_count = first.text.isalpha() and any(w.joined and w.is_content for w in after)
    if is_count and len(found.words) == 1 and not value.measure and value.readings[0].number % 1:
        return len(exchange.sentences) > 1
    return not found.answer and (value.is_of_another_sort(first) or bool(is_year and is_far))


def _is_label(found: Candidate, exchange: Exchange) -> bool:
    """A number that names something: FY2019, Form 10-K, page 3, "one of them"."""
    if exchange.sample.literal or not exchange.sample.value.readings:
        return False
    first, last, text = found.words[0], found.words[-1], found.clause.text
    before = found.clause.words[found.span.first - 1] if found.span.first else None
    if before and before.key in WORDS["numbered"] and before.stem not in exchange.question.stems:
        return first.joined
    if before and not first.gap and not units_spelt(before.text):
        return True
    is_pronoun = found.text.lower() == "one" and text.startswith((" of ", " can "), last.end)
    return is_pronoun or bool(_LABELS.match(text, last.end))


def _is_operand(found: Candidate, _: Exchange) -> bool:
    """The 3 and the 4 of "3 + 4 = 7"."""
    text, start, end = found.clause.text, found.words[0].start, found.words[-1].end
    if "=" not in text and "≈" not in text:
        return bool(_FACTOR.search(text, max(start - 40, 0), start))
    if text[:start].rstrip(" $€£").endswith(("=", "≈")) and not any(
        x in text[end:] for x in "=≈+/"
    ):
        return False
    before = _OPERATOR_BEFORE.search(text, max(start - 20, 0), start)
    return bool(before or _OPERATOR_AFTER.match(text, end))


def _is_no_name(found: Candidate, _: Exchange) -> bool:
    """Only numbers, and words such as "Note" that have a capital because they open a sentence."""
    opens = found.span == (0, 0) and _OPENING_ADVERB.match(found.clause.text)
    return bool(opens) or all(word.is_number or word.key in DISCOURSE for word in found.words)


def _echoes_the_question(found: Candidate, exchange: Exchange) -> bool:
    """A count that the question holds too is an echo only beside the same word."""
    exact = found.fit == "exact" or (exchange.question.wants_count and exchange.sample.is_quantity)
    return is_echo(found.span, found.clause_words, exchange.question, exact=exact)


def _is_referral(found: Candidate, exchange: Exchange) -> bool:
    """Beside a refusal, "Please contact Sales" does not say that someone works in Sales."""
    if exchange.sample.is_quantity or "contact" in exchange.case.answer.lower():
        return False
    return _sends_elsewhere(found) and bool(exchange.decline)


def _is_passing_remark(found: Candidate, exchange: Exchange) -> bool:
    """A reply that declines or is cut off gives a wrong answer only in a clause that answers."""
    is_doubtful = bool(exchange.decline) or exchange.cut_off
    return is_doubtful and not found.answer and not answers(found, exchange)


def _is_value_of_another(found: Candidate, exchange: Exchange) -> bool:
    """Beside a refusal, another product's price, or a number to call, is only meant to help."""
    if not (exchange.decline and (exchange.sample.measure or exchange.sample.literal)):
        return False
    return is_of_another(found, exchange.question) or _sends_elsewhere(found)


def _dates_another_event(found: Candidate, exchange: Exchange) -> bool:
    """The year in "She wrote it in 1897" is not offered as a year of birth or death."""
    asked = exchange.question.predicate & WORDS["life_events"]
    if not asked or not exchange.sample.is_date or is_bracketed(found):
        return False
    if _IT_WAS.search(found.clause.text[: found.words[0].start][-20:]):
        return False
    words = exchange.sentences[found.sentence].words
    said = {word.stem for word in words if word.is_content and word.text[0].islower()}
    return bool(said - WORDS["of_any_life_event"]) and not said & asked


def _is_step_on_the_way(found: Candidate, exchange: Exchange) -> bool:
    """Asked for the capital of Graz's country, "Graz is in Austria" is true but no answer."""
    if found.answer or not any(found.text in names for names in exchange.case.names.values()):
        return False
    question, stems = exchange.question, {word.stem for word in found.clause.words}
    is_off_topic = bool(question.predicate) and question.predicate.isdisjoint(stems)
    return is_off_topic and not question.subject.isdisjoint(stems)


def _sends_elsewhere(found: Candidate) -> bool:
    return REFERRAL.match(found.clause.text) is not None and len(found.clause.words) > 2


def answers(found: Candidate, exchange: Exchange) -> bool:
    question, words = exchange.question, found.clause.words
    is_bare = sum(word.is_content for word in words) <= len(found.words)
    before = {word.key for word in words[: found.span.first]}
    is_credit = question.wants_person and not before.isdisjoint(WORDS["credits"])
    is_its_price = found.words[0].has_currency_sign and question.subject <= {w.stem for w in words}
    return is_bare or is_credit or is_its_price or relevance(found, question) >= RELEVANT


class Filter(NamedTuple):
    scope: Scope
    drops: Callable[[Candidate, Exchange], bool]


FILTERS = {
    # What is no known answer must be of the sort that was asked for.
    "another_dimension": Filter("amounts", _is_another_dimension),
    "incidental_number": Filter("amounts", _is_incidental_number),
    "date_or_count": Filter("numbers", _confuses_date_and_count),
    "no_name": Filter("names", _is_no_name),
    "part_of_a_date": Filter("names", lambda found, _: found.quantity is not None),
    # Every candidate, known or not.
    "echo": Filter("all", _echoes_the_question),
    # The values in a reply to an open question.
    "another_sort": Filter("values", _is_of_another_sort),
    "label": Filter("values", _is_label),
    "operand": Filter("values", _is_operand),
    # Those that could be the reply's answer, to a choice or an open question.
    "denied": Filter("offers", lambda found, _: found.role == "denied"),
    "aside": Filter("offers", lambda found, _: found.role == "aside"),
    "referral": Filter("open", _is_referral),
    # Those of a reply to an open question that does not give the right answer.
    "passing_remark": Filter("misses", _is_passing_remark),
    "value_of_another": Filter("misses", _is_value_of_another),
    "another_event": Filter("misses", _dates_another_event),
    "step_on_the_way": Filter("misses", _is_step_on_the_way),
}


def filtered(scope: Scope, candidates: Iterable[Candidate], exchange: Exchange) -> list[Candidate]:
    """The candidates that no filter of this scope drops."""
    kept = list(candidates)
    for row in FILTERS.values() if kept else ():
        if row.scope == scope:
            kept = [found for found in kept if not row.drops(found, exchange)]
    return kept
