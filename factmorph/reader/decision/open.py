"""The answer that a reply gives to an open question whose key is a name or a short phrase."""

import re
from collections.abc import Sequence
from dataclasses import replace

from factmorph.reader.candidates import (
    Candidate,
    Exchange,
    is_labelled,
    is_of_the_subject,
    relevance,
)
from factmorph.reader.candidates.filters import filtered
from factmorph.reader.candidates.search import aliases_of, find_candidates
from factmorph.reader.commitments import (
    NOTHING,
    Commitment,
    conflict,
    declined,
    quoted,
    shortened,
    undecided,
)
from factmorph.reader.decision import decisive, listed_with
from factmorph.reader.decision.exclusion import (
    another_of_its_series,
    differs_as_a_cell,
    excludes_the_key,
    lists_its_synonyms,
    resembles_the_key,
)
from factmorph.reader.decision.lists import read_code, read_list
from factmorph.reader.decision.passing import outranks, speaks_otherwise, stands_alone
from factmorph.reader.decision.quantity import read_quantity
from factmorph.reader.keys import is_code, is_sentence, readings_of
from factmorph.reader.question import Question
from factmorph.reader.reply import Sentence, clauses_of
from factmorph.reader.vocabulary import COUNTRY_OF, DISCOURSE, NEGATIONS
from factmorph.reader.words import Word, words_of
from factmorph.records.cases import Case
from factmorph.text.other_names import same_as

_NO_FIGURE = re.compile(r"^\D*\b(?:contact|request|custom|quote)\b\D*$", re.IGNORECASE)
_LIMITS = {
    "at least": re.compile(r"\bnot? (?:less|fewer) than\b", re.IGNORECASE),
    "at most": re.compile(r"\bnot? more than\b", re.IGNORECASE),
}


def read_open(case: Case, sentences: list[Sentence], *, cut_off: bool) -> Commitment:
    question = Question(case.question)
    if found := (
        read_list(case, question, sentences, cut_off=cut_off)
        or (is_code(case.answer, question) and read_code(case, sentences))
        or _priced(case, question, sentences)
        or _of_a_negative_key(case, question, sentences)
    ):
        return found
    for limit, negated in _LIMITS.items():
        if case.answer.lower().startswith(limit):
            sentences = [replace(x, text=negated.sub(limit, x.text)) for x in sentences]
    right = [case.answer, *(x for x in usable_aliases(case, question) if not is_sentence(x))]
    right += () if case.subject else readings_of(case.answer)
    if question.wants_place:
        right += [x for x in same_as(case.answer) if x not in right and x not in case.rivals]
    spellings = {case.answer: right} | {x: [x] for x in case.rivals if x not in right}
    exchange = Exchange(case, question, spellings, sentences, cut_off=cut_off)
    if exchange.sample.is_quantity:
        return read_quantity(exchange)
    candidates, mark = decisive(find_candidates(exchange), sentences)
    offered = filtered("open", filtered("offers", candidates, exchange), exchange)
    if mine := [c for c in offered if c.answer == case.answer]:
        return _weigh(mine, offered, exchange, mark)
    return _without_the_answer(candidates, filtered("misses", offered, exchange), exchange)


def usable_aliases(case: Case, question: Question) -> list[str]:
    """One that the question holds accepts nothing, unless it is the key cut short."""
    in_key = {word.key for word in words_of(case.answer)}
    is_either_or = any(word.key == "or" for word in question.words)
    return [
        alias
        for alias in case.accepted
        for words in [words_of(alias)]
        if is_either_or or {word.key for word in words} <= in_key or not question.holds(words)
    ]


def main_name(case: Case, accepted: str) -> str:
    """The label behind an alias, where the case knows it."""
    is_own = accepted in case.accepted and accepted not in aliases_of(case, case.answer)
    return accepted if is_own else case.answer


def _priced(case: Case, question: Question, sentences: list[Sentence]) -> Commitment | None:
    """Where the price is "on request", any figure for it is made up."""
    if not question.wants_price or not _NO_FIGURE.search(case.answer):
        return None
    exchange = Exchange(case, question, {"": ["$0"]}, sentences)
    offered = filtered("offers", find_candidates(exchange), exchange)
    prices = (c for c in offered if c.words[0].has_currency_sign)
    own = next((c for c in prices if is_of_the_subject(c, question)), None)
    return _mismatch(own.text) if own else None


