"""Which column of one table holds the ids of another's rows.

Headings decide, and cells only confirm: 1, 2 and 3 are ids in almost every table.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import PurePath
from typing import NamedTuple

from factmorph.facts.sources.cells import is_value, parts_of
from factmorph.facts.sources.grids import Table, TableRow
from factmorph.terminal import clipped
from factmorph.text.words import word_set

_ANY_TABLES_ID = word_set("id key code no nr number ref pk uuid")
"""As a whole heading, these say nothing of what is numbered."""
_SHARED_ID = word_set("sku isbn ean upc gtin asin mpn barcode slug handle")
_ID = _ANY_TABLES_ID | _SHARED_ID | {"fk"}
_NAME = word_set("name title label firstname lastname surname")
_FILE_NOISE = word_set("data dataset list table tbl dim export master sheet all final copy")
_STAFF = word_set("employee staff person worker colleague")
SUPERIORS = {"reportsto": "manager", **{x: x for x in ("manager", "supervisor", "boss", "mentor")}}
_IRREGULAR = {"people": "person", "movies": "movie", "series": "series", "species": "species"}
_WORD = re.compile(r"[A-Z]+s\b|[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+")
_SHEET = re.compile(r"(?P<file>.*?)(?:, sheet (?P<sheet>.*))?", re.DOTALL)


def words_of(heading: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(heading)]


def singular(word: str) -> str:
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    shorter = re.sub(r"(?<=[^aeiou])ies$", "y", word)
    return re.sub(r"(?:(?<=ss|ch|sh|.x)|(?<=[^o]us))es$|(?<=[^su])s$", "", shorter)


class Title(NamedTuple):
    """A heading such as supplierID: what it is about, and the word that makes it an id."""

    about: tuple[str, ...]
    id_word: str

    @classmethod
    def of(cls, heading: str) -> "Title":
        words = words_of(heading)
        if words and words[-1].removesuffix("s") in _ID:
            return cls(tuple(words[:-1]), words[-1].removesuffix("s"))
        if words and words[0] in ("id", "fk"):
            return cls(tuple(words[1:]), "id")
        return cls(tuple(words), "id" if heading.strip() == "#" else "")

    @property
    def words(self) -> list[str]:
        return [*self.about, *filter(None, [self.id_word])]

    @property
    def letters(self) -> str:
        return "".join(self.words)

    @property
    def is_any_tables_id(self) -> bool:
        return self.letters in _ANY_TABLES_ID


class Keyed:
    """A table, with what its name and headings say of its rows."""

    def __init__(self, table: Table) -> None:
        self.table, self.titles = table, list(map(Title.of, table.headings))
        named = _SHEET.fullmatch(table.source)
        assert named
        file = PurePath(named["file"]).name.partition(".")[0]
        self.called = PurePath(named["file"]).name + table.source[named.end("file") :]
        words = [x for x in words_of(named["sheet"] or file) if x not in _FILE_NOISE]
        self.noun = " ".join([*words[:-1], *map(singular, words[-1:])])
        self.names = sorted(
            (at for at, x in enumerate(self.titles) if not x.id_word and self._is_name(x.about)),
            key=lambda at: "".join(self.titles[at].about[:-1]) not in ("", self.noun),
        )
        """The columns that are headed as names, the likeliest first."""

    def _is_name(self, words: tuple[str, ...]) -> bool:
        return bool(words) and (words[-1] in _NAME or " ".join(words) == self.noun)

    @cached_property
    def nouns(self) -> set[str]:
        """Without spaces. The rows of shop_products.csv may be called products."""
        found = [self.noun.split(), self.noun.split()[-1:]]
        found += ([*self.titles[at].about[:-1]] for at in self.names[:1])
        return {"".join(words) for words in found if words}

    @cached_property
    def first(self) -> int:
        return next((at for at, title in enumerate(self.titles) if title.letters), 0)

    def ids(self, at: int) -> list[list[str]]:
        """pandas writes 7.0 for 7 in a column with an empty cell."""
        return [[x.removesuffix(".0") for x in parts_of(cell)] for cell in self.table.column(at)]

    def is_unique(self, at: int) -> bool:
        rows = dict(zip((row.cells for row in self.table.rows), self.ids(at), strict=True))
        found = [id_ for ids in rows.values() for id_ in ids]
        return len({*found}) == len(found)

    def is_own_id(self, at: int) -> bool:
        """Whether the heading says that the column numbers these very rows."""
        about, id_word = self.titles[at]
        if id_word:
            return not about or "".join(about) in self.nouns
        return "".join(about) in {f"{noun}id" for noun in self.nouns}

    @property
    def has_own_id(self) -> bool:
        return any(map(self.is_own_id, range(len(self.titles))))

    @cached_property
    def seems_named(self) -> bool:
        """Whether its first column besides ids is a different text in each row."""
        plain = (at for at, title in enumerate(self.titles) if title.about and not title.id_word)
        if (at := next(plain, None)) is None:
            return False
        return self.is_unique(at) and not any(
            x.isdecimal() or is_value(x) for x in self.table.column(at)[:50]
        )

    def may_be_key(self, at: int) -> bool:
        is_code = at == self.first and (self.titles[at].id_word or self.names)
        return self.is_own_id(at) or bool(is_code and at not in self.names and self.is_unique(at))


class Key(NamedTuple):
    owner: Keyed
    at: int

    @property
    def title(self) -> Title:
        return self.owner.titles[self.at]

    @property
    def rank(self) -> tuple[bool, ...]:
        """Of the tables that have a column, the one whose rows it numbers ranks highest."""
        owner, at = self
        is_its_own = bool(self.title.about) and owner.is_own_id(at)
        return is_its_own, owner.is_unique(at), bool(owner.names), owner.seems_named


class Reference(NamedTuple):
    at: int
    name: str
    """What a question calls the row that is referred to, such as "supplier"."""
    key: Key
    rows: dict[int, tuple[int | None, ...]]
    """For each row's number, those that it refers to. None for an id that no row has."""


