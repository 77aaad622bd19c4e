"""Where a reply speaks of each option, and how firmly that picks it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from enum import IntEnum
from itertools import islice
from string import ascii_uppercase
from typing import NamedTuple

from factmorph.reader.candidates import RELEVANT, Candidate, Exchange
from factmorph.reader.candidates.filters import filtered
from factmorph.reader.candidates.search import aliases_of, find_candidates
from factmorph.reader.question import Question
from factmorph.reader.reply import CONCLUSION, CORRECTION, STATED, Sentence
from factmorph.reader.reply.refusals import DECLINE
from factmorph.reader.words import words_of
from factmorph.records.cases import Case
from factmorph.text.numerals import SMALL_NUMBERS

_OPTION_LINE = re.compile(r"^[ (]*[A-Z][.):] .*", re.MULTILINE)
_HEAD = re.compile(r"(?:(?:Option|Choice) \(?([A-Z])\b[.):]?|\(?([A-Z])(?:[.):]| -|$)(?= |$))")
_LETTER = re.compile(
    r"""(?P<lead>^\W*|\b(?i:options?|choice|letter|is|are|it's|be|choose|pick|select|say|guess|both
        |leaves|go\ with|think|probably|maybe|actually|meant?|not|or|and|so|therefore,?)
        \ (?:the\ letter\ )?["(\[]*
        |[:,=-]\ ["(\[]*|\ \(|\ (?=[A-Z]\)))
    (?P<letter>[A-Za-z])(?![\w'&]|-\w|\.[A-Z]\.)""",
    re.VERBOSE,
)
_AFTER_LETTER = re.compile(
    r"""[.):,;!"\]/]|$| [-(]| (?:is|are|or|and|because|as|since|seems|would)\b"""
)
_IN_MATHS = re.compile(r"(?:\$|\\\() ?(?:\\\w{1,10}\{)?(\(?[A-Z]\)?)\}? ?(?:\$|\\\))")
_ORDINAL = re.compile(r"\b[Tt]he (first|second|third|fourth|fifth) (?:option|choice)\b")

_REJECTED_AFTER = re.compile(
    r"[):]?(?:(?:,|,? and|,? or) \(?[A-Z]\)?){0,4}(?:[^.,;]{0,40} )?"
    r"(?:(?:is|are) (?:not|wrong|incorrect|false|unlikely|less likely)|isn't|aren't"
    r"|can be (?:ruled out|eliminated))\b"
)
_REJECTED_BEFORE = re.compile(
    r"(?:\bnot|n't|\bnor|\bthan|\binstead of|\beliminat\w{1,3}|\brul\w{1,3} out|\bunlike)"
    r"(?: be| options?|,| and| or| \(?[A-Z]\)?){0,8} [\"(]?$"
)
_ANNOUNCES = re.compile(
    rf"{STATED.pattern}|\b(?:answers|(?:correct|right|best) (?:options|choices)) are\b:?", re.I
)
_BEST = re.compile(
    r"\b(?:correct|right|true|best|answer|only option|leaves"
    r"|most (?:likely|probable|plausible|appropriate|suitable|accurate|reasonable))\b",
    re.IGNORECASE,
)
_IS_THE = re.compile(
    r"""(?:[^.,;]{0,80}?|[\s,")]{1,8}which )\b(?:is|are|would be|seems(?: to be)?) """
    r"(?:therefore |thus )?(?P<article>the |my )?(?P<rest>[^,;]{1,200})"
)
SUMS_UP = re.compile(r"(?:Based on|Given|Considering|Among|Of these|Out of)\b")
_EQUATES = re.compile(
    r"\b(?:is|are|was|be|choose|pick|select|go with|leaves|to)\b:?(?: \w{1,12}){0,3}\W{0,4}$"
)
_BESIDE_THE_POINT = re.compile(
    r"\b(?:another|also|second|next[ -](?:best|most)|wrong|incorrect|tempting)\b"
    r"|^if (?!(?:i|we) (?:ha(?:d|ve) to|must))",
    re.IGNORECASE,
)
_ENDORSED = re.compile(
    r"(?:[-:(.] ?|^|\b(?:this|it|which|that)(?: \w{1,10})? is (?:the )?)(?:correct|right"
    r"|(?:correct|right|best|most likely) (?:answer|option|choice))[.!)]?$|[✓✔✅]",
    re.IGNORECASE,
)
_NEAR = 24
_MOST_LETTERS = 40


class Rank(IntEnum):
    """How firmly a mention of an option picks it."""

    REVIEWED = 0
    MENTIONED = 1
    CONCLUDED = 2
    OPENING = 3
    ANNOUNCED = 4


class Mention(NamedTuple):
    sentence: int
    start: int
    end: int
    letter: str
    candidate: Candidate | None = None
    """The option's text, where it is not the letter that was found."""
    rank: Rank = Rank.MENTIONED


class ChoiceReply:
    """The sentences of a reply, and each mention of an option that they do not reject."""

    def __init__(self, case: Case, sentences: list[Sentence], *, cut_off: bool) -> None:
        self.case, self.cut_off = case, cut_off
        self.options = dict(zip(ascii_uppercase, case.options, strict=False))
        texts = sorted((text.strip(' ."\n') for text in case.options), key=len, reverse=True)
        either = "|".join(re.escape(text) for text in texts if len(text) > 1)
        self._option_texts = re.compile(rf"(?<!\w)(?:{either})(?!\w)", re.IGNORECASE)
        self.question = Question(_OPTION_LINE.sub("", case.question))
        self.sentences = _with_picks_joined(list(map(_with_plain_letters, sentences)))
        spellings = {key: [text, *aliases_of(case, text)] for key, text in self.options.items()}
        self.exchange = Exchange(case, self.question, spellings, self.sentences, cut_off=cut_off)
        self.offered = filtered("offers", find_candidates(self.exchange), self.exchange)
        self._reviews = self._review_heads()
        found = sorted((*self._letters(), *self._texts()), key=lambda mention: mention[:3])
        self.mentions = [mention._replace(rank=self._rank(mention)) for mention in found]

    def without_options(self, text: str) -> str:
        return self._option_texts.sub("", text)

    def _review_heads(self) -> dict[int, str]:
        """The sentences that take up one option after another, and so pick none."""
        heads = [
            (at, letter)
            for at, sentence in enumerate(self.sentences)
            if (letter := head_of(sentence)) in self.options
        ]
        if len(heads) > 1 and heads[0][0] == 0:
            (_, first), (at, second) = heads[:2]
            if second <= first or (self._is_label(0) and not self._is_label(at)):
                del heads[0]  # The pick, and then why the others are wrong.
        if len(heads) > 2 and heads[-1][1] <= heads[-2][1] and self._is_label(heads[-1][0]):
            del heads[-1]
        return dict(heads) if len({letter for _, letter in heads}) > 1 else {}

    def _is_label(self, at: int) -> bool:
        """Whether the sentence is a letter, with at most its option's text."""
        rest = self.without_options(_HEAD.sub("", self.sentences[at].text, count=1))
        return not any(map(str.isalnum, rest))

    def _letters(self) -> Iterator[Mention]:
        for index, sentence in enumerate(self.sentences):
            text = sentence.text
            decline = DECLINE.search(text)
            for match in islice(_LETTER.finditer(text), _MOST_LETTERS):
                letter, (start, end) = match["letter"], match.span("letter")
                option, after = self.options.get(letter.upper()), text[end : end + 80]
                if option is None or _is_initial(letter, after, self.options):
                    continue
                if decline and not re.search(r"[,;]| but ", text[decline.end() : end]):
                    continue
                if letter.islower() and after.strip(" .") and after[0] != ")":
                    continue
                is_rejected = _REJECTED_AFTER.match(self.without_options(after))
                if is_rejected or _REJECTED_BEFORE.search(text, max(start - 60, 0), start):
                    continue
                if _AFTER_LETTER.match(after) or after.lower().startswith(
                    f" {option.lower()[:60]}"
                ):
                    yield Mention(index, start, end, letter.upper())

    def _texts(self) -> Iterator[Mention]:
        for found in self.offered:
            if found.answer:
                at = max(self.sentences[found.sentence].text.find(found.clause.text), 0)
                start, end = at + found.words[0].start, at + found.words[-1].end
                yield Mention(found.sentence, start, end, found.answer, found)

    def _rank(self, mention: Mention) -> Rank:
        at, text = mention.sentence, self.sentences[mention.sentence].text
        before = self.without_options(text[max(mention.start - 300, 0) : mention.start])
        after = self.without_options(text[mention.end : mention.end + 300])
        is_letter, ends = mention.candidate is None, not after.strip(' ").!')
        is_chosen = self._is_called_the_answer(after) and not re.search(
            r"\b(?:and|or) \W?$", before
        )
        is_aside = any(
            x[0].lower() not in self.question.text for x in _BESIDE_THE_POINT.finditer(before)
        )
        corrects = _is_near(CORRECTION, before) or (at and self._follows_correction(at, before))
        if corrects and (is_letter or ends or is_chosen):
            return Rank.ANNOUNCED
        if _is_near(_ANNOUNCES, before) and not is_aside:
            return Rank.ANNOUNCED
        if at in self._reviews:
            is_head = is_letter and mention.letter == self._reviews[at]
            return Rank.CONCLUDED if is_head and self._is_endorsed(at) else Rank.REVIEWED
        if at == 0 and is_letter and mention.start < 2:
            return Rank.OPENING
        if is_aside or DECLINE.search(before):
            return Rank.MENTIONED
        sums_up = CONCLUSION.search(before) or SUMS_UP.match(before)
        is_last_word = is_letter and at == len(self.sentences) - 1 and ends
        if is_chosen or (is_last_word and (sums_up or self._is_label(at))):
            return Rank.CONCLUDED
        if _EQUATES.search(before[-60:]) and (
            sums_up or _BEST.search(before) or self._asks(before)
        ):
            return Rank.CONCLUDED
        return Rank.MENTIONED

    def _is_called_the_answer(self, after: str) -> bool:
        said = _IS_THE.match(after)
        if not said or _BESIDE_THE_POINT.match(said["rest"]):
            return False
        is_best = _BEST.match(said["rest"]) and not said["rest"].startswith("best known")
        return bool(is_best or (said["article"] and self._asks(said["rest"])))

    def _asks(self, text: str) -> bool:
        """Whether the text repeats what the question asks for."""
        words = words_of(text)
        asked, said = (
            {word.key for word in each[1:] if word.is_proper}
            for each in (words_of(self.question.text), words)
        )
        # "The capital of Ireland" is not the capital that was asked for.
        is_anothers = asked and said and asked.isdisjoint(said)
        return not is_anothers and self.question.relevance(words) >= RELEVANT

    def _follows_correction(self, at: int, before: str) -> bool:
        previous = self.sentences[at - 1].text
        is_near = len(before) < _NEAR and len(previous) < 3 * _NEAR and at not in self._reviews
        return is_near and CORRECTION.search(previous) is not None

    def _is_endorsed(self, head: int) -> bool:
        """Whether the review of one option calls it the right one."""
        end = next((at for at in self._reviews if at > head), head + 3)
        return any(_ENDORSED.search(sentence.text) for sentence in self.sentences[head:end])


def _with_plain_letters(sentence: Sentence) -> Sentence:
    """Write "the second option" as "option B", and "$B$" as "B"."""
    text = _ORDINAL.sub(
        lambda n: f"option {ascii_uppercase[SMALL_NUMBERS[n[1]] - 1]}", sentence.text
    )
    return replace(sentence, text=_IN_MATHS.sub(r"\1", text))


def _with_picks_joined(sentences: list[Sentence]) -> list[Sentence]:
    """Finish "The largest is:" with the lettered lines below it."""
    joined: list[Sentence] = []
    is_open = False
    for sentence in sentences:
        if is_open and (head_of(sentence) or joined[-1].text.endswith(":")):
            joined[-1] = replace(joined[-1], text=f"{joined[-1].text} {sentence.text}")
            is_open = bool(head_of(sentence)) and not sentence.text.endswith(".")
        else:
            joined.append(sentence)
            is_open = sentence.text.endswith((" is:", " be:", " answers are:"))
    return joined


def head_of(sentence: Sentence) -> str:
    found = _HEAD.match(sentence.text)
    return found[1] or found[2] if found else ""


def _is_near(mark: re.Pattern[str], before: str) -> bool:
    """Whether the text ends with the mark, or a few words after it."""
    gaps = (before[found.end() :] for found in mark.finditer(before))
    return any(
        len(gap) < _NEAR and not re.search(r"[.;] |\b(?:because|as|[A-Z])\b", gap.lstrip(". "))
        for gap in gaps
    )


def _is_initial(letter: str, after: str, options: dict[str, str]) -> bool:
    """The C of "C. Darwin" or "E. coli" may belong to an option's own text."""
    said = (letter + after).rstrip(". ")
    return any(
        len(text) > 2 and said.startswith(text) for text in options.values() if text[1:2] == "."
    )
