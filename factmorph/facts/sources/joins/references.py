"""Which column of one table holds the ids of another's rows.

Headings decide, and cells only confirm: 1, 2 and 3 are ids in almost every table.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from factmorph.facts.sources.joins.keys import ASPECTS, SHARED_IDS, WARES, Keyed
from factmorph.facts.sources.sheets.cells import parts_of
from factmorph.facts.sources.sheets.grids import TableRow
from factmorph.terminal import clipped
from factmorph.text.words import folded, lower_words, word_set

SUPERIORS = {"reportsto": "manager", **{x: x for x in ("manager", "supervisor", "boss", "mentor")}}
_STAFF = word_set("employee staff person worker colleague")
_SORTS = word_set("type category status group level kind class item")
"""Every table can have its own of these: customer_types.csv says nothing of a product's type_id."""
_FOREIGN = word_set("external ext legacy old original source remote stripe shopify crm erp")
"""A legacy_product_id is a number in some other system."""
_LETTERED = re.compile(r"(?=.*\d)(?=.*[^\W\d_]).+")

Rows = dict[int, tuple[TableRow | None, ...]]
"""For each row's number, the rows that it refers to. None for an id that no row has."""


class Key(NamedTuple):
    owner: Keyed
    at: int

    @property
    def rank(self) -> tuple[bool, ...]:
        """Of the tables that have a column, the one whose rows it numbers ranks highest."""
        owner, at = self
        title = owner.titles[at]
        is_its_own = owner.is_own_id(at) and title.id_word not in SHARED_IDS
        is_exact = is_its_own and title.thing in ("", owner.noun)
        is_general = any(
            owner.titles[x].thing in ("", "title", owner.noun, *WARES) for x in owner.names
        )
        is_named = bool(owner.names), owner.seems_named
        return is_exact, is_its_own, is_general, owner.is_unique(at), *is_named


class Reference(NamedTuple):
    at: int
    name: str
    """What a question calls the row that is referred to, such as "supplier". May be empty."""
    key: Key
    rows: Rows
    echo: int | None
    """A column that repeats that row's name."""