class References(NamedTuple):
    found: list[Reference]
    dropped: list[int]
    """Columns of ids that cannot be followed."""
    notes: list[str]


def references_of(source: Keyed, tables: Sequence[Keyed]) -> References:
    result = References([], [], [])
    for at, heading in enumerate(source.table.headings):
        name, keys = _meant(source, at, tables)
        if (
            source.titles[at].is_any_tables_id
            and tables[1:]
            and not (source.names or source.seems_named)
        ):
            result.notes.append(
                f"{heading} is not joined, as any table may have one. If it is another table's, "
                "say so in its heading, as product_id does."
            )
        ids = source.ids(at) if keys else []
        if not any(ids):
            continue
        matches = [(key, rows) for key in keys if (rows := _matched(source, ids, key))]
        best = max((key.rank for key, _ in matches), default=None)
        matches = [(key, rows) for key, rows in matches if key.rank == best]
        matches = _one_for_each_kind_of_row(matches)
        is_bare = not source.titles[at].id_word and name not in SUPERIORS.values()
        if not matches:
            if not is_bare:
                result.notes.append(f"{heading} is not joined: few of its ids are in {_all(keys)}.")
        elif len(matches) > 1:
            either = _all([key for key, _ in matches])
            result.notes.append(f"{heading} is not joined: its ids are in each of {either}.")
            result.dropped.append(at)
        elif is_bare and _may_be_amounts(source, at, matches[0][0]):
            result.notes.append(
                f"{heading} is not asked: its numbers may be ids of {_all(keys)}. If they are, "
                f"head it {heading}_id."
            )
            result.dropped.append(at)
        elif not _are_other_things(Key(source, at), *matches[0]):
            key, rows = matches[0]
            _refuse_repeated_id(key, source)
            result.found.append(Reference(at, name or key.owner.noun, key, rows))
    return result


def _meant(source: Keyed, at: int, tables: Sequence[Keyed]) -> tuple[str, list[Key]]:
    """What the heading calls the rows that it may refer to, and the columns with their ids."""
    title = source.titles[at]
    name, letters = " ".join(title.about), "".join(title.about)
    if not title.about and title.id_word not in _SHARED_ID:
        return "", []
    if superior := SUPERIORS.get(letters):
        staff = [x for x in tables if x.nouns & {superior}] or [
            x for x in tables if x.nouns & _STAFF
        ]
        # A department's manager is no department.
        if not staff and (letters == "reportsto" or not title.id_word):
            staff = [source]
        return superior, [key for x in staff for key in _own_keys(x, title)]
    if letters == "parent" and title.id_word:
        return f"parent {source.noun}".strip(), _own_keys(source, title)
    others = [x for x in tables if x is not source]
    if alike := list(_headed_alike(title, others)):
        own = Key(source, at)
        if source.may_be_key(at):
            # Of two equals, the second refers to the first.
            alike = [x for x in alike if (x.rank, source.called) > (own.rank, x.owner.called)]
        is_run_on = not title.id_word and any(x.owner.is_own_id(x.at) for x in alike)
        return name.removesuffix("id") if is_run_on else name, alike
    if source.is_own_id(at):
        return "", []
    # The longest ending wins: a media_type_id is of media_types.csv before types.csv.
    for start in range(len(title.about) if title.id_word else 1):
        ending = "".join(title.about[start:])
        if named := [x for x in (tables if start else others) if ending in x.nouns]:
            return name, [key for x in named for key in _own_keys(x, title)]
    return "", []


