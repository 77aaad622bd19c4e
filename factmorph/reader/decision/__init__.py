"""Stage 4, decide which candidate the reply commits to. Each form of question has a module."""

import re
from collections.abc import Sequence

from factmorph.reader.candidates import Candidate
from factmorph.reader.question import Question
from factmorph.reader.reply import CONCLUSION, CORRECTION, STATED, Sentence

_ALTERNATIVE = re.compile(r",? or (?:\w+ ){0,2}|,? (?:or )?(?:maybe|perhaps|possibly) | ?/ ?")
_ADDITION = re.compile(r",? (?:and|&) (?:the |in )?")
_COMMA = re.compile(r"[,;] (?:the )?")
_RENAMING = re.compile(
    r"\b(?:known as|called|named|a\.?k\.?a|(?:real|pen|stage|birth) name|pseudonym|now|today"
    r"|present-day|modern)\b",
    re.IGNORECASE,
)
_LOCATING = re.compile(r"(?:it|this|that|which)\b.{0,20}\b(?:is|lies|was|belongs)\b", re.IGNORECASE)


def decisive(
    candidates: list[Candidate], sentences: Sequence[Sentence]
) -> tuple[list[Candidate], str]:
    """The candidates after the reply's last correction or announcement, and which it was."""
    marks = [("correction", CORRECTION), ("stated", STATED), ("conclusion", CONCLUSION)]
    for index in reversed(range(len(sentences))):
        for step, mark in marks:
            found = list(mark.finditer(sentences[index].text))
            if not found:
                continue
            later = [c for c in candidates if _follows(c, index, found[-1].end(), sentences)]
            if step == "conclusion":
                later = [c for c in later if c.sentence == index and c.answer is not None]
            if later and (step != "correction" or later[0] is not candidates[0]):
                return later, step
    return candidates, ""


def _follows(
    candidate: Candidate, index: int, position: int, sentences: Sequence[Sentence]
) -> bool:
    if candidate.sentence != index:
        return candidate.sentence == index + 1
    start = sentences[index].text.rfind(candidate.clause.text)
    return start + candidate.words[0].start >= position


def listed_with(
    candidate: Candidate, candidates: Sequence[Candidate]
) -> tuple[list[Candidate], str]:
    """The list that a candidate is in, and whether "or", "and" or only commas join it."""
    beside = [other for other in candidates if other.clause is candidate.clause]
    group, joiners = [beside[0]], set[str]()
    for other in beside[1:]:
        gap = candidate.clause.text[group[-1].words[-1].end : other.words[0].start].replace('"', "")
        joiner = _joiner(gap)
        if joiner:
            group.append(other)
            joiners.add(joiner)
        elif candidate in group:
            break
        else:
            group, joiners = [other], set()
    return group, next((word for word in ("or", "and", ",") if word in joiners), "")


def _joiner(gap: str) -> str:
    patterns = {"or": _ALTERNATIVE, "and": _ADDITION, ",": _COMMA}
    return next((word for word, pattern in patterns.items() if pattern.fullmatch(gap)), "")


def explains(later: Candidate, earlier: Candidate, question: Question) -> bool:
    """Whether a later candidate renames or locates an earlier one: "Ulm. It is in Germany"."""
    if _RENAMING.search(later.clause.text):
        return True
    if not question.wants_place:
        return False
    return earlier.text in later.clause.text or bool(_LOCATING.match(later.clause.text))
