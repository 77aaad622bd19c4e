"""Columns whose heading is good English, but does not say what they hold.

A catalogue's headings can be any word, such as "Torque". Tables of results lean on their title:
the 3 under "Championship Game" could be anything. So there a heading needs positive evidence.
"""

import re
from collections.abc import Sequence

from factmorph.facts.catalogue import lexicon
from factmorph.facts.catalogue.phrasing import head_of, is_a_period, is_plural
from factmorph.facts.sources import vocabulary
from factmorph.facts.sources.cells import parts_of
from factmorph.facts.sources.column_roles import key_of
from factmorph.facts.sources.grids import Table
from factmorph.facts.sources.sheet_words import says

_BARE_FIGURE = re.compile(r"[-+#]?[\d.][\d.,:;/() #–-]*")
_QUANTITY = re.compile(r"\b[A-Z]{3,}$|\w{3}(?:ity|ness|ance|ence|age|ure|ncy)\b|%| per |\(\S+\)")
_ORDINAL = re.compile(r"(?:first|second|third|fourth|\d(?:st|nd|rd|th)) ")
_CIRCUMSTANCES = {"date", "location", "venue", "place", "year", "season", "wind"}
_RANKINGS = {"rank", "ranking", "place", "placing", "pos", "position"}
_QUANTITIES = ("prices", "money", "counts", "lengths", "times", "changes", "weights", "dates")


class Subject:
    """What a table is about, as far as its headings show."""

    def __init__(self, table: Table, kind: str) -> None:
        self._keys, self._kind = list(map(key_of, table.headings)), kind.rpartition(" ")[2].lower()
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
        if not self.is_of_results:
            return False
        # A player has no date. Only the title says what happened on it.
        if self._kind in lexicon.COMPETITORS and noun in _CIRCUMSTANCES:
            return True
        # Where none has a sign, arrows showed which way each went, and were not saved.
        if name.startswith("change") and not any(x.startswith(tuple("+-−–")) for x in values):
            return True
        if self._has_two_rankings and key_of(name) in _RANKINGS:
            return True
        if not noun:
            return False
        return not _names_a_quantity(noun) if are_bare else self._is_one_of_a_series(noun)

    def _is_one_of_a_series(self, noun: str) -> bool:
        """As "first switch" and "second switch" are."""
        rest = _ORDINAL.sub("", noun)
        series = [key for key in self._keys if _ORDINAL.match(key) and key.endswith(f" {rest}")]
        return rest != noun and len(series) > 1 and head_of(noun) not in lexicon.PEOPLE


def _are_bare(values: Sequence[str]) -> bool:
    return 2 * sum(bool(_BARE_FIGURE.fullmatch(x)) for x in values) > len(values)


def _names_a_quantity(noun: str) -> bool:
    plain = noun.partition(" (")[0]
    words = set(re.findall(r"[a-z]+", noun.lower()))
    is_known = (
        not words.isdisjoint(vocabulary.FIGURES) or plain.rpartition(" ")[2] in vocabulary.ORDINALS
    )
    return is_known or is_plural(noun) or says(noun, *_QUANTITIES) or bool(_QUANTITY.search(noun))
