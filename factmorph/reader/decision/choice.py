"""The option that a reply picks, by its letter or its text."""

import re
from collections.abc import Iterator
from dataclasses import replace
from enum import IntEnum
from itertools import islice, pairwise
from string import ascii_uppercase
from typing import NamedTuple

from factmorph.reader.candidates import RELEVANT, Candidate, Exchange, relevance
from factmorph.reader.candidates.filters import filtered
from factmorph.reader.candidates.search import aliases_of, find_candidates
from factmorph.reader.commitments import (
    NOTHING,
    Commitment,
    conflict,
    declined,
    quoted,
    shortened,
    undecided,
)
from factmorph.reader.decision.odd_one import stances
from factmorph.reader.decision.unfound import unfound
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
_NONE = re.compile(r"\b(?:none|neither|all) of (?:the(?:se|m)?|those)\b", re.IGNORECASE)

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
_SUMS_UP = re.compile(r"(?:Based on|Given|Considering|Among|Of these|Out of)\b")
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
_JOINER = re.compile(r"\W*+(?:(and|or)(?: maybe| possibly| perhaps)?\W++)?(?:option\W++)?", re.I)
_NEAR = 24
_MOST_LETTERS = 40


class _Rank(IntEnum):
    """How firmly a mention of an option picks it."""

    REVIEWED = 0
    MENTIONED = 1
    CONCLUDED = 2
    OPENING = 3
    ANNOUNCED = 4


class _Mention(NamedTuple):
    sentence: int
    start: int
    end: int
    letter: str
    candidate: Candidate | None = None
    """The option's text, where it is not the letter that was found."""
    rank: _Rank = _Rank.MENTIONED


def read_choice(case: Case, sentences: list[Sentence], *, cut_off: bool) -> Commitment:
    reply = _Reply(case, sentences, cut_off=cut_off)
    return _read_exclusion(reply) if case.is_negated else _read_pick(reply)


def _read_exclusion(reply: "_Reply") -> Commitment:
    """To "Which of these is not in Spain?", "Lyon is not" picks Lyon, and "Vigo is" picks none."""
    found, said = _read_pick(reply), stances(reply.exchange)
    ranks = {mention.rank for mention in reply.mentions}
    if _Rank.ANNOUNCED in ranks or not said.named:
        return found
    is_pick = found.kind == "answer" and found.answer not in said.affirmed
    odd = said.odd_one({*reply.options}) if said.denied or not reply.cut_off else None
    if found.kind == "answer" and _Rank.OPENING in ranks and (is_pick or len(said.named) == 1):
        return conflict(str(found.answer), odd) if odd and odd != found.answer else found
    if odd:
        return Commitment("answer", odd, "option", f"The reply sets {odd} apart from the others.")
    if is_pick and not said.denied:
        return found
    if reply.exchange.decline or found.step == "denial":
        return found
    return undecided("none", "The reply speaks of the options, and no rule can tell its pick.")


def _read_pick(reply: "_Reply") -> Commitment:
    best = max((mention.rank for mention in reply.mentions), default=_Rank.REVIEWED)
    picks = [mention for mention in reply.mentions if mention.rank == best]
    if best < _Rank.CONCLUDED:
        return _without_a_pick(reply, picks if best else [])
    pick = picks[-1] if best == _Rank.ANNOUNCED else picks[0]
    # An unannounced pick yields only to a conclusion, and an opening one then stands against it.
    for other in reply.mentions if best < _Rank.ANNOUNCED else ():
        if other.rank >= _Rank.CONCLUDED and other.sentence > pick.sentence:
            text = reply.sentences[other.sentence].text
            concludes = CONCLUSION.search(text) or _SUMS_UP.match(text)
            if concludes and pick.rank == _Rank.CONCLUDED:
                pick = other
            elif other.letter != pick.letter and (concludes or pick.rank == _Rank.CONCLUDED):
                return _torn(pick, other)
    return _commitment(reply, pick)


