"""A name in a clause: in full, cut down to its core or a surname, or part of another name."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from factmorph.reader.question import Question
from factmorph.reader.vocabulary import (
    DISTINGUISHING,
    INSTITUTIONS,
    KINDS,
    NATIONALITIES,
    PREPOSITIONS,
    TITLES,
    WORDS,
)
from factmorph.reader.words import NAME_PARTICLES, Match, Span, Word, is_bare, names_in, occurrences

_LINKS = NAME_PARTICLES | {"for", "to", "with"}
_QUARTER = re.compile(r"(?:north|south|mid)(?:east|west)(?:ern)?")
_SEATS = WORDS["seats"]

_SAME_SOUND = str.maketrans("yjwkz", "iivcs")
_DOUBLED = re.compile(r"(.)\1")


class _Surroundings:
    """The words around a known name that make it another: West Virginia, Toy Story 2."""

    def __init__(self, name: Sequence[Word], question: Question, *, is_short_form: bool) -> None:
        self._name, self._question = name, question
        self._stems = {word.stem for word in name}
        # Someone known by one name may be given in full: Michelangelo Buonarroti.
        self._takes_more_names = question.wants_person and len(name) == 1 and not is_short_form

    def extend(self, span: Span, words: Sequence[Word]) -> bool:
        """Whether the name at `span` is only part of a longer one."""
        return self._has_prefix(span.first, words) or self._has_suffix(span.last, words)

    def refill(self, core: Span, span: Span, words: Sequence[Word]) -> bool:
        """Whether the clause has other words where the name was cut: Portland, Maine."""
        cut = self._name[core.last + 1 :]
        after = words[span.last + 1 : span.last + len(cut) + 2]
        if core.first:
            if after and after[0].joined and after[0].key in INSTITUTIONS:
                return True
            new = [word.key for word in words[: span.first] if self._is_new(word)]
            if (
                self._is_bare(words)
                and not self._question.wants_person
                and any(key not in KINDS and key not in TITLES for key in new)
            ):
                return True
        if not cut or not after or not (after[0].joined or after[0].gap == cut[0].gap):
            return False
        if "(" in cut[0].gap:
            return after[0].gap == cut[0].gap or after[0].key == "of"
        if cut[0].key == after[0].key:
            differing = [new for old, new in zip(cut, after, strict=False) if old.key != new.key]
            return bool(differing) and differing[0].is_content and differing[0].joined
        if cut[0].key in KINDS and after[0].key in KINDS:
            return after[0].is_proper and cut[0].is_proper and cut[0].key != "dynasty"
        return self._is_new(after[0]) and (after[0].is_proper or "," not in cut[0].gap)

    def _has_prefix(self, at: int, words: Sequence[Word]) -> bool:
        if not at:
            return False
        word, is_person = words[at - 1], self._question.wants_person
        if at > 1 and word.key in _LINKS and word.joined:
            head = words[at - 2]  # The University of Chicago is not Chicago.
            if head.key in DISTINGUISHING and self._question.wants_place:
                return False  # The South of France is in France.
            is_title = self._is_bare(words) and not head.key.endswith(("ed", "s"))
            if word.key not in NAME_PARTICLES and not is_title:
                return False
            is_sort = head.key in KINDS | TITLES and not (head.joined and words[at - 3].is_proper)
            return head.is_proper and self._is_new(head) and not is_sort
        if not words[at].joined or (len(word.text) == 1 and "." in words[at].gap):
            return False
        if self._is_part(word):
            return False  # Southeast Asia is in Asia.
        if words[at].gap == word.gap == "-" and at > 1 and words[at - 2].is_proper:
            return True  # Aubry-en-Exmes
        if word.key in DISTINGUISHING and word.stem not in self._question.stems:
            return word.is_proper or words[at].gap == "-" or words[at].text.islower()
        if (
            not self._is_new(word)
            or word.key in KINDS
            or (word.key in TITLES and (is_person or len(word.key) < 4 or len(self._name) > 1))
        ):
            return _is_in_title(word) and at > 1
        if word.key in NATIONALITIES and word.article in ("a", "an") and words[at].text.islower():
            return False  # An American photographer is a photographer.
        if is_person and words[at].gap != "-":
            describes = word.key in NATIONALITIES or word.key.endswith("ist")
            return word.is_proper and not self._takes_more_names and not describes
        return word.is_proper or (
            self._is_bare(words) and (word.is_number or words[at].text.islower())
        )

    def _has_suffix(self, at: int, words: Sequence[Word]) -> bool:
        if at + 1 == len(words):
            return False
        word, *rest = words[at + 1 : at + 4]
        if word.key in ("jr", "sr"):
            return word.key == "jr"
        if word.gap == ", " and any(known.key in INSTITUTIONS for known in self._name):
            return word.is_proper and not rest[1:] and self._is_new(word)
        if word.gap == ": ":
            return self._is_bare(words) and all(other.text[0].isupper() for other in (word, *rest))
        if words[at].text.endswith("'s") and not self._name[-1].text.endswith("'s"):
            return self._is_bare(words) and word.gap == " "
        if not word.gap:  # Soyuz 14M; but a digit after a name marks a footnote.
            return words[at].is_number and word.text.isupper()
        return word.joined and self._continues(word, rest, words)

    def _continues(self, word: Word, rest: Sequence[Word], words: Sequence[Word]) -> bool:
        if word.key in _LINKS:
            is_name = bool(rest) and rest[0].is_proper and self._is_new(rest[0])
            return is_name and not self._question.wants_person and self._is_bare(words)
        if word.is_number:  # But not "Paris 20 years ago".
            return not (rest and rest[0].joined and rest[0].is_content and rest[0].text.islower())
        if word.key in KINDS or not self._is_new(word):
            is_body = word.key in INSTITUTIONS or (word.key in _SEATS and self._is_new(word))
            is_other_body = is_body and word.is_proper and word.stem not in self._stems
            return (is_other_body and not self._is_asked_for(word)) or _is_in_title(word)
        if not word.text.islower():
            return not self._takes_more_names
        may_be_verb = bool(rest) or word.key.endswith("ed") or self._question.wants_person
        return self._is_bare(words) and not may_be_verb

    def _is_asked_for(self, word: Word) -> bool:
        """To "Which university?", Stanford University is Stanford."""
        sorts = {x.stem for x in self._question.words if x.text.islower()}
        is_firm = word.key in ("company", "corporation")
        return word.stem in sorts or (is_firm and not sorts.isdisjoint(("compan", "corporation")))

    def _is_part(self, prefix: Word) -> bool:
        question = self._question
        is_quarter = question.wants_place and bool(_QUARTER.fullmatch(prefix.key))
        return is_quarter or "continent" in question.sorts

    def _is_bare(self, words: Sequence[Word]) -> bool:
        """A clause that takes up the question's words is a sentence about it, not just a name."""
        asked = self._question.stems - self._stems
        return is_bare(words) and not any(w.is_content and w.stem in asked for w in words)

    def _is_new(self, word: Word) -> bool:
        return word.is_content and not (
            word.stem in self._stems or word.stem in self._question.stems
        )


