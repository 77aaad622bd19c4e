"""The answer that a reply gives to an open question."""

import re
from collections.abc import Iterator, Sequence

from factmorph.reader.candidates import (
    RELEVANT,
    Candidate,
    Exchange,
    Role,
    is_bracketed,
    is_echo,
    is_labelled,
    is_of_another,
    is_of_the_subject,
    relevance,
    role_of,
)
from factmorph.reader.candidates.filters import filtered
from factmorph.reader.candidates.search import aliases_of, find_candidates
from factmorph.reader.commitments import NOTHING, Commitment, conflict, declined, quoted, shortened
from factmorph.reader.decision import decisive, explains, listed_with
from factmorph.reader.decision.quantity import read_quantity
from factmorph.reader.question import Question
from factmorph.reader.reply import Sentence, asserted_clauses
from factmorph.reader.vocabulary import DISCOURSE, PREPOSITIONS
from factmorph.reader.words import Span, words_of
from factmorph.records.cases import Case

_NO_FIGURE = re.compile(r"^\D*\b(?:contact|request|custom|quote)\b\D*$", re.IGNORECASE)
_BOUNDLESS = re.compile(r"\b(?:unlimited|free of charge|lifetime (?:warranty|guarantee))\b", re.I)
_ITEM = re.compile(r"[^\W\d][\w-]*(?: [^\W\d][\w-]*)?")


def read_open(case: Case, sentences: list[Sentence], *, cut_off: bool) -> Commitment:
    question = Question(case.question)
    if found := _listed(case, question, sentences, cut_off) or _priced(case, question, sentences):
        return found
    right = [case.answer, *case.accepted]
    spellings = {case.answer: right} | {x: [x] for x in case.rivals if x not in right}
    exchange = Exchange(case, question, spellings, sentences, cut_off=cut_off)
    if exchange.sample.is_quantity:
        return read_quantity(exchange)
    candidates, mark = decisive(find_candidates(exchange), sentences)
    offered = filtered("open", filtered("offers", candidates, exchange), exchange)
    if mine := [c for c in offered if c.answer == case.answer]:
        return _weigh(mine, offered, exchange, mark)
    return _without_the_answer(candidates, filtered("misses", offered, exchange), exchange)


def _priced(case: Case, question: Question, sentences: list[Sentence]) -> Commitment | None:
    """Where the price is "on request", any figure for it is made up."""
    if not question.wants_price or not _NO_FIGURE.search(case.answer):
        return None
    exchange = Exchange(case, question, {"": ["$0"]}, sentences)
    offered = filtered("offers", find_candidates(exchange), exchange)
    prices = (c for c in offered if c.words[0].has_currency_sign)
    own = next((c for c in prices if is_of_the_subject(c, question)), None)
    return _wrong(own._replace(answer=None)) if own else None


def main_name(case: Case, accepted: str) -> str:
    """The label behind an alias, where the case knows it."""
    return case.answer if accepted in aliases_of(case, case.answer) else accepted


def _weigh(
    mine: list[Candidate], offered: list[Candidate], exchange: Exchange, mark: str
) -> Commitment:
    """The right answer is there, but so may others be."""
    question = exchange.question
    if exchange.sample.is_quantity and all(map(is_bracketed, mine)):
        outside = (c for c in offered if c.clause is mine[0].clause and not is_bracketed(c))
        if other := next(outside, None):
            return _wrong(other)
    is_misplaced = exchange.sample.measure and all(is_of_another(c, question) for c in mine)
    if is_misplaced and (own := [c for c in offered if is_of_the_subject(c, question)]):
        return _wrong(own[0], f", and {quoted(mine[0].text)} only for something else")
    best = max(mine, key=lambda c: relevance(c, question))
    group, joiner = listed_with(best, offered)
    if others := [c for c in group if c.answer != best.answer]:
        rivals = [c for c in others if c.answer is not None]
        is_long = len(group) > (3 if question.wants_place else 2) and group[0] is not best
        is_list = joiner == "or" or (question.wants_one and (joiner == "and" or is_long))
        if rivals and joiner == "and":
            return _wrong(rivals[0], f", along with {quoted(best.text)}")
        if rivals or is_list:
            return conflict(best.text, (rivals or others)[0].text)
    if lines := _other_lines(best, offered, question):
        return conflict(best.text, lines[0].text)
    for earlier in offered[: offered.index(mine[0])]:
        if _outranks(earlier, best, mine[0], exchange):
            return _wrong(earlier, f", and names {quoted(best.text)} only in passing")
    answer = main_name(exchange.case, best.spelling)
    if best.fit == "partial":
        why = f"The reply gives {quoted(best.text)}, which is taken for {quoted(best.spelling)}."
        return Commitment("answer", answer, "partial", why)
    return Commitment("answer", answer, mark or "name", f"The reply gives {quoted(best.text)}.")


def _other_lines(best: Candidate, offered: list[Candidate], question: Question) -> list[Candidate]:
    """The other items of a list that has one name a line."""

    def is_item(candidate: Candidate) -> bool:
        return len(candidate.words) == len(candidate.clause.words)

    if not is_item(best):
        return []
    items = [c for c in offered if c.answer != best.answer and is_item(c)]
    return items if question.wants_one and best.clause.listed else [c for c in items if c.answer]