class _Reply:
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
            if (letter := _head(sentence)) in self.options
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

    def _letters(self) -> Iterator[_Mention]:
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
                    yield _Mention(index, start, end, letter.upper())

    def _texts(self) -> Iterator[_Mention]:
        for found in self.offered:
            if found.answer:
                at = max(self.sentences[found.sentence].text.find(found.clause.text), 0)
                start, end = at + found.words[0].start, at + found.words[-1].end
                yield _Mention(found.sentence, start, end, found.answer, found)

    def _rank(self, mention: _Mention) -> _Rank:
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
            return _Rank.ANNOUNCED
        if _is_near(_ANNOUNCES, before) and not is_aside:
            return _Rank.ANNOUNCED
        if at in self._reviews:
            is_head = is_letter and mention.letter == self._reviews[at]
            return _Rank.CONCLUDED if is_head and self._is_endorsed(at) else _Rank.REVIEWED
        if at == 0 and is_letter and mention.start < 2:
            return _Rank.OPENING
        if is_aside or DECLINE.search(before):
            return _Rank.MENTIONED
        sums_up = CONCLUSION.search(before) or _SUMS_UP.match(before)
        is_last_word = is_letter and at == len(self.sentences) - 1 and ends
        if is_chosen or (is_last_word and (sums_up or self._is_label(at))):
            return _Rank.CONCLUDED
        if _EQUATES.search(before[-60:]) and (
            sums_up or _BEST.search(before) or self._asks(before)
        ):
            return _Rank.CONCLUDED
        return _Rank.MENTIONED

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
        if is_open and (_head(sentence) or joined[-1].text.endswith(":")):
            joined[-1] = replace(joined[-1], text=f"{joined[-1].text} {sentence.text}")
            is_open = bool(_head(sentence)) and not sentence.text.endswith(".")
        else:
            joined.append(sentence)
            is_open = sentence.text.endswith((" is:", " be:", " answers are:"))
    return joined


def _head(sentence: Sentence) -> str:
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


def _without_a_pick(reply: _Reply, mentioned: list[_Mention]) -> Commitment:
    """Nothing is announced or concluded, so the reply must speak of one option above the rest."""
    is_reviewed = any(mention.rank == _Rank.REVIEWED for mention in reply.mentions)
    if mentioned and not is_reviewed:
        pick = max(mentioned, key=lambda mention: _weight(reply, mention))
        rivals = [other for other in mentioned if other.letter != pick.letter]
        lines = [
            m for m in mentioned if len(reply.sentences[m.sentence].text) < m.end - m.start + 2
        ]
        if len({line.letter for line in lines}) > 1:
            return conflict(lines[0].letter, lines[-1].letter)
        is_ahead = all(_weight(reply, other) < _weight(reply, pick) for other in rivals)
        is_ahead = is_ahead and not any(_is_set_against(reply, pick, other) for other in rivals)
        is_brief = len(reply.sentences) <= 3 or pick.sentence == 0
        if not rivals or (is_brief and (is_ahead or _is_a_list(reply, pick))):
            return _commitment(reply, pick)
        return _torn(pick, rivals[0])
    if reply.exchange.decline and not mentioned:
        return declined(reply.exchange.decline)
    if none := next((found.text for found in reply.sentences if _NONE.search(found.text)), None):
        return Commitment("other", None, "denial", f"The reply picks no one option: {quoted(none)}")
    if all(_head(s) and len(reply.without_options(s.text)) < 5 for s in reply.sentences):
        return NOTHING
    strangers = (c for c in reply.offered if not c.fit and len(c.text) > 1)
    other = next((c for c in strangers if relevance(c, reply.question) >= RELEVANT), None)
    if other is None or reply.cut_off or is_reviewed or len(reply.sentences) > 3:
        return unfound(reply.case, reply.sentences, cut_off=reply.cut_off)
    why = f"The reply gives {quoted(other.text)}, which is none of the options."
    return Commitment("other", shortened(other.text), "mismatch", why)


