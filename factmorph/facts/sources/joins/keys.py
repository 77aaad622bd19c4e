"""What a table's name and headings say of its rows: what they are, and what numbers them."""

import re
from functools import cached_property
from pathlib import PurePath
from typing import NamedTuple

from factmorph.facts.sources.sheets.cells import is_value, parts_of
from factmorph.facts.sources.sheets.grids import Table
from factmorph.records.facts import UNKNOWN
from factmorph.text.words import word_set

SHARED_IDS = word_set("sku isbn ean upc gtin asin mpn barcode slug handle")
"""These mean the same thing in every table, as "id" and "code" do not."""
_IDS = SHARED_IDS | word_set("id key code no nr number ref pk fk uuid")
_CODE = re.compile(r"(?=.*[A-Z])[A-Z\d.-]+|\S+@\S+")
_NO_IDS = word_set("postal post zip area phone telephone fax mobile tracking")
_NAMES = word_set("name title label firstname lastname surname")
WARES = word_set("product item article model variant")
ASPECTS = word_set(
    """price pricing cost fee stock inventory detail spec specification profile dimension weight
    size colour color description address"""
)
"""A table of these tells more about other rows, even if it numbers its own."""
_FILE_NOISE = word_set(
    """data dataset list table tbl dim export master sheet file all final copy of my our new old
    latest updated edited backup clean raw sample info information directory catalog
    catalogue"""
)
_SYNONYMS = ({"supplier", "vendor"}, {"customer", "client"}, {"employee", "staff"})
_IRREGULAR = {"people": "person", "movies": "movie", "series": "series", "species": "species"}
_RUN_ON = re.compile(r"\w{3,}id(?<!paid)(?<!valid)(?<!grid)(?<!hybrid)(?<![ou]id)")
_WORD = re.compile(r"[A-Z]+s\b|[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+")


def words_of(text: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(text)]


def _singular(word: str) -> str:
    shorter = re.sub(r"(?<=[^aeiou])ies$", "y", word)
    ending = r"(?:(?<=ss|ch|sh|.x)|(?<=[^o]us))es$|(?<=[^su])s$"
    return _IRREGULAR.get(word) or re.sub(ending, "", shorter)


class Title(NamedTuple):
    """A heading such as supplierID: what it is about, and the word that makes it an id."""

    about: tuple[str, ...]
    id_word: str = ""

    @classmethod
    def of(cls, heading: str) -> "Title":
        *about, last = words = words_of(heading) or [""]
        if (id_word := last.removesuffix("s")) in _IDS and _NO_IDS.isdisjoint(about[-1:]):
            is_plain = id_word in SHARED_IDS and WARES.issuperset(about)
            return cls(() if is_plain else tuple(about), id_word)
        if words[0] in ("id", "fk"):
            return cls(tuple(words[1:]), "id")
        # PostgreSQL writes supplierID as supplierid.
        if not about and _RUN_ON.fullmatch(last):
            return cls((last[:-2],), "id")
        return cls(tuple(filter(None, words)))

    @property
    def letters(self) -> str:
        return "".join(self.about) + self.id_word

    @property
    def thing(self) -> str:
        """The "supplier" of "Supplier name", without spaces."""
        return "".join(self.about).removesuffix("name")


class Keyed:
    def __init__(self, table: Table, *, shares_a_sheet: bool) -> None:
        self.table, self.titles = table, list(map(Title.of, table.headings))
        file, in_sheet, sheet = table.source.partition(", sheet ")
        self.called = PurePath(file).name + in_sheet + sheet
        """For messages."""
        name = "" if shares_a_sheet else sheet or self.called.partition(".")[0]
        words = self._telling(name) or self._telling(table.title)
        self._is_called_anything = bool(words)
        if not words and self._first_text is not None:
            words = [x for x in self.titles[self._first_text].about if x not in _NAMES]
        self.words = [*words[:-1], *map(_singular, words[-1:])]
        """What the rows are, such as "order item"."""
        self.noun = "".join(self.words)

    @staticmethod
    def _telling(name: str) -> list[str]:
        return [word for word in words_of(name) if word not in _FILE_NOISE and word[1:]]

    @cached_property
    def names(self) -> list[int]:
        """The columns that are headed as names."""
        return [
            at
            for at, (about, id_word) in enumerate(self.titles)
            if about and not id_word
            if about[-1] in _NAMES or "".join(about) in WARES or at == self.own_name
        ]

    @cached_property
    def own_name(self) -> int | None:
        """The "Supplier" of suppliers.csv, if it has another text in each row."""
        nouns = {self.noun, *self.words[-1:]} - ASPECTS - {""}
        headed = (at for at, x in enumerate(self.titles) if x.thing in nouns and not x.id_word)
        return next(
            filter(self._has_distinct_texts, headed if self._is_called_anything else ()), None
        )

    @cached_property
    def first(self) -> int:
        return next((at for at, title in enumerate(self.titles) if title.letters), 0)

    @cached_property
    def _first_text(self) -> int | None:
        """Its first column besides ids, if that has another text in each row."""
        plain = [at for at, title in enumerate(self.titles) if title.about and not title.id_word]
        return next(filter(self._has_distinct_texts, plain[:1]), None)

    def _has_distinct_texts(self, at: int) -> bool:
        cells = self.table.column(at)[:50]
        return all(x and not x.isdecimal() and not is_value(x) for x in cells) and self.is_unique(
            at
        )

    @property
    def seems_named(self) -> bool:
        return self._first_text is not None

    def ids(self, at: int) -> list[list[str]]:
        """Those of each row. pandas writes 7.0 for 7 in a column with an empty cell."""
        cells = map(parts_of, self.table.column(at))
        return [[re.sub(r"^(\d+)\.0$", r"\1", x) for x in cell if x != UNKNOWN] for cell in cells]

    def is_unique(self, at: int) -> bool:
        """A row that is there twice counts once."""
        rows = dict(zip((row.cells for row in self.table.rows), self.ids(at), strict=True))
        found = [id_ for ids in rows.values() for id_ in ids]
        return len({*found}) == len(found)

    def is_own_id(self, at: int) -> bool:
        """Whether the heading says that the column numbers these very rows."""
        about, id_word = self.titles[at]
        thing, last = "".join(about), "".join(self.words[-1:])
        if not id_word or thing in ("", self.noun):
            return bool(id_word)
        is_short = re.match(".*".join(thing), self.noun) and not self.words[1:]
        is_loosely = at == self.first and (thing == last or is_short)
        return bool(is_loosely) or {thing, self.noun} in _SYNONYMS

    def may_be_key(self, at: int) -> bool:
        """Also a first column of ids or codes, such as UA under "carrier", that has none twice."""
        if self.is_own_id(at) or at != self.first or at in self.names:
            return self.is_own_id(at)
        is_code = self.titles[at].id_word or all(map(_CODE.fullmatch, self.table.column(at)))
        return bool(is_code) and self.is_unique(at)

    @cached_property
    def own_ids(self) -> list[int]:
        return list(filter(self.is_own_id, range(len(self.titles))))

    @property
    def number(self) -> int | None:
        """The column of its own ids that could name its rows."""
        return next(filter(self.is_unique, self.own_ids), None)
