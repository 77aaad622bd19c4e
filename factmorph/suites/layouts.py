"""Which column of a question set holds what: as the user says, by its layout, or by its name."""

import logging
import re
import tomllib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from string import ascii_uppercase
from typing import Any

from factmorph.errors import InvalidInput
from factmorph.records.cases import Case
from factmorph.tables.rows import Header, Layout
from factmorph.terminal import clipped, printable

DATA = tomllib.loads(files(__package__).joinpath("layouts.toml").read_text(encoding="utf-8"))
OPTION_COLUMNS = {f"option {letter}": letter for letter in ascii_uppercase[:10]}
# Its `events` are left out: in over half of the published cases they are not those asked about.
DROWZEE_TEMPORAL = Layout("questions", required=("question", "res", "query"))

_OURS_ALONE = ("passage", "columns")
"""Users' columns with these names mean something else."""
_FOUND_BY_NAME = (
    *(name for name in Case.model_fields if name not in _OURS_ALONE),
    *OPTION_COLUMNS,
    *("false_premise", "contexts", "entityid"),
)
_NAMES = DATA["names"] | {
    column: (letter, f"choice {letter}") for column, letter in OPTION_COLUMNS.items()
}
_NEVER_SENT = ("question", "answer", "accepted", "rivals", "assertions", "index", "reply")
_KEYS = ("answer", "assertions", "index")
_MOST_LISTED = 30

_log = logging.getLogger(__name__)


def plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


_HEADINGS = [
    (column, frozenset(map(plain, group)))
    for column in _FOUND_BY_NAME
    for group in ([column], _NAMES.get(column, ()), DATA["rarer_names"].get(column, ()))
    if group
]


@dataclass(frozen=True)
class Tool:
    """A `[[layout]]` of layouts.toml, which says what the fields mean."""

    name: str = ""
    has: Sequence[str] = ()
    only: bool = False
    columns: Mapping[str, str] = field(default_factory=dict)
    separator: str = "|"
    within: Sequence[str] = ()
    spread: str = ""
    no_answer: str = ""
    from_zero: bool = False

    def fits(self, names: Sequence[str]) -> bool:
        found = [_places(wanted, names) for wanted in self.has]
        has_others = self.only and sum(map(bool, map(plain, names))) > len(found)
        return all(found) and not has_others


_TOOLS = [Tool(**layout) for layout in DATA["layout"]]

_Place = tuple[int, tuple[str, ...]]
"""A column's position, and the path to a part of its value."""


@dataclass(frozen=True)
class Columns(Header):
    """Its rows have their cells by heading. `places` says which of them make each field."""

    tool: Tool = field(default_factory=Tool)
    places: Mapping[str, Sequence[_Place]] = field(default_factory=dict)
    others: Sequence[int] = ()
    """The columns that may fill a placeholder."""


@dataclass(frozen=True)
class Questions(Layout):
    holds: str = "questions"
    required: tuple[str, ...] = ("question", "answer")
    named: Mapping[str, str] = field(default_factory=dict)
    """The column that the user has named for a field."""
    placeholders: Collection[str] = ()
    _said: set[str] = field(default_factory=set)

    def header(self, names: tuple[str, ...], where: str) -> Columns | None:
        tool = next((each for each in _TOOLS if each.fits(names)), Tool())
        places = self._places(names, tool)
        if self._missing(places):
            return None
        source = where.rpartition(", ")[0]
        for column, found in places.items():
            is_a_series = "#" in tool.columns.get(column, "") and column not in self.named
            if len(found) > 1 and not (is_a_series and self._are_the_tools(found, tool, names)):
                raise _either(source, column, [names[at] for at, _ in found])
        self._tell_of_replies(source, tool, places, names)
        secret = {at for column in _NEVER_SENT for at, _ in places.get(column, ())}
        secret |= {at for at, _ in _places("|".join(("answer", *_NAMES["answer"])), names)}
        wanted = set(map(plain, self.placeholders))
        others = [
            at
            for at, name in enumerate(names)
            if at not in secret and (plain(name) in wanted or "assertions" in places)
        ]
        read = {*others, *(at for found in places.values() for at, _ in found)}
        positions = {cell_name(names, at): at for at in sorted(read)}
        return Columns(self, where, names, positions, tool=tool, places=places, others=others)

    def rows_in(self, record: Any) -> Iterable[Any]:
        for tool in _TOOLS if isinstance(record, dict) else ():
            if tool.within and isinstance(record.get(tool.within[0]), list):
                return _unfolded(record, tool.within)
            if tool.spread and isinstance(inner := record.get(tool.spread), dict):
                return [{name: x for name, x in record.items() if name != tool.spread} | inner]
        return [record]

    def why_no_header(self, tried: Iterable[Sequence[Any]]) -> str:
        """Judging by the row that comes closest to one."""

        def fields_of(names: Sequence[str]) -> dict[str, list[_Place]]:
            return self._places(names, next((x for x in _TOOLS if x.fits(names)), Tool()))

        rows = [[str(cell).strip() for cell in cells if cell is not None] for cells in tried]
        names = max(rows, key=lambda x: (-len(self._missing(fields_of(x))), len(x) > 1), default=[])
        missing = self._missing(fields_of(names))
        found = f"The columns found are {listed(names)}."
        if unfound := [self.named[column] for column in missing if column in self.named]:
            return f"there is no column {unfound[0]!r}. {found} Mend --column."
        if "reply" not in self.named and (replies := fields_of(names).get("reply")):
            found += f" In Ragas's layout, {names[replies[0][0]]!r} holds replies."
        flags = " ".join(f"--column {column}=NAME" for column in missing)
        return (
            f"there is no {' or '.join(missing)} column. {found} Add {flags}, or a first row with "
            f"columns named {' and '.join(self.required)}."
        )

    def _missing(self, places: Mapping[str, object]) -> list[str]:
        has_key = any(column in places for column in _KEYS)
        needed = dict.fromkeys((*self.required, *(x for x in self.named if x == "answer")))
        return [x for x in needed if not (has_key if x == "answer" else x in places)]

    def _places(self, names: Sequence[str], tool: Tool) -> dict[str, list[_Place]]:
        """The user's word comes first, then the tool's. A column holds one field."""
        places = {column: _named_places(name, names) for column, name in self.named.items()}
        if "answer" in places and self.named["answer"].startswith("__expected"):
            places["assertions"] = places.pop("answer")
        taken = {at for found in places.values() for at, path in found if not path}
        settled = {*self.named, *(_KEYS if self.named.keys() & set(_KEYS) else ())}
        for column, found in _suggested(names, tool):
            free = [place for place in found if place[0] not in taken]
            # A second column for the key is kept, to be refused.
            if column not in settled and (column == "answer" or not places.get(column)):
                places[column] = [*places.get(column, ()), *free]
                taken.update(at for at, path in free if not path)
        return {column: found for column, found in places.items() if found}

    @staticmethod
    def _are_the_tools(found: Sequence[_Place], tool: Tool, names: Sequence[str]) -> bool:
        own = _places("|".join(tool.columns.values()), names)
        return all(place in own for place in found)

    def _tell_of_replies(
        self, source: str, tool: Tool, places: Mapping[str, Sequence[_Place]], names: Sequence[str]
    ) -> None:
        if "reply" in places and "reply" not in self.named and source not in self._said:
            self._said.add(source)
            key = "".join(f"the key is {names[at]!r}, and " for at, _ in places.get("answer", ()))
            held = names[places["reply"][0][0]]
            note = f"{source} has the layout of {tool.name}: {key}{held!r} holds old replies."
            _log.warning("%s", printable(note))