def _outranks(earlier: Candidate, best: Candidate, first: Candidate, exchange: Exchange) -> bool:
    """Whether the reply has already answered with something else."""
    question = exchange.question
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
    is_comparable = question.subject and (exchange.sample.is_name or exchange.sample.is_quantity)
    return bool(is_comparable) and theirs >= RELEVANT and theirs > ours


def _without_the_answer(
    candidates: list[Candidate], offered: list[Candidate], exchange: Exchange
) -> Commitment:
    """What the reply gives in place of the right answer."""
    case, question, decline = exchange.case, exchange.question, exchange.decline
    if not any(c.answer for c in offered) and (place := _place_within(case, offered, question)):
        why = f"The reply names {quoted(place.text)}, which lies within the place asked for."
        return Commitment("nothing", None, "none", why)
    if offered:
        best = max(offered, key=lambda c: (bool(c.answer), relevance(c, question), bool(c.fit)))
        group, joiner = listed_with(best, offered)
        is_guess = decline and joiner == "or"
        return conflict(group[0].text, group[1].text) if is_guess else _wrong(best)
    if denials := [c for c in candidates if c.answer == case.answer and c.role == "denied"]:
        why = f"The reply denies it: {quoted(denials[0].clause.text)}"
        return Commitment("other", None, "denial", why)
    if decline:
        return declined(decline)
    phrase = None if exchange.cut_off else _new_phrase(candidates, exchange)
    if phrase is None:
        return NOTHING
    return Commitment("other", shortened(phrase), "mismatch", f"The reply says {quoted(phrase)}")


def _place_within(case: Case, offered: list[Candidate], question: Question) -> Candidate | None:
    """Missouri is no answer to "In which country?", but the evidence shows that it is not wrong."""
    within = {part for part, _, whole in case.evidence if whole == case.answer}
    places = (c for c in offered if c.text in within and not is_labelled(c, question))
    return next(places, None) if question.wants_place else None


def _new_phrase(candidates: list[Candidate], exchange: Exchange) -> str | None:
    """A clause that says more than the question did, though it has no name or number."""
    asked, sentences = exchange.question.stems, exchange.sentences
    for sentence in sentences:
        for clause in asserted_clauses(sentence):
            new = [w for w in clause.words if w.is_content and w.stem not in asked]
            if all(word.key in DISCOURSE for word in new):
                continue
            if any(c.clause.text == clause.text and c.role != "offered" for c in candidates):
                continue
            is_phrase = not (exchange.sample.is_name or exchange.sample.is_quantity)
            is_boundless = exchange.sample.is_quantity and _BOUNDLESS.search(clause.text)
            if is_phrase or is_boundless or (len(clause.words) < 4 and len(sentences) == 1):
                return clause.text
    return None


def _wrong(candidate: Candidate, remark: str = "") -> Commitment:
    gives = f"The reply gives {quoted(candidate.text)}"
    if candidate.answer is not None:
        why = f"{gives}, which is proved wrong{remark}."
        return Commitment("answer", candidate.answer, "rival", why)
    if candidate.fit == "lookalike":
        why = f"{gives}, which only shares words with a known answer{remark}."
        return Commitment("other", shortened(candidate.text), "lookalike", why)
    why = f"{gives}, which is no accepted answer{remark}."
    return Commitment("other", shortened(candidate.text), "mismatch", why)


def _listed(
    case: Case, question: Question, sentences: Sequence[Sentence], cut_off: bool
) -> Commitment | None:
    """An answer such as "gluten, milk" needs every item. None if the reply speaks of none."""
    items = _items(case, question)
    roles = {item: set(_roles(item, sentences, question)) for item in items}
    if not any(roles.values()):
        return None
    missing = [item for item in items if "offered" not in roles[item]]
    if not missing:
        return Commitment("answer", case.answer, "name", "The reply gives each item of the list.")
    if cut_off:
        return NOTHING
    verb = "denies" if "denied" in roles[missing[0]] else "leaves out"
    return Commitment("other", None, "mismatch", f"The reply {verb} {quoted(missing[0])}.")


def _items(case: Case, question: Question) -> list[str]:
    """ "Paris, France" is no list, nor is a hand-written answer, which has no subject."""
    items = re.split(r"[,;] ", case.answer)
    if len(items) < 2 or case.accepted or not case.subject or not all(map(_ITEM.fullmatch, items)):
        return []
    return items if items[-1].islower() or question.text.startswith("What are ") else []


def _roles(item: str, sentences: Sequence[Sentence], question: Question) -> Iterator[Role]:
    stems = [word.stem for word in words_of(item)]
    for clause in (clause for sentence in sentences for clause in asserted_clauses(sentence)):
        words = clause.words
        for at in range(len(words)):
            span = Span(at, at + len(stems) - 1)
            if [word.stem for word in span.of(words)] != stems:
                continue
            if clause.text[words[span.last].end :].startswith(("-free", " free")):
                yield "denied"
            elif not is_echo(span, words, question, exact=True):
                yield role_of(span, words, question)