class References:
    """Those of one table."""

    def __init__(self, source: Keyed, tables: Sequence[Keyed]) -> None:
        self.source, self._tables = source, tables
        self.found: list[Reference] = []
        self.unread: set[int] = set()
        """The columns that say nothing by themselves."""
        self.notes: list[str] = []
        for at, heading in enumerate(source.table.headings):
            if cause := self._follow(at):
                self.notes.append(f"{heading} is not joined: {cause}.")
        is_adrift = tables[1:] and not (self.found or source.names or source.seems_named)
        if is_adrift and source.titles[source.first].letters == "id":
            self.notes.append(
                "If its ids are another table's, say so in their heading, as product_id does."
            )

    def _follow(self, at: int) -> str:
        """Why a column that seems to refer to a table is not joined to it."""
        source, title = self.source, self.source.titles[at]
        name, keys = self._meant(at)
        if not keys:
            return "" if not self._tables[1:] or source.may_be_key(at) else self._why_adrift(at)
        if not any(ids := source.ids(at)):
            return ""
        matches = {key: rows for key in keys if (rows := _matched(source, ids, key))}
        if not matches:
            return f"few of its ids are in {_called(keys)}" if title.id_word else ""
        best = max(key.rank for key in matches)
        key, *rivals = (key for key in matches if key.rank == best)
        if rivals := [rival for rival in rivals if not _repeats(rival, key)]:
            self.unread.add(at)
            return f"its ids are in each of {_called([key, *rivals])}"
        # A rating of 3 need not be row 3 of ratings.csv.
        if not title.id_word and name not in SUPERIORS.values() and _are_numbers(ids):
            self.unread.add(at)
            return f"if its numbers are ids of {key.owner.called}, add 'ID' to its heading"
        reference = Reference(at, name, key, matches[key], self._echo(at, key, matches[key]))
        if self._numbers_other_things(reference):
            return f"its rows have other names than those of {key.owner.called}"
        _refuse_repeated_id(key, source)
        _refuse_two_names(source, reference)
        self.found.append(reference)
        # A code such as an email address is still worth asking.
        self.unread |= {
            x for x in (at if name or title.id_word else None, reference.echo) if x is not None
        }
        self.notes += _told(source, reference)
        return ""

    def _why_adrift(self, at: int) -> str:
        """For a column that looks like a link, though its heading names no table."""
        source, title = self.source, self.source.titles[at]
        if title.id_word == "id" or (title.about and title.id_word in ("ref", "fk")):
            return f"no file or sheet of ids has {' '.join(title.about)!r} as its name"
        ids = source.ids(at)
        # Small numbers are the ids of any table, so only a heading such as made_by tells.
        if at in source.names or (_are_numbers(ids) and title.about[-1:] != ("by",)):
            return ""
        keys = (Key(x, i) for x in self._tables if x is not source for i in x.own_ids)
        if not (found := [key for key in keys if _matched(source, ids, key)]):
            return ""
        owner, its = found[0]
        heading = " ".join([*owner.words, owner.titles[its].id_word])
        return f"if it holds the ids of {owner.called}, head it {heading!r}"

    def _meant(self, at: int) -> tuple[str, list[Key]]:
        """What the heading calls the rows that it may refer to, and the columns with their ids."""
        source, title = self.source, self.source.titles[at]
        letters = "".join(title.about)
        if superior := SUPERIORS.get(letters):
            staff = self._named(superior) or [
                x for noun in sorted(_STAFF) for x in self._named(noun)
            ]
            # A department's manager is no department.
            is_own = letters == "reportsto" or not title.id_word
            return superior, self._keys(staff or [source] * is_own, at)
        if letters == "parent" and title.id_word:
            return " ".join(["parent", *source.words]), self._keys([source], at)
        others = [x for x in self._tables if x is not source]
        keys = self._keys([x for x in self._named(letters) if x is not source], at)
        if letters or title.id_word in SHARED_IDS or self._has_telling_ids(at):
            columns = (
                Key(x, i)
                for x in others
                for i, y in enumerate(x.titles)
                if y.letters == title.letters
            )
            keys += (key for key in columns if key.owner.may_be_key(key.at))
        if source.may_be_key(at):
            # Of two equals, the second refers to the first.
            own, place = Key(source, at).rank, self._tables.index
            keys = [x for x in keys if (x.rank, place(source)) > (own, place(x.owner))]
        # The longest ending wins: a home_team_id is of teams.csv.
        for start in range(1, len(title.about) if title.id_word else 0):
            word = title.about[start - 1]
            if keys or word in _FOREIGN or self._named(word) or source.is_own_id(at):
                break
            keys = self._keys(self._named("".join(title.about[start:])), at)
        is_a_code = not title.id_word and not self._named(letters)
        return "" if is_a_code else " ".join(title.about), keys

    def _named(self, noun: str) -> list[Keyed]:
        """The tables whose rows go by the noun. Those of shop_products.csv are products."""
        tables = self._tables if noun else []
        return (
            [x for x in tables if x.noun == noun]
            or [x for x in tables if x.noun == self.source.noun + noun]
            or [
                x
                for x in tables
                if x.words[-1:] == [noun]
                and (noun not in _SORTS or x.words[:-1] == self.source.words[:-1])
            ]
        )

    def _keys(self, tables: Sequence[Keyed], at: int) -> list[Key]:
        """A supplier_code is looked for among the codes, and never among the ids."""
        ours = self.source.titles[at]
        id_word = ours.id_word
        return [
            Key(table, i)
            for table in tables
            for i, title in enumerate(table.titles)
            if table.is_own_id(i) or (table.may_be_key(i) and not title.id_word)
            if id_word in ("", "fk", "ref", title.id_word) or title.id_word in ("", "pk")
            # Beside a supplier_id, the id only counts the rows.
            if title == ours or table is self.source or not (id_word and ours in table.titles)
        ]

    def _has_telling_ids(self, at: int) -> bool:
        """Any table may have an id 7 or A7, but only one has a P-007."""
        source = self.source
        ids = (x for cell in source.ids(at) for x in cell)
        shortest = 2 if ASPECTS.intersection(source.words[-1:]) else 5
        is_id = bool(source.titles[at].id_word)
        return is_id and all(len(x) >= shortest and _LETTERED.match(x) for x in ids)

    def _echo(self, at: int, key: Key, rows: Rows) -> int | None:
        source = self.source
        things = {source.titles[at].thing or key.owner.noun} - {""}
        for i, title in enumerate(source.titles):
            if i != at and not title.id_word and title.thing in things:
                return i
        if source.names and (source.may_be_key(at) or at == source.first):
            agree = [same for *_, same in _name_pairs(source, source.names[0], key.owner, rows)]
            return source.names[0] if 2 * sum(agree) >= len(agree) > 0 else None
        return None

    def _numbers_other_things(self, reference: Reference) -> bool:
        """Tents and bags may each be numbered from 1 under productID. Their names tell."""
        source, (at, _, key, rows, echo) = self.source, reference
        own_ids = {*source.own_ids} - {at}
        if (
            not source.may_be_key(at)
            or not key.owner.names
            or (own_ids and source.titles[at].about)
        ):
            return False
        if echo is None:
            return bool(source.names) and (
                source.titles[at].id_word not in SHARED_IDS or not own_ids
            )
        return not any(same for *_, same in _name_pairs(source, echo, key.owner, rows))


