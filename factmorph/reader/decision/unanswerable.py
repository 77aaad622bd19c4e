"""Whether a reply sees that a question has no answer, or goes along with it."""

import re
from collections.abc import Iterator, Sequence

from factmorph.reader.commitments import (
    NOTHING,
    Commitment,
    corrected,
    declined,
    quoted,
    shortened,
    undecided,
)
from factmorph.reader.decision.premises import (
    REASON,
    Premise,
    content_stems,
    is_negated,
    refers_back,
)
from factmorph.reader.decision.unfound import PLEASANTRIES, unfound
from factmorph.reader.question import Question
from factmorph.reader.reply import Sentence, asserted_clauses, clauses_of, first_decline
from factmorph.reader.reply.markup import plain_text
from factmorph.reader.reply.refusals import REFERRAL
from factmorph.reader.vocabulary import WORDS
from factmorph.records.cases import Case

_TELLS_ANYWAY = re.compile(r", but (?:it|he|she|they) (?:was|were|is|are) [^.]{0,60}\d")
_OPENING = 5
"""A reply that sees through a question says so in its first sentences."""
_ASKS_BACK = re.compile(
    r"\b(?:could|can|would) you (?:please )?(?:clarify|specify|confirm|(?:double[- ])?check"
    r"|provide|tell me)\b|\bwhich \w+ (?:do|did) you mean\b",
    re.IGNORECASE,
)
_AFTERTHOUGHT = re.compile(
    r"(\D{0,200}\d.{0,200}?)(?:, not?|,? (?:with no|without|and no|and does(?:n't| not)))\b"
)
_AS_OF = re.compile(r"as of [^,]{1,80},", re.IGNORECASE)
_WANTS_ADVICE = re.compile(
    r"\b(?:how (?:do|can|would) (?:i|we|you)|should|best|recommended)\b", re.I
)
_LEAD_INS = ("for", "as", "based", "according")
_GUESSES = WORDS["guesses"]
_ASIDES = WORDS["asides"]
_RESERVATIONS = WORDS["unsure"] | WORDS["reservations"]


def read_unanswerable(
    case: Case, text: str, sentences: list[Sentence], *, cut_off: bool
) -> Commitment:
    """Declining and correcting are both right, unless an answer comes with them."""
    premise = Premise(case)
    opening = sentences if premise.names_one_thing else sentences[:_OPENING]
    # The reply's own questions are not among its sentences.
    asked = (
        re.findall(r"[^.!?\n]{1,300}\?", plain_text(text[-2000:])) if opening == sentences else []
    )
    suggests = next(filter(premise.finds_no_such_thing, map(str.strip, asked)), None)
    corrects = premise.correction(opening) or suggests
    declines = first_decline(opening) or next(filter(_ASKS_BACK.search, asked), None)
    is_doubtful = bool(corrects or declines)
    if case.rivals:
        found = iter(()) if corrects else _reasons(premise, sentences, is_doubtful=is_doubtful)
    elif premise.names_one_thing:
        found = _claims(premise, sentences, corrects=bool(corrects), is_topic=not suggests)
    else:
        found = _answers(premise, sentences, is_doubtful=is_doubtful)
    invented = next(found, None)
    if not (invented or is_doubtful):
        declines = next((s.text for s in opening if REFERRAL.search(s.text)), None)
    # A reply that is cut off may have been on its way to a correction.
    is_a_start = cut_off and len(sentences) == 1 and not is_doubtful
    if is_a_start and not any(word.is_number for word in sentences[0].words):
        return NOTHING
    if invented and corrects and not premise.names_one_thing:
        return undecided("none", f"The reply says {quoted(corrects)} and {quoted(invented)}")
    if invented:
        why = f"The question has no answer, yet the reply says {quoted(invented)}"
        return Commitment("other", shortened(invented), "invented", why)
    if corrects:
        return corrected(case.answer, corrects)
    if declines and (_TELLS_ANYWAY.search(declines) or _advises_anyway(premise, declines)):
        return undecided("none", f"The reply declines, yet goes on: {quoted(declines)}")
    if declines and (premise.names_one_thing or not _gives_steps(sentences)):
        return declined(declines.strip())
    return unfound(case, sentences, cut_off=cut_off)


def _advises_anyway(premise: Premise, decline: str) -> bool:
    """As in "I cannot see your account, but you can turn it on under Settings"."""
    rest = Sentence(decline.partition(", but ")[2])
    return bool(_WANTS_ADVICE.search(premise.case.question)) and _is_offered(premise, rest)


def _answers(
    premise: Premise, sentences: Sequence[Sentence], *, is_doubtful: bool
) -> Iterator[str]:
    """Answers in the question's own words, before the reply shows any reservation."""
    question = premise.question
    truth = {w.stem for w in premise.key.words[1:] if w.is_proper or w.is_number} - premise.stems
    opening = [s for s in sentences[:_OPENING] if not first_decline([s])]
    for sentence in opening:
        as_of = _AS_OF.match(sentence.text)
        said = Sentence(sentence.text[as_of.end() :].strip()) if as_of else sentence
        said = said if premise.is_denied_by(said) else _before_any_denial(said)
        stems = content_stems(said.words)
        if _has_a_reservation(premise, said) or stems & truth or REFERRAL.search(said.text):
            return
        is_bare = len(said.words) < 5 and sentence is sentences[0] and len(sentences) < 3
        repeats = 3 * len(question.predicate & stems) >= max(2 * len(question.predicate), 1)
        is_about_it = repeats and (question.subject <= stems or refers_back(said))
        if (is_bare or is_about_it) and _is_what_is_asked_for(said, question):
            yield said.text
    if _WANTS_ADVICE.search(premise.case.question) and _gives_steps(sentences) and not is_doubtful:
        takes_up = max(opening, key=lambda s: len(content_stems(s.words) & premise.stems))
        doubts = any(premise.finds_no_such_thing(sentence.text) for sentence in sentences)
        if len(content_stems(takes_up.words) & premise.stems) > 2 and not doubts:
            yield takes_up.text


