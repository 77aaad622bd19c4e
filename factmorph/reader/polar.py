"""Reading Yes or No, True or False."""

import re
from typing import NamedTuple

from factmorph.reader.cues import Cue, cues_in
from factmorph.reader.declining import first_decline
from factmorph.reader.readings import NOTHING, Reading, conflict, declined, quoted
from factmorph.reader.restatements import restatements
from factmorph.reader.sentences import CONCLUSION, CORRECTION, Sentence
from factmorph.reader.statements import Statement, sense
from factmorph.records.cases import Case

# "No, I don't know" and "Yes, I can help" are about the speaker.
_ABOUT_SELF = re.compile(
    r"\w{2,3}[,.!]? (?:sorry|as an? "
    r"|i(?:'m| am) (?!sure|certain|afraid|confident|\w+ (?:sure|certain))"
    r"|i (?:do not|don't|can|cannot|can't|have no|will|apologi[sz]e)\b"
    r"(?! (?:think|believe|confirm)))",
    re.IGNORECASE,
)


class _Stance(NamedTuple):
    affirms: bool
    text: str
    position: tuple[int, int]
    """The sentence, and the character in it."""
    firm: bool = False
    """It cannot mean anything else, so it stands even if the explanation says the opposite."""
    stated: bool = False
    restated: bool = False


def read_polar(case: Case, sentences: list[Sentence]) -> Reading:
    prose = [sentence for sentence in sentences if not sentence.listed]
    statement = Statement(case)
    reading = _read(statement, prose)
    if reading is NOTHING and len(prose) < len(sentences):
        return _read(statement, sentences)
    return reading


def _read(statement: Statement, sentences: list[Sentence]) -> Reading:
    stances = _spoken_stances(statement, sentences)
    correction = _last_correction(sentences)
    if correction or not any(stance.firm for stance in stances):
        stances += _restated_stances(statement, sentences)
        stances.sort(key=lambda stance: stance.position)
    if not stances:
        decline = first_decline(sentences)
        return declined(decline) if decline else NOTHING
    if correction and stances[0].position < correction:
        if later := [stance for stance in stances if stance.position >= correction]:
            last = [stance for stance in later if stance.firm][-1:] or later[-1:]
            if later[-1].position[0] == last[0].position[0] and not later[-1].restated:
                last = later[-1:]
            return _answer(statement, last[0], "correction", "corrects itself to")
        if decline := first_decline(sentences[correction[0] :]):
            return declined(decline)
    return _weigh(statement, sentences, stances)


def _weigh(statement: Statement, sentences: list[Sentence], stances: list[_Stance]) -> Reading:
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
        return conflict(first.text, other.text)
    if first.restated:
        return _answer(statement, first, "restatement", "says")
    if first.position[0] == 0:
        return _answer(statement, first, "opening", "opens with")
    return _answer(statement, first, "conclusion", "comes to")


def _spoken_stances(statement: Statement, sentences: list[Sentence]) -> list[_Stance]:
    stances: list[_Stance] = []
    for index, sentence in enumerate(sentences):
        cues = list(cues_in(sentence.text))
        if not cues:
            continue
        if cues[0].kind == "yes_no" and _is_about_self(statement, sentence):
            del cues[0]
        if stances and _is_about_another(statement, sentence):
            cues = [cue for cue in cues if cue.stated]
        if any(cue.kind == "truth" for cue in cues) and not CORRECTION.search(sentence.text):
            cues = [cue for cue in cues if cue.kind != "yes_no"]  # "Yes, that is false."
        for cue in cues:
            is_all = len(sentences) == 1 and len(sentence.text) < len(cue.text) + 3
            if (cue.kind != "pleasantry" or is_all) and (cue.stated or not sentence.responds):
                stances.append(_stance(statement, cue, index))
    return stances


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
    return has_other_name and not (
        CORRECTION.search(sentence.text) or CONCLUSION.search(sentence.text)
    )


def _stance(statement: Statement, cue: Cue, index: int) -> _Stance:
    position = index, cue.start
    if cue.kind == "short_answer":
        affirms = cue.affirms != statement.is_negative
        return _Stance(affirms, cue.text, position, stated=cue.stated, restated=True)
    # "No" to "Lyon is not in Spain" can agree or disagree; what follows tells which.
    firm = cue.kind == "truth" or (cue.kind == "yes_no" and not statement.is_negative)
    return _Stance(cue.affirms, cue.text, position, firm, cue.stated)


def _restated_stances(statement: Statement, sentences: list[Sentence]) -> list[_Stance]:
    found = [
        (restatement.direct, _Stance(restatement.affirms, sentence.text, position, restated=True))
        for index, sentence in enumerate(sentences)
        for position in [(index, len(sentence.text))]
        for restatement in restatements(statement, sentence)
    ]
    return [stance for direct, stance in found if direct] or [stance for _, stance in found]


def _last_correction(sentences: list[Sentence]) -> tuple[int, int] | None:
    for index in reversed(range(len(sentences))):
        if marks := list(CORRECTION.finditer(sentences[index].text)):
            return index, marks[-1].start()
    return None


def _answer(statement: Statement, stance: _Stance, step: str, verb: str) -> Reading:
    why = f"The reply {verb} {quoted(stance.text)}"
    return Reading("answer", statement.answer(stance.affirms), step, why)