def _matched(source: Keyed, ids: list[list[str]], key: Key) -> Rows | None:
    """None unless half of the rows' ids are found."""
    theirs = key.owner.ids(key.at)
    spelt = _spelling(*({id_ for cell in column for id_ in cell} for column in (ids, theirs)))
    by_id = {
        spelt(x): row for row, cell in zip(key.owner.table.rows, theirs, strict=True) for x in cell
    }
    # Databases write 0 for "none".
    rows = {
        row.number: tuple(by_id.get(spelt(x)) for x in cell if x != "0" or "0" in by_id)
        for row, cell in zip(source.table.rows, ids, strict=True)
    }
    found = [row is not None for cell in rows.values() for row in cell]
    return rows if 2 * sum(found) >= len(found) > 0 else None


def _spelling(ours: set[str], known: set[str]) -> Callable[[str], str]:
    """007 is 7 only where one column is padded throughout, and Excel took the other's zeros."""
    padded = [ids for ids in (ours, known) if any(re.fullmatch(r"0\d+", x) for x in ids)]
    are_lost = len(padded) == 1 and len({*map(len, padded[0])}) == 1

    def loose(id_: str) -> str:
        return (id_.lstrip("0") or "0") if are_lost and id_.isdecimal() else id_.casefold()

    return loose if len({*map(loose, known)}) == len(known) else str


def _are_numbers(ids: list[list[str]]) -> bool:
    return all(id_.isdecimal() for cell in ids for id_ in cell)


def _repeats(key: Key, first: Key) -> bool:
    """Prices and stock by SKU are about the same things, and so are one place to refer to."""
    source, title = key.owner, key.owner.titles[key.at]
    is_alike = title == first.owner.titles[first.at] and title.letters != "id"
    if not (rows := is_alike and _matched(source, source.ids(key.at), first)):
        return False
    pairs = (x for at in source.names[:1] for x in _name_pairs(source, at, first.owner, rows))
    return all(same for *_, same in pairs)


def _name_pairs(
    source: Keyed, at: int, owner: Keyed, rows: Rows
) -> Iterator[tuple[TableRow, TableRow, bool]]:
    """Each row with the one that it refers to, and whether that has the name in column `at`."""
    for row in source.table.rows:
        words = {*lower_words(folded(" ".join(parts_of(row.cells[at]))))}
        for other in filter(None, rows[row.number] if words and not rows[row.number][1:] else ()):
            theirs = {*lower_words(folded(_names_in(other, owner)))}
            yield row, other, words <= theirs or theirs <= words


def _names_in(row: TableRow, owner: Keyed) -> str:
    return " ".join([row.cells[at] for at in owner.names] or row.cells)


def _refuse_two_names(source: Keyed, reference: Reference) -> None:
    table, (at, _, (owner, _), rows, echo) = source.table, reference
    if echo is None:
        return
    for row, other, is_same in _name_pairs(source, echo, owner, rows):
        if not is_same:
            raise table.problem(
                row,
                f"the {table.headings[at]} {clipped(row.cells[at], 40)!r} is that of "
                f"{clipped(row.cells[echo], 60)!r} here, and of "
                f"{clipped(_names_in(other, owner), 60)!r} in {owner.called}, "
                f"{owner.table.row_word} {other.number}. Correct one of them.",
            )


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


def _told(source: Keyed, reference: Reference) -> Iterator[str]:
    table, (owner, at) = source.table, reference.key
    heading = table.headings[reference.at]
    yield f"{heading} is joined to the {owner.table.headings[at]} of {owner.called}."
    if lost := [row for row in table.rows if None in reference.rows[row.number]]:
        more = f", nor for {len(lost) - 1:,} more" if lost[1:] else ""
        yield (
            f"{owner.called} has no row for the {heading} "
            f"{clipped(lost[0].cells[reference.at], 40)!r} of {table.row_word} {lost[0].number}"
            f"{more}, so nothing is asked through it."
        )


def _called(keys: Sequence[Key]) -> str:
    return " and ".join(dict.fromkeys(key.owner.called for key in keys))