def _headed_alike(title: Title, tables: Sequence[Keyed]) -> Iterator[Key]:
    for other in tables:
        for at, theirs in enumerate(other.titles):
            if theirs.letters == title.letters and other.may_be_key(at):
                yield Key(other, at)


def _own_keys(table: Keyed, title: Title) -> list[Key]:
    """A supplier_code is looked for among the codes, and never among the ids."""
    keys = [Key(table, at) for at in range(len(table.titles)) if table.may_be_key(at)]
    if title.id_word in ("", "fk", "ref"):
        return keys
    alike = [key for key in keys if key.title.id_word == title.id_word]
    return alike or [key for key in keys if key.title.id_word in ("", "pk")]


_Rows = dict[int, tuple[int | None, ...]]


def _matched(source: Keyed, ids: list[list[str]], key: Key) -> _Rows | None:
    """None unless half of the rows' ids are found."""
    theirs = key.owner.ids(key.at)
    ours, known = ([id_ for cell in column for id_ in cell] for column in (ids, theirs))
    spelt = _spelling({*ours}, {*known})
    numbers = {
        spelt(id_): row.number
        for row, cell in reversed([*zip(key.owner.table.rows, theirs, strict=True)])
        for id_ in cell
    }
    # Databases write 0 for "none".
    rows = {
        row.number: tuple(numbers.get(spelt(x)) for x in cell if x != "0" or "0" in numbers)
        for row, cell in zip(source.table.rows, ids, strict=True)
    }
    found = [number is not None for cell in rows.values() for number in cell]
    return rows if any(found) and 2 * sum(found) >= len(found) else None


def _spelling(ours: set[str], known: set[str]) -> Callable[[str], str]:
    """Excel turns each 007 of a column into 7. Where both tables have zeros, they count."""
    are_lost = not all(any(re.fullmatch(r"0\d+", x) for x in ids) for ids in (ours, known))

    def loose(id_: str) -> str:
        return (id_.lstrip("0") or "0") if are_lost and id_.isdecimal() else id_.casefold()

    return loose if len({*map(loose, known)}) == len(known) else str


def _one_for_each_kind_of_row(matches: list[tuple[Key, _Rows]]) -> list[tuple[Key, _Rows]]:
    """Prices and stock by SKU are about the same things, and so are one place to refer to."""
    if not matches:
        return []
    first, *others = sorted(matches, key=lambda x: x[0].owner.called)

    def repeats_the_first(key: Key) -> bool:
        is_alike = key.title == first[0].title and not key.title.is_any_tables_id
        rows = is_alike and _matched(key.owner, key.owner.ids(key.at), first[0])
        return bool(rows and not _are_other_things(key, first[0], rows))

    return [first, *(match for match in others if not repeats_the_first(match[0]))]


def _may_be_amounts(source: Keyed, at: int, key: Key) -> bool:
    """A rating of 3 need not be row 3 of ratings.csv."""
    is_key_too = key.title.letters == source.titles[at].letters
    return not is_key_too and all(id_.isdecimal() for cell in source.ids(at) for id_ in cell)


def name_pairs(own: Keyed, key: Key, rows: _Rows) -> Iterator[tuple[TableRow, str, TableRow, str]]:
    """Where both tables name their rows: the two rows of each id, with their names."""
    by_number = {row.number: row for row in key.owner.table.rows}
    for at, there in zip(own.names[:1], key.owner.names, strict=False):
        for row in own.table.rows:
            for other in (by_number[x] for x in rows[row.number] if x is not None):
                if parts_of(row.cells[at]) and parts_of(other.cells[there]):
                    yield row, row.cells[at], other, other.cells[there]


def _are_other_things(own: Key, key: Key, rows: _Rows) -> bool:
    """Tents and bags may each be numbered from 1 under productID. Their names tell."""
    if own.title != key.title or not own.owner.may_be_key(own.at):
        return False
    agree = [a.casefold() == b.casefold() for _, a, _, b in name_pairs(own.owner, key, rows)]
    return own.rank == key.rank and 2 * sum(agree) < len(agree)


def _refuse_repeated_id(key: Key, source: Keyed) -> None:
    table, first = key.owner.table, dict[str, TableRow]()
    for row, ids in zip(table.rows, key.owner.ids(key.at), strict=True):
        for id_ in ids:
            if (earlier := first.setdefault(id_, row)).cells != row.cells:
                raise table.problem(
                    row,
                    f"the {table.headings[key.at]} {clipped(id_, 60)!r} is also that of "
                    f"{table.row_word} {earlier.number}, so {source.called} could mean either. "
                    "Give each row its own id.",
                )


def _all(keys: Sequence[Key]) -> str:
    return " and ".join(dict.fromkeys(key.owner.called for key in keys))
