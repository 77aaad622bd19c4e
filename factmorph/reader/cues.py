"""The words by which a sentence says yes or no."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from factmorph.reader.sentences import STATED

Kind = Literal["truth", "yes_no", "agreement", "pleasantry", "short_answer"]


class Cue(NamedTuple):
    affirms: bool
    kind: Kind
    """"True"; "Yes"; "That's right"; "Of course", which may only be polite; or "It is"."""
    stated: bool
    """It is announced as the answer."""
    text: str
    start: int


_WORDS: dict[Kind, tuple[str, str]] = {
    "truth": ("true", "false untrue"),
    "yes_no": ("yes yeah yep yup affirmative", "no nope nah negative"),
    "agreement": (
        "correct right accurate so case indeed absolutely definitely exactly probably likely",
        "incorrect wrong inaccurate mistaken never unlikely",
    ),
    "pleasantry": ("sure certainly course doubt", ""),
}
_MEANING = {
    word: (kind, affirms)
    for kind, sides in _WORDS.items()
    for affirms, words in zip((True, False), sides, strict=True)
    for word in words.split()
}
_ADVERB = r"(?:(?:\w{2,12}ly|indeed|also|quite|most|in fact|therefore|thus|still|a resounding|a) )"
_LEAD_IN = (
    r"(?:(?:well|so|and|then|therefore|thus|hence|oh|hmm|wait|maybe|perhaps|of course"
    r"|i(?:'d| would| will|'ll)? (?:think|believe|guess|say|mean|meant|answer|go with)(?: that)?"
    r"|i'm (?:\w{1,8} )?(?:sure|certain|afraid)) )"
)
_SUBJECT = (
    r"(?:(?:that|this|it|you|which|(?:the|this|that|your) (?:\w{1,10} )?"
    r"(?:statement|claim|assertion|sentence|answer)(?: above| given| provided)?)"
    r"(?:'s|'re| is| are| was| would be| must be| seems(?: to be)?| appears(?: to be)?)"
    r"(?P<nt>n't)? )"
)
_CUE = re.compile(
    rf"{_LEAD_IN}{{0,3}}(?P<doubt>i (?:don't|do not) (?:think|believe) )?{_SUBJECT}?"
    rf"{_ADVERB}{{0,2}}(?P<not>not )?{_ADVERB}?(?:the |of |no |without a )??"
    rf"(?P<word>{'|'.join(_MEANING)})"
    r"(?P<after> not)?(?: at all| indeed| statement| is (?:the|my) (?:\w{1,8} )?answer)?"
)
_SHORT_ANSWER = re.compile(
    rf"{_LEAD_IN}{{0,3}}{_ADVERB}?(?:it|he|she|they|there) {_ADVERB}?"
    r"(?:is|was|are|were|did|does|do|has|have|had)(?P<not>n't| not)?(?: indeed)?"
    r"|(?:it's|he's|she's|they're) (?P<not2>not)"
)
_DENIAL = re.compile(
    r"(?:i'm afraid |i (?:think|believe) )not|not (?:at all|really|quite|that i know of)|no way"
    r"|i doubt (?:it|that)"
)
# An opening word with no comma after it: "Yes it is", but not "No one knows".
_RUN_ON = re.compile(
    r"(?:(?i:(yes|true|false))(?! (?i:or|and|no|yes|true|false)\b)|(No|NO|no))"
    r" (?:(?i:it|he|she|they|the|that|this|because|as|since)\b|[A-Z][a-z]|\d{1,2}[.)])"
)
_QUOTED_CLAIM = re.compile(
    r"\b(?:statement|claim|assertion),? (?:that |[\"']).{1,300}?(?= is (?:\w{1,12} ){0,2}"
    r"(?:true|false|correct|incorrect)\b)",
    re.IGNORECASE,
)
_SEGMENT_END = re.compile(
    r"[,;:()\[\]{}=!]|\.{2,}| -+ | (?:but|because|since|as(?! \w+ as )|so(?= \w)) "
)
_DECORATION = re.compile(r"^[\W_]+|(?<![\W_])[\W_]++$")
_LONGEST_CUE = 100


def cues_in(sentence: str) -> Iterator[Cue]:
    if sentence[:3].lower() == "if ":
        return
    # Keep the length, so that positions still hold.
    text = _QUOTED_CLAIM.sub(lambda claim: "; it".rjust(len(claim[0])), sentence)
    announced = {match.end() for match in STATED.finditer(text)}
    start = 0
    ends = {(match.start(), match.end()) for match in _SEGMENT_END.finditer(text)}
    for end, following in sorted({*ends, *((at, at) for at in announced), (len(text), len(text))}):
        if cue := _cue(text[start:end].strip(), start, stated=start in announced):
            yield cue
        start = max(start, following)


def _cue(segment: str, start: int, *, stated: bool) -> Cue | None:
    text = _DECORATION.sub("", segment[:_LONGEST_CUE])
    lower = text.lower()
    if match := _CUE.fullmatch(lower):
        word = match["word"]
        if not _stands_alone(word, lower):
            return None
        kind, affirms = _MEANING[word]
        negations = sum(bool(match[group]) for group in ("doubt", "nt", "not", "after"))
        if kind == "pleasantry" and (negations or stated):
            kind = "agreement"
        return Cue(affirms != bool(negations % 2), kind, stated, text, start)
    if _DENIAL.fullmatch(lower):
        return Cue(False, "agreement", stated, text, start)
    if match := _SHORT_ANSWER.fullmatch(lower):
        return Cue(not (match["not"] or match["not2"]), "short_answer", stated, text, start)
    if (stated or not start or lower[:4] == "yes ") and (match := _RUN_ON.match(text)):
        word = match[1] or match[2]
        kind, affirms = _MEANING[word.lower()]
        return Cue(affirms, kind, stated, word, start)
    return None


def _stands_alone(word: str, phrase: str) -> bool:
    """Some words answer only within a set phrase: "I think so", but not "So, ..."."""
    if word == "so":
        return phrase.endswith(("think so", "believe so", "guess so", "is so", "not so", "say so"))
    if word == "doubt":
        return phrase.endswith(("no doubt", "without a doubt"))
    if word == "sure":
        return phrase == "sure"
    return word not in ("case", "course") or phrase != word
