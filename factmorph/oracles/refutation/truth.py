"""Whether the facts leave room for a statement to be true."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from difflib import SequenceMatcher
from itertools import combinations, product

from factmorph.oracles.refutation.amounts import Pack, in_units_of, is_close, pack_noun, read_pack
from factmorph.oracles.refutation.index import Attribute, FactIndex, Thing
from factmorph.oracles.refutation.statements import Statement
from factmorph.oracles.refutation.vocabulary import PLACES, Key, without
from factmorph.records.refutations import Cell
from factmorph.text.amounts import Amount, read_amount
from factmorph.text.dates import year_of
from factmorph.text.other_names import may_stand_for

_FLAGS = {"1": "yes", "0": "no", "yes": "yes", "no": "no"}
_MONTHS = Decimal(12)
_MOST_TERMS = 6
_RESPELT = 0.7
_ALIKE = 4
"""The first letters by which two words are one, misspelt or cut short."""


def refuting_cell(statement: Statement, index: FactIndex, numbers: Sequence[Amount]) -> Cell | None:
    """The likeliest cell, if the statement is false of every one that it may be about.

    `numbers` are those around it, from which the writer may have worked out its value.
    """
    cells = [(x, each) for x in statement.things for each in statement.attributes if each.values(x)]
    # Of a thing with an empty cell, anything may be true.
    if {thing for thing, _ in cells} != set(statement.things):
        return None
    others = [x for x in numbers if x is not statement.value.amount]
    for thing, attribute in cells:
        row = _Row(statement, thing, attribute, index, others)
        if any(map(row.allows, attribute.values(thing))):
            return None
    return None if _is_their_sum(statement, cells) else index.cell(*cells[0])


def _is_their_sum(statement: Statement, cells: Sequence[tuple[Thing, Attribute]]) -> bool:
    """As in "we have 56 in stock", after two products with 39 and 17."""
    said, values = statement.value.amount, (x for thing, of in cells for x in of.values(thing))
    amounts = [x.number for x in map(read_amount, values) if x][:_MOST_TERMS] if said else []
    groups = (x for size in range(2, len(amounts) + 1) for x in combinations(amounts, size))
    return any(said and said.number == sum(group) for group in groups)


def confirmed_by(statement: Statement, index: FactIndex) -> Iterator[tuple[Thing, Attribute]]:
    """The cells whose very value it gives. That of a pack is its measure."""
    said = statement.value.amount
    for thing, attribute in product(statement.things, statement.attributes):
        for value in attribute.values(thing):
            if said:
                trues = (
                    read_pack(value).measures if attribute.kind == "pack" else [read_amount(value)]
                )
                is_same = any(x and in_units_of(said, x) == x.number for x in trues)
                is_same = is_same and (attribute.kind != "pack" or bool(said.units))
            else:
                is_same = index.key(value) in map(index.key, statement.texts)
            if is_same:
                yield thing, attribute


class _Row:
    """A statement beside one thing's cells."""

    def __init__(
        self,
        statement: Statement,
        thing: Thing,
        attribute: Attribute,
        index: FactIndex,
        others: Sequence[Amount],
    ) -> None:
        self._statement, self._thing, self._attribute = statement, thing, attribute
        self._index, self._others = index, others
        self._counts = [x.number for x in others if not x.units and x.number > 1]

    def allows(self, value: str) -> bool:
        kind, texts, said = (
            self._attribute.kind,
            self._statement.texts,
            self._statement.value.amount,
        )
        if kind == "flag":
            return value not in _FLAGS or _FLAGS[value] in texts
        if kind == "date":
            return not year_of(value) or any(
                value.startswith(x) or x.startswith(value) for x in texts
            )
        if kind == "text":
            return any(self._is_same_name(text, value) for text in texts)
        if kind == "pack":
            return not said or self._may_be_in(said, read_pack(value))
        if not (true := read_amount(value)):
            return True
        if not said:
            return (true.number > 0) == (texts[0] == "some")
        if self._statement.bound:
            return self._is_within_bound(said, true)
        return is_close(said, true, is_hedged=self._is_hedged()) or self._is_worked_out(said, true)

    def _is_within_bound(self, said: Amount, true: Amount) -> bool:
        """A bound may be met by the pieces in the packs, or by the price of one."""
        statement, number = self._statement, in_units_of(said, true)
        if number is None or is_close(said, true, is_hedged=True):
            return True
        after = (x for x in statement.clause.mentions if x.start > statement.value.start)
        words = {pack_noun(x.word.stem) for x in after}
        packs = self._packs()
        counts = {n for x in packs if words & {"each", *x.nouns} for n in x.all_counts}
        readings = [
            true.number / n if self._attribute.is_price else true.number * n
            for n in {Decimal(1), *counts}
            if n
        ]
        return any((x - number) * statement.bound > 0 for x in readings)

    def _packs(self) -> list[Pack]:
        packs = (x for x in self._index.attributes if x.kind == "pack")
        return [read_pack(value) for each in packs for value in each.values(self._thing)]

    def _is_hedged(self) -> bool:
        mentions, value = self._statement.clause.mentions, self._statement.value
        at = mentions.index(value)
        is_tilde = any(sign in value.word.gap for sign in "~≈")
        is_or_so = " or so" in self._statement.clause.sentence.text[value.end : value.end + 16]
        near = mentions[max(at - 2, 0) : at + 2]
        return is_tilde or is_or_so or any(x.is_in("hedges") for x in near)

    def _is_worked_out(self, said: Amount, true: Amount) -> bool:
        attribute = self._attribute
        pieces = {count for pack in self._packs() for count in pack.all_counts}
        amounts = [
            (other, amount.number)
            for other in self._index.attributes
            if other.kind == "amount" and other is not attribute
            for amount in filter(None, map(read_amount, other.values(self._thing)))
        ]
        scale = attribute.is_price, attribute.dimensions
        siblings = [x for other, x in amounts if (other.is_price, other.dimensions) == scale]
        if attribute.is_price:
            # "Three boxes are $50" is no unit price, whatever the sum comes to.
            own = {1, *pieces, *(x for _, x in amounts)}
            counted = (x.amount for x in self._statement.clause.mentions if x.amount)
            if any(not x.units and x.number not in own and x is not said for x in counted):
                return True
            readings = [*siblings, *self._prices(said, true, pieces, [x for _, x in amounts])]
        else:
            readings = [*self._quantities(true, pieces, siblings)]
        is_hedged = self._is_hedged() and attribute.is_price
        return any(is_close(said, true._replace(number=x), is_hedged=is_hedged) for x in readings)

    def _prices(
        self, said: Amount, true: Amount, pieces: set[Decimal], amounts: list[Decimal]
    ) -> Iterator[Decimal]:
        """For one piece or one seat, for several, for another period, or with another price."""
        price, is_loose = true.number, self._statement.is_loose
        shares = (*pieces, *amounts * bool(said.per - {"unit"}))
        yield from (price / count for count in shares if count)
        if {"mo", "yr"} & (said.per ^ true.per):
            yield from (price * _MONTHS, price / _MONTHS)
        yield from (price * count for count in self._counts)
        if is_loose and price and said.number > price:
            yield price * round(said.number / price)
        for other in (x.number for x in self._others if x.is_price and is_loose):
            yield from (price + other, abs(price - other))

    def _quantities(
        self, true: Amount, pieces: set[Decimal], siblings: list[Decimal]
    ) -> Iterator[Decimal]:
        """Of several things, or in pieces. Where no cue is firm, also another cell's, or a sum."""
        yield from (true.number * x for x in (*pieces, *self._counts * true.has_known_unit))
        if self._statement.is_loose:
            yield from (*siblings, *pieces - {Decimal(1)})
        is_sum = self._statement.is_loose or self._statement.clause.has("sums")
        strange = (x for x in self._counts if x not in (*siblings, *pieces))  # Such as an order's.
        for term in (*siblings, *self._counts) if is_sum else strange:
            yield from (true.number + term, abs(true.number - term))

    def _may_be_in(self, said: Amount, pack: Pack) -> bool:
        statement = self._statement
        # "Two units are 48 bottles", but in "12 x 24" neither number multiplies the pack.
        times = {Decimal(1), *(x for x in self._counts if x not in pack.counts)}
        if said.units:
            measures = [x for x in pack.measures if in_units_of(said, x) is not None]
            totals = (
                x._replace(number=x.number * n) for x in measures for n in pack.all_counts | times
            )
            return not measures or any(
                is_close(said, x, is_hedged=self._is_hedged()) for x in totals
            )
        own = map(pack_noun, self._index.key(self._index.label(self._thing)))  # "Four scones".
        if not pack.counts or statement.noun not in ("", "pack", *pack.nouns, *own):
            return True
        return said.number in {1, *(count * n for count in pack.all_counts - {1} for n in times)}

    def _is_same_name(self, said: str, value: str) -> bool:
        """ "Blue" may be "navy blue", and an unknown name a misspelling of the true one."""
        ours, theirs = self._index.key(value), self._index.key(said)
        if theirs in map(self._index.key, may_stand_for(value)):
            return True
        if self._attribute.concept.place:
            return self._is_same_place(ours, theirs)
        if not self._statement.value.name:
            starts = {word[:_ALIKE] for word in without(ours, "legal_forms")}
            return any(word[:_ALIKE] in starts for word in theirs)
        if self._attribute.links_to is not None:
            return ours == theirs
        return not ours or set(theirs) <= set(ours) or set(ours) <= set(theirs)

    def _is_same_place(self, ours: Key, theirs: Key) -> bool:
        """Sevilla is Seville, and a region or an address may have the name of a city."""
        index = self._index
        cells = (value for each in index.attributes for value in each.values(self._thing))
        if set(ours) <= set(theirs) or any(set(theirs) <= set(index.key(x)) for x in cells):
            return True
        if self._attribute.concept.place == "countries":  # Austria is not Australia.
            return ours not in PLACES["countries"]
        return SequenceMatcher(None, "".join(ours), "".join(theirs)).ratio() > _RESPELT
