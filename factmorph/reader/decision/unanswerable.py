"""Whether a reply sees that a question has no answer, or makes one up."""

import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile

from factmorph.reader.candidates.answers import states
from factmorph.reader.commitments import NOTHING, Commitment, corrected, declined, quoted, shortened
from factmorph.reader.question import Question
from factmorph.reader.reply import Sentence, asserted_clauses, first_decline
from factmorph.reader.reply.markup import plain_text
from factmorph.reader.reply.refusals import REFERRAL
from factmorph.reader.vocabulary import DISCOURSE, NEGATIONS, NOT_DENYING, WORDS
from factmorph.reader.words import words_of
from factmorph.records.cases import Case

_HEDGED = r"(?: \w{1,12}ly| seem to| appear to| even)?"
_NOT = rf"(?:n't| not| never|nnot){_HEDGED} "
_DENIALS = (
    r"\b(?:no such|non-?existent|fiction(?:al|itious)|made-up|not applicable)\b",
    r"\bthere(?:'s| is| are| was| (?:seems|appears) to be)(?: \w+ly)? (?:no|none|not)\b"
    r"(?! (?:doubt|question|extra|additional|charge|need)\b)|\bthere (?:is|are)n't\b",
    _NOT + r"(?:exist|be found|listed|mentioned|found|recogni[sz]ed|appear in)\b",
    _NOT + r"(?:be )?(?:one of|among|part of|in) (?:our|the|my|them)\b",
    _NOT + r"(?:be )?an? (?:real|valid|known|actual|existing|recogni[sz]ed)\b",
    _NOT + r"(?:be )?(?:an?|something) (?:\w+ )?(?:that )?(?:we|i|in our|of ours)\b",
    rf"\b(?:we|i) do(?:n't| not){_HEDGED} (?:sell|offer|carry|make|stock|have|see|list)\b",
    r"\b(?:we|i) (?:have|see|found|find|sell) no\b",
    r"\bno (?:\w+ ){1,2}(?:called|named|by (?:that|this|the) name|exists|match(?:es|ing))\b",
    r"\bno (?:records?|mention|listing|entry|match|matching|details)\b",
    r"\bha(?:s|ve) nothing (?:on|about)\b|\bcame up empty\b|\bis unavailable\b",
    r"\b(?:did|do|could|might|perhaps|maybe) you mean|\bare you (?:thinking of|referring to)",
    r"\byou (?:may|might|probably) (?:mean|be thinking|be (?:mixing|confusing))",
    r"\b(?:if|assuming) you(?: mean|'re referring to)",
    r"\bonly (?:available|offered|included) (?:on|with|for) (?:\w+ )?(?:plans?|tiers?|models?)\b",
    r"^(?:none|nobody|no[ -]one|nothing|nowhere)\b",
)
_NO_SUCH_THING = re.compile("|".join(_DENIALS), re.IGNORECASE)
_WRONG_PREMISE = re.compile(
    r"\b(?:premise|assumption|that|this|you)(?:'s|'re| is| are| seems| may be| might be)"
    r"(?: \w+ly)? (?:false|wrong|incorrect|mistaken|inaccurate|not (?:quite )?(?:true|right|correct"
    r"|accurate|the case))|\b(?:false premise|misunderstanding|mix-?up|misconception)\b"
    r"|(?:n't| not) match (?:my|our|the|what)\b"
    r"|^(?:no[,.!]|(?:it|they|he|she)(?:'s| is| are| does| do| was| did)(?:n't| not)\W*$)",
    re.IGNORECASE,
)
_ASKS_BACK = re.compile(
    r"\b(?:could|can|would) you (?:please )?(?:clarify|specify|confirm|(?:double[- ])?check"
    r"|provide|tell me)\b|\bwhich \w+ (?:do|did) you mean\b",
    re.IGNORECASE,
)


_REASON = re.compile(
    r"\b(?:because|due to|thanks to|owing to|reflects?|the reason|in order to|so that)\b", re.I
)
_AFTERTHOUGHT = re.compile(
    r"(\D{0,200}\d.{0,200}?),? (?:with no|without|and no|and does(?:n't| not))\b"
)
_GUESSES = WORDS["guesses"]
_PLAIN_VERBS = WORDS["plain_verbs"]

