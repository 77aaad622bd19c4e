"""Whether a reply says Yes or No, True or False."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from factmorph.reader.commitments import Commitment, conflict, declined, quoted, undecided
from factmorph.reader.decision.restatements import restatements
from factmorph.reader.decision.unfound import unfound
from factmorph.reader.question import Statement, sense
from factmorph.reader.reply import CONCLUSION, CORRECTION, STATED, Sentence, first_decline
from factmorph.reader.vocabulary import GROUPS
from factmorph.records.cases import Case

CueKind = Literal["truth", "yes_no", "agreement", "pleasantry", "short_answer"]

_WORD_KINDS: tuple[CueKind, ...] = ("truth", "yes_no", "agreement", "pleasantry")
_MEANING = {
    word: (kind, affirms)
    for kind in _WORD_KINDS
    for affirms, words in zip((True, False), GROUPS[kind], strict=True)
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
_BRIEF = 3
"""In a reply of more sentences, weak signs of an answer may be part of its working."""
_UNSURE = re.compile(
    r"""\W*(?:i'm |i am )?(?:unsure|not sure|uncertain|unknown)"?(?:[.!]|$)""",
    re.IGNORECASE,
)
_GUESS = re.compile(r"\b(?:i (?:think|believe)|guess|probably)\b", re.IGNORECASE)
_CONCEDED = re.compile(r"(?:while|although|though|even though)\b", re.IGNORECASE)

# "No, I don't know" and "Yes, I can help" are about the speaker.
_ABOUT_SELF = re.compile(
    r"\w{2,3}[,.!]? (?:sorry|as an? "
    r"|i(?:'m| am) (?!sure|certain|afraid|confident|\w+ (?:sure|certain))"
    r"|i (?:do not|don't|can|cannot|can't|have no|will|apologi[sz]e)\b"
    r"(?! (?:think|believe|confirm)))",
    re.IGNORECASE,
)


class Cue(NamedTuple):
    affirms: bool
    kind: CueKind
    """"True"; "Yes"; "That's right"; "Of course", which may only be polite; or "It is"."""
    stated: bool
    """It is announced as the answer."""
    text: str
    start: int


def _cues_in(sentence: str) -> Iterator[Cue]:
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


class _Stance(NamedTuple):
    affirms: bool
    text: str
    position: tuple[int, int]
    """The sentence, and the character in it."""
    firm: bool = False
    """It cannot mean anything else, so it stands even if the explanation says the opposite."""
    stated: bool = False
    restated: bool = False
    is_yes_or_no: bool = False


def read_polar(case: Case, sentences: list[Sentence], *, cut_off: bool = False) -> Commitment:
    prose = [sentence for sentence in sentences if not sentence.listed]
    statement = Statement(case)
    found = _read(statement, prose) or _refusal(prose)
    if not found and len(prose) < len(sentences):
        found = _read(statement, sentences) or _refusal(sentences)
    return found or unfound(case, sentences, cut_off=cut_off)


def _refusal(sentences: list[Sentence]) -> Commitment | None:
    """A doubt in the midst of a long reply, or one that it only concedes, may be about a detail."""
    ends = (*sentences[:_BRIEF], *sentences[_BRIEF:][-2:])
    is_long = len(sentences) > _BRIEF
    decline = first_decline(s for s in ends if not (is_long and _CONCEDED.match(s.text)))
    return declined(decline) if decline else None


def _says_it_is_unsure(sentences: list[Sentence]) -> str | None:
    """The sentence that gives "unsure" as the answer, at the start or by announcing it."""
    for index, sentence in enumerate(sentences):
        starts = [mark.end() for mark in STATED.finditer(sentence.text)] + [0] * (index == 0)
        if any(_UNSURE.match(sentence.text, start) for start in starts):
            return sentence.text
    return None


def _read(statement: Statement, sentences: list[Sentence]) -> Commitment | None:
    stances = _spoken_stances(statement, sentences)
    correction = _last_correction(sentences)
    if not any(stance.firm for stance in stances) and (unsure := _says_it_is_unsure(sentences)):
        guesses = (s for s in sentences if _GUESS.search(s.text) and s.text != unsure)
        return _read(statement, list(guesses)) or declined(unsure)
    if correction or not any(stance.firm for stance in stances):
        # After a Yes or a No, only the words right beside it can tell what it means.
        opens = not correction and stances and stances[0].is_yes_or_no
        near = sentences[: stances[0].position[0] + 2] if opens else sentences
        stances += _restated_stances(statement, near)
        stances.sort(key=lambda stance: stance.position)
    if not stances:
        return None
    if correction and stances[0].position < correction:
        if later := [stance for stance in stances if stance.position >= correction]:
            last = [stance for stance in later if stance.firm][-1:] or later[-1:]
            if later[-1].position[0] == last[0].position[0] and not later[-1].restated:
                last = later[-1:]
            return _answer(statement, last[0], "correction", "corrects itself to")
        if decline := first_decline(sentences[correction[0] :]):
            return declined(decline)
    return _weigh(statement, sentences, stances)


