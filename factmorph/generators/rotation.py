"""Taking families from kinds, categories and relations in turn, so that none fills a suite."""

import heapq
from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence
from random import Random
from typing import Literal, Protocol

from factmorph.records.cases import Case
from factmorph.rules.derivations import Drawn, Stratum
from factmorph.rules.engine import Outcome

Written = list[Case] | Literal["unusable", "asked before"]
Batch = Callable[[], Iterable[tuple[str, Outcome]]]

_SUBJECTS_A_TURN = 40
_MISSES_IN_A_ROW = 4
_MOST_A_SUBJECT = 200
_SKEW = 3
"""Half of the draws from ordered subjects then fall among the first eighth."""


class Source(Protocol):
    @property
    def is_dry(self) -> bool: ...

    def take(self) -> list[Case] | None:
        """A family, or None if a bounded search found none this time."""


class Rotation:
    """Gives the next turn to the source that has had the fewest. If `patient`, misses are free.

    With `by_cases`, a source whose families are small gets more turns. With `shares`, the turns
    are in those proportions.
    """

    def __init__(
        self,
        sources: Sequence[Source],
        random: Random,
        *,
        patient: bool,
        by_cases: bool = False,
        shares: Sequence[float] = (),
    ) -> None:
        self._patient, self._by_cases = patient, by_cases
        shuffled = random.sample(sources, len(sources))
        self._shares = dict(zip(sources, shares, strict=False))
        # Were all to start at once, a small suite would be shared out evenly.
        starts = {source: random.random() / share for source, share in self._shares.items()}
        self._queue = [(starts.get(x, 0.0), order, 0, x) for order, x in enumerate(shuffled)]
        heapq.heapify(self._queue)

    @property
    def is_dry(self) -> bool:
        return not self._queue

    def take(self) -> list[Case] | None:
        turns, order, misses, source = heapq.heappop(self._queue)
        family = source.take()
        misses = 0 if family else min(misses + 1, 20)
        if not source.is_dry:
            # A source that keeps missing waits longer each time, but is never given up.
            wait = 1 if family else 0 if self._patient else 2**misses / 16
            wait *= len(family) if family and self._by_cases else 1
            wait /= self._shares.get(source, 1)
            heapq.heappush(self._queue, (turns + wait, order, misses, source))
        return family


class StratumSource:
    """One stratum's families in one category. Each subject is asked once before any is twice."""

    def __init__(
        self,
        stratum: Stratum,
        category: str,
        subjects: Sequence[str],
        draw: Callable[[Stratum, list[str]], Batch],
        write: Callable[[Drawn, str, str], Written],
        random: Random,
        *,
        ordered: bool = False,
    ) -> None:
        """If the subjects are `ordered`, the earlier ones tend to be asked first."""
        self._is_ordered = ordered
        self.stratum, self.category, self.families = stratum, category, 0
        self.subjects = subjects
        self._draw, self._write, self._random = draw, write, random
        self._waiting = list(subjects)
        self._next_round: list[str] = []
        self._drawn: deque[tuple[str, Outcome]] = deque()
        self._misses: Counter[str] = Counter()
        self._ordered: Batch | None = None
        self._looks_ahead = True
        self._tries = 0
        self._rounds_left = _MOST_A_SUBJECT

    @property
    def is_dry(self) -> bool:
        has_more = self._drawn or self._ordered or self._waiting
        return not (has_more or (self._next_round and self._rounds_left > 1))

    def about(self, subjects: Sequence[str]) -> "StratumSource":
        """The same stratum and category, for some of the subjects only."""
        source = StratumSource(
            self.stratum, self.category, subjects, self._draw, self._write, self._random
        )
        # It is soon thrown away, and the claims of a batch ordered ahead would be lost with it.
        source._looks_ahead = False
        return source

    def take(self) -> list[Case] | None:
        for _ in range(_SUBJECTS_A_TURN):
            if self.is_dry:
                break
            if not self._drawn:
                self._refill()
                continue
            subject, outcome = self._drawn.popleft()
            if outcome == "spent":
                continue
            written: Written = "unusable"
            if not isinstance(outcome, str):
                written = self._write(outcome, self.stratum.kind, self.category)
            self._misses[subject] = self._misses[subject] + 1 if written == "unusable" else 0
            if self._misses[subject] < _MISSES_IN_A_ROW:
                self._next_round.append(subject)
            if isinstance(written, list):
                self.families += 1
                return written
        return None

    def _refill(self) -> None:
        if not self._ordered and not self._waiting:
            self._waiting, self._next_round = self._next_round, []
            self._rounds_left -= 1
        batch = self._ordered or self._order()
        # Prolog works on the next batch while this one is put into words.
        self._ordered = self._order() if self._waiting and self._looks_ahead else None
        self._drawn += batch()

    def _order(self) -> Batch:
        # Larger batches save round trips, and waste little once many have been used.
        size = min(2 + self._tries // 8, 64, len(self._waiting))
        self._tries += size
        return self._draw(self.stratum, [self._any_waiting() for _ in range(size)])

    def _any_waiting(self) -> str:
        if self._is_ordered:
            return self._waiting.pop(int(len(self._waiting) * self._random.random() ** _SKEW))
        waiting, index = self._waiting, self._random.randrange(len(self._waiting))
        waiting[index], waiting[-1] = waiting[-1], waiting[index]
        return waiting.pop()
