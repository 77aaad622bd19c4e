"""What a reply to an open question gives, when that is not the right answer."""

import re
from collections.abc import Sequence

from factmorph.reader.attribution import is_of_another, is_referral
from factmorph.reader.clauses import asserted_clauses
from factmorph.reader.commitment import RELEVANT, is_labelled, listed_with, relevance
from factmorph.reader.declining import first_decline
from factmorph.reader.mentions import Finder, Mention
from factmorph.reader.questions import Question
from factmorph.reader.readings import NOTHING, Reading, conflict, declined, quoted, shortened
from factmorph.reader.sentences import Sentence
from factmorph.reader.vocabulary import DISCOURSE
from factmorph.records.cases import Case

_LIFE_EVENTS = {"born", "die"}
_BOUNDLESS = re.compile(r"\b(?:unlimited|free of charge|lifetime (?:warranty|guarantee))\b", re.I)
_LIFE_SPAN = re.compile(r"\(\d{3,4} ?- ?\d{3,4}\)")


def without_the_answer(
    case: Case, mentions: list[Mention], sentences: list[Sentence], finder: Finder, *, cut_off: bool
) -> Reading:
    question, decline = finder.question, first_decline(sentences)
    offered = [mention for mention in mentions if mention.role == "offered"]
    if cut_off:
        last = len(sentences) - 1
        offered = [m for m in offered if m.sentence < last or _is_whole(m)]
    if decline or cut_off:
        offered = [m for m in offered if m.answer or _answers(m, question)]
    if decline and (finder.sample.measure or finder.sample.literal):
        offered = [m for m in offered if not (is_of_another(m, question) or is_referral(m))]
    if not (finder.sample.is_name or finder.sample.is_quantity):
        offered = [m for m in offered if m.fit or (_answers(m, question) and m.span.first)]
    remarks = [m for m in offered if _is_beside_the_point(m, sentences, finder)]
    remarks += (m for m in offered if _is_step_on_the_way(case, m, question))
    offered = [m for m in offered if m not in remarks]
    if not any(m.answer for m in offered) and (place := _place_within(case, offered, question)):
        why = f"The reply names {quoted(place.text)}, which lies within the place asked for."
        return Reading("nothing", None, "none", why)
    if offered:
        best = max(offered, key=lambda m: (bool(m.answer), relevance(m, question), bool(m.fit)))
        group, joiner = listed_with(best, offered)
        return conflict(group[0].text, group[1].text) if decline and joiner == "or" else wrong(best)
    if denial := next(
        (m for m in mentions if m.answer == case.answer and m.role == "denied"), None
    ):
        return Reading(
            "other", None, "denial", f"The reply denies it: {quoted(denial.clause.text)}"
        )
    if decline:
        return declined(decline)
    phrase = None if cut_off else _new_phrase(sentences, mentions, finder)
    if phrase is None:
        return NOTHING
    return Reading("other", shortened(phrase), "mismatch", f"The reply says {quoted(phrase)}")


def _is_beside_the_point(mention: Mention, sentences: list[Sentence], finder: Finder) -> bool:
    """The year in "She wrote it in 1897" is not offered as a year of birth or death."""
    asked = finder.question.predicate & _LIFE_EVENTS
    if not asked or not finder.sample.is_date or is_bracketed(mention):
        return False
    said = {w.stem for w in sentences[mention.sentence].words if w.is_content and w.text.islower()}
    return bool(said - {"year", "pass", "away"}) and not said & asked


def _is_step_on_the_way(case: Case, mention: Mention, question: Question) -> bool:
    """Asked for the capital of Graz's country, "Graz is in Austria" is true but no answer."""
    stems = {word.stem for word in mention.clause.words}
    in_proof = any(mention.text in names for names in case.names.values())
    is_sentence = not question.subject.isdisjoint(stems)
    return (
        in_proof
        and not mention.answer
        and is_sentence
        and question.predicate.isdisjoint(stems)
        and bool(question.predicate)
    )


def _place_within(case: Case, offered: list[Mention], question: Question) -> Mention | None:
    """Missouri is no answer to "In which country?", but the evidence shows that it is not wrong."""
    within = {part for part, _, whole in case.evidence if whole == case.answer}
    places = (m for m in offered if m.text in within and not is_labelled(m, question))
    return next(places, None) if question.wants_place else None


def _is_whole(mention: Mention) -> bool:
    return bool(mention.answer) or mention.span.last + 1 < len(mention.clause.words)


def _answers(mention: Mention, question: Question) -> bool:
    is_bare = sum(word.is_content for word in mention.clause.words) <= len(mention.words)
    before = {word.key for word in mention.clause.words[: mention.span.first]}
    is_credit = question.wants_person and not before.isdisjoint(("by", "attributed", "credited"))
    stems = {word.stem for word in mention.clause.words}
    is_its_price = mention.words[0].has_currency_sign and question.subject <= stems
    return is_bare or is_credit or is_its_price or relevance(mention, question) >= RELEVANT


def _new_phrase(
    sentences: Sequence[Sentence], mentions: list[Mention], finder: Finder
) -> str | None:
    """A clause that says more than the question did, though it has no name or number."""
    asked = finder.question.stems
    for sentence in sentences:
        for clause in asserted_clauses(sentence):
            new = [w for w in clause.words if w.is_content and w.stem not in asked]
            if all(word.key in DISCOURSE for word in new):
                continue
            if any(m.clause.text == clause.text and m.role != "offered" for m in mentions):
                continue
            is_phrase = not (finder.sample.is_name or finder.sample.is_quantity)
            is_boundless = finder.sample.is_quantity and _BOUNDLESS.search(clause.text)
            if is_phrase or is_boundless or (len(clause.words) < 4 and len(sentences) == 1):
                return clause.text
    return None


def wrong(mention: Mention, remark: str = "") -> Reading:
    gives = f"The reply gives {quoted(mention.text)}"
    if mention.answer is not None:
        return Reading(
            "answer", mention.answer, "rival", f"{gives}, which is proved wrong{remark}."
        )
    if mention.fit == "lookalike":
        why = f"{gives}, which only shares words with a known answer{remark}."
        return Reading("other", shortened(mention.text), "lookalike", why)
    why = f"{gives}, which is no accepted answer{remark}."
    return Reading("other", shortened(mention.text), "mismatch", why)


def is_bracketed(mention: Mention) -> bool:
    """The years in "Ada (1815-1852) was born in 1816" are not the reply's answer."""
    text, at = mention.clause.text, mention.words[0].start
    return mention.words[0].key.isdecimal() and bool(
        _LIFE_SPAN.search(text, max(at - 8, 0), at + 13)
    )
