"""Columns whose heading is good English, but names no attribute of the rows.

A catalogue's headings can be any word, such as "Torque". Tables of results lean on their title:
the 3 under "Championship Game" could be anything. So there a heading needs positive evidence.
"""

import re
from collections.abc import Sequence

from factmorph.facts.catalogue import lexicon
from factmorph.facts.catalogue.heading_words import head_of, is_a_period, is_plural
from factmorph.facts.catalogue.value_kinds import kind_of_value
from factmorph.facts.sources.sheets.cells import parts_of
from factmorph.facts.sources.sheets.grids import Table
from factmorph.facts.sources.sheets.sheet_words import says
from factmorph.facts.sources.wide import vocabulary
from factmorph.facts.sources.wide.column_roles import key_of

_BARE_FIGURE = re.compile(r"[-+#]?[\d.][\d.,:;/() #–-]*")
_QUANTITY = re.compile(r"\b[A-Z]{3,}$|\w{3}(?:ity|ness|ance|ence|age|ure|ncy)\b|%| per |\(\S+\)")
_OF_A_MATCH = re.compile(r"date|year|season|location|venue|place|round|wind|surface|oppo.*")
_OF_A_PERSON = re.compile(r".*elected|.* office|height|weight")
_VERDICT = re.compile(r"(?i)won|win|lost|loss|drawn?|tied?|nominated|pending")
_PRIZE = re.compile(r".+ (?:division|championship|cup|trophy)")
_MEASURE = re.compile(r"\W*\d[\d.,:]*(?!\d|st|nd|rd|th)")
_OF_A_DAY = lexicon.PEOPLE | {"day", "time", "hour", "weather", "speaker"}
_MATCHES = {"match", "fixture", "week", "round", "date"}
_RANKINGS = {"rank", "ranking", "place", "placing", "pos", "position"}
_QUANTITIES = ("prices", "money", "counts", "lengths", "times", "changes", "weights", "dates")


class Subject:
    """What a table is about, as far as its headings show."""

    def __init__(self, table: Table, kind: str) -> None:
        self._keys, self._kind = list(map(key_of, table.headings)), kind.rpartition(" ")[2].lower()
        self._nouns = {word for key in self._keys for word in _heads(key)}
        self._has_a_title = bool(table.title)
        ranked = [at for at, key in enumerate(self._keys) if key in _RANKINGS]
        rankings = ([x for x in table.column(at) if parts_of(x)] for at in ranked)
        self._has_two_rankings = sum(map(_are_bare, rankings)) > 1
        is_of_results = self._kind in vocabulary.OF_RESULTS or self._keys[0] in vocabulary.RANKS
        self.is_of_results = is_of_results and not any("price" in key for key in self._keys)

    def is_vague(self, name: str, noun: str, values: Sequence[str]) -> bool:
        """`noun` is what the question calls the column. It is empty for a verb."""
        are_bare = _are_bare(values)
        if is_a_period(name):
            # The 718 of a school in 2007 is unexplained. That of a row called "Revenue" is not.
            is_a_thing = self._kind in vocabulary.THINGS | vocabulary.CONTESTS
            is_unexplained = is_a_thing and self._kind not in vocabulary.GOODS
            return is_unexplained and not self._has_a_title and (are_bare or self.is_of_results)
        if self._is_anothers(key_of(name), noun, values):
            return True
        if not self.is_of_results:
            return False
        # Where none has a sign, arrows showed which way each went, and were not saved.
        if name.startswith("change") and not any(x.startswith(tuple("+-−–")) for x in values):
            return True
        if self._has_two_rankings and key_of(name) in _RANKINGS:
            return True
        if not noun:
            return False
        if are_bare:
            return not _names_a_quantity(noun)
        return kind_of_value(values) == "text" and not self._has(noun, values)

    def _is_anothers(self, key: str, noun: str, values: Sequence[str]) -> bool:
        """Whether it describes something that the row's name does not mention."""
        if self._kind in vocabulary.PLACES:
            # A district is not elected. The person before that column is.
            before = self._keys[: self._keys.index(key)] if key in self._keys else []
            has_a_person = not (lexicon.PEOPLE | lexicon.COMPETITORS).isdisjoint(before)
            return has_a_person and bool(key in vocabulary.PERSONAL or _OF_A_PERSON.fullmatch(key))
        if noun in ("result", "outcome") and all(map(_VERDICT.fullmatch, values)):
            # Only a match is won or lost.
            return self._kind not in _MATCHES and (self.is_of_results or "Nominated" in values)
        if self._kind in lexicon.COMPETITORS:
            return bool(_OF_A_MATCH.fullmatch(noun))
        if noun == "date":
            return self._kind in vocabulary.THINGS - vocabulary.WORKS - vocabulary.GOODS - {"game"}
        return self._kind == "match" and noun == "team"

    def _has(self, noun: str, values: Sequence[str]) -> bool:
        """Whether such a row has such a thing. A year or a player needs a noun that is known."""
        if self._kind == "date" and vocabulary.HAPPENINGS.isdisjoint(self._nouns):
            return are_measures(values) or not _heads(noun).isdisjoint(_OF_A_DAY)
        if self._kind not in {*lexicon.OCCASIONS, *lexicon.COMPETITORS}:
            return True
        is_shown = 2 * sum(head_of(noun).lower() in x.lower() for x in values) > len(values)
        return is_shown or is_a_known_noun(noun) or are_measures(values)


def is_a_known_noun(noun: str) -> bool:
    """ "Shirt sponsor" is. "Europe" is not, nor is "Junior Cup", under which its winners stand."""
    return not _heads(noun).isdisjoint(vocabulary.NOUNS) and not _PRIZE.fullmatch(noun.lower())


def are_measures(values: Sequence[str]) -> bool:
    """Whether most open with a number, as "131 km/h (81 mph)" does."""
    return 2 * sum(bool(_MEASURE.match(x)) for x in values) > len(values)


def _heads(noun: str) -> set[str]:
    words = head_of(noun).lower().split("/")
    return {*words, *(word.removesuffix("s") for word in words)}


def _are_bare(values: Sequence[str]) -> bool:
    return 2 * sum(bool(_BARE_FIGURE.fullmatch(x)) for x in values) > len(values)


def _names_a_quantity(noun: str) -> bool:
    plain = noun.partition(" (")[0]
    words = set(re.findall(r"[a-z]+", noun.lower()))
    is_known = (
        not words.isdisjoint(vocabulary.FIGURES) or plain.rpartition(" ")[2] in vocabulary.ORDINALS
    )
    return is_known or is_plural(noun) or says(noun, *_QUANTITIES) or bool(_QUANTITY.search(noun))
