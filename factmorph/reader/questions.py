"""What an open or choice question asks for, and how closely a clause speaks to it."""

import re
from collections.abc import Sequence
from functools import cached_property

from factmorph.reader.sentences import BLANK, asked_sentence
from factmorph.reader.vocabulary import AUXILIARIES, vocabulary
from factmorph.reader.words import Word, words_of

_PERSON = re.compile(
    r"\bwho(?:m|se)?\b|\b(?:which|what|name(?: an?| one of the| the)?) (?:\w+ )?(?:some(?:one|body)"
    r"|person|child|founder|designer|member|artist|architect|actor|actress|author|writer|singer"
    r"|player|president|king|queen|scientist|composer|director|painter)s?\b"
)
_PLACE = re.compile(r"\bwhere\b(?! .* is located)|^(?:in|on|at|to) wh(?:ich|at)\b|\b(?:in|of)\W*$")
_ONE = re.compile(
    r"\b(?:which|what) (?:present-day )?(?:\w+[^s\W] (?:is|was|does|did)|year)\b"
    r"|\bwhat is the \w+(?: \w+)? of\b|\bwho (?:is|was) the (?:\w+ )?(?:grand)?(?:father|mother)\b"
)
_TIME = re.compile(r"^when\b|\b(?:which|what)(?: is the)? year\b")
_SORT = re.compile(r"\bwh(?:ich|at) (?:present-day |taxonomic |us )?(\w+(?: or \w+)?)")
_FULL_DATE = re.compile(r"\b(?:which|what)(?: is| was)?(?: the)?(?: exact)? (?:date|day|month)\b")
_COUNT = re.compile(r"\bhow many\b|\bnumber of\b|\bwhat are the\b.* per |\b(?:limit|quota) of\b")
_FRAME = vocabulary("many much year one someone come taxonomic")


class Question:
    def __init__(self, text: str) -> None:
        self.text = asked_sentence(text)
        self.words = words_of(self.text.replace(BLANK, ""))
        self.stems = {word.stem for word in self.words}
        self._lower = self.text.lower()

    @cached_property
    def wants_person(self) -> bool:
        """True also of a statement with a blank, which anyone or anything may fill."""
        return bool(_PERSON.search(self._lower)) or BLANK in self.text

    @cached_property
    def wants_place(self) -> bool:
        """Places and groups nest, so a reply can name a smaller one first and still be right."""
        return bool(_PLACE.search(self._lower)) and not self.wants_person

    @cached_property
    def wants_time(self) -> bool:
        return bool(_TIME.search(self._lower))

    @cached_property
    def wants_count(self) -> bool:
        return bool(_COUNT.search(self._lower))

    @cached_property
    def wants_price(self) -> bool:
        return any(word.key in ("price", "cost", "fee") for word in self.words)

    @cached_property
    def wants_one(self) -> bool:
        return bool(_ONE.search(self._lower))

    @cached_property
    def wants_full_date(self) -> bool:
        return bool(_FULL_DATE.search(self._lower))

    @cached_property
    def sorts(self) -> set[str]:
        """The nouns of "which phylum" and "which city or town"."""
        sort = _SORT.search(self._lower)
        return set(sort[1].split(" or ")) - AUXILIARIES if sort else set()

    @cached_property
    def predicate(self) -> set[str]:
        """What is asked of the subject: "born", "capital". Not the noun of "which country"."""
        return {
            word.stem
            for word in self.words
            if word.is_content and word.text.islower() and word.key not in self.sorts | _FRAME
        }

    @cached_property
    def subject(self) -> set[str]:
        return {word.stem for word in self.words if word.is_proper or word.is_number}

    def relevance(self, words: Sequence[Word]) -> float:
        """From 0 to 1. The predicate counts double, since a pronoun can stand for the subject."""
        stems = {word.stem for word in words}
        predicate = len(self.predicate & stems) / len(self.predicate) if self.predicate else None
        subject = float(not self.subject.isdisjoint(stems))
        if predicate is None or not self.subject:
            return subject if predicate is None else predicate
        return (2 * predicate + subject) / 3

    def holds(self, words: Sequence[Word]) -> bool:
        """Whether the question has these words, in a row."""
        return f" {' '.join(word.key for word in words)} " in self._keys

    @cached_property
    def _keys(self) -> str:
        return f" {' '.join(word.key for word in self.words)} "
