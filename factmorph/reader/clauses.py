"""A sentence cut into the parts that each make one assertion."""

import re
from collections.abc import Iterator

from factmorph.reader.declining import DECLINE
from factmorph.reader.sentences import Sentence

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
    r"|\byou(?:'re| are)? ask(?:ed|ing)\b|\bquestion (?:is|asks)\b|^suppose\b"
    r"|\b(?:many|some|people|you|one)(?: \w{1,12}){0,2} (?:think|believe|assume|expect|guess)\b"
    r"|\b(?:misconception|mistakenly|mistaken for|tempting to)\b"
    r"|\b(?:often|commonly|sometimes) (?:thought|assumed)\b|\bi (?:first |initially )?thought\b",
    re.IGNORECASE,
)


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
