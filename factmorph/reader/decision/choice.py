"""The option that a reply picks, by its letter or its text."""

import re
from collections.abc import Iterator
from dataclasses import replace
from string import ascii_uppercase
from typing import NamedTuple

from factmorph.reader.candidates import RELEVANT, Candidate, Exchange, relevance
from factmorph.reader.candidates.filters import filtered
from factmorph.reader.candidates.search import aliases_of, find_candidates
from factmorph.reader.commitments import NOTHING, Commitment, conflict, declined, quoted, shortened
from factmorph.reader.decision import decisive, listed_with
from factmorph.reader.question import Question
from factmorph.reader.reply import CORRECTION, STATED, Sentence
from factmorph.reader.reply.refusals import DECLINE
from factmorph.reader.words import words_of
from factmorph.records.cases import Case
from factmorph.text.numerals import SMALL_NUMBERS

_OPTION_LINE = re.compile(r"^[ (]*[A-Z][.):] .*", re.MULTILINE)
_LETTER = re.compile(
    r"""(?P<lead>^\W*|\b(?i:option|choice|letter|is|it's|be|choose|pick|select|say|guess
        |go\ with|think|probably|maybe|actually|meant?|not|or|and|so|therefore,?)
        \ (?:the\ letter\ )?["(\[]*
        |[:,=-]\ ["(\[]*|\ \()
    (?P<letter>[A-Za-z])(?![\w'&]|-\w|\.[A-Z]\.)""",
    re.VERBOSE,
)
_AFTER_LETTER = re.compile(
    r"""[.):,;!"\]/]|$| [-(]| (?:is|or|and|because|as|since|seems|would)\b"""
)
_REJECTED = re.compile(r"\W*(?:[^.,;]{1,40} )?(?:is (?:not|wrong|incorrect|false)|isn't)\b")
_ORDINAL = re.compile(r"\b[Tt]he (first|second|third|fourth|fifth) (?:option|choice)\b")
_NONE = re.compile(r"\b(?:none|neither|all) of (?:the(?:se|m)?|those)\b", re.IGNORECASE)


class _Pick(NamedTuple):
    letter: str
    sentence: int
    position: int
    announced: bool
    """It follows "The answer is" or a correction."""


def read_choice(case: Case, sentences: list[Sentence], *, cut_off: bool) -> Commitment:
    options = dict(zip(ascii_uppercase, case.options, strict=False))
    question = Question(_OPTION_LINE.sub("", case.question))
    spellings = {key: [text, *aliases_of(case, text)] for key, text in options.items()}
    sentences = [_with_letters(sentence) for sentence in _without_copied_options(sentences)]
    picks = list(_picks(sentences, options))
    exchange = Exchange(case, question, spellings, sentences, cut_off=cut_off)
    candidates = find_candidates(exchange)
    named, mark = decisive(candidates, sentences)
    named = filtered("offers", named, exchange)
    known = [c for c in named if c.answer]
    is_overruled = bool(picks and mark and known) and known[0].sentence > picks[-1].sentence
    if picks and not (is_overruled and (mark == "correction" or not picks[-1].announced)):
        return _by_letter(case, picks, filtered("offers", candidates, exchange), sentences)
    if known:
        return _by_text(known, question, mark)
    if exchange.decline:
        return declined(exchange.decline)
    if none := next((found.text for found in sentences if _NONE.search(found.text)), None):
        return Commitment("other", None, "denial", f"The reply picks no one option: {quoted(none)}")
    strangers = (c for c in named if not c.fit and len(c.text) > 1)
    other = next((c for c in strangers if relevance(c, question) >= RELEVANT), None)
    if other is None or (cut_off and other.sentence == len(sentences) - 1):
        return NOTHING
    why = f"The reply gives {quoted(other.text)}, which is none of the options."
    return Commitment("other", shortened(other.text), "mismatch", why)


def _without_copied_options(sentences: list[Sentence]) -> list[Sentence]:
    """Lines lettered A, B and so on in a row go through the options and pick none."""
    letters = [s.text.lstrip("(")[0] if _OPTION_LINE.match(s.text) else " " for s in sentences]
    copied: set[int] = set()
    for at in range(len(letters) - 1):
        if ord(letters[at + 1]) == ord(letters[at]) + 1:
            copied |= {at, at + 1}
    return [
        sentence
        for at, sentence in enumerate(sentences)
        if at not in copied or re.search(r"\W(?<!not )(?:correct|right)\W*$", sentence.text, re.I)
    ]