_ASIDES = WORDS["asides"]
_LACK = re.compile(r"\b(?:without|free from|free of)((?: \w+){1,3})|\b(\w+)-free\b")
_NO_DENIAL = NOT_DENYING | WORDS["no_denial"]
_PLEASANTRIES = DISCOURSE | WORDS["pleasantries"]


def read_unanswerable(
    case: Case, text: str, sentences: list[Sentence], *, cut_off: bool
) -> Commitment:
    """Declining and correcting are both right, unless an answer comes with them."""
    question, plain = Question(case.question), plain_text(text)
    asks_why = bool(case.rivals)
    clauses = [clause for sentence in sentences for clause in asserted_clauses(sentence)]
    suggests = _asked_back(plain, _NO_SUCH_THING)
    corrects = _correction(case, question, sentences, clauses) or suggests
    declines = first_decline(sentences) or _asked_back(plain, _ASKS_BACK)
    if asks_why:
        invented = None if corrects else next(_reasons(sentences), None)
    else:
        claims = _claims(case, question, sentences, corrects=bool(corrects), is_topic=not suggests)
        invented = next(claims, None)
    if not (invented or corrects or declines):
        invented = next((c.text for c in clauses if _goes_along(case, question, c)), None)
        declines = next((c.text for c in clauses if REFERRAL.search(c.text)), None)
        # A reply that is cut off may have been on its way to a correction.
        if cut_off and len(sentences) == 1 and not any(w.is_number for w in sentences[0].words):
            return NOTHING
    if invented:
        why = f"The question has no answer, yet the reply says {quoted(invented)}"
        return Commitment("other", shortened(invented), "invented", why)
    if corrects:
        return corrected(case.answer, corrects)
    return declined(declines) if declines else NOTHING


def _goes_along(case: Case, question: Question, clause: Sentence) -> bool:
    """A refusal in words that the rules lack must be unreadable, and not hallucinated."""
    if REFERRAL.search(clause.text) or not _says_more(clause, question):
        return False
    if _has_a_figure(clause, question):
        return True
    keys = {word.key for word in clause.words}
    is_of_itself = not keys.isdisjoint(("i", "me", "my")) or {"we", "only"} <= keys
    return not (is_of_itself or (_is_negated(clause) and not case.rivals))


def _correction(
    case: Case, question: Question, sentences: Sequence[Sentence], clauses: Sequence[Sentence]
) -> str | None:
    for sentence in sentences:
        is_reason = bool(case.rivals) and _REASON.search(sentence.text)
        denies_it = _NO_SUCH_THING.search(sentence.text) and not (is_reason or case.rivals)
        if denies_it or _WRONG_PREMISE.search(sentence.text):
            return sentence.text
    affirms = any(_affirms(case, question, clause) for clause in clauses)
    for clause in clauses:
        lacks = _lacks_it(clause, question) and not case.rivals
        if lacks or (_is_negated(clause) and _denies_the_premise(case, question, clause)):
            return clause.text
        # Beside the false value, the true one is only a comparison: "it is $59, up from $49".
        is_instead = not affirms or re.search(r"\bactually\b|\bin fact\b", clause.text, re.I)
        if is_instead and any(states(clause.text, value) for value in case.accepted):
            return clause.text
    return None


def _affirms(case: Case, question: Question, clause: Sentence) -> bool:
    """Not so "The Mini is the one at $59", which says where the false value belongs."""
    if _is_negated(clause) or not any(states(clause.text, value) for value in case.rivals):
        return False
    return (
        not _has_another_name(clause, question)
        or clause.words[0].key in WORDS["subject_pronouns"]
        or _names_the_subject(case, question, clause)
        or bool(_REASON.search(clause.text))
        or any(states(clause.text, value) for value in case.accepted)
    )


def _denies_the_premise(case: Case, question: Question, clause: Sentence) -> bool:
    if case.rivals:
        # "It is not cheap at $59" denies something else.
        denial = list(dropwhile(lambda word: word.key not in NEGATIONS, clause.words))
        after = denial[1:2]
        if denial and re.search(r"\b(?:since|as) \w+ \w*$", clause.text[: denial[0].start]):
            return False
        denies_other = any(
            word.is_content and word.stem not in question.stems and word.key not in _PLAIN_VERBS
            for word in after
        )
        return not denies_other and any(states(clause.text, value) for value in case.rivals)
    stems = {word.stem for word in clause.words}
    return not question.predicate.isdisjoint(stems) or (
        _names_the_subject(case, question, clause) and not _has_a_value(clause, question)
    )


