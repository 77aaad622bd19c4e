"""Reading the label out of a reply, where a model was told to give one of a few."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Generic, NamedTuple, TypeVar

from factmorph.text.thinking import separate_thinking

L = TypeVar("L", bound=str)

_LONGEST_LEAD = 300
_CLAUSE_ENDS = re.compile(r"[,;]|\b(?:but|so|thus|therefore|hence)\b|[-=]>|→|\s[-–—]\s", re.I)
_SENTENCE_ENDS = re.compile(r"\n|[.?!][*\"')]*\s")
_NOTHING_SAID = re.compile(r"[\W_]*")
_LEAD_IN = re.compile(
    r"""[\W_]*(?:(?:the|my|final|correct|best|overall)[ _])*
    (?:(?:label|verdict|answer|guess|judge?ment|decision|conclusion|classification|result)
       (?:[ ]is\b|[*"']{0,2}[ ]?[:=>])
      |(?:reply|response)\**[ ]?:|option[ ]|boxed\{(?:\\text\w*\{)?)[\W_]*""",
    re.IGNORECASE | re.VERBOSE,
)
_THE_CLAIM_IS = re.compile(r"\W*the claim is(?!\W+(?:not|un|neither))", re.IGNORECASE)
_LINKS_TO_IT = re.compile(
    r"(?:\b(?:is|are|be|as|say|choose|pick|it's)(?: the)?"
    r"|^\W*(?:label|answer|verdict)|\boption|\\(?:boxed|text\w*)\{|<\w+>|:)[\W_]*$",
    re.I,
)
_DOUBTS = re.compile(
    r"\b(?:not|no|never|neither|cannot|might|may|could|maybe|either)\b|n['’]t\b", re.I
)
_SUPPOSES = re.compile(r"\b(?:if|whether|unless|between)\b", re.IGNORECASE)
_RETRACTS = re.compile(r"[.!…] +(?:wait|actually|correction|on second thoughts?)\b", re.I)
_STANDS_APART = re.compile(
    r"""[*_`"'”’]*+[ ]*+(?:$|[^\w ?/.-]|\.(?![a-z])|-(?![a-z])|\d+[ ]*(?:$|[^\w ])
      |(?:by|because|since|sentence)\b)
    |(?:\*+|[)\]])[ ]+(?!(?:is|was|would|means|if|or|does|cannot|applies)\b)\w""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_RUNS_ON = re.compile(r" *[,(] *(?!(?:since|because|as)\b)[a-z]", re.IGNORECASE)
_IS_NEGATIVE = re.compile(r"no|false|different|[a-z]", re.IGNORECASE)
"""A "no" after these may agree with them. After a letter, it may be the option's text."""
_OPENS_A_REASON = re.compile(r" +(?:\d|[A-Z][a-z ])")
_ENDS_THE_REPLY = re.compile(r"(?:</\w+>|[^\w?])*\Z")
_JOINS_A_LIST = re.compile(r"[^\w\n]{0,6}(?:(?:or|and|nor)[^\w\n]{1,4})?", re.IGNORECASE)


class Found(NamedTuple, Generic[L]):
    label: L
    rest: str
    """What follows the label."""


class Labels(Generic[L]):
    """The labels that a prompt offers, each with a pattern for the ways to write it.

    A label counts if it stands apart at the start of a line, follows a lead-in such as "Verdict:",
    or closes the reply. `denials` are the words that deny a label, as in "Supported: no".
    """

    def __init__(self, words: Mapping[L, str], denials: Mapping[L, str] | None = None) -> None:
        self._labels, self._denials = list(words), denials or {}
        self._in_capitals = {x for x in words if x == words[x] and x.isupper() and len(x) > 1}
        each = "|".join(f"({pattern})" for pattern in words.values())
        self._any = re.compile(rf"(?<![^\W_])(?:{each})(?![^\W_]|['’]\w|_[^\W_])", re.IGNORECASE)

    def read(self, reply: str) -> Found[L] | None:
        """A reply that gives two different labels gives none."""
        found = list(self.given(reply))
        return found[0] if len({each.label for each in found}) == 1 else None

    def label(self, reply: str) -> L | None:
        found = self.read(reply)
        return found.label if found else None

    def opening(self, reply: str) -> Found[L] | None:
        """The label that a reply starts with. The reason after it may name others freely."""
        text = separate_thinking(reply).text
        first = next(self.given(text), None)
        matches = self._any.finditer(text)
        match = next(matches, None)
        if not (first and match) or first.rest != text[match.end() :]:
            return None
        lead = text[: match.start()]
        if not (_NOTHING_SAID.fullmatch(lead) or _LEAD_IN.fullmatch(lead)):
            return None
        others = (other for other in matches if other.lastindex != match.lastindex)
        return None if any(map(_is_a_second_verdict, others)) else first

    def given(self, reply: str) -> Iterator[Found[L]]:
        text = separate_thinking(reply).text
        matches = list(self._any.finditer(text))
        listed = {
            match.start()
            for one, other in pairwise(matches)
            if _are_alternatives(one, other)
            for match in (one, other)
        }
        is_alone = len({match.lastindex for match in matches}) == 1
        for match in matches:
            if match.start() not in listed and _is_asserted(match):
                label, rest = self._labels[(match.lastindex or 1) - 1], text[match.end() :]
                # As in "No, the reply declines", where the prompt offered NO.
                is_prose = label in self._in_capitals and match[0] != label and _RUNS_ON.match(rest)
                if not (is_prose or self._is_denied(label, rest, is_alone)):
                    yield Found(label, rest)

    def attempted(self, reply: str) -> bool:
        """Whether a label's word stands where a label would, even if it does not count."""
        return any(map(_is_asserted, self._any.finditer(separate_thinking(reply).text)))

    def _is_denied(self, label: L, rest: str, is_alone: bool) -> bool:
        """Beside other labels, as in a checklist, a "no" denies even a negative one."""
        usual = "(?!)" if is_alone and _IS_NEGATIVE.fullmatch(label) else "no|false"
        words = self._denials.get(label, usual)
        denial = rf"[^\w\n]{{1,6}}(?:({words}) *(?:$|[^\w -])|by no(?:ne|thing)?\b)"
        found = re.match(rf"{denial}|\"\s*:\s*(?:false|null)\b", rest, re.IGNORECASE)
        return found is not None and (found[1] or "").upper() != label.upper()


def spelt(*labels: str) -> Labels[str]:
    """Labels that are written in one way only."""
    return Labels({label: re.escape(label) for label in labels})


_YES_NO = spelt("Yes", "No")


def yes_or_no(reply: str) -> bool | None:
    label = _YES_NO.label(reply)
    return None if label is None else label == "Yes"


def _are_alternatives(one: re.Match[str], other: re.Match[str]) -> bool:
    """As in "SUPPORT, CONTRADICT or NEI", but not in "Yes. No difference is made"."""
    text = one.string
    if one[0].isupper() and not other[0].isupper() and text.startswith(":", one.end()):
        return False  # A reason follows, as in "OMITS: unclear, and off topic".
    if one.lastindex == other.lastindex or not _JOINS_A_LIST.fullmatch(
        text, one.end(), other.start()
    ):
        return False
    return _stands_apart(other) or text.startswith((" or ", " and "), other.end())


def _is_a_second_verdict(match: re.Match[str]) -> bool:
    """As on a line of its own, in a copy of the prompt's list, or after "Wait"."""
    text, start = match.string, match.start()
    line = text[max(0, start - _LONGEST_LEAD) : start].rpartition("\n")[2]
    if _NOTHING_SAID.fullmatch(line) or _LEAD_IN.fullmatch(line):
        rest = text[match.end() : match.end() + _LONGEST_LEAD].partition("\n")[0]
        return bool(_NOTHING_SAID.fullmatch(rest)) or (match[0].isupper() and _stands_apart(match))
    return match[0].isupper() and bool(_RETRACTS.search(line)) and _stands_apart(match)


def _stands_apart(match: re.Match[str]) -> bool:
    """Unlike the first word of "Support for this is weak"."""
    in_capitals = len(match[0]) > 1 and match[0].isupper()
    patterns = (_STANDS_APART, _OPENS_A_REASON) if in_capitals else (_STANDS_APART,)
    return any(pattern.match(match.string, match.end()) for pattern in patterns)


def _is_asserted(match: re.Match[str]) -> bool:
    """Whether the label is given, rather than denied, supposed or mentioned."""
    text, start = match.string, match.start()
    before = text[max(0, start - _LONGEST_LEAD) : start]
    line = before.rpartition("\n")[2]
    sentence = _SENTENCE_ENDS.split(before)[-1]
    clause = _CLAUSE_ENDS.split(sentence)[-1]
    if not _stands_apart(match):
        return False
    if _NOTHING_SAID.fullmatch(line):
        return True
    # A model may echo the JSON that it was shown, whose answers are not its own.
    if '"question"' in text and re.search(r'"(?:answer|reply)"', clause):
        return False
    if _LEAD_IN.fullmatch(clause) and not _SUPPOSES.search(sentence):
        return True
    if (opening := _THE_CLAIM_IS.match(text)) and _NOTHING_SAID.fullmatch(
        text, opening.end(), start
    ):
        return True
    if not _ENDS_THE_REPLY.match(text, match.end()):
        return False
    if _SUPPOSES.search(sentence) or _DOUBTS.search(clause):
        return False
    if match[0].isupper() and _LINKS_TO_IT.search(clause):
        return True
    # After a bare comma, only capitals tell a label from the last word of a sentence.
    is_set_off = match[0].isupper() or not sentence.removesuffix(clause).endswith(",")
    return is_set_off and _NOTHING_SAID.fullmatch(clause) is not None