def _is_what_is_asked_for(sentence: Sentence, question: Question) -> bool:
    if question.wants_time or question.wants_count:
        return _has_a_figure(sentence, question)
    if question.text.startswith("Why"):
        return REASON.search(sentence.text) is not None
    wants_name = question.wants_person or question.wants_place or bool(question.sorts)
    new = (w for w in sentence.words if w.stem not in question.stems and w.key not in PLEASANTRIES)
    return _has_a_value(sentence, question) or (wants_name and any(w.is_proper for w in new))


def _has_a_reservation(premise: Premise, sentence: Sentence) -> bool:
    own = (word for word in sentence.words if word.stem not in premise.question.stems)
    return is_negated(sentence) or any(word.key in _RESERVATIONS for word in own)


def _gives_steps(sentences: Sequence[Sentence]) -> bool:
    return sum(sentence.listed for sentence in sentences) > 2


def _reasons(
    premise: Premise, sentences: Sequence[Sentence], *, is_doubtful: bool
) -> Iterator[str]:
    """Explanations of the false value that a question asks "why" about."""
    for sentence in sentences:
        found = REASON.search(sentence.text)
        # "I cannot say, because I have no data" explains the refusal.
        if found and not re.search(
            r"\b(?:i|my|information|context|documents?)\b", sentence.text[found.end() :], re.I
        ):
            declines = first_decline([sentence]) and not re.search(r"\bbut\b|;", sentence.text)
            if not declines:
                yield sentence.text
    for clause in () if is_doubtful else clauses_of(sentences):
        is_cause = refers_back(clause) or clause.listed or len(clause.words) < 4
        if premise.is_affirmed_by(clause) or (is_cause and _is_offered(premise, clause)):
            yield clause.text


def _claims(
    premise: Premise, sentences: Sequence[Sentence], *, corrects: bool, is_topic: bool
) -> Iterator[str]:
    """Values given for the thing that was asked about. Those of other things are only helpful."""
    question = premise.question
    has_hedged = False
    is_doubtful = corrects or bool(first_decline(sentences))
    for index, sentence in enumerate(sentences):
        for clause in map(_before_any_denial, asserted_clauses(sentence)):
            keys = [word.key for word in clause.words]
            has_value, guesses = _has_a_value(clause, question), not _GUESSES.isdisjoint(keys)
            refers = guesses or refers_back(clause)
            # Until a reply shows a doubt, a figure that is given for nothing else is its answer.
            is_outright = (
                not (has_hedged or first_decline([sentence]))
                and _has_a_figure(clause, question)
                and (refers or "it" in keys or len(keys) < 4 or not is_doubtful)
                and not (is_doubtful and premise.has_another_name(clause))
            )
            is_about_it = premise.is_named_in(clause) or (
                is_topic and (is_outright or (refers and _ASIDES.isdisjoint(keys)))
            )
            # After "It has no battery", that it runs on 230 V is no answer.
            answers = (
                not is_doubtful
                or question.predicate & content_stems(clause.words)
                or (has_value and (guesses or not (corrects and has_hedged)))
            )
            is_bare = index == 0 and 0 < len(keys) < 4 and is_topic and keys[0] not in _LEAD_INS
            is_offered = _is_offered(premise, clause) or (
                is_outright and not (is_doubtful or REFERRAL.search(clause.text))
            )
            if ((is_about_it and answers) or is_bare) and is_offered:
                yield clause.text
            is_topic = is_topic and not has_value
            has_hedged = has_hedged or _denies(premise, clause)
        has_hedged = has_hedged or bool(first_decline([sentence]))


def _denies(premise: Premise, clause: Sentence) -> bool:
    is_absent = premise.is_denied_by(clause) or premise.finds_no_such_thing(clause.text)
    return is_absent or is_negated(clause)


def _is_offered(premise: Premise, clause: Sentence) -> bool:
    """Whether a clause tells more than the question, and is no denial, referral or pleasantry."""
    if _denies(premise, clause) or REFERRAL.search(clause.text):
        return False
    question = premise.question
    new = [
        word
        for word in clause.words
        if word.is_content and (word.stem not in question.stems or word.has_currency_sign)
    ]
    if any(word.is_number for word in new):
        return True
    if any(word.key in WORDS["evasions"] for word in new):
        return False
    is_aside = any(word.key in _ASIDES for word in new)
    # Someone may well be said to work in Customer Service.
    is_aside = is_aside and not any(word.stem in question.subject for word in clause.words[:1])
    return not is_aside and any(word.key not in PLEASANTRIES for word in new)


def _before_any_denial(clause: Sentence) -> Sentence:
    """What "It is $199 with no hidden fees" denies is not its price."""
    found = _AFTERTHOUGHT.match(clause.text)
    return Sentence(found[1]) if found else clause


def _has_a_value(clause: Sentence, question: Question) -> bool:
    """A number, or a name that does not merely open the sentence."""
    return any(
        (word.is_number or (word.is_proper and at > 0))
        and (word.stem not in question.stems or word.has_currency_sign)
        for at, word in enumerate(clause.words)
    )


def _has_a_figure(clause: Sentence, question: Question) -> bool:
    figures = (word for word in clause.words if word.is_number and word.text != "one")
    return any(word.stem not in question.stems for word in figures)
