"""Choosing the columns that name a table's rows, and those that tell namesakes apart."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations

from factmorph.errors import InvalidInput
from factmorph.facts.catalogue import spelling
from factmorph.facts.catalogue.lexicon import COMPETITORS, SIDES
from factmorph.facts.sources.sheets.cells import is_value, parts_of
from factmorph.facts.sources.sheets.grids import Table
from factmorph.facts.sources.sheets.line_breaks import as_name
from factmorph.facts.sources.sheets.sheet_words import says
from factmorph.facts.sources.wide import vocabulary
from factmorph.facts.sources.wide.chosen_columns import listed
from factmorph.facts.sources.wide.column_roles import ID, PROSE, ROW_NUMBER, UNNAMED, key_of
from factmorph.facts.sources.wide.ticks import is_mark
from factmorph.facts.sources.wide.vague_columns import are_measures, is_a_known_noun

_SAMPLE = 200
_MOST_QUALIFIERS = 3
_CANDIDATES = 6
_LONGEST_QUALIFIER = 60
_WORDLESS = re.compile(r"[\W\d_]*(?:st|nd|rd|th)?\W*")
_NO_NAME = re.compile(r"[-–—?]+|#?N/A|n/a|NULL|NaN|nan")
_PLAIN_NOUN = re.compile(r"[^\W\d]\S*(?: \S+){0,2}")
_FOOTNOTE = re.compile(
    r"(?<=\S) ?(?:\[(?:\d{1,3}|[a-z]|(?:note|nb) \d+)\]|[†‡]|(?<=[a-z]{3})\*+$)"
    r'|(?<=[a-z]") [A-Z]$'
)


class NamingColumns:
    def __init__(self, table: Table, roles: Sequence[str]) -> None:
        self._table, self._roles = table, roles
        self._keys = list(map(key_of, table.headings))
        # A title can be long, and the corner of a table is often empty.
        self._usable = [
            at
            for at, role in enumerate(roles)
            if not role or (role == PROSE and self._is_a_name(at)) or (role == UNNAMED and not at)
        ]
        self._texts = list(filter(self._is_text, self._usable))

    def naming(self) -> list[int]:
        given, family = (self._headed(x) for x in (vocabulary.GIVEN_NAMES, vocabulary.FAMILY_NAMES))
        if given and family and not self._headed(vocabulary.NAMES):
            return [given[0], family[0]]
        home, away = (self._headed(x) for x in (vocabulary.HOME_SIDES, vocabulary.AWAY_SIDES))
        if home and away and {home[0], away[0]} <= {*self._texts[:3]}:
            return [home[0], away[0]]
        candidates = [at for at in dict.fromkeys(self._candidates()) if not self._is_a_measure(at)]
        whole = (at for at in candidates if self._is_filled(at) or self.options([at]))
        if (first := next(whole, next(iter(candidates), None))) is None:
            raise InvalidInput(
                f"{self._table.source}: no column seems to name the rows. Add one, or choose with "
                f"--name-column from {listed(self._table.headings)}."
            )
        return self._with_its_parts(first)

    def options(self, naming: Sequence[int]) -> list[int]:
        """The columns that tell variants apart, such as sizes."""
        return [at for at in self._headed(vocabulary.OPTIONS) if at not in naming]

    def telling_apart(self, table: Table, rows: list[int], naming: Sequence[int]) -> list[int]:
        """The fewest columns in which these rows differ. A price or a weight is no name."""
        distinct = list({table.rows[row].cells: None for row in rows})

        def tells(columns: Sequence[int]) -> bool:
            found = {tuple(spelling(tidy_name(cells[at])) for at in columns) for cells in distinct}
            return len(found) == len(distinct)

        def varies(at: int) -> bool:
            return len({cells[at] for cells in distinct}) > 1

        if (options := list(filter(varies, self.options(naming)))) and tells(options):
            blanks = sum(not any(parts_of(cells[at]) for at in options) for cells in distinct)
            if not blanks or not any(parts_of(distinct[0][at]) for at in options):
                return next(([at] for at in options if tells([at])), options)
        times = [
            x for x in self._usable if self._is_a_time(x) or self._keys[x] in vocabulary.STAGES
        ]
        events = self._headed(vocabulary.EVENTS)
        # What stands under 2004, or under "driver of the year", says nothing of which row is meant.
        texts = [at for at in self._texts if _PLAIN_NOUN.fullmatch(self._keys[at])]
        if self._keys[naming[0]] in vocabulary.OF_RESULTS:
            texts = [at for at in texts if is_a_known_noun(self._keys[at])]
        fit = [
            at
            for at in dict.fromkeys([*times, *events, *sorted(texts, key=self._is_a_group)])
            if at not in naming
            and varies(at)
            and all(_can_qualify(cells[at]) for cells in distinct)
        ][:_CANDIDATES]
        sets = (x for size in range(1, _MOST_QUALIFIERS) for x in combinations(fit, size))
        return next((list(some) for some in sets if tells(some)), [])

    def _candidates(self) -> Iterator[int]:
        """The columns that could name the rows, the likeliest first."""
        keys = self._keys
        texts = [at for at in self._texts if not keys[at].endswith(" by")]
        leading = [
            at
            for at in self._usable
            if not self._is_a_group(at) and (at in texts or keys[at] not in vocabulary.RANKS)
        ]
        names = [at for at in texts if keys[at] in vocabulary.NAMES]
        titled = [at for at in texts if self._is_a_name(at)]
        things = [at for at in texts if keys[at].rpartition(" ")[2] in vocabulary.THINGS]
        lead = leading[0] if leading else -1
        is_time = lead >= 0 and self._is_a_time(lead)
        if lead in texts and not is_time:
            yield from self._better_than(lead, titled)
            is_named = lead in titled or lead in things
            if is_named and (self._is_unique(lead) or not any(map(self._is_unique, names))):
                yield lead
            yield from names
            if self._is_unique(lead):
                yield lead
            yield from (at for at in (*titled, *things) if self._is_nearly_unique(at))
            if not any(role == ID for role in self._roles[:lead]) or self.options([lead]):
                yield lead
        yield from (*names, *filter(self._is_nearly_unique, titled))
        yield from (
            at for at in texts if keys[at] in vocabulary.WORKS and self._is_nearly_unique(at)
        )
        if is_time:
            if keys[lead] == "date" and not any(key.startswith("opponent") for key in keys):
                contests = (at for at in texts if keys[at] in vocabulary.CONTESTS)
                yield from (at for at in contests if at == lead + 1 and self._is_unique(at))
            unique = [x for x in leading[:3] if self._is_a_time(x) and self._is_unique(x)]
            if lead not in unique and keys[lead] not in vocabulary.TIMES:
                yield from filter(self._is_unique, things)
            yield from (*unique, lead)
        yield from filter(self._is_nearly_unique, things)
        ids = [at for at, role in enumerate(self._roles) if role == ID and self._is_unique(at)]
        first = next((at for at, role in enumerate(self._roles) if role != ROW_NUMBER), 0)
        if first in ids or (first in leading and self._is_a_code(first)):
            yield first
        yield from (
            at for at in texts[:2] if self._is_unique(at) and not self.options([]).count(at)
        )
        yield from (*ids, *titled, *things, *texts[:1])

    def _better_than(self, lead: int, titled: list[int]) -> Iterator[int]:
        """A name beside a code, a supplier beside its city, or a person beside their team."""
        last = self._keys[lead].rpartition(" ")[2]
        if self._keys[lead] in vocabulary.CREATORS or self._is_a_measure(lead):
            kinds = vocabulary.WORKS if last in vocabulary.CREATORS else vocabulary.THINGS - SIDES
            things = [at for at in self._texts if kinds.intersection(self._keys[at].split("/"))]
            yield from filter(self._is_nearly_unique, things)
        if self._keys[lead] in vocabulary.DETAILS and not titled:
            yield from (
                at for at in self._texts[:1] if self._is_a_group(at) and self._is_unique(at)
            )
        if last in vocabulary.NUMBER_WORDS:
            things = self._headed(vocabulary.THINGS - vocabulary.DETAILS - SIDES)
            yield from filter(self._is_unique, [*titled, *{lead + 1}.intersection(things)])
        if last in SIDES or (self._headed(vocabulary.PERSONAL) and lead not in titled):
            people = self._headed(COMPETITORS)
            yield from (x for x in people if self._share_of_names(x) > self._share_of_names(lead))
            yield from filter(self._is_unique, people)

    def _with_its_parts(self, at: int) -> list[int]:
        """A model goes with its make, a plan with its tier, and a competition with its year."""
        key, is_shared = self._keys[at], not self._is_unique(at)
        makers = [x for x in self._headed(vocabulary.MAKERS) if self._is_filled(x)]
        if key == "model" and makers and makers[0] < at:
            return [makers[0], at]
        contests = [x for x in self._usable if is_a_contest(self._table, x) and self._is_filled(x)]
        if key == "year" and contests[:1] == [at + 1]:
            return [at, contests[0]]
        years = [x for x in self._headed(frozenset({"year"})) if x < at or self._is_filled(x)]
        if at in contests and years:
            return [years[0], at]
        tiers = [x for x in self._headed(vocabulary.TIERS) if x != at and x in self._texts]
        if is_shared and tiers and self._is_filled(at) and not self._is_a_time(at):
            return [at, tiers[0]]
        return [at]

    def _headed(self, keys: frozenset[str]) -> list[int]:
        return [at for at in self._usable if self._keys[at] in keys]

    def _is_a_name(self, at: int) -> bool:
        words = self._keys[at].split() or [""]
        is_other = words[0] in ("contact", "job", "user", "file", "first", "last", "nick", "native")
        return not is_other and ("name" in words or words[-1] in ("name", "title"))

    def _is_a_group(self, at: int) -> bool:
        return self._keys[at] in vocabulary.GROUPS

    def _is_a_time(self, at: int) -> bool:
        key = self._keys[at]
        is_dated = key.removesuffix("s") in vocabulary.TIMES or "date" in key.split()
        return is_dated or (stage_of(key) in vocabulary.STAGES and at not in self._texts)

    def _is_a_measure(self, at: int) -> bool:
        """A speed names nothing. In a price list, a size or a quantity does."""
        is_priced = any(says(key, "prices") for key in self._keys)
        is_headed = self._keys[at] in vocabulary.FIGURES - vocabulary.OPTIONS - vocabulary.TIMES
        return is_headed and not is_priced and are_measures(self._cells(at))

    def _is_a_code(self, at: int) -> bool:
        """A number can name a room or a bus route."""
        is_measure = self._keys[at] in vocabulary.ATTRIBUTES | vocabulary.COUNTS
        return self._is_unique(at) and not is_measure and not all(map(is_value, self._cells(at)))

    def _is_text(self, at: int) -> bool:
        cells = [cell for cell in self._cells(at) if parts_of(cell)]
        is_wordy = sum(not (_WORDLESS.fullmatch(x) or is_value(x)) for x in cells)
        return 2 * is_wordy > len(cells) and not all(map(is_mark, cells))

    def _cells(self, at: int) -> list[str]:
        return [row.cells[at] for row in self._table.rows[:_SAMPLE]]

    def _is_filled(self, at: int) -> bool:
        return all(map(tidy_name, self._table.column(at)))

    def _is_unique(self, at: int) -> bool:
        return self._share_of_names(at) == 1

    def _is_nearly_unique(self, at: int) -> bool:
        return self._share_of_names(at) > 0.7 or bool(self.options([at]))

    def _share_of_names(self, at: int) -> float:
        rows = {row.cells for row in self._table.rows}
        return len({spelling(cells[at]) for cells in rows} - {""}) / len(rows)


def is_a_contest(table: Table, at: int) -> bool:
    """Beside a category, an "award" is the ceremony and not the prize."""
    key = key_of(table.headings[at])
    return key in vocabulary.CONTESTS or (
        key == "award" and "category" in map(key_of, table.headings)
    )


def stage_of(key: str) -> str:
    """The "episode" of "episode no"."""
    return re.sub(r" (?:no|number|#)$", "", key)


def tidy_name(cell: str) -> str:
    return "" if _NO_NAME.fullmatch(cell) else _FOOTNOTE.sub("", " ".join(as_name(cell).split()))


def _can_qualify(cell: str) -> bool:
    return bool(parts_of(cell)) and len(cell) <= _LONGEST_QUALIFIER