def cell_name(names: Sequence[str], at: int) -> str:
    """The heading, unless an earlier column has it too."""
    return names[at] if names.index(names[at]) == at else f"{names[at]} #{at + 1}"


def listed(names: Sequence[str]) -> str:
    shown = [repr(clipped(name, 40)) for name in names if name]
    more = f" and {len(shown) - _MOST_LISTED:,} more" if len(shown) > _MOST_LISTED else ""
    return ", ".join(shown[:_MOST_LISTED]) + more


def _either(source: str, column: str, names: Sequence[str]) -> InvalidInput:
    rivals = " and ".join(map(repr, names[:2]))
    advice = "Rename one."
    if plain(names[0]) != plain(names[1]):
        advice = f"Say which with --column {column}=NAME."
    if column == "answer":
        advice += " If one holds a model's replies, --column reply=NAME judges them."
    return InvalidInput(f"{source}: both {rivals} could be the {column}. {advice}")


def _suggested(names: Sequence[str], tool: Tool) -> Iterator[tuple[str, list[_Place]]]:
    """The columns that could hold each field, the likeliest first."""
    for column, wanted in tool.columns.items():
        yield column, _places(wanted, names)
    if "format" in names and "variant" in names:
        yield from ((column, _places(column, names)) for column in _OURS_ALONE)
    keys = [plain(name) for name in names]
    for column, alike in _HEADINGS:
        if not (column == "options" and tool.spread):  # Those of a promptfoo test are settings.
            yield column, [(at, ()) for at, key in enumerate(keys) if key in alike]


def _places(wanted: str, names: Sequence[str]) -> list[_Place]:
    """The columns that a name in layouts.toml stands for."""
    places = []
    for each in wanted.split("|"):
        name, *path = each.split(".")
        # `expected` is a key, and `__expected` an assertion.
        marks = "__" if name.startswith("__") else ""
        pattern = re.compile(plain(name) + (r"\d*" if name.endswith("#") else ""))
        places += [
            (at, tuple(path))
            for at, heading in enumerate(names)
            if heading.startswith(marks) and pattern.fullmatch(plain(heading))
        ]
    return places


def _named_places(wanted: str, names: Sequence[str]) -> list[_Place]:
    """A heading may hold dots itself, so the longest that fits is taken."""
    parts = wanted.split(".")
    for length in range(len(parts), 0, -1):
        name, path = ".".join(parts[:length]), tuple(parts[length:])
        exact = [at for at, heading in enumerate(names) if heading == name]
        alike = [at for at, heading in enumerate(names) if plain(heading) == plain(name) != ""]
        if found := exact or alike:
            return [(at, path) for at in found]
    return []


def _unfolded(record: Any, lists: Sequence[str]) -> Iterator[Any]:
    if not (lists and isinstance(record, dict) and isinstance(record.get(lists[0]), list)):
        yield record
        return
    own = {name: value for name, value in record.items() if name != lists[0]}
    for item in record[lists[0]]:
        for inner in _unfolded(item, lists[1:]):
            yield own | inner if isinstance(inner, dict) else inner