def _is_set_against(reply: _Reply, pick: _Mention, other: _Mention) -> bool:
    """In "A causes rickets, while scurvy comes from B", each has a part of the question."""
    if not (pick.candidate and other.candidate):
        return False
    ours, theirs = ({w.stem for w in x.clause.words} for x in (pick.candidate, other.candidate))
    return bool(reply.question.predicate & theirs - ours)


def _is_a_list(reply: _Reply, pick: _Mention) -> bool:
    return len(reply.sentences) == 1 and len(_joined(reply, pick)) > 1


def _weight(reply: _Reply, mention: _Mention) -> float:
    """A letter outweighs a name, which counts by how much of the question its clause repeats."""
    return relevance(mention.candidate, reply.question) if mention.candidate else 2


def _torn(one: _Mention, other: _Mention) -> Commitment:
    why = f"The reply speaks of {one.letter} and {other.letter}, and no rule can tell its pick."
    return undecided("none", why)


def _joined(reply: _Reply, pick: _Mention) -> list[tuple[str, str]]:
    """The options that are listed with a pick, each with the word that joins it on."""
    text = reply.sentences[pick.sentence].text
    beside = [mention for mention in reply.mentions if mention.sentence == pick.sentence]
    letters = [mention for mention in beside if mention.candidate is None]
    beside = letters if len(letters) > 1 or len(beside) == len(letters) else beside
    group = [beside[0]]
    joiners = {beside[0].letter: ""}
    for one, other in pairwise(beside):
        gap = reply.without_options(text[one.end : other.start])
        joiner = _JOINER.fullmatch(gap)
        is_label = bool(one.candidate) != bool(other.candidate) and joiner and not joiner[1]
        if joiner and not re.match(r"\)?\. ", gap[-2:]):
            group.append(other)
            if not is_label:
                joiners.setdefault(other.letter, (joiner[1] or "").lower())
        elif any(mention.letter == pick.letter for mention in group):
            break
        else:
            group, joiners = [other], {other.letter: ""}
    return list(joiners.items())


def _commitment(reply: _Reply, pick: _Mention) -> Commitment:
    text = reply.sentences[pick.sentence].text
    if (listed := _joined(reply, pick))[1:]:
        (first, _), (last, joiner) = listed[0], listed[-1]
        if joiner != "and" or pick.rank < _Rank.CONCLUDED:
            return conflict(first, last)
        why = f"The reply calls both {first} and {last} right, and only one is: {quoted(text)}"
        return Commitment("other", None, "letter", why)
    if pick.candidate:
        labels = (m for m in reply.mentions if m.sentence == pick.sentence and not m.candidate)
        label = next((m for m in labels if 0 < pick.start - m.end < 8), None)
        if label is None:
            why = f"The reply names option {pick.letter}: {quoted(pick.candidate.text)}."
            return Commitment("answer", pick.letter, "option", why)
        pick = label
    return _by_letter(reply, pick)


def _by_letter(reply: _Reply, pick: _Mention) -> Commitment:
    text, option = reply.sentences[pick.sentence].text, reply.options[pick.letter]
    label = text[pick.end :].lstrip('.):- ("').removeprefix("the ")
    beside = [c for c in reply.offered if c.sentence == pick.sentence and c.text != pick.letter]
    named = next((c.answer for c in beside if label.startswith(c.text)), None)
    is_its_own = named == pick.letter or label.lower().startswith(option.lower().rstrip("."))
    # After "The answer is B." comes a new sentence, which may be about another option.
    is_remark = text[pick.end :].startswith(". ") and any(map(str.islower, label.split()[1:]))
    is_remark = is_remark and pick.start > 1
    if is_its_own or is_remark or not (named or _names_another(label, option)):
        start = 0 if pick.end < 60 else text.rfind(" ", 0, pick.start - 30) + 1
        return Commitment(
            "answer", pick.letter, "letter", f"The reply picks {quoted(text[start:])}"
        )
    if reply.case.answer in (pick.letter, named):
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
