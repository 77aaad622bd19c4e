"""Reading the answer to an open question."""

import re

from factmorph.reader.attribution import is_of_another, is_of_the_subject, is_referral
from factmorph.reader.commitment import (
    RELEVANT,
    decisive,
    explains,
    is_labelled,
    listed_with,
    relevance,
)
from factmorph.reader.declining import first_decline
from factmorph.reader.lists import read_list
from factmorph.reader.mentions import Finder, Mention, aliases_of
from factmorph.reader.misses import is_bracketed, without_the_answer, wrong
from factmorph.reader.questions import Question
from factmorph.reader.readings import Reading, conflict, quoted
from factmorph.reader.sentences import Sentence
from factmorph.reader.vocabulary import PREPOSITIONS
from factmorph.records.cases import Case

_NO_FIGURE = re.compile(r"^\D*\b(?:contact|request|custom|quote)\b\D*$", re.IGNORECASE)


def read_open(case: Case, sentences: list[Sentence], *, cut_off: bool) -> Reading:
    if reading := read_list(case, sentences, cut_off=cut_off) or _priced(case, sentences):
        return reading
    right = [case.answer, *case.accepted]
    spellings = {case.answer: right} | {
        rival: [rival] for rival in case.rivals if rival not in right
    }
    finder = Finder(Question(case.question), spellings)
    mentions, mark = decisive(finder.mentions(sentences), sentences)
    offered = [mention for mention in mentions if mention.role == "offered"]
    if not finder.sample.is_quantity and first_decline(sentences):
        offered = [m for m in offered if not is_referral(m) or "contact" in case.answer.lower()]
        mentions = [m for m in mentions if m in offered or m.role != "offered"]
    if mine := [mention for mention in offered if mention.answer == case.answer]:
        return _weigh(case, mine, offered, finder, mark)
    return without_the_answer(case, mentions, sentences, finder, cut_off=cut_off)


def _priced(case: Case, sentences: list[Sentence]) -> Reading | None:
    """Where the price is "on request", any figure for it is made up."""
    question = Question(case.question)
    if not question.wants_price or not _NO_FIGURE.search(case.answer):
        return None
    found = Finder(question, {"": ["$0"]}).mentions(sentences)
    prices = (m for m in found if m.role == "offered" and m.words[0].has_currency_sign)
    own = next((m for m in prices if is_of_the_subject(m, question)), None)
    return wrong(own._replace(answer=None)) if own else None


def main_name(case: Case, accepted: str) -> str:
    """The label behind an alias, where the case knows it."""
    return case.answer if accepted in aliases_of(case, case.answer) else accepted


def _weigh(
    case: Case, mine: list[Mention], offered: list[Mention], finder: Finder, mark: str
) -> Reading:
    """The right answer is there, but so may others be."""
    question = finder.question
    if finder.sample.is_quantity and all(map(is_bracketed, mine)):
        outside = (m for m in offered if m.clause is mine[0].clause and not is_bracketed(m))
        if other := next(outside, None):
            return wrong(other)
    is_misplaced = finder.sample.measure and all(is_of_another(m, question) for m in mine)
    if is_misplaced and (own := [m for m in offered if is_of_the_subject(m, question)]):
        return wrong(own[0], f", and {quoted(mine[0].text)} only for something else")
    best = max(mine, key=lambda mention: relevance(mention, question))
    group, joiner = listed_with(best, offered)
    if others := [mention for mention in group if mention.answer != best.answer]:
        rivals = [mention for mention in others if mention.answer is not None]
        is_long = len(group) > (3 if question.wants_place else 2) and group[0] is not best
        is_list = joiner == "or" or (question.wants_one and (joiner == "and" or is_long))
        if rivals and joiner == "and":
            return wrong(rivals[0], f", along with {quoted(best.text)}")
        if rivals or is_list:
            return conflict(best.text, (rivals or others)[0].text)
    if lines := _other_lines(best, offered, question):
        return conflict(best.text, lines[0].text)
    for earlier in offered[: offered.index(mine[0])]:
        if _outranks(earlier, best, mine[0], finder):
            return wrong(earlier, f", and names {quoted(best.text)} only in passing")
    answer = main_name(case, best.spelling)
    if best.fit == "partial":
        why = f"The reply gives {quoted(best.text)}, which is taken for {quoted(best.spelling)}."
        return Reading("answer", answer, "partial", why)
    return Reading("answer", answer, mark or "name", f"The reply gives {quoted(best.text)}.")


def _other_lines(best: Mention, offered: list[Mention], question: Question) -> list[Mention]:
    """The other items of a list that has one name a line."""

    def is_item(mention: Mention) -> bool:
        return len(mention.words) == len(mention.clause.words)

    if not is_item(best):
        return []
    items = [mention for mention in offered if mention.answer != best.answer and is_item(mention)]
    return items if question.wants_one and best.clause.listed else [m for m in items if m.answer]


def _outranks(earlier: Mention, best: Mention, first: Mention, finder: Finder) -> bool:
    """Whether the reply has already answered with something else."""
    question = finder.question
    theirs, ours = relevance(earlier, question), relevance(best, question)
    if earlier.answer is not None:
        return theirs >= ours and earlier.clause is not best.clause
    if is_labelled(earlier, question) and earlier.clause is not first.clause:
        return theirs >= ours or earlier.sentence == first.sentence
    before = earlier.clause.words[: earlier.span.first]
    if question.wants_person and before and before[-1].key in PREPOSITIONS - {"by", "to"}:
        return False  # "At the Olympics" names no one.
    if earlier.clause is first.clause or explains(first, earlier, question):
        return False
    if question.wants_one and theirs == 1 and earlier.sentence == 0 < first.sentence:
        return bool(question.subject)
    is_comparable = question.subject and (finder.sample.is_name or finder.sample.is_quantity)
    return bool(is_comparable) and theirs >= RELEVANT and theirs > ours
