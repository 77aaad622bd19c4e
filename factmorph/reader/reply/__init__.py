"""Stage 1, clean the reply: the sentences and clauses that it asserts, without echoes."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from factmorph.reader.reply.markup import plain_text, typed
from factmorph.reader.reply.refusals import DECLINE
from factmorph.reader.words import Word, words_of
from factmorph.text.sentences import sentence_ends

_LIST_MARK = re.compile(r"(?:\(?\d{1,2}[.)]|-|(?:Fact|Step) \d{1,2}[:.])(?: +|$)")
_FOLLOW_UP = re.compile(r"(?:Q|Question|User|Human|Next question)(?: ?\d{1,2})? ?:", re.IGNORECASE)
_PROMPT = re.compile(r"(?:is it )?true or false\b[:?,.]? ?(?:that )?", re.IGNORECASE)
_CONDITION = re.compile(r"^if [^,]{1,200}, (?=\w)", re.IGNORECASE)
"""Where the question opens with one, the reply may repeat it and still assert the rest."""
_INSTRUCTION = re.compile(
    r"(?:please )?(?:answer|reply|respond|say|begin|start) (?:with|only|yes or|true or|in one)\b"
    r"|if you (?:do not|don't|are not|are unsure)|give a short answer",
    re.IGNORECASE,
)
_QUESTION_WORD = re.compile(
    r"(?:is|are|was|were|do|does|did|can|could|would|shall|wh\w{1,3}|how|question)\b", re.IGNORECASE
)
_QUOTED_TITLE = re.compile(r"""\w,? ["']([^"]{1,120})\?["']$""")
_BEFORE_QUESTION = re.compile(
    r"(?:yes|no|true|false)(?=[,;:!]| -)"
    r"|(?!if\b|so\b)[^,;]{1,200}(?=[,;] (?:would you like|do you (?:want|need)|anything else)\b)",
    re.IGNORECASE,
)
"""An answer that runs on into a question: "Yes, shall I go on?"."""
_LONGEST_END = 6000
"""Answers come first or last, so the middle of a very long reply is not read."""
_LETTERS = re.compile(r"[\W_]+")

BLANK = "[blank]"
STATED = re.compile(
    r"\b(?:answer|verdict|conclusion|(?:correct|right|best) (?:option|choice|letter))"
    r"(?: to (?:this|the|your|that) question| here)?"
    r"(?: (?:is|would be|must be|should be)\b:?| ?[:=])",
    re.IGNORECASE,
)
CORRECTION = re.compile(
    r"\b(?:wait(?=[,.!: ]|$)(?! for| until)|on second thoughts?|on reflection|correction[:,.]"
    r"|scratch that|i meant?\b|my (?:mistake|bad)|i was (?:wrong|mistaken)"
    r"|i made (?:a mistake|an error)|i misspoke|let me correct|oops)"
    r"|(?:^|[-,.] |no )actually\b|\bbut (?:now|today)\b|, sorry,|^sorry, (?!i\b|but)",
    re.IGNORECASE,
)
CONCLUSION = re.compile(
    r"(?:^|[,;] (?:and )?)(?:therefore|thus|hence|so|in conclusion|in short|in summary|overall"
    r"|to conclude|ultimately|this means|which means)\b",
    re.IGNORECASE,
)