def _is_in_title(word: Word) -> bool:
    """A small word with a capital, in mid-sentence: The Joker Is Wild."""
    return not word.is_content and word.text.istitle() and len(word.key) > 1 and word.gap == " "


class Name:
    """`label` is the main name of the same answer, which may be this one."""

    def __init__(self, words: Sequence[Word], label: Sequence[Word], question: Question) -> None:
        self._words, self._question = words, question
        in_label = {word.key for word in label}
        is_short_form = {word.key for word in words} < in_label
        self._surroundings = _Surroundings(words, question, is_short_form=is_short_form)
        self._core = core = self._find_core()
        if core and words is not label and {word.key for word in core.of(words)} < in_label:
            self._core = None  # "English (United States)" must not stand in for American English.

    def matches(self, words: Sequence[Word]) -> Iterator[Match]:
        exact = [span for span in self._spans(self._words, words) if self._is_cased(span, words)]
        for span in exact:
            yield Match(span, "lookalike" if self._surroundings.extend(span, words) else "exact")
        if self._core and not exact:
            for span in self._spans(self._core.of(self._words), words):
                other = self._surroundings.extend(span, words)
                other = other or self._surroundings.refill(self._core, span, words)
                yield Match(span, "lookalike" if other else "partial")

    def _spans(self, name: Sequence[Word], words: Sequence[Word]) -> Iterator[Span]:
        """With or without a plural s, or a space as in "Spider Man"."""
        *head, last = (word.key for word in name)
        spellings = [[*head, last]]
        if len(last) > 3 and not name[-1].is_number and not self._question.wants_person:
            spellings.append([*head, last[:-1] if last.endswith("s") else last + "s"])
        if len(head) == 1 and not name[-1].is_number and not self._question.wants_person:
            spellings.append([head[0] + last])
        for keys in spellings:
            yield from occurrences(keys, words)
        if not head and len(last) > 7:
            for at, (one, other) in enumerate(pairwise(words)):
                if one.key + other.key == last and other.joined:
                    yield Span(at, at + 1)

    def _is_cased(self, span: Span, words: Sequence[Word]) -> bool:
        """The code IT and the symbol He are not the words "it" and "he"."""
        known, said = self._words[0], words[span.first]
        if len(self._words) > 1 or len(words) == 1 or (len(known.key) > 3 and known.is_content):
            return True
        if known.text.islower() and not known.is_content:
            return False
        if known.text.islower() or (said.is_content and len(known.key) > 2):
            return said.text[0].isupper() or not known.text.isupper()
        opens = span.first == 0 and not said.is_content and words[1].joined
        return said.text.replace(".", "") == known.text.replace(".", "") and not opens

    def _find_core(self) -> Span | None:
        """What is left without titles, qualifiers and words for the sort of thing that it is."""
        name = self._words
        first, last = 0, self._end_of_head()
        if self._question.wants_person:
            titles = [at for at in range(last) if name[at].key in TITLES and name[at + 1].is_proper]
            first = titles[-1] + 1 if titles else 0
        while first < last and self._is_optional(name[first], name[first + 1]):
            first += 1
        if first and name[first - 1].key in PREPOSITIONS and not self._is_epithet(name[:first]):
            first = 0  # The history of Spain is not Spain.
        while first < last and self._is_optional(name[last], None):
            last -= 1
        telling = any(
            word.is_proper
            and not word.is_number
            and word.stem not in self._question.stems
            and not (word.key in DISTINGUISHING or word.key in INSTITUTIONS or word.key in KINDS)
            for word in name[first : last + 1]
        )
        return Span(first, last) if telling and last - first + 1 < len(name) else None

    def _is_epithet(self, words: Sequence[Word]) -> bool:
        """As in "House of" or, of a person, "based on"."""
        is_sort = words[0].is_proper and (
            words[0].key in KINDS or words[0].stem in self._question.stems
        )
        return is_sort or self._question.wants_person

    def _end_of_head(self) -> int:
        """The last word before a place that only qualifies: Tucson, Arizona; Philip II of Spain."""
        name = self._words
        if self._question.wants_person and len(name) > 2:
            return 1 if len(name) > 3 and name[2].key == "of" else len(name) - 1
        if name and name[0].is_proper and not any(word.key in INSTITUTIONS for word in name):
            for at, word in enumerate(name[1:]):
                if ("," in word.gap and word.is_proper) or "(" in word.gap:
                    return at
        return len(name) - 1

    def _is_optional(self, word: Word, following: Word | None) -> bool:
        if word.key in DISTINGUISHING or word.is_number or word.key == "city":
            return False
        if (following or word).gap == "-":
            return False
        if word.key in KINDS:
            return True
        if word.text.islower():
            # The capital of "Table salt" makes no name of "Table".
            is_asked = word.stem in self._question.stems or not word.is_content
            return is_asked or any(other.is_proper for other in self._words[1:])
        if not word.is_content:
            return False
        if following and following.text.islower() and following.is_content:
            return word.key in NATIONALITIES  # Swedish botanist Carl Linnaeus
        return word.stem in self._question.stems and not (following and following.key == "of")