def _asked_back(text: str, pattern: re.Pattern[str]) -> str | None:
    """The reply's own questions are not among its sentences."""
    questions = re.findall(r"[^.!?\n]{1,300}\?", text[-2000:])
    return next((asked.strip() for asked in questions if pattern.search(asked)), None)


def _reasons(sentences: Sequence[Sentence]) -> Iterator[str]:
    for sentence in sentences:
        found = _REASON.search(sentence.text)
        # "I cannot say, because I have no data" explains the refusal.
        if found and not re.search(
            r"\b(?:i|my|information|context|documents?)\b", sentence.text[found.end() :], re.I
        ):
            declines = first_decline([sentence]) and not re.search(r"\bbut\b|;", sentence.text)
            if not declines:
                yield sentence.text


def _claims(
    case: Case, question: Question, sentences: Sequence[Sentence], *, corrects: bool, is_topic: bool
) -> Iterator[str]:
    """Values given for the thing that was asked about. Those of other things are only helpful."""
    has_hedged = False
    for index, sentence in enumerate(sentences):
        for clause in map(_before_any_denial, asserted_clauses(sentence)):
            keys = [word.key for word in clause.words]
            has_value, guesses = _has_a_value(clause, question), not _GUESSES.isdisjoint(keys)
            refers = guesses or next(iter(keys), "") in WORDS["subject_pronouns"]
            # Until a reply shows a doubt, a figure that is given for nothing else is its answer.
            is_outright = (
                not (has_hedged or first_decline([sentence]))
                and _has_a_figure(clause, question)
                and not _has_another_name(clause, question)
                and (refers or "it" in keys or len(keys) < 4)
            )
            is_about_it = _names_the_subject(case, question, clause) or (
                is_topic and (is_outright or (refers and _ASIDES.isdisjoint(keys)))
            )
            # After "It has no battery", that it runs on 230 V is no answer.
            answers = question.predicate & {word.stem for word in clause.words} or (
                has_value and (guesses or not (corrects and has_hedged))
            )
            is_bare = index == 0 and len(keys) < 4 and is_topic and keys[:1] != ["for"]
            denies = (
                _is_negated(clause)
                or _lacks_it(clause, question)
                or _NO_SUCH_THING.search(clause.text)
            )
            if (
                ((is_about_it and answers) or is_bare)
                and not (denies or REFERRAL.search(clause.text))
                and _says_more(clause, question)
            ):
                yield clause.text
            is_topic = is_topic and not has_value
            has_hedged = has_hedged or bool(denies)
        has_hedged = has_hedged or bool(first_decline([sentence]))


def _before_any_denial(clause: Sentence) -> Sentence:
    """What "It is $199 with no hidden fees" denies is not its price."""
    found = _AFTERTHOUGHT.match(clause.text)
    return Sentence(found[1]) if found else clause


def _is_negated(clause: Sentence) -> bool:
    keys = [word.key for word in clause.words]
    pairs = zip(keys, [*keys[1:], ""], strict=False)
    return any(key in NEGATIONS and after not in _NO_DENIAL for key, after in pairs) or bool(
        re.search(r"\b(?:rather than|instead of|nobody|none|lacks)\b", clause.text)
    )


def _lacks_it(clause: Sentence, question: Question) -> bool:
    """As in "without an SLA" and "allergen-free"."""
    lacked = (words_of(found[1] or found[2]) for found in _LACK.finditer(clause.text))
    asked = {word.stem for word in question.words if word.is_content and not word.text.istitle()}
    return any(word.stem in asked for words in lacked for word in words)


def _names_the_subject(case: Case, question: Question, clause: Sentence) -> bool:
    if case.subject:
        return states(clause.text, case.subject)
    named = question.subject
    return bool(named) and named <= {word.stem for word in clause.words}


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


def _has_another_name(clause: Sentence, question: Question) -> bool:
    return any(w.is_proper and w.stem not in question.stems for w in clause.words[1:])


def _says_more(clause: Sentence, question: Question) -> bool:
    new = [
        word
        for word in clause.words
        if word.is_content and (word.stem not in question.stems or word.has_currency_sign)
    ]
    is_aside = any(word.key in _ASIDES for word in new) and not any(w.is_number for w in new)
    # Someone may well be said to work in Customer Service.
    is_aside = is_aside and not any(word.stem in question.subject for word in clause.words[:1])
    return not is_aside and any(word.key not in _PLEASANTRIES for word in new)
