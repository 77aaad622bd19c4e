"""Which column of a question set holds what: as the user says, by its layout, or by its name."""

import re
import tomllib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib.resources import files
from itertools import product
from string import ascii_uppercase
from typing import Any

from factmorph.errors import InvalidInput
from factmorph.records.cases import Case
from factmorph.tables.rows import Header, Layout
from factmorph.terminal import clipped

DATA = tomllib.loads(files(__package__).joinpath("layouts.toml").read_text(encoding="utf-8"))
OPTION_COLUMNS = {f"option {letter}": letter for letter in ascii_uppercase[:10]}
# Its `events` are left out: in over half of the published cases they are not those asked about.
DROWZEE_TEMPORAL = Layout("questions", required=("question", "res", "query"))
KEY_FIELDS = ("answer", "assertions", "index", "scores")
"""Any of these gives a row its key."""
LOGGED_FIELDS = ("reply", "contexts")

_OURS_ALONE = ("passage", "columns")
"""Users' columns with these names mean something else."""
_FOUND_BY_NAME = (
    *(name for name in Case.model_fields if name not in (*_OURS_ALONE, "answer")),
    *OPTION_COLUMNS,
    *("false_premise", "contexts", "entityid", "chat"),
)
_NAMES = DATA["names"] | {
    column: (letter, f"choice {letter}") for column, letter in OPTION_COLUMNS.items()
}
_NEVER_SENT = ("question", "accepted", "rivals", "reply", *KEY_FIELDS)
_ONLY_NOTED = ("subject", "predicate", "object", "year")
_MOST_LISTED = 30


def plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