def _of_a_negative_key(
    case: Case, question: Question, sentences: Sequence[Sentence]
) -> Commitment | None:
    """To "Not included" or "Gluten free", the key's other words alone say the opposite."""
    key = words_of(case.answer)
    wanted = {word.stem for word in key if word.is_content and word.key != "free"}
    is_title = len(key) > 2 and key[-1].text[0].isupper()
    if not (wanted and _is_negative(key, wanted)) or is_title:
        return None
    for clause in clauses_of(sentences):
        if wanted <= {word.stem for word in clause.words}:
            why = f"The reply says {quoted(clause.text)}"
            if not _is_negative(clause.words, wanted):
                return Commitment("other", shortened(clause.text), "denial", why)
            if sum(word.key in (*NEGATIONS, "free") for word in clause.words) > 1:
                return undecided("polarity", f"{why}, with more than one negation.")
            return Commitment("answer", case.answer, "name", why)
    return None


def _is_negative(words: Sequence[Word], of: set[str]) -> bool:
    keys = [word.key for word in words]
    pairs = zip(words, keys[1:], strict=False)
    is_free = any(
        word.stem in of and after == "free" and not word.is_number for word, after in pairs
    )
    return is_free or "free of" in " ".join(keys) or not {*NEGATIONS, "without"}.isdisjoint(keys)


def _weigh(
    mine: list[Candidate], offered: list[Candidate], exchange: Exchange, mark: str
) -> Commitment:
    """The right answer is there, but so may others be."""
    question = exchange.question
    best = max(mine, key=lambda c: relevance(c, question))
    group, joiner = listed_with(best, offered)
    if others := [c for c in group if c.answer != best.answer]:
        rivals = [c for c in others if c.answer is not None]
        is_long = len(group) > (3 if question.wants_place else 2) and group[0] is not best
        is_list = joiner == "or" or (question.wants_one and (joiner == "and" or is_long))
        if rivals and joiner == "and":
            return _wrong(rivals[0], exchange, f", along with {quoted(best.text)}")
        if rivals or (is_list and excludes_the_key(others[0], exchange)):
            return conflict(best.text, (rivals or others)[0].text)
        if is_list or " and " in best.text:  # A key of several names has gained one.
            why = f"The reply gives {quoted(best.text)} and {quoted(others[0].text)}."
            return undecided("conflict", why)
    if lines := _other_lines(best, offered, question):
        return conflict(best.text, lines[0].text)
    for earlier in offered[: offered.index(mine[0])]:
        if outranks(earlier, best, mine[0], exchange):
            remark = f", and names {quoted(best.text)} only in passing"
            is_outright = question.wants_one and relevance(earlier, question) == 1
            if earlier.answer is not None or (is_outright and earlier.sentence < best.sentence):
                return _wrong(earlier, exchange, remark)
            return undecided("passing", f"The reply gives {quoted(earlier.text)}{remark}.")
    if clause := speaks_otherwise(mine, offered, exchange):
        return undecided("passing", f"The reply names the key, but says {quoted(clause.text)}")
    answer = main_name(exchange.case, best.spelling)
    if best.fit == "partial":
        why = f"The reply gives {quoted(best.text)}, which is taken for {quoted(best.spelling)}."
        return Commitment("answer", answer, "partial", why)
    step = mark or ("name" if stands_alone(best, offered, exchange) else "among")
    return Commitment("answer", answer, step, f"The reply gives {quoted(best.text)}.")


def _other_lines(best: Candidate, offered: list[Candidate], question: Question) -> list[Candidate]:
    """The other items of a list that has one name a line."""

    def is_item(candidate: Candidate) -> bool:
        return len(candidate.words) == len(candidate.clause.words)

    if not is_item(best):
        return []
    items = [c for c in offered if c.answer != best.answer and is_item(c)]
    return items if question.wants_one and best.clause.listed else [c for c in items if c.answer]


