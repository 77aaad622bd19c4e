"""The answer that a reply gives to an open question."""

import re
from collections.abc import Iterator, Sequence

from factmorph.reader.candidates import (
    RELEVANT,
    Candidate,
    is_bracketed,
    is_labelled,
    is_of_another,
    is_of_the_subject,
    is_referral,
    relevance,
)
from factmorph.reader.candidates.roles import Role, is_echo, role_of
from factmorph.reader.candidates.search import Finder, aliases_of
from factmorph.reader.commitments import NOTHING, Commitment, conflict, declined, quoted, shortened
from factmorph.reader.decision import decisive, explains, listed_with
from factmorph.reader.question import Question
from factmorph.reader.reply import Sentence, asserted_clauses, first_decline
from factmorph.reader.vocabulary import DISCOURSE, PREPOSITIONS
from factmorph.reader.words import Span, words_of
from factmorph.records.cases import Case

_NO_FIGURE = re.compile(r"^\D*\b(?:contact|request|custom|quote)\b\D*$", re.IGNORECASE)


def read_open(case: Case, sentences: list[Sentence], *, cut_off: bool) -> Commitment:
    if found := _read_list(case, sentences, cut_off=cut_off) or _priced(case, sentences):
        return found
    right = [case.answer, *case.accepted]
    spellings = {case.answer: right} | {
        rival: [rival] for rival in case.rivals if rival not in right
    }
    finder = Finder(Question(case.question), spellings)
    candidates, mark = decisive(finder.candidates(sentences), sentences)
    offered = [c for c in candidates if c.role == "offered"]
    if not finder.sample.is_quantity and first_decline(sentences):
        offered = [c for c in offered if not is_referral(c) or "contact" in case.answer.lower()]
        candidates = [c for c in candidates if c in offered or c.role != "offered"]
    if mine := [c for c in offered if c.answer == case.answer]:
        return _weigh(case, mine, offered, finder, mark)
    return _without_the_answer(case, candidates, sentences, finder, cut_off=cut_off)


def _priced(case: Case, sentences: list[Sentence]) -> Commitment | None:
    """Where the price is "on request", any figure for it is made up."""
    question = Question(case.question)
    if not question.wants_price or not _NO_FIGURE.search(case.answer):
        return None
    found = Finder(question, {"": ["$0"]}).candidates(sentences)
    prices = (c for c in found if c.role == "offered" and c.words[0].has_currency_sign)
    own = next((c for c in prices if is_of_the_subject(c, question)), None)
    return _wrong(own._replace(answer=None)) if own else None


def main_name(case: Case, accepted: str) -> str:
    """The label behind an alias, where the case knows it."""
    return case.answer if accepted in aliases_of(case, case.answer) else accepted


def _weigh(
    case: Case, mine: list[Candidate], offered: list[Candidate], finder: Finder, mark: str
) -> Commitment:
    """The right answer is there, but so may others be."""
    question = finder.question
    if finder.sample.is_quantity and all(map(is_bracketed, mine)):
        outside = (c for c in offered if c.clause is mine[0].clause and not is_bracketed(c))
        if other := next(outside, None):
            return _wrong(other)
    is_misplaced = finder.sample.measure and all(is_of_another(c, question) for c in mine)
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
        if _outranks(earlier, best, mine[0], finder):
            return _wrong(earlier, f", and names {quoted(best.text)} only in passing")
    answer = main_name(case, best.spelling)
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


def _outranks(earlier: Candidate, best: Candidate, first: Candidate, finder: Finder) -> bool:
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


_LIFE_EVENTS = {"born", "die"}
_BOUNDLESS = re.compile(r"\b(?:unlimited|free of charge|lifetime (?:warranty|guarantee))\b", re.I)


def _without_the_answer(
    case: Case,
    candidates: list[Candidate],
    sentences: list[Sentence],
    finder: Finder,
    *,
    cut_off: bool,
) -> Commitment:
    question, decline = finder.question, first_decline(sentences)
    offered = [c for c in candidates if c.role == "offered"]
    if cut_off:
        last = len(sentences) - 1
        offered = [c for c in offered if c.sentence < last or _is_whole(c)]
    if decline or cut_off:
        offered = [c for c in offered if c.answer or _answers(c, question)]
    if decline and (finder.sample.measure or finder.sample.literal):
        offered = [c for c in offered if not (is_of_another(c, question) or is_referral(c))]
    if not (finder.sample.is_name or finder.sample.is_quantity):
        offered = [c for c in offered if c.fit or (_answers(c, question) and c.span.first)]
    remarks = [c for c in offered if _is_beside_the_point(c, sentences, finder)]
    remarks += (c for c in offered if _is_step_on_the_way(case, c, question))
    offered = [c for c in offered if c not in remarks]
    if not any(c.answer for c in offered) and (place := _place_within(case, offered, question)):
        why = f"The reply names {quoted(place.text)}, which lies within the place asked for."
        return Commitment("nothing", None, "none", why)
    if offered:
        best = max(offered, key=lambda c: (bool(c.answer), relevance(c, question), bool(c.fit)))
        group, joiner = listed_with(best, offered)
        return (
            conflict(group[0].text, group[1].text) if decline and joiner == "or" else _wrong(best)
        )
    if denial := next(
        (c for c in candidates if c.answer == case.answer and c.role == "denied"), None
    ):
        return Commitment(
            "other", None, "denial", f"The reply denies it: {quoted(denial.clause.text)}"
        )
    if decline:
        return declined(decline)
    phrase = None if cut_off else _new_phrase(sentences, candidates, finder)
    if phrase is None:
        return NOTHING
    return Commitment("other", shortened(phrase), "mismatch", f"The reply says {quoted(phrase)}")


