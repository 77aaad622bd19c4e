"""Whether an amount in a text may be that of a cell: as it is, rounded or converted."""

import re
from decimal import Decimal
from typing import NamedTuple

from factmorph.oracles.refutation.vocabulary import classes_of, stems_of
from factmorph.text.amounts import Amount
from factmorph.text.units import UNIT, units_spelt

_HEDGED = Decimal("0.15")
_CONVERTED = Decimal("0.03")
_IN_PACK = re.compile(rf"(\d+(?:\.\d+)?) ?({UNIT}|cc\b|k\b)?")
_SHORT_UNITS = {"cc": "ml", "k": "kg"}


class Pack(NamedTuple):
    """A description such as "24 - 12 oz bottles"."""

    counts: list[Decimal]
    measures: list[Amount]
    nouns: set[str]

    @property
    def all_counts(self) -> set[Decimal]:
        """With the number of pieces in all, and the one pack itself."""
        return {Decimal(1), *self.counts, *(a * b for a in self.counts for b in self.counts[1:])}


def read_pack(text: str) -> Pack:
    pack = Pack([], [], set(map(pack_noun, stems_of(text))))
    for number, unit in _IN_PACK.findall(text):
        if unit:
            pack.measures.append(Amount(Decimal(number), units_spelt(_SHORT_UNITS.get(unit, unit))))
        else:
            pack.counts.append(Decimal(number))
    return pack


def pack_noun(stem: str) -> str:
    """ "Sausgs." are sausages, and "pkgs." are packs."""
    return "pack" if "packages" in classes_of(stem, stem) else stem[:4]


def in_units_of(said: Amount, cell: Amount) -> Decimal | None:
    """The number that `said` is in the cell's unit. None if no conversion is certain."""
    if not (said.has_known_unit and cell.has_known_unit):
        return said.magnitude if said.is_price or not said.has_known_unit else None
    ours = cell.units[0]
    theirs = next((unit for unit in said.units if unit.dimension == ours.dimension), None)
    return said.number * theirs.size / ours.size if theirs else None


def is_close(said: Amount, true: Amount, *, is_hedged: bool) -> bool:
    """Whether `said` is `true`, or a rounding of it. So it is, too, if the two do not compare."""
    number = in_units_of(said, true)
    if number is None:
        return True
    scale = number / said.number if said.number else Decimal(1)
    gap, exponent = abs(number - true.number), int(said.number.as_tuple().exponent)
    digit = Decimal(1).scaleb(min(exponent, 0)) * scale
    place = Decimal(1).scaleb(int(said.number.normalize().as_tuple().exponent)) * scale
    # "$21" may be 21.35 cut short, "2 kg" is not 1.2 kg, and "40" is no rounding of 39 by itself.
    is_rounded = 2 * gap <= digit or (gap < digit and number < true.number)
    is_round = 2 * gap <= place and (is_hedged or abs(true.number) >= 1000)
    leeway = _HEDGED if is_hedged else _CONVERTED if scale != 1 else 0
    is_near = gap <= abs(true.number) * leeway
    return is_near or ((is_rounded or is_round) and (is_hedged or 4 * gap <= abs(true.number)))
