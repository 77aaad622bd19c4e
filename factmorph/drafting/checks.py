"""The checks of a drafted fact that need no model, and the comparison of two answers."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable
from enum import StrEnum
from functools import lru_cache

from factmorph.drafting.passages import Passage, Sentence
from factmorph.drafting.prompts import Proposal
from factmorph.reader import needs_a_judge, read
from factmorph.reader.reply.refusals import DECLINE
from factmorph.reader.vocabulary import DISTINGUISHING
from factmorph.reader.words import words_of
from factmorph.records.cases import Case
from factmorph.records.drafting import DraftedFact
from factmorph.text.verbatim import stands_in
from factmorph.text.words import lower_words


class Drop(StrEnum):
    """Why a proposed fact is dropped, in the words of the printed account."""

    UNREADABLE = "the reply holds no fact in a known layout"
    NO_QUESTION = "it has no question"
    NOT_SHORT = "the value is no short answer"
    NOT_QUOTED = "the value is not in the passage"
    OFF_TOPIC = "the quotation is not about the question"
    NOT_ALONE = "the question is unclear without the page"
    GIVEN_AWAY = "the question holds its answer"
    WRONG_KIND = "the value is not of the kind asked for"
    SEVERAL = "the question has several answers"
    NOT_LITERAL = "the model is easily misled, and the question strays from its sentence"
    READ_OTHERWISE = "a second reading did not give the value"
    GUESSED = "the second reading also answered what the passage does not say"
    DUPLICATE = "duplicate"
    DISPUTED = "another passage answers differently"
    DOUBTED = "another passage may answer differently"


_LONGEST_VALUE = 7
_LONGEST_QUESTION = 45
_NO_VALUE = re.compile(
    r"(?:yes|no|true|false|none|n/a|unknown|several|unclear|here|there|you|we|us|it|they|them)$"
    r"|(?:that|not) |.*\b(?:(?:this|these|those) |(?:above|below|here)$)",
    re.IGNORECASE,
)
_POINTS_AT_THE_PAGE = re.compile(
    r"\b(?:th(?:e|is) (?:passage|text|excerpt|article|author|paragraph|section|example)"
    r"|the (?:page|document|list|table)(?: say|\?|,)|th(?:is|ese)|the following"
    r"|(?:mentioned|described|listed|shown|stated|discussed)(?: here| above| below|\?)"
    r"|(?:above|below|here)\?)|^\w+ (?:\w+ )?(?:is|are|was|were|does|do|did) (?:it|they|he|she)\b"
    r"(?! (?:take|cost))",
    re.IGNORECASE,
)
_OPEN = re.compile(r"\b(?:what|which|who|whom|whose|when|where|how)\b", re.IGNORECASE)
_ASKS_AN_ACCOUNT = re.compile(
    r"^why\b|^what (?:is an?|are some) |\b(?:an example|one of|one way|some of)\b", re.IGNORECASE
)
_ASKS_A_NUMBER = re.compile(
    r"\bhow (?:many|old)\b|\b(?:what|which) (?:year|percent(?:age)?|number)\b", re.IGNORECASE
)
_ASKS_A_PARTY = re.compile(r"^who(?:m|se)?\b", re.IGNORECASE)
_NEGATION = r"(?:\b(?:not|cannot|never|no longer|instead of|rather than)|n['’]t)"
_DENIES = _NEGATION + r"(?: (?!exceed|until|than)\w+)? (?:the |an? )?"
_AN_EXAMPLE = r"(?:such as|for example,?|e\.g\.,?) (?:the |an? )?"
_NO_ANSWER = re.compile(r"\W*(none|several|unclear)\b(?:\W*$|\s*[-–—:(.,;])", re.IGNORECASE)
_NO_ANSWER_WITHIN = re.compile(r"\b(NONE|SEVERAL|UNCLEAR)\b")
_INITIALS = re.compile(r" \([A-Z]{2,8}s?\)$")
_DEADLINE = re.compile(r"^(?:no later than|by) ", re.IGNORECASE)
_OPPOSITES = ({"before", "after"}, {"more", "less", "fewer"}, {"most", "least"}, {"over", "under"})
_CONTEXT = 200
"""The characters before a quotation that may say what it is about."""
_MOST_PADDING = 3


@lru_cache(maxsize=1 << 14)
def stems(text: str) -> frozenset[str]:
    """The words that carry meaning, without their endings."""
    return frozenset(word.stem for word in words_of(text) if word.is_content)


def located(proposal: Proposal, passage: Passage) -> DraftedFact | Drop:
    """The fact with its quotation and its sound wordings, or the first objection to it.

    The quotation is cut from the passage here, so a model can neither invent one nor take long
    over copying it.
    """
    value = _INITIALS.sub("", proposal.value)
    if not proposal.questions:
        return Drop.NO_QUESTION
    is_cut = value.count('"') % 2 or value.count("“") != value.count("”")
    if is_cut or not stems(value) or _NO_VALUE.match(value) or len(value.split()) > _LONGEST_VALUE:
        return Drop.NOT_SHORT
    sentence = quotation_for(value, " ".join(proposal.questions), passage)
    if not sentence:
        return Drop.NOT_QUOTED
    objections = {text: _objection(text, value, sentence, passage) for text in proposal.questions}
    if all(objections.values()):
        return next(filter(None, objections.values()))
    questions = tuple(text for text, objection in objections.items() if not objection)
    return DraftedFact(
        thing=proposal.thing or passage.headings[-1],
        attribute=proposal.attribute or questions[0].removesuffix("?"),
        value=value,
        questions=questions,
        file=passage.file,
        line=sentence.line,
        quotation=sentence.text,
    )


def quotation_for(value: str, question: str, passage: Passage) -> Sentence | None:
    """Of the sentences that hold the value, the one that is most like the question."""
    holding = [each for each in passage.sentences if stands_in(value, each.text)]
    return max(holding, key=lambda each: len(stems(each.text) & stems(question)), default=None)


def _objection(question: str, value: str, sentence: Sentence, passage: Passage) -> Drop | None:
    asked, said = stems(question), words_of(value)
    is_plain = question.isprintable() and len(question.split()) <= _LONGEST_QUESTION
    if not is_plain or len(asked) < 2 or _POINTS_AT_THE_PAGE.search(question):
        return Drop.NOT_ALONE
    label, colon, _ = value.partition(": ")
    if stems(value) <= asked or stands_in(value, question) or (colon and stems(label) <= asked):
        return Drop.GIVEN_AWAY
    if not _OPEN.search(question) or needs_a_judge(Case(question=question, answer=value)):
        return Drop.NOT_SHORT
    if _ASKS_A_NUMBER.search(question) and not any(word.is_number for word in said):
        return Drop.WRONG_KIND
    if _ASKS_A_PARTY.search(question) and all(word.is_number for word in said):
        return Drop.WRONG_KIND
    if _ASKS_AN_ACCOUNT.search(question) or _follows(_AN_EXAMPLE, value, sentence.text):
        return Drop.SEVERAL
    if _follows(_DENIES, value, sentence.text) and not re.search(_NEGATION, question):
        return Drop.OFF_TOPIC
    return Drop.OFF_TOPIC if _is_off_topic(question, value, sentence, passage) else None


def _follows(pattern: str, value: str, text: str) -> bool:
    return bool(re.search(pattern + re.escape(value), text, re.IGNORECASE))


def _is_off_topic(question: str, value: str, sentence: Sentence, passage: Passage) -> bool:
    """Catches a model that pairs a question with the wrong figure, and does so twice."""
    asked, title = stems(question), stems(passage.title)
    known = title | stems(passage.text)
    numbers = {word.stem for word in words_of(question) if word.is_number and word.key != "1"}
    if not numbers <= known or 3 * len(asked & known) < len(asked):
        return True
    shared = asked & stems(sentence.text)
    before = passage.text.partition(sentence.text)[0][-_CONTEXT:]
    # The page's title is as true of every other sentence, so it ties the question to none.
    if not shared and asked.isdisjoint(stems(passage.headings[-1]) | stems(before)):
        return True
    if not any(map(str.isdigit, value)):
        return False
    rivals = (x.text for x in passage.sentences if x != sentence and _has_the_like(value, x.text))
    return any(shared - title < asked & stems(text) - title for text in rivals)


def _has_the_like(value: str, text: str) -> bool:
    """Whether the text has the value with other digits."""
    pattern = r"\d[\d,.]*".join(map(re.escape, re.split(r"\d(?:[\d,.]*\d)?", value)))
    return bool(re.search(pattern, text, re.IGNORECASE)) and not stands_in(value, text)


def no_answer(answer: str) -> str:
    """How a reading says that it has no one answer, if it does: none, several or unclear."""
    if found := _NO_ANSWER.match(answer) or _NO_ANSWER_WITHIN.search(answer):
        return found[1].lower()
    # A small model says it in a sentence of its own.
    return "none" if DECLINE.search(answer.replace("’", "'")) else ""


def gives(answer: str, value: str, question: str) -> bool:
    """Whether the answer is the value and little else. A copied sentence would hold any value."""
    if value.casefold() in (answer.casefold(), _DEADLINE.sub("", answer).casefold()):
        return True
    words, own = {*lower_words(answer)}, {*lower_words(value)}
    if any(words & x and own & x and words & x != own & x for x in _OPPOSITES):
        return False
    more = stems(answer) - stems(value) - stems(question)
    is_listed = more and len(_items(answer)) > len(_items(value))
    if is_listed or len(more) > _MOST_PADDING or any(stem[0].isdigit() for stem in more):
        return False
    return read(Case(question=question, answer=value, form="open"), answer).answer == value


def _items(text: str) -> list[str]:
    return re.split(r"[;,] | (?:and|or) ", text)


def may_agree(first: str, second: str, question: str) -> bool:
    """Whether one value is the other in more words. Figures agree only in unit and all."""
    if gives(first, second, question) or gives(second, first, question):
        return True
    fewer, more = sorted((stems(first), stems(second)), key=len)
    is_figure = any(stem[0].isdigit() for stem in more)
    return fewer <= more and not is_figure and DISTINGUISHING.isdisjoint(more - fewer)


def gist_of(question: str) -> Hashable:
    """What two wordings of one question share."""
    words = set(question.casefold().split())
    return stems(question), frozenset(words & {"who", "when", "where", "before", "after", "not"})


def ambiguous(facts: Iterable[DraftedFact]) -> list[DraftedFact]:
    """Of one passage's facts, those that give one question different values."""
    sharing = defaultdict(list)
    for fact in facts:
        for question in fact.questions:
            sharing[gist_of(question)].append(fact)
    return [
        fact
        for found in sharing.values()
        if not all(may_agree(found[0].value, x.value, x.questions[0]) for x in found[1:])
        for fact in found
    ]


def holds_any(question: str, values: Iterable[str]) -> bool:
    return any(stands_in(value, question) for value in values)
