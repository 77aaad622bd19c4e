"""What a reply says of each option of "Which of these is not...", where a denial is a pick."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from factmorph.reader.candidates import Exchange
from factmorph.reader.candidates.search import find_candidates
from factmorph.reader.commitments import Commitment, conflict, undecided
from factmorph.reader.decision.mentions import ChoiceReply, Rank
from factmorph.reader.question import Question, sense
from factmorph.reader.vocabulary import AUXILIARIES, NEGATIONS, WORDS
from factmorph.reader.words import words_of

_LETTER = re.compile(r"(?<![\w'.-])[A-Z](?![\w'&-])")
_IN_A_LIST = re.compile(r"\W*(?:(?:and|or|nor)\W+)?(?:(?:option|the(?: [a-z]+)?)\W+)?", re.I)
_SUPPOSES = re.compile(r"\b(?:if|whether|neither|not|false)\b|n't\b|\?$", re.I)
_MOVES_ON = re.compile(r";|\bthe (?:others?|rest|remaining)\b")
_MOST_MENTIONS = 40


class _Stances(NamedTuple):
    """Letters. A reply may name an option and neither affirm nor deny that it holds."""

    named: set[str]
    affirmed: set[str]
    denied: set[str]

    def odd_one(self, letters: set[str]) -> str | None:
        """The one that is denied, or else the one that is left when the others are affirmed."""
        odd = self.denied or letters - self.affirmed
        return min(odd) if len(odd) == 1 and odd.isdisjoint(self.affirmed) else None


def read_exclusion(reply: ChoiceReply, found: Commitment) -> Commitment:
    """To "Which of these is not in Spain?", "Lyon is not" picks Lyon, and "Vigo is" picks none."""
    said = _stances(reply.exchange)
    ranks = {mention.rank for mention in reply.mentions}
    if Rank.ANNOUNCED in ranks or not said.named:
        return found
    is_pick = found.kind == "answer" and found.answer not in said.affirmed
    odd = said.odd_one({*reply.options}) if said.denied or not reply.cut_off else None
    if found.kind == "answer" and Rank.OPENING in ranks and (is_pick or len(said.named) == 1):
        return conflict(str(found.answer), odd) if odd and odd != found.answer else found
    if odd:
        return Commitment("answer", odd, "option", f"The reply sets {odd} apart from the others.")
    if is_pick and not said.denied:
        return found
    if reply.exchange.decline or found.step == "denial":
        return found
    return undecided("none", "The reply speaks of the options, and no rule can tell its pick.")


def _stances(exchange: Exchange) -> _Stances:
    found = _Stances(set(), set(), set())
    for letters, is_supposed, said in _statements(exchange):
        found.named.update(letters)
        holds = None if is_supposed or exchange.decline else _holds(said, exchange.question)
        if holds is not None:
            (found.affirmed if holds else found.denied).update(letters)
    return found


def _statements(exchange: Exchange) -> Iterator[tuple[set[str], bool, str]]:
    """Each list of options, whether it is only supposed, and the words up to the next list."""
    spans = defaultdict(list)
    for found in find_candidates(exchange):
        if found.answer:
            at = max(exchange.sentences[found.sentence].text.find(found.clause.text), 0)
            span = at + found.words[0].start, at + found.words[-1].end, found.answer
            spans[found.sentence].append(span)
    for index, sentence in enumerate(exchange.sentences):
        text, names = sentence.text, spans[index][:_MOST_MENTIONS]
        letters = [
            (*match.span(), match[0])
            for match in _LETTER.finditer(text)
            if match[0] in exchange.known and not any(a <= match.start() < b for a, b, _ in names)
        ]
        mentions, listed = sorted(names + letters[:_MOST_MENTIONS]), set()
        for place, (_, end, letter) in enumerate(mentions, 1):
            listed.add(letter)
            said = text[end : mentions[place][0] if place < len(mentions) else None]
            if place == len(mentions) or not _IN_A_LIST.fullmatch(said):
                yield listed, bool(_SUPPOSES.search(text[: mentions[0][0]] + text[-1])), said
                listed = set()


def _holds(said: str, question: Question) -> bool | None:
    """True for "is in Spain", False for "is not in Spain" or "is not", and otherwise None."""
    said = re.sub(r"^[^()]*\)|\([^()]*\)", "", _MOVES_ON.split(said)[0])
    words, asked = words_of(said), question.subject or question.predicate
    if not asked or not asked <= {word.stem for word in words}:
        brief = {word.key for word in words_of(said.partition(",")[0])}
        return False if brief & NEGATIONS and brief <= NEGATIONS | AUXILIARIES else None
    lead = list(takewhile(lambda word: word.stem not in asked, words))
    denial = next((at for at, word in enumerate(lead) if word.key in NEGATIONS), None)
    if denial is None:
        return True
    # "Was not born in Paris" leaves open where someone died.
    known = {sense(word) for word in question.words}
    telling = (w for w in lead[denial + 1 :] if w.is_content and w.key not in WORDS["light"])
    return False if all(sense(word) in known for word in telling) else None