def is_personal_name(name: Sequence[Word]) -> bool:
    return 1 < len(name) < 7 and all(
        (word.text[0].isupper() or word.key in NAME_PARTICLES - {"of"})
        and word.key not in INSTITUTIONS | DISTINGUISHING - TITLES
        and not word.is_number
        and "," not in word.gap
        for word in name
    )


def person_matches(name: Sequence[Word], words: Sequence[Word]) -> Iterator[Match]:
    """A person's name with initials, without middle names, or cut down to the surname."""
    *given, surname = _parts(name) or [""]
    nicknames = [[word.key] for word in name[1:-1] if '"' in word.gap][:1]
    for span in _with_nicknames(words):
        said = span.of(words)
        is_junior = any(word.key == "jr" for word in words[span.last + 1 : span.last + 2])
        if (cut := next((at for at, word in enumerate(said) if word.key == "of"), 0)) > 0:
            said = said[:cut]
        *said_given, said_surname = _parts(said) or [""]
        if (
            said_surname == surname
            and not is_junior
            and (said_given in nicknames or _agree(given, said_given))
        ):
            yield Match(span, "partial")
        elif said_surname == surname:
            yield Match(span, "lookalike")
        elif given and said_given == given and _respelled(said_surname, surname):
            yield Match(span, "partial")


