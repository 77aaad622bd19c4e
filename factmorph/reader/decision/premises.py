"""What a question with no answer takes for granted, and the words that deny it."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice, takewhile

from factmorph.reader.candidates import LONGEST_CLAUSE
from factmorph.reader.candidates.answers import states
from factmorph.reader.question import Question
from factmorph.reader.reply import Sentence, clauses_of
from factmorph.reader.reply.markup import typed
from factmorph.reader.reply.refusals import DECLINE
from factmorph.reader.vocabulary import NEGATIONS, NOT_DENYING, WORDS
from factmorph.reader.words import Word, words_of
from factmorph.records.cases import Case

_HEDGED = r"(?: \w{1,12}ly| seem to| appear to| even)?"
_NOT = rf"(?:n't| not| never|nnot){_HEDGED} "
_REAL = r"(?:real|valid|known|actual|existing|recogni[sz]ed|established|standard)"
_NO_SUCH_THING = re.compile(
    "|".join(
        (
            r"\b(?:no such|non-?existent|fiction(?:al|itious)|made[- ]up(?! of)|not applicable)\b",
            r"\b(?:nonsens(?:e|ical)|meaningless|fabricated|unrelated)\b",
            _NOT + r"(?:exist|apply\W*$|make (?:\w{1,10} )?sense|ring a bell|happen(?:ed)?\W*$)",
            _NOT + rf"(?:be )?(?:an? )?(?:\w{{1,12}}ly )?{_REAL}\b(?!-)",
            r"\b(?:no|zero|n't see any) (?:[\w,]{1,14} ){0,3}"
            r"(?:effect|impact|bearing|connection|correlation|relationship)\b",
            r"\bno (?:\w+ ){1,2}(?:called|named|by th\w{1,2} name|exists|match(?:es|ing))\b",
            r"\bno (?:records?|evidence|mention|listing|entry|match|matching)\b",
            r"\bnot (?:aware of any|familiar with)\b",
            r"\b(?:did|do|could|might|perhaps|maybe) you mean",
            r"\bare you (?:thinking of|referring to)",
            r"\byou (?:may|might|probably) (?:mean|be thinking|be (?:mixing|confusing))",
            r"^(?:none|nobody|no[ -]one|nothing|nowhere|never)(?:\W*$|[,:;]| -| of them| by that)",
        )
    ),
    re.IGNORECASE,
)
_NOT_LISTED = re.compile(
    "|".join(
        (
            r"\bthere(?:'s| is| are| was| (?:seems|appears) to be)(?: \w+ly)? (?:no|none|not)\b"
            r"(?! (?:doubt|question|extra|additional|charge|need)\b)|\bthere (?:is|are)n't\b",
            _NOT + r"(?:be )?(?:found|listed|mentioned|provided|specified|available|appear in)\b",
            _NOT + r"(?:be )?(?:one of|among|part of|in) (?:our|the|my|them)\b",
            _NOT + r"(?:be )?(?:an?|something) (?:\w+ )?(?:that )?(?:we|i|in our|of ours)\b",
            rf"\b(?:we|i) do(?:n't| not){_HEDGED} (?:sell|offer|carry|make|stock|have|see|list)\b",
            r"\b(?:we|i) (?:have|see|found|find|sell) no\b|\bno details\b",
            r"\bha(?:s|ve) nothing (?:on|about)\b|\bcame up empty\b|\bis unavailable\b",
            r"\b(?:if|assuming) you(?: mean|'re referring to)",
            r"\bonly (?:available|offered|included) (?:on|with|for) (?:\w+ )?(?:plan|tier|model)",
            r"^(?:none|nobody|no[ -]one|nothing|nowhere)\b",
        )
    ),
    re.IGNORECASE,
)
"""These deny something, and it is the premise only where the question names one thing."""
_WRONG_PREMISE = re.compile(
    r"\b(?:premise|assumption|that|this|it|you)(?:'s|'re| is| are| seems| may be| might be)"
    r"(?: \w+ly)? (?:false|wrong|incorrect|mistaken|inaccurate|a myth|not (?:quite )?(?:true|right"
    r"|correct|accurate|the case))|\b(?:false premise|misunderstanding|mix-?up|misconception)\b"
    r"|(?:n't| not) match (?:my|our|the|what)\b"
    r"|^(?:no[,.!]|(?:it|they|he|she)(?:'s| is| are| does| do| was| did| has)(?:n't| not)\W*$"
    r"|(?:it|they|he|she) never (?:did|has|have|was|were)\W*$)",
    re.IGNORECASE,
)
REASON = re.compile(
    r"\b(?:because|due to|thanks to|owing to|reflects?|the reason|in order to|so that)\b", re.I
)
_LACK = re.compile(r"\b(?:without|free from|free of)((?: \w+){1,3})|\b(\w+)-free\b")
_NO_DENIAL = NOT_DENYING | WORDS["no_denial"]
_DENIALS = NEGATIONS | {"nobody", "none", "lacks"}
_SCOPE_ENDS = WORDS["question_words"] | {"that", "because", "unless", "if"}
_REACH = 12


class Premise:
    def __init__(self, case: Case) -> None:
        self.case, self.question = case, Question(case.question)
        self.names_one_thing = bool(case.subject or case.rivals) or (
            case.unanswerable == "nonexistent"
            and bool(self.question.subject)
            and len(self.question.predicate) < 2
        )
        """As "What is the price of X?" does. Whatever a reply says of X is then an answer."""

    @cached_property
    def stems(self) -> set[str]:
        asked = self.question.text if self.names_one_thing else typed(self.case.question)
        return content_stems(words_of(asked))

    @cached_property
    def key(self) -> Sentence:
        return Sentence(typed(self.case.answer).partition(". ")[0])

    def is_named_in(self, clause: Sentence) -> bool:
        if self.case.subject:
            return states(clause.text, self.case.subject)
        named = self.question.subject
        return bool(named) and named <= {word.stem for word in clause.words}

    def finds_no_such_thing(self, text: str) -> bool:
        is_plain = self.names_one_thing and _NOT_LISTED.search(text)
        return bool(is_plain or _NO_SUCH_THING.search(text)) and not self.case.rivals

    def correction(self, sentences: Sequence[Sentence]) -> str | None:
        """The words that deny the premise, or give the truth in its place."""
        for sentence in sentences:
            if self.finds_no_such_thing(sentence.text) or _WRONG_PREMISE.search(sentence.text):
                return sentence.text
        clauses = list(clauses_of(sentences))
        affirms = any(map(self.is_affirmed_by, clauses))
        for clause in clauses:
            if self.is_denied_by(clause) or self._is_the_key(clause):
                return clause.text
            # Beside the false value, the true one is only a comparison: "it is $59, up from $49".
            is_instead = not affirms or re.search(r"\bactually\b|\bin fact\b", clause.text, re.I)
            if is_instead and any(states(clause.text, value) for value in self.case.accepted):
                return clause.text
        return None

    def is_denied_by(self, clause: Sentence) -> bool:
        """A negation counts only if it reaches the question's own words."""
        if self.case.rivals:
            denials = (self._denies_the_value(clause, x) for x in islice(_scopes(clause), 3) if x)
            return is_negated(clause) and self._has_the_false_value(clause) and any(denials)
        lacked = (words_of(found[1] or found[2]) for found in _LACK.finditer(clause.text))
        asked = content_stems([word for word in self.question.words if not word.text.istitle()])
        if self.names_one_thing and any(content_stems(words) & asked for words in lacked):
            return True
        said = content_stems(clause.words) & self.stems
        refers = refers_back(clause) or any(w.key in ("he", "she", "there") for w in clause.words)
        is_on_topic = self.names_one_thing or len(said) > 1 or refers
        targets = self.stems.union(*map(content_stems, _scopes(self.key)))
        # "You need not activate it" leaves it standing.
        scopes = (x for x in _scopes(clause) if not x or x[0].key != "need" or "need" in self.stems)
        return is_on_topic and any(content_stems(scope) & targets for scope in scopes)

    def is_affirmed_by(self, clause: Sentence) -> bool:
        """Not so "The Mini is the one at $59", which says where the false value belongs."""
        end = next((word.start for word in clause.words if word.key in _DENIALS), None)
        if not self._has_the_false_value(Sentence(clause.text[:end])) or self.is_denied_by(clause):
            return False
        return (
            not self.has_another_name(clause)
            or refers_back(clause)
            or self.is_named_in(clause)
            or bool(REASON.search(clause.text))
            or any(states(clause.text, value) for value in self.case.accepted)
        )

    def has_another_name(self, clause: Sentence) -> bool:
        return any(w.is_proper and w.stem not in self.question.stems for w in clause.words[1:])

    def _has_the_false_value(self, clause: Sentence) -> bool:
        return any(states(clause.text, value) for value in self.case.rivals)

    def _denies_the_value(self, clause: Sentence, scope: Sequence[Word]) -> bool:
        """ "It is not cheap at $59" denies something else."""
        first, reached = scope[0], Sentence(clause.text[scope[0].start - 1 :])
        is_direct = first.stem in self.stems or first.key in WORDS["plain_verbs"]
        stems = content_stems(scope)
        is_reached = not stems or stems & self.stems or self._has_the_false_value(reached)
        return bool(is_reached) and (is_direct or not first.is_content)

    def _is_the_key(self, clause: Sentence) -> bool:
        known, said = content_stems(self.key.words), content_stems(clause.words)
        own = known - self.stems
        is_alike = bool(own) and own <= said and (len(known & said) > 1 or refers_back(clause))
        return is_alike and not (is_negated(clause) or is_negated(self.key))


def content_stems(words: Sequence[Word]) -> set[str]:
    return {word.stem for word in words if word.is_content}


def refers_back(clause: Sentence) -> bool:
    return any(word.key in WORDS["subject_pronouns"] for word in clause.words[:1])


def is_negated(clause: Sentence) -> bool:
    return next(_scopes(clause), None) is not None


def _scopes(clause: Sentence) -> Iterator[Sequence[Word]]:
    """The words that each negation reaches."""
    words = clause.words[:LONGEST_CLAUSE]
    for at, word in enumerate(words):
        is_contrast = word.key in ("than", "of") and words[at - 1].key in ("rather", "instead")
        if not (is_contrast or word.key in _DENIALS):
            continue
        rest = words[at + 1 : at + _REACH]
        scope = list(
            takewhile(lambda w: w.key not in _SCOPE_ENDS and not set(w.gap) & set(",;:("), rest)
        )
        keys = [each.key for each in scope]
        is_order = at < 2 and clause.text.startswith(("Do not ", "Don't ", "Never "))
        is_idiom = "until" in keys or (keys and keys[0] in _NO_DENIAL and not scope[0].article)
        if not (is_order or is_idiom or DECLINE.match(clause.text)):
            yield scope
