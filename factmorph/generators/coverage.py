"""Asking every cell of a user's table before anything else, and counting what is asked."""

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import filterfalse
from random import Random

from factmorph.facts.world import World
from factmorph.facts.world.cells import Cell
from factmorph.generators.composer import Unasked
from factmorph.generators.families import FAMILY_SIZE
from factmorph.generators.sampler import Sampler
from factmorph.records.cases import DRAFTED, Case
from factmorph.records.suites import ColumnCoverage, Coverage, PageCoverage
from factmorph.settings.jobs import CEILING

DEFAULT_CASES = 400
"""The size of a suite that asks no cells."""
_MOST_OTHERS = 200
_PAIR = 2

Family = list[Case]


class Covering:
    """Draws a table's suite of at most `n` cases, or with None, of the size that it takes."""

    def __init__(
        self, sampler: Sampler, world: World, cells: Mapping[Cell, str], n: int | None, seed: int
    ) -> None:
        self._sampler, self._world, self._cells, self._n = sampler, world, cells, n
        self._random = Random(f"cells {seed}")
        self._reasons = {cell: reason for cell, reason in cells.items() if reason}
        self._asked: dict[Cell, Case] = {}
        self._size = self._own = 0
        self.cell_families: set[str] = set()
        """The ids of those drawn for cells, which no other case may crowd out."""

    def keep(self, cases: Iterable[Case]) -> None:
        """Count these as part of the suite."""
        for case in cases:
            self._size += 1
            self._own += not case.proof or case.reasoning == DRAFTED
            cell = self.cell_of(case)
            if cell and (case.form == "open" or cell not in self._asked):
                self._asked[cell] = case

    def cell_of(self, case: Case) -> Cell | None:
        """The cell whose value the case asks for, or asks to confirm."""
        claim, proof = case.claim, case.proof
        if not claim or not proof or case.reasoning not in ("direct", "negation", "composite"):
            return None
        cell = claim.subject, claim.relation
        if case.reasoning == "composite":
            return cell if cell in self._cells and self._is_joined(cell) else None
        is_direct = cell in self._cells and (proof.rule in ("fact", "year") or self._is_flag(cell))
        return cell if is_direct else None

    def ask_now(self, cells: Iterable[Cell]) -> Iterator[Family]:
        """Ask these, however little room there is."""
        return self._ask([cell for cell in cells if cell in self._cells], is_bounded=False)

    def ask_cells(self) -> Iterator[Family]:
        """Ask the cells that are left, from each column in turn, until the suite is full."""
        return self._ask(list(self._cells), is_bounded=True)

    def ask_others(self) -> Iterator[Family]:
        """Other kinds and other wordings. Where room is short, each family is only a pair."""
        room = self._spare_room
        largest = _PAIR if room < len(self._asked) else FAMILY_SIZE
        return self._sampler.families(room, largest=largest)

    @property
    def _spare_room(self) -> int:
        """What is left of `n`, or of half as many cases as cells, with a pair for each kind."""
        if self._n:
            return self._n - self._size
        # A closed question comes with its opposite.
        in_pairs = sum(
            case.is_polar and not self._is_flag(cell) for cell, case in self._asked.items()
        )
        asked, kinds = len(self._asked), {source.stratum.kind for source in self._sampler.sources}
        others = min(max(asked // 2, _PAIR * len(kinds)), asked, _MOST_OTHERS)
        size = asked + in_pairs + others
        return min((size or DEFAULT_CASES) + self._own, CEILING) - self._size

    def coverage(self, cases: Collection[Case]) -> Coverage:
        """Of the cells, and of the drafted rows that name a page."""
        asked, families = set(map(self.cell_of, cases)), {case.family for case in cases}
        no_room = (
            f"no room in -n {self._n}" if self._n else f"past the ceiling of {CEILING:,} cases"
        )
        columns: dict[str, Counter[str]] = defaultdict(Counter)
        notes = dict(self._world.pages)
        pages: dict[str, Counter[str]] = defaultdict(Counter, {page: Counter() for page in notes})
        page_of = {fact[:2]: quoted.page for fact, quoted in self._world.quotations.items()}
        for cell in filterfalse(self._is_joined, self._cells):
            counts = pages[page_of[cell]] if cell in page_of else columns[cell[1]]
            counts["" if cell in asked else self._reasons.get(cell, no_room)] += 1
        usable, left_out = self._world.drafted
        for family, row in (usable | left_out).items():
            if row.file:
                why = "drafted, and left out" if family in left_out else "drafted, and not asked"
                pages[row.file]["" if family in families else why] += 1
        relations = self._world.catalogue.relations
        return Coverage(
            columns=tuple(
                ColumnCoverage(
                    name=relations[id_].name,
                    asked=counts.pop("", 0),
                    unasked=dict(counts.most_common()),
                )
                for id_, counts in columns.items()
            ),
            pages=tuple(
                PageCoverage(
                    name=page,
                    asked=counts.pop("", 0),
                    unasked=dict(counts.most_common()),
                    notes=tuple(notes.get(page, ())),
                )
                for page, counts in sorted(pages.items())
            ),
        )

    def _ask(self, cells: list[Cell], *, is_bounded: bool) -> Iterator[Family]:
        due = list(filter(self._is_due, dict.fromkeys(cells)))
        # A cell that has only closed questions so far still gets its open one, but last.
        closed = [cell for cell in due if cell in self._asked]
        for some, openly in (([c for c in due if c not in self._asked], False), (closed, True)):
            columns = deque(self._columns(some, openly))
            while columns and (self.room > 0 or not is_bounded):
                column = columns.popleft()
                if family := next(column, None):
                    columns.append(column)
                    if len(family) <= self.room or not is_bounded:
                        self.keep(family)
                        self.cell_families.add(family[0].family)
                        yield family

    @property
    def room(self) -> int:
        """The cases that still fit in `n`, or under the ceiling."""
        return (self._n or CEILING) - self._size

    def _is_due(self, cell: Cell) -> bool:
        if not self._sampler.wants_cell(*cell):
            self._reasons[cell] = Unasked.FILTERED
            return False
        case = self._asked.get(cell)
        return not case or not (case.form == "open" or self._is_flag(cell))

    def _columns(self, cells: list[Cell], openly: bool) -> Iterator[Iterator[Family]]:
        """Each starts at another row, so that a small suite reaches as many rows as it can."""
        rows = list(dict.fromkeys(subject for subject, _ in cells))
        place = {row: at for at, row in enumerate(self._random.sample(rows, len(rows)))}
        columns = defaultdict(list)
        for subject, id_ in sorted(cells, key=lambda cell: place[cell[0]]):
            columns[id_].append(subject)
        for at, (id_, subjects) in enumerate(columns.items()):
            start = at * len(subjects) // len(columns)
            yield self._column(id_, subjects[start:] + subjects[:start], openly)

    def _column(self, id_: str, subjects: list[str], openly: bool) -> Iterator[Family]:
        # Closed questions cannot be added to later. They get up to half of a roomy suite at once.
        size = max(1, (self._n or 0) // (2 * len(self._cells)))
        for subject, written in self._sampler.column(id_, subjects, size, openly=openly):
            if isinstance(written, str):
                self._reasons.setdefault((subject, id_), written)
            else:
                yield written

    def _is_joined(self, cell: Cell) -> bool:
        return self._world.catalogue.relations[cell[1]].chain is not None

    def _is_flag(self, cell: Cell) -> bool:
        return self._world.catalogue.relations[cell[1]].value == "flag"