def _with_nicknames(words: Sequence[Word]) -> list[Span]:
    """Names, with the three runs of Dwayne "The Rock" Johnson as one."""
    spans: list[Span] = []
    for span in names_in(words):
        if spans and spans[-1].last + 1 == span.first and words[span.first].gap in (' "', '" '):
            spans[-1] = Span(spans[-1].first, span.last)
        else:
            spans.append(span)
    return spans


def _parts(name: Sequence[Word]) -> list[str]:
    """The names and single initials, after any titles and without a nickname in quotes."""
    titled = [at for at, word in enumerate(name[:-1]) if word.key in TITLES]
    parts: list[str] = []
    in_quotes = False
    for word in name[titled[-1] + 1 if titled else 0 :]:
        in_quotes ^= bool(parts) and '"' in word.gap
        is_particle = word.key in NAME_PARTICLES and (word.key != "al" or word.text == "al")
        if not in_quotes and not (is_particle and word is not name[-1]):
            is_initials = word.text.isupper() and ("." in word.text or len(word.key) < 3)
            parts += word.key if is_initials and word is not name[-1] else [word.key]
    return parts


def _agree(given: list[str], said: list[str]) -> bool:
    """Either side may leave out middle names, but none may differ."""
    if not said or not given:
        return not said
    short, full = sorted((given, said), key=len)
    if len(short) == 1:
        goes_by_initials = full is given and len(given[0]) == 1 and len(given) > 1
        return _same(short[0], full[0]) and not goes_by_initials and len(said) < 3
    if len(said) < len(given) and len(said[-1]) > 1:  # Carlos Mora Rivas for Carlos José Mora Rivas
        return said == [given[0], *given[len(given) - len(said) + 1 :]]
    return len(short) == len(full) and all(map(_same, short, full))


def _same(one: str, other: str) -> bool:
    """Equal, an initial, or a short form such as Greg. Paul is not short for Paula."""
    short, full = sorted((one, other), key=len)
    if full.startswith(short):
        return len(short) == 1 or len(full) - len(short) not in (1, 2) or full.endswith("y")
    return _respelled(one, other)


def _respelled(one: str, other: str) -> bool:
    """Spellings that sound alike: Tchaikovsky and Tchaikovski, Tolstoy and Tolstoi."""
    return min(len(one), len(other)) > 4 and _sound(one) == _sound(other)


def _sound(name: str) -> str:
    return _DOUBLED.sub(r"\1", name.translate(_SAME_SOUND).replace("ph", "f"))
