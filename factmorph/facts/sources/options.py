"""What every source needs to know in order to read."""

from dataclasses import dataclass, field
from functools import cached_property

from factmorph.errors import InvalidInput
from factmorph.facts.catalogue import Catalogue, load_catalogue
from factmorph.text.dates import DateOrder


@dataclass(frozen=True)
class ReadOptions:
    catalogue: Catalogue = field(default_factory=load_catalogue)
    catalogue_only: bool = False
    """Leave out the relations that no rule reads."""
    sheet: tuple[str, ...] = field(default=(), kw_only=True)
    """Of a workbook, the sheets to read. By default, all that are visible."""
    encoding: str = "utf-8"
    date_order: DateOrder | None = None
    wide: bool = False
    """A table that is no fact table has a row for each thing, and a column for each attribute."""
    name_column: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    """Of a wide table, the headings that name its rows, and those to ask. By default, guessed."""

    def __post_init__(self) -> None:
        if self.date_order not in (None, "dmy", "mdy"):
            raise InvalidInput(f"--date-order is dmy or mdy, not {self.date_order!r}.")

    def keeps(self, wikidata_property: str) -> bool:
        return not self.catalogue_only or wikidata_property in self.catalogue.properties

    @cached_property
    def date_relations(self) -> frozenset[str]:
        # "Dissolved" has no entry: the rules ask only whether an entity has one.
        return self._with_value("year") | self._with_value("date") | {"P576"}

    @cached_property
    def text_relations(self) -> frozenset[str]:
        """Wikidata's strings and numbers are mostly identifiers, so only these are read."""
        return self._with_value("text")

    def _with_value(self, value: str) -> frozenset[str]:
        relations = self.catalogue.relations
        return frozenset(id_ for id_, relation in relations.items() if relation.value == value)