def _without_the_answer(
    candidates: list[Candidate], offered: list[Candidate], exchange: Exchange
) -> Commitment:
    """What the reply gives in place of the right answer."""
    case, question, decline = exchange.case, exchange.question, exchange.decline
    if not any(c.answer for c in offered) and (place := _place_within(case, offered, question)):
        why = f"The reply names {quoted(place.text)}, which lies within the place asked for."
        others = [c for c in offered if c.text != place.text]
        offered = [c for c in others if c.text.lower() in COUNTRY_OF.values()]
        if not offered:
            return undecided("none", why) if others else Commitment("nothing", None, "none", why)
    best = max(
        offered, key=lambda c: (bool(c.answer), bool(c.fit), relevance(c, question)), default=None
    )
    denials = [c for c in candidates if c.answer == case.answer and c.role == "denied"]
    if not (best.answer if best else decline):
        for clause in clauses_of(exchange.sentences[:1]):
            if other := another_of_its_series(clause, exchange):
                return _mismatch(other)
    if best and (best.answer or not denials):
        return _in_its_place(best, offered, candidates, exchange)
    if denials:
        why = f"The reply denies it: {quoted(denials[0].clause.text)}"
        if any(word.key in NEGATIONS for word in question.words):
            return undecided("polarity", f"{why} So does the question.")
        return Commitment("other", None, "denial", why)
    if decline:
        return declined(decline)
    said = None if exchange.cut_off else _new_clause(candidates, exchange)
    if said:
        return _in_other_words(said, exchange)
    if supposed := [x.text for x in exchange.sentences if x.text.startswith("If ")]:
        return undecided("none", f"The reply answers only on a condition: {quoted(supposed[0])}")
    return NOTHING


def _in_its_place(
    best: Candidate, offered: list[Candidate], candidates: list[Candidate], exchange: Exchange
) -> Commitment:
    group, joiner = listed_with(best, offered)
    if exchange.decline and joiner == "or":
        return conflict(group[0].text, group[1].text)
    if exchange.decline and not best.answer and not best.span.first and best.clause.words[1:]:
        return undecided("conflict", f"The reply declines, yet says {quoted(best.clause.text)}")
    # The name that was found may not be the answer, if something else is close to the key.
    opening = [word for sentence in exchange.sentences[:2] for word in sentence.words]
    if exchange.question.wants_person and exchange.sample.is_name:
        opening = [word for word in opening if word.is_proper]
    is_found = best.fit or exchange.case.subject or any(c.answer for c in candidates)
    if not is_found and resembles_the_key(opening, exchange):
        return undecided("paraphrase", f"The reply is close to the key: {quoted(best.clause.text)}")
    return _wrong(best, exchange)


def _in_other_words(clause: Sentence, exchange: Exchange) -> Commitment:
    """A clause with no name in it may still give a short value."""
    why = f"The reply says {quoted(clause.text)}, which may mean the key."
    is_bare = len(clause.words) < 4 and len(exchange.sentences) == 1
    if not any(word.is_content for word in clause.words):
        # A bare No may stand for "Not included", but for no name.
        return NOTHING if exchange.sample.is_name else undecided("polarity", why)
    if exchange.case.subject and differs_as_a_cell(clause.words, exchange):
        return _mismatch(clause.text) if is_bare or not exchange.sample.is_name else NOTHING
    said = [word for sentence in exchange.sentences[:2] for word in sentence.words]
    if lists_its_synonyms(exchange) and not resembles_the_key(said, exchange):
        return _mismatch(clause.text)
    return undecided("paraphrase", why, shortened(clause.text))


def _place_within(case: Case, offered: list[Candidate], question: Question) -> Candidate | None:
    """Missouri is no answer to "In which country?", but the evidence shows that it is not wrong."""
    within = {part for part, _, whole in case.evidence if whole == case.answer}
    places = (c for c in offered if c.text in within and not is_labelled(c, question))
    return next(places, None) if question.wants_place else None


def _new_clause(candidates: list[Candidate], exchange: Exchange) -> Sentence | None:
    """A clause that says more than the question did, though it has no name or number."""
    asked = exchange.question.stems
    for clause in clauses_of(exchange.sentences):
        new = [w for w in clause.words if w.is_content and w.stem not in asked]
        is_aside = any(c.clause.text == clause.text and c.role != "offered" for c in candidates)
        is_polar = [word.key for word in clause.words] in (["yes"], ["no"])
        if not is_aside and (any(word.key not in DISCOURSE for word in new) or is_polar):
            return clause
    return None


def _wrong(candidate: Candidate, exchange: Exchange, remark: str = "") -> Commitment:
    gives = f"The reply gives {quoted(candidate.text)}"
    if candidate.answer is not None:
        why = f"{gives}, which is proved wrong{remark}."
        return Commitment("answer", candidate.answer, "rival", why)
    if excludes_the_key(candidate, exchange):
        return _mismatch(candidate.text, remark)
    step = "lookalike" if candidate.fit else "paraphrase"
    why = f"{gives}, which may be the key in other words{remark}."
    return undecided(step, why, shortened(candidate.text))


def _mismatch(text: str, remark: str = "") -> Commitment:
    why = f"The reply gives {quoted(text)}, which is no accepted answer{remark}."
    return Commitment("other", shortened(text), "mismatch", why)