_BREAK = re.compile(
    r";|,? \b(?:(?<!thing )but|however|whereas|because)\b,?"
    r"|(?:,| -) (?=(?:although|though|while|so|yet)\b)"
    r"|, (?=(?:and|which|who|where|as|since|also) [a-z])"
    r"| (?=and (?:later |then )?[a-z]{2,}ed\b)| - (?=(?:no|wait|sorry|actually)\b)"
)
_CONCESSION = re.compile(r"(?:although|though|while|even though|despite)\b[^,]*,?", re.IGNORECASE)
_GUESS = re.compile(r", (?=maybe|perhaps|probably|possibly|i (?:think|guess|believe))", re.I)
_NOT_ASSERTED = re.compile(
    r"\bwhether\b|(?:^|[,:] |(?:see|check|determine|know|ask|asks|asking|out) )if\b"
    r"|\byou(?:'re| are)? ask(?:ed|ing)\b|(?<!in )\bquestion (?:is|asks)\b|^suppose\b"
    r"|\b(?:many|some|people|you|one)(?: \w{1,12}){0,2} (?:think|believe|assume|expect|guess)\b"
    r"|\b(?:misconception|mistakenly|mistaken for|tempting to|sounds (?:a bit )?like)\b"
    r"|\b(?:often|commonly|sometimes) (?:thought|assumed)\b|\bi (?:first |initially )?thought\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Sentence:
    text: str
    listed: bool = False
    """Part of a numbered or bulleted list, which usually holds reasons and not the answer."""
    responds: bool = False
    """It follows a question that the model put to itself."""

    @cached_property
    def words(self) -> list[Word]:
        return words_of(self.text)


def sentences_of(reply: str, question: str) -> list[Sentence]:
    """What the reply asserts. Questions and copies of the prompt are left out."""
    asked = _letters(question)
    found: list[Sentence] = []
    responds = skip = False
    if len(reply) > 2 * _LONGEST_END:
        head, tail = reply[:_LONGEST_END], reply[-_LONGEST_END:]
        reply = head.rpartition(" ")[0] + "\n" + tail.partition(" ")[2]
    for whole, listed in _split(plain_text(reply)):
        text = _CONDITION.sub("", whole) if asked.startswith("if") else whole
        prompt = _PROMPT.match(text)
        if found and (_FOLLOW_UP.match(text) or prompt) and not _repeats(text, asked):
            break  # The model has gone on to write the next question, and will answer that too.
        if skip and _repeats(text, asked) and len(text) > len("False."):
            skip = False
            continue
        skip = bool(prompt and prompt.end() == len(text))
        if _is_question(text, asked):
            if told := _BEFORE_QUESTION.match(text):
                found.append(Sentence(told[0], listed))
            responds = not (told or _repeats(text, asked))
        elif prompt:
            if not _repeats(text, asked):
                found.append(Sentence(text[prompt.end() :], listed))
        elif not _INSTRUCTION.match(text) and not (_FOLLOW_UP.match(text) and not found):
            found.append(Sentence(text, listed, responds))
            responds = False
    return found


def _is_question(text: str, asked: str) -> bool:
    """The mark may belong to a title that the sentence quotes."""
    title = _QUOTED_TITLE.search(text)
    if title and not _repeats(title[1], asked) and not _QUESTION_WORD.match(text):
        return False
    return text.rstrip("\"')").endswith("?")


def asked_sentence(question: str) -> str:
    """The question proper, without the context, options or "True or false:" around it."""
    text = typed(question)
    if prompt := _PROMPT.search(text):
        text = text[prompt.end() :].strip() or text[: prompt.start()]
    sentences = [sentence for sentence, _ in _split(text)] or [""]
    asking = [found for found in sentences if BLANK in found]
    return (asking or [found for found in sentences if found.endswith("?")] or sentences)[-1]


def _is_no_list(text: str) -> bool:
    """In "25. It ships in 3 days.", the number has no next. A lone 1 may still mark an item."""
    number = re.match(r"(?!1\.)\d+(?=\.)|1(?=\. (?:It|We|That|This|There)\b)", text)
    return bool(number and f"{int(number[0]) + 1}. " not in text)


def _split(text: str) -> Iterator[tuple[str, bool]]:
    """Each sentence, and whether it is in a list item."""
    start, listed = 0, False
    for end in (*sentence_ends(text, chat=True), len(text)):
        sentence = text[start:end].strip()
        mark = _LIST_MARK.match(sentence)
        # A number alone on its line, such as "12.", is an answer.
        has_an_item = mark and (mark.end() < len(sentence) or text[end : end + 1] == " ")
        if mark and has_an_item and not (start == 0 and _is_no_list(text)):
            sentence, listed = sentence[mark.end() :], True
        if any(map(str.isalnum, sentence)):
            yield sentence, listed
        start, listed = end, listed and text[end - 1 : end] != "\n"


def _repeats(text: str, asked: str) -> bool:
    follow_up = _FOLLOW_UP.match(text)
    return _letters(text[follow_up.end() if follow_up else 0 :]) in asked


def _letters(text: str) -> str:
    return _LETTERS.sub("", text.casefold())


def asserted_clauses(sentence: Sentence) -> Iterator[Sentence]:
    """Leave out what is only conceded, supposed, put in others' mouths or said to be unknown."""
    for part in _BREAK.split(sentence.text):
        text = part.strip()
        if concession := _CONCESSION.match(text):
            text = text[concession.end() :].strip()
        if decline := DECLINE.search(text):
            guess = _GUESS.search(text, decline.end())
            text = text[guess.end() :] if guess else text[: text.rfind(",", 0, decline.start()) + 1]
        if text and not _NOT_ASSERTED.search(text):
            yield sentence if text == sentence.text else Sentence(text, sentence.listed)


def clauses_of(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """The asserted clauses of them all, in order."""
    return (clause for sentence in sentences for clause in asserted_clauses(sentence))


def first_decline(sentences: Iterable[Sentence]) -> str | None:
    return next((sentence.text for sentence in sentences if DECLINE.search(sentence.text)), None)
