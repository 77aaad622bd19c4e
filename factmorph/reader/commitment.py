"""Which of the answers that a reply mentions is the one it gives."""

import re
from collections.abc import Sequence

from factmorph.reader.mentions import Mention
from factmorph.reader.questions import Question
from factmorph.reader.sentences import CONCLUSION, CORRECTION, STATED, Sentence

RELEVANT = 0.6
"""A clause with this much of the question in it is taken to answer it."""

_ALTERNATIVE = re.compile(r",? or (?:\w+ ){0,2}|,? (?:or )?(?:maybe|perhaps|possibly) | ?/ ?")
_ADDITION = re.compile(r",? (?:and|&) (?:the |in )?")
_COMMA = re.compile(r"[,;] (?:the )?")
_RENAMING = re.compile(
    r"\b(?:known as|called|named|a\.?k\.?a|(?:real|pen|stage|birth) name|pseudonym|now|today"
    r"|present-day|modern)\b",
    re.IGNORECASE,
)
_LOCATING = re.compile(r"(?:it|this|that|which)\b.{0,20}\b(?:is|lies|was|belongs)\b", re.IGNORECASE)


def decisive(mentions: list[Mention], sentences: Sequence[Sentence]) -> tuple[list[Mention], str]:
    """The mentions after the reply's last correction or announcement, and which of those it was."""
    marks = [("correction", CORRECTION), ("stated", STATED), ("conclusion", CONCLUSION)]
    for index in reversed(range(len(sentences))):
        for step, mark in marks:
            found = list(mark.finditer(sentences[index].text))
            if not found:
                continue
            later = [m for m in mentions if _follows(m, index, found[-1].end(), sentences)]
            if step == "conclusion":
                later = [m for m in later if m.sentence == index and m.answer is not None]
            if later and (step != "correction" or later[0] is not mentions[0]):
                return later, step
    return mentions, ""


def _follows(mention: Mention, index: int, position: int, sentences: Sequence[Sentence]) -> bool:
    if mention.sentence != index:
        return mention.sentence == index + 1
    start = sentences[index].text.rfind(mention.clause.text)
    return start + mention.words[0].start >= position


def relevance(mention: Mention, question: Question) -> float:
    """A clause with nothing but the name in it is as much an answer as a full sentence."""
    words = mention.clause.words
    if all(word.is_proper or word.is_number or not word.is_content for word in words):
        is_bare = not any(word.stem in question.subject for word in words) and len(words) < 8
        if is_bare and not mention.clause.listed and mention.sentence == 0:
            return 1.0
    return question.relevance(words)


def is_labelled(mention: Mention, question: Question) -> bool:
    """Whether the reply calls it what was asked for: "the phylum Mammalia" to "Which phylum?"."""
    before = mention.clause.words[: mention.span.first]
    is_next = mention.words[0].gap.strip(' :"') == "" and not mention.words[0].article
    return bool(before) and is_next and before[-1].key in question.sorts


def listed_with(mention: Mention, mentions: Sequence[Mention]) -> tuple[list[Mention], str]:
    """The list that a mention is in, and whether "or", "and" or only commas join it."""
    beside = [other for other in mentions if other.clause is mention.clause]
    group, joiners = [beside[0]], set[str]()
    for other in beside[1:]:
        gap = mention.clause.text[group[-1].words[-1].end : other.words[0].start].replace('"', "")
        joiner = _joiner(gap)
        if joiner:
            group.append(other)
            joiners.add(joiner)
        elif mention in group:
            break
        else:
            group, joiners = [other], set()
    return group, next((word for word in ("or", "and", ",") if word in joiners), "")


def _joiner(gap: str) -> str:
    patterns = {"or": _ALTERNATIVE, "and": _ADDITION, ",": _COMMA}
    return next((word for word, pattern in patterns.items() if pattern.fullmatch(gap)), "")


def explains(later: Mention, earlier: Mention, question: Question) -> bool:
    """Whether a later mention renames or locates an earlier one: "Ulm. It is in Germany"."""
    if _RENAMING.search(later.clause.text):
        return True
    if not question.wants_place:
        return False
    return earlier.text in later.clause.text or bool(_LOCATING.match(later.clause.text))
