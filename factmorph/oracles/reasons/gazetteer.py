"""The names and years in a sentence: those that a case knows, and any others."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from factmorph.reader.vocabulary import DISCOURSE, KINDS, TITLES
from factmorph.reader.words import Word, words_of
from factmorph.text.dates import ERAS, MONTHS
from factmorph.text.words import word_set

Key = tuple[str, ...]

_MONTH = "|".join(rf"{name[:3].title()}(?:{name[3:]}|\.)?" for name in MONTHS)
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_BEFORE_YEAR = re.compile(rf"\b(?:{_DAY} (?:of )?)?(?:{_MONTH})(?: {_DAY})?,? (?=\d{{3,4}}\b)")
_AFTER_YEAR = re.compile(r"(?<=\b\d{4})-\d\d-\d\d\b")
_INSIDE_NAMES = word_set("of de von van da di du la le del der")
_GENERIC = KINDS | word_set("county prefecture university college war region district island")


class Mention(NamedTuple):
    text: str
    start: int
    end: int
    """Places among the sentence's words."""
    node: str | None
    """The id of the known entity, or the year, that it names."""
    is_year: bool = False


def sentence_words(text: str) -> list[Word]:
    """The words, with each date cut down to its year."""
    return words_of(_AFTER_YEAR.sub("", _BEFORE_YEAR.sub("", text)))


def key_of(name: str) -> Key:
    return tuple(word.key for word in words_of(name))


class Gazetteer:
    """Entities by their labels and aliases, and by short forms that fit only one of them."""

    def __init__(self, names: Mapping[str, Sequence[str]]) -> None:
        self.names = names
        self._nodes: dict[Key, str] = {}
        for rank in (slice(1), slice(1, None)):  # A label wins over another entity's alias.
            for node, given in names.items():
                for key in filter(None, map(key_of, given[rank])):
                    self._nodes.setdefault(key, node)
        self._longest = max(map(len, self._nodes), default=0)

    def mentions(self, words: list[Word]) -> Iterator[Mention]:
        at = 0
        while at < len(words):
            if (found := self._mention_at(words, at)) and not _is_adjective(found, words):
                yield found
            at = found.end if found else at + 1

    def first_in(self, text: str) -> Mention | None:
        """What one end of a triple names. A year counts only if it names nothing else."""
        return min(self.mentions(sentence_words(text)), key=lambda m: m.is_year, default=None)

    def _mention_at(self, words: list[Word], at: int) -> Mention | None:
        first, known = words[at], self._known_end(words, at)
        era = at + 1 < len(words) and words[at + 1].key in ERAS
        if not known and first.text.isdecimal() and (era or len(first.text) in (3, 4)):
            return Mention(first.text, at, at + 1 + era, first.key, is_year=True)
        is_opener = first.key in TITLES or (at == 0 and first.key in DISCOURSE)
        if not known and (is_opener or not first.is_proper):
            return None
        # "Kyoto Tower" and "University of Kyoto" are not Kyoto.
        end = _name_end(words, known or at + 1, through_of=not known)
        key = tuple(word.key for word in words[at:end])
        text = " ".join(word.text.removesuffix("'s") for word in words[at:end])
        return Mention(text, at, end, self._nodes.get(key) or self._by_short_form(key, text))

    def _known_end(self, words: list[Word], at: int) -> int:
        for end in range(min(at + self._longest, len(words)), at, -1):
            if node := self._nodes.get(tuple(word.key for word in words[at:end])):
                # The film "It" is not every "it", nor "North" every "north".
                capitalised = not self.names[node][0].islower()
                if end - at > 1 or not (capitalised and words[at].text.islower()):
                    return end
        return 0

    def _by_short_form(self, key: Key, text: str) -> str | None:
        """Part of a name, as in "Einstein"; its initials; or the name with its kind."""
        telling = set(key) - _GENERIC
        letters = key[0] if len(key) == 1 and text.isupper() else ""
        fitting = {
            node
            for name, node in self._nodes.items()
            if (telling and set(key) <= set(name))
            or set(key) - KINDS == set(name)
            or (len(letters) > 1 and _initials(name).startswith(letters))
        }
        return fitting.pop() if len(fitting) == 1 else None


def _is_adjective(mention: Mention, words: list[Word]) -> bool:
    """As in "an old Japanese city" and "the US state of Georgia"."""
    following = words[mention.end : mention.end + 2]
    if mention.is_year or mention.text.islower() or not following:
        return False
    if not (following[0].joined and following[0].is_content):
        return False
    at = mention.start
    while at and words[at].joined and words[at - 1].is_content:
        at -= 1
    if words[at].article == "the":
        return following[0].key in KINDS and following[-1].key == "of"
    return bool(words[at].article)


def _name_end(words: list[Word], end: int, *, through_of: bool) -> int:
    while end < len(words) and words[end].joined:
        word, following = words[end], words[end + 1 : end + 2]
        if word.is_proper or (word.is_number and word.text.isupper()):
            end += 1
        elif through_of and word.text in _INSIDE_NAMES and following and following[0].is_proper:
            end += 2
        else:
            break
    return end


def _initials(name: Key) -> str:
    return "".join(word[0] for word in name if word not in _INSIDE_NAMES and word != "and")