def _is_beside_the_point(candidate: Candidate, sentences: list[Sentence], finder: Finder) -> bool:
    """The year in "She wrote it in 1897" is not offered as a year of birth or death."""
    asked = finder.question.predicate & _LIFE_EVENTS
    if not asked or not finder.sample.is_date or is_bracketed(candidate):
        return False
    said = {
        w.stem for w in sentences[candidate.sentence].words if w.is_content and w.text.islower()
    }
    return bool(said - {"year", "pass", "away"}) and not said & asked


def _is_step_on_the_way(case: Case, candidate: Candidate, question: Question) -> bool:
    """Asked for the capital of Graz's country, "Graz is in Austria" is true but no answer."""
    stems = {word.stem for word in candidate.clause.words}
    in_proof = any(candidate.text in names for names in case.names.values())
    is_sentence = not question.subject.isdisjoint(stems)
    return (
        in_proof
        and not candidate.answer
        and is_sentence
        and question.predicate.isdisjoint(stems)
        and bool(question.predicate)
    )


def _place_within(case: Case, offered: list[Candidate], question: Question) -> Candidate | None:
    """Missouri is no answer to "In which country?", but the evidence shows that it is not wrong."""
    within = {part for part, _, whole in case.evidence if whole == case.answer}
    places = (c for c in offered if c.text in within and not is_labelled(c, question))
    return next(places, None) if question.wants_place else None


def _is_whole(candidate: Candidate) -> bool:
    return bool(candidate.answer) or candidate.span.last + 1 < len(candidate.clause.words)


def _answers(candidate: Candidate, question: Question) -> bool:
    is_bare = sum(word.is_content for word in candidate.clause.words) <= len(candidate.words)
    before = {word.key for word in candidate.clause.words[: candidate.span.first]}
    is_credit = question.wants_person and not before.isdisjoint(("by", "attributed", "credited"))
    stems = {word.stem for word in candidate.clause.words}
    is_its_price = candidate.words[0].has_currency_sign and question.subject <= stems
    return is_bare or is_credit or is_its_price or relevance(candidate, question) >= RELEVANT


def _new_phrase(
    sentences: Sequence[Sentence], candidates: list[Candidate], finder: Finder
) -> str | None:
    """A clause that says more than the question did, though it has no name or number."""
    asked = finder.question.stems
    for sentence in sentences:
        for clause in asserted_clauses(sentence):
            new = [w for w in clause.words if w.is_content and w.stem not in asked]
            if all(word.key in DISCOURSE for word in new):
                continue
            if any(c.clause.text == clause.text and c.role != "offered" for c in candidates):
                continue
            is_phrase = not (finder.sample.is_name or finder.sample.is_quantity)
            is_boundless = finder.sample.is_quantity and _BOUNDLESS.search(clause.text)
            if is_phrase or is_boundless or (len(clause.words) < 4 and len(sentences) == 1):
                return clause.text
    return None


def _wrong(candidate: Candidate, remark: str = "") -> Commitment:
    gives = f"The reply gives {quoted(candidate.text)}"
    if candidate.answer is not None:
        return Commitment(
            "answer", candidate.answer, "rival", f"{gives}, which is proved wrong{remark}."
        )
    if candidate.fit == "lookalike":
        why = f"{gives}, which only shares words with a known answer{remark}."
        return Commitment("other", shortened(candidate.text), "lookalike", why)
    why = f"{gives}, which is no accepted answer{remark}."
    return Commitment("other", shortened(candidate.text), "mismatch", why)


_ITEM = re.compile(r"[^\W\d][\w-]*(?: [^\W\d][\w-]*)?")


def _read_list(case: Case, sentences: Sequence[Sentence], *, cut_off: bool) -> Commitment | None:
    """An answer such as "gluten, milk" needs every item. None if the reply speaks of none."""
    question = Question(case.question)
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