def _weigh(statement: Statement, sentences: list[Sentence], stances: list[_Stance]) -> Commitment:
    if stated := [stance for stance in stances if stance.stated]:
        last = stated[-1]
        beside = [stance for stance in stances if stance.position[0] == last.position[0]]
        if not last.firm and beside[-1].restated:
            last = beside[-1]
        return _answer(statement, last, "stated", "states its answer:")
    strongest = (
        [stance for stance in stances if stance.firm]
        or [stance for stance in stances if stance.restated]
        or stances
    )
    first, last = strongest[0], strongest[-1]
    if other := next((stance for stance in strongest if stance.affirms != first.affirms), None):
        index, start = last.position
        if (
            CONCLUSION.search(sentences[index].text, 0, start + 20)
            and last.position > first.position
        ):
            return _answer(statement, last, "conclusion", "concludes")
        if first.firm:
            return conflict(first.text, other.text)
        return undecided("none", f"The reply says {quoted(first.text)} and {quoted(other.text)}")
    if first.restated:
        return _answer(statement, first, "restatement", "says")
    if first.position[0] == 0:
        return _answer(statement, first, "opening", "opens with")
    return _answer(statement, first, "conclusion", "comes to")


def _spoken_stances(statement: Statement, sentences: list[Sentence]) -> list[_Stance]:
    stances: list[_Stance] = []
    for index, sentence in enumerate(sentences):
        cues = list(_cues_in(sentence.text))
        if not cues:
            continue
        if cues[0].kind == "yes_no" and _is_about_self(statement, sentence):
            del cues[0]
        if stances and _is_about_another(statement, sentence):
            cues = [cue for cue in cues if cue.stated]
        if any(cue.kind == "truth" for cue in cues) and not CORRECTION.search(sentence.text):
            cues = [cue for cue in cues if cue.kind != "yes_no"]  # "Yes, that is false."
        if len(sentences) > _BRIEF and index > 1 and not _sums_up(sentence):
            cues = [c for c in cues if c.stated or c.kind == "truth" or _is_plain(c)]
        for cue in cues:
            is_all = len(sentences) == 1 and len(sentence.text) < len(cue.text) + 3
            if (cue.kind != "pleasantry" or is_all) and (cue.stated or not sentence.responds):
                stances.append(_stance(statement, cue, index))
    return stances


def _sums_up(sentence: Sentence) -> bool:
    return bool(CORRECTION.search(sentence.text) or CONCLUSION.search(sentence.text))


def _is_plain(cue: Cue) -> bool:
    """Not so the "negative" of "Working capital: negative"."""
    return cue.text.lower().endswith(("yes", "no"))


def _is_about_self(statement: Statement, sentence: Sentence) -> bool:
    if not _ABOUT_SELF.match(sentence.text):
        return False
    senses = set(map(sense, sentence.words))
    is_on_topic = any(them & senses for them in statement.predicate)
    return not is_on_topic or first_decline([sentence]) is not None


def _is_about_another(statement: Statement, sentence: Sentence) -> bool:
    """After an answer, "No, it is not in China" takes nothing back."""
    asked = {word.key for word in statement.words}
    has_other_name = any(word.is_proper and word.key not in asked for word in sentence.words[1:])
    return has_other_name and not _sums_up(sentence)


def _stance(statement: Statement, cue: Cue, index: int) -> _Stance:
    position = index, cue.start
    if cue.kind == "short_answer":
        affirms = cue.affirms != statement.is_negative
        return _Stance(affirms, cue.text, position, stated=cue.stated, restated=True)
    # "No" to "Lyon is not in Spain" can agree or disagree; what follows tells which.
    firm = cue.kind == "truth" or (cue.kind == "yes_no" and not statement.is_negative)
    return _Stance(
        cue.affirms, cue.text, position, firm, cue.stated, is_yes_or_no=cue.kind == "yes_no"
    )


def _restated_stances(statement: Statement, sentences: list[Sentence]) -> list[_Stance]:
    found = [
        (restatement.direct, _Stance(restatement.affirms, sentence.text, position, restated=True))
        for index, sentence in enumerate(sentences)
        for position in [(index, len(sentence.text))]
        for restatement in restatements(statement, sentence)
    ]
    sure = [stance for direct, stance in found if direct]
    if sure or len(sentences) > _BRIEF or first_decline(sentences):
        return sure
    return [stance for _, stance in found]


def _last_correction(sentences: list[Sentence]) -> tuple[int, int] | None:
    for index in reversed(range(len(sentences))):
        if marks := list(CORRECTION.finditer(sentences[index].text)):
            return index, marks[-1].start()
    return None


def _answer(statement: Statement, stance: _Stance, step: str, verb: str) -> Commitment:
    why = f"The reply {verb} {quoted(stance.text)}"
    return Commitment("answer", statement.answer(stance.affirms), step, why)
