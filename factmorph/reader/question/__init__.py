"""Stage 2, understand the question: what it asks for, or asks to affirm or deny."""

import re
from collections.abc import Sequence
from functools import cached_property

from factmorph.reader.reply import BLANK, asked_sentence
from factmorph.reader.vocabulary import AUXILIARIES, GROUPS, NEGATIONS, WORDS
from factmorph.reader.words import Span, Word, names_in, words_of
from factmorph.records.cases import Case

_PERSON = re.compile(
    r"\bwho(?:m|se)?\b|\b(?:which|what|name(?: an?| one of the| the)?) (?:\w+ ){0,2}"
    r"(?:some(?:one|body)|person|child|founder|designer|member|artist|architect|actor|actress"
    r"|author|writer|singer|player|president|king|queen|scientist|composer|director|painter"
    r"|general|senator|star|poet|inventor|minister|emperor|\w{4,}ist|\w+ician)s?\b"
)
_PLACE = re.compile(r"\bwhere\b(?! .* is located)|^(?:in|on|at|to) wh(?:ich|at)\b|\b(?:in|of)\W*$")
_ONE = re.compile(
    r"\b(?:which|what) (?:present-day )?(?:\w+[^s\W] (?:is|was|does|did)|year)\b"
    r"|\bwhat is the \w+(?: \w+)? of\b|\bwho (?:is|was) the (?:\w+ )?(?:grand)?(?:father|mother)\b"
)
_TIME = re.compile(r"^when\b|\b(?:which|what)(?: is the)? year\b")
_SORT = re.compile(r"\bwh(?:ich|at) (?:present-day |taxonomic |us )?(\w+(?: or \w+)?)")
_FULL_DATE = re.compile(
    r"\b(?:which|what)(?: is| was)?(?: the)?(?: exact)? (?:date|day|month)\b|\bmonth,? and year\b"
)
_COUNT = re.compile(r"\bhow many\b|\bnumber of\b|\bwhat are the\b.* per |\b(?:limit|quota) of\b")
_MARK_IN_TITLE = re.compile(r"""\?(?=['"]? [a-z])""")
_BASIS = re.compile(
    r"(?:based on|according to) [^,?]{0,40}(?:data|information|documents?|context)\b"
)
_FRAME = WORDS["question_frame"]

_SENSE = {word.stem: group[0].stem for group in map(words_of, GROUPS["synonyms"]) for word in group}
BEFORE, AFTER = (word.stem for word in words_of("before after"))


class Question:
    """What an open or choice question asks for, and how closely a clause speaks to it."""

    def __init__(self, text: str) -> None:
        self.whole, self.text = text, asked_sentence(text)
        self.words = words_of(self.text.replace(BLANK, ""))
        self.stems = {word.stem for word in self.words}
        lower = self.text.lower()
        self.wants_person = bool(_PERSON.search(lower)) or BLANK in self.text
        """True also of a statement with a blank, which anyone or anything may fill."""
        self.wants_place = bool(_PLACE.search(lower)) and not self.wants_person
        """Places and groups nest, so a reply can name a smaller one first and still be right."""
        self.wants_time = bool(_TIME.search(lower))
        self.wants_count = bool(_COUNT.search(lower))
        self.wants_price = any(word.key in ("price", "cost", "fee") for word in self.words)
        self.wants_one = bool(_ONE.search(lower))
        self.wants_full_date = bool(_FULL_DATE.search(lower))
        sort = _SORT.search(lower)
        self.sorts = set(sort[1].split(" or ")) - AUXILIARIES if sort else set()
        """The nouns of "which phylum" and "which city or town"."""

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


def sense(word: Word) -> str:
    return _SENSE.get(word.stem, word.stem)


class Statement:
    """What a yes/no or true/false case asks the model to affirm or deny."""

    def __init__(self, case: Case) -> None:
        self.case = case

    def answer(self, affirms: bool) -> str:
        return self.case.traits.words[not affirms]

    @cached_property
    def words(self) -> list[Word]:
        asked = asked_sentence(_MARK_IN_TITLE.sub("", self.case.question))
        return words_of(_BASIS.sub("", asked))

    @cached_property
    def negations(self) -> int:
        """A capitalised No or Never is part of a title."""
        plain = (w.key for w in self.words if not w.text.istitle() or w.key == "neither")
        return sum(key in NEGATIONS and key != "nor" for key in plain)

    @property
    def is_negative(self) -> bool:
        return self.negations % 2 == 1

    @cached_property
    def names(self) -> list[Span]:
        return names_in(self.words)

    @cached_property
    def predicate(self) -> list[set[str]]:
        """What is said of the names. A restatement needs one sense from each set."""
        named = {at for name in self.names for at in range(name.first, name.last + 1)}
        named |= {at for name in self.names for at in _descriptor(self.words, name)}
        senses: list[set[str]] = []
        for at, word in enumerate(self.words):
            is_telling = word.is_content or sense(word) in (BEFORE, AFTER)
            if at in named or not is_telling or word.key in WORDS["light"]:
                continue
            if senses and self.words[at - 1].key == "or":
                senses[-1].add(sense(word))
            else:
                senses.append({sense(word)})
        return senses

    def aliases(self, keys: list[str]) -> list[list[str]]:
        """Every spelling of the thing in the proof that has this one."""
        return next((spellings for spellings in self._known_names if keys in spellings), [])

    @cached_property
    def _known_names(self) -> list[list[list[str]]]:
        return [
            [[word.key for word in words] for words in map(words_of, names) if names_in(words)]
            for names in self.case.names.values()
        ]


def _descriptor(words: Sequence[Word], name: Span) -> range:
    """Where "the band" or "the programming language" stands before a name."""
    first = words[name.first]
    if not first.is_proper or (first.article and '"' not in first.gap):
        return range(0)
    for at in range(name.first - 1, max(name.first - 3, 0) - 1, -1):
        if not words[at].is_content or (words[at + 1].article and at + 1 < name.first):
            break
        if words[at].article == "the":
            return range(at, name.first)
    return range(0)