def _with_letters(sentence: Sentence) -> Sentence:
    """Write "the second option" as "option B"."""
    text = _ORDINAL.sub(
        lambda n: f"option {ascii_uppercase[SMALL_NUMBERS[n[1]] - 1]}", sentence.text
    )
    return replace(sentence, text=text)


def _picks(sentences: list[Sentence], options: dict[str, str]) -> Iterator[_Pick]:
    corrected = False
    for index, sentence in enumerate(sentences):
        text = sentence.text
        decline = DECLINE.search(text)
        marks = [mark.end() for mark in (*STATED.finditer(text), *CORRECTION.finditer(text))]
        for match in _LETTER.finditer(text):
            letter, after = match["letter"], text[match.end() : match.end() + 80]
            announced = any(0 <= match.start("letter") - mark < 16 for mark in marks)
            if letter.upper() not in options or match["lead"].lower().startswith("not"):
                continue
            if decline and not re.search(r"[,;]| but ", text[decline.end() : match.end()]):
                continue
            with_text = after.lower().startswith(" " + options[letter.upper()].lower()[:60])
            if letter.islower() and after.strip(" .") and after[0] != ")":
                continue
            if _REJECTED.match(after) or _is_initial(letter, after, options):
                continue
            if with_text or _AFTER_LETTER.match(after):
                yield _Pick(letter.upper(), index, match.end(), announced or corrected)
        corrected = bool(CORRECTION.search(text))


def _is_initial(letter: str, after: str, options: dict[str, str]) -> bool:
    """The C of "C. Darwin" or "E. coli" may belong to an option's own text."""
    said = (letter + after).rstrip(". ")
    return any(
        len(text) > 2 and said.startswith(text) for text in options.values() if text[1:2] == "."
    )


def _by_letter(
    case: Case, picks: list[_Pick], offered: list[Candidate], sentences: list[Sentence]
) -> Commitment:
    announced = [pick for pick in picks if pick.announced]
    pick = announced[-1] if announced else picks[0]
    text = sentences[pick.sentence].text
    opens = pick.sentence == 0 and pick.position < 4
    for other in picks:
        between = text[min(pick.position, other.position) : max(pick.position, other.position)]
        together = other.sentence == pick.sentence and not CORRECTION.search(between)
        if other.letter != pick.letter and (together or not (announced or opens)):
            return conflict(pick.letter, other.letter)
    label = text[pick.position :].lstrip('.):- ("').removeprefix("the ")
    beside = [c for c in offered if c.sentence == pick.sentence and c.text != pick.letter]
    named = next((c.answer for c in beside if label.startswith(c.text)), None)
    option = case.options[ascii_uppercase.index(pick.letter)]
    if named == pick.letter or not (named or _names_another(label, option)):
        return Commitment("answer", pick.letter, "letter", f"The reply picks {quoted(text)}")
    if case.answer in (pick.letter, named):
        return conflict(pick.letter, label)
    why = f"The letter and the text of {quoted(text)} differ, and both are wrong."
    return Commitment("other", None, "letter", why)


def _names_another(label: str, option: str) -> bool:
    """Whether the text after a letter is a name that has nothing to do with that option."""
    words = words_of(label)
    if not words or label.isupper() or not all(w.is_proper or w.is_number for w in words):
        return False
    known = words_of(option)
    stems = {word.stem[:4] for word in known if not word.is_number or len(known) == 1}
    return not any(
        word.stem[:4] in stems or word.key in ("correct", "explanation") for word in words
    )


def _by_text(known: list[Candidate], question: Question, mark: str) -> Commitment:
    best = max(known, key=lambda c: relevance(c, question))
    group, _ = listed_with(best, known)
    lines = [c for c in known if len(c.words) == len(c.clause.words)]
    for other in group + (lines if best in lines else []):
        if other.answer != best.answer:
            return conflict(best.text, other.text)
    why = f"The reply names option {best.answer}: {quoted(best.text)}."
    return Commitment("answer", best.answer, mark or "option", why)