_KEY_NAMES = frozenset(map(plain, DATA["keys"]["alone"])) | {
    plain(first + second)
    for first, second in product(DATA["keys"]["first"], DATA["keys"]["second"])
}
DOUBTFUL_KEY_NAMES = frozenset(map(plain, DATA["keys"]["doubtful"]))
_HEADINGS = [("answer", _KEY_NAMES)] + [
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
    no_key: Sequence[str] = ()
    no_answer: str = ""
    names_option: str = ""
    published: bool = False

    def fits(self, names: Sequence[str]) -> bool:
        named = [name for name in names if plain(name) not in ("", "unnamed0")]  # pandas's index
        has_others = self.only and len(named) > len(self.has)
        return not has_others and all(_places(wanted, names) for wanted in self.has)


TOOLS = [Tool(**layout) for layout in DATA["layout"]]

_Place = tuple[int, tuple[str, ...]]
"""A column's position, and the path to a part of its value."""


class TwoColumns(InvalidInput):
    """Each of `names` could hold one field."""

    def __init__(self, source: str, column: str, names: Sequence[str]) -> None:
        self.source, self.column, self.names = source, column, names
        advice = "Rename one."
        if plain(names[0]) != plain(names[1]):
            advice = f"Say which with --column {column}=NAME."
        if column == "answer":
            advice += " If one holds a model's replies, --column reply=NAME judges them."
        super().__init__(
            f"{source}: both {names[0]!r} and {names[1]!r} could be the {column}. {advice}"
        )


@dataclass(frozen=True)
class Columns(Header):
    """Its rows have their cells by heading. `places` says which of them make each field."""

    tool: Tool = field(default_factory=Tool)
    places: Mapping[str, Sequence[_Place]] = field(default_factory=dict)
    others: Sequence[int] = ()
    """The columns that fill a placeholder."""

    def heading(self, column: str) -> str:
        return self.names[self.places[column][0][0]] if column in self.places else ""

    @cached_property
    def whole(self) -> dict[str, str]:
        """The fields that are one cell as it stands, with its name."""
        single = (
            (column, *places[0]) for column, places in self.places.items() if len(places) == 1
        )
        return {column: cell_name(self.names, at) for column, at, path in single if not path}

    @cached_property
    def pieced(self) -> dict[str, Sequence[_Place]]:
        """The others."""
        return {column: x for column, x in self.places.items() if column not in self.whole}

    @property
    def unsent(self) -> list[str]:
        """The columns that no model sees, though a question may make no sense without them."""
        fields = (found for column, found in self.places.items() if column not in _ONLY_NOTED)
        used = {*self.others, *(at for found in fields for at, _ in found)}
        unread = (name for at, name in enumerate(self.names) if at not in used)
        if "assertions" not in self.places:
            return [name for name in unread if plain(name) == "passage"]
        return [
            x for x in unread if x and not x.startswith("__") and x not in DATA["test_settings"]
        ]


@dataclass(frozen=True)
class Questions(Layout):
    holds: str = "questions"
    required: tuple[str, ...] = ("question", "answer")
    named: Mapping[str, str] = field(default_factory=dict)
    """The column that the user has named for a field. An empty name says that there is none."""
    placeholders: Collection[str] = ()

    def header(self, names: tuple[str, ...], where: str) -> Columns | None:
        tool, places = _tool_of(names), self._places(names)
        if self._missing(places):
            return None
        for column, found in places.items():
            own = _places(tool.columns.get(column, ""), names) if column not in self.named else ()
            if column == "answer" and column not in self.named and not is_generated(names):
                found = [*found, *_doubtful(names, places)]
            if len(found) > 1 and column != "chat" and not all(place in own for place in found):
                raise TwoColumns(where.rpartition(", ")[0], column, [names[at] for at, _ in found])
        secret = {at for column in _NEVER_SENT for at, _ in places.get(column, ())}
        wanted = set(map(plain, self.placeholders)) - _KEY_NAMES
        others = [at for at, name in enumerate(names) if at not in secret and plain(name) in wanted]
        read = {*others, *(at for found in places.values() for at, _ in found)}
        if "assertions" in places:  # Any column may stand in one, as {{name}}.
            read = {at for at, name in enumerate(names) if name}
        positions = {cell_name(names, at): at for at in sorted(read)}
        return Columns(self, where, names, positions, tool=tool, places=places, others=others)

    def rows_in(self, record: Any) -> Iterable[Any]:
        if not isinstance(record, dict):
            return [record]
        for tool in TOOLS:
            if tool.within and isinstance(record.get(tool.within[0]), list):
                return _unfolded(dict.fromkeys(tool.has) | record, tool.within)
        for wrapper in DATA["wrappers"]:
            if isinstance(record.get(wrapper), dict) and not self.question_in(record):
                return [{x: cell for x, cell in record.items() if x != wrapper} | record[wrapper]]
        return self._by_rows(record)

    def why_no_header(self, tried: Iterable[Sequence[Any]]) -> str:
        """Judging by the row that comes closest to one."""
        rows = [[str(cell).strip() for cell in cells if cell is not None] for cells in tried]
        names = max(
            rows,
            key=lambda x: (-len(self._missing(self._places(x))), sum(map(bool, x)) > 1),
            default=[],
        )
        places = self._places(names)
        missing, found = self._missing(places), f"The columns found are {listed(names)}."
        if unfound := [self.named[column] for column in missing if self.named.get(column)]:
            return f"there is no column {unfound[0]!r}. {found} Mend --column."
        if "reply" in places and "reply" not in self.named and missing == ["answer"]:
            held = names[places["reply"][0][0]]
            return (
                f"in the layout of {_tool_of(names).name}, {held!r} holds a model's replies, and "
                f"there is no key. {found} If it holds the keys, add --column answer={held}."
            )
        flags = " ".join(f"--column {column}=NAME" for column in missing)
        keyless = " To check the replies only against their contexts, add --keyless."
        return (
            f"there is no {' or '.join(missing)} column. {found} Add {flags}, or a first row with "
            f"columns named {' and '.join(self.required)}.{keyless * (missing == ['answer'])}"
        )

    def _missing(self, places: Mapping[str, object]) -> list[str]:
        has_key = any(column in places for column in KEY_FIELDS)
        return [x for x in self.required if not (has_key if x == "answer" else x in places)]

    def _places(self, names: Sequence[str]) -> dict[str, list[_Place]]:
        """The user's word comes first, then the tool's. A column holds one field."""
        named = self.named
        if is_generated(names):  # A project's names are meant for its other suites.
            named = {column: name for column, name in named.items() if column in LOGGED_FIELDS}
        places = {column: _named_places(name, names) for column, name in named.items()}
        if named.get("answer", "").startswith("__expected"):
            places["assertions"] = places.pop("answer")
        taken = {at for found in places.values() for at, path in found if not path}
        settled = {*named, *(KEY_FIELDS if named.keys() & set(KEY_FIELDS) else ())}
        if named.keys() & {"history", "reply"}:  # Nothing is sent for a logged reply.
            settled.add("chat")
        for column, found in _suggested(names):
            free = [place for place in found if place[0] not in taken]
            # A second column for the key is kept, to be refused.
            if column not in settled and (column == "answer" or not places.get(column)):
                places[column] = [*places.get(column, ()), *free]
                taken.update(at for at, path in free if not path)
        return {column: found for column, found in places.items() if found}

    def question_in(self, record: dict[str, Any]) -> Any:
        found = self._places(list(record)).get("question")
        return list(record.values())[found[0][0]] if found else None

    def _by_rows(self, record: dict[str, Any]) -> list[Any]:
        """The rows of a table that is given column by column, as pandas and Ragas's users do."""
        if not all(isinstance(x, list | dict) for x in record.values()):
            return [record]
        if {"columns", "data"} <= record.keys() <= {"columns", "data", "index"}:
            headings = list(map(str, record["columns"]))
            return [
                dict(zip(headings, x, strict=False)) if isinstance(x, list) else x
                for x in record["data"]
            ]
        columns = [x if isinstance(x, dict) else dict(enumerate(x)) for x in record.values()]
        named = dict(zip(record, columns, strict=True))
        asked = self.question_in(named)
        if not asked or any(column.keys() != asked.keys() for column in columns):
            return [record]
        if not all(str(at).isdecimal() and isinstance(x, str) for at, x in asked.items()):
            return [record]
        return [{name: column[at] for name, column in named.items()} for at in asked]


def is_generated(names: Collection[str]) -> bool:
    return "format" in names and "variant" in names


def cell_name(names: Sequence[str], at: int) -> str:
    """The heading, unless an earlier column has it too."""
    return names[at] if names.index(names[at]) == at else f"{names[at]} #{at + 1}"


def listed(names: Sequence[str]) -> str:
    shown = [repr(clipped(name, 40)) for name in names if name]
    more = f" and {len(shown) - _MOST_LISTED:,} more" if len(shown) > _MOST_LISTED else ""
    return ", ".join(shown[:_MOST_LISTED]) + more


def _tool_of(names: Sequence[str]) -> Tool:
    return next((x for x in TOOLS if not is_generated(names) and x.fits(names)), Tool())


def _suggested(names: Sequence[str]) -> Iterator[tuple[str, list[_Place]]]:
    """The columns that could hold each field, the likeliest first."""
    tool = _tool_of(names)
    for column, wanted in tool.columns.items():
        yield column, _places(wanted, names)
    if is_generated(names):
        yield from ((column, _places(column, names)) for column in _OURS_ALONE)
    keys = [plain(name) for name in names]
    for column, alike in _HEADINGS:
        # The options of a promptfoo test are settings.
        if not (column == "options" and "assert" in names):
            yield column, [(at, ()) for at, key in enumerate(keys) if key in alike]


def _doubtful(names: Sequence[str], places: Mapping[str, Sequence[_Place]]) -> list[_Place]:
    taken = {at for found in places.values() for at, _ in found}
    free = (at for at in range(len(names)) if at not in taken)
    return [(at, ()) for at in free if plain(names[at]) in DOUBTFUL_KEY_NAMES]


def _places(wanted: str, names: Sequence[str]) -> list[_Place]:
    """The columns that a name in layouts.toml stands for."""
    places = []
    for each in filter(None, wanted.split("|")):
        name, *path = each.split(".")
        # `expected` is a key, and `__expected` an assertion.
        marks = "__" if name.startswith("__") else ""
        pattern = re.compile(plain(name) + (r"\d*" if name.endswith("#") else ""))
        fitting = sorted(
            (len(key), key, at)
            for at, heading in enumerate(names)
            if heading.startswith(marks) and pattern.fullmatch(key := plain(heading))
        )
        places += [(at, tuple(path)) for *_, at in fitting]
    return places


def _named_places(wanted: str, names: Sequence[str]) -> list[_Place]:
    """A heading may hold dots itself, so the longest that fits is taken."""
    parts = wanted.split(".") if wanted else []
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
