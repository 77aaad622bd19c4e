"""How long a streak of wrong replies must be before chance no longer explains it.

A case that is right with chance p gives k right replies and then n wrong ones with chance
p^k (1 - p)^n. That has a greatest value whatever p is, so nothing is assumed about the model but
that its calls are independent. Adding it up over all that could have given such a streak bounds
the rate of false alarms.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from math import comb, log

_ALONE = 0.8
"""The part of alpha for a streak in one wording. Streaks in several wordings share the rest."""
_LONGEST = 10**9


class StreakTest:
    """`wordings` has the number of cases of each fact.

    `misses` counts the cases that the baseline got wrong. Only a case that is often wrong can give
    a long streak by chance, and about that many are, so a good baseline needs shorter streaks.
    """

    def __init__(self, wordings: Iterable[int], *, misses: int, alpha: float) -> None:
        self._facts_by_size = Counter(wordings)
        self._misses, self._alpha = misses, alpha

    def length(self, *, before: int, wordings: int) -> int:
        """How many wrong replies each of a fact's `wordings` must give, after `before` right."""
        if wordings == 1:
            # One reply more pays for counting the misses in place of all cases: a case that is
            # right k times is at most 1 / (1 - p) times as likely as one that the baseline missed.
            return 1 + _shortest(before, log(self._alpha * _ALONE / (self._misses + 1)))
        level = self._alpha * (1 - _ALONE) / 2 ** min(wordings - 1, 1000)
        choices = sum(comb(size, wordings) * n for size, n in self._facts_by_size.items())
        return _shortest(before, (log(level) - log(choices)) / wordings)


def _shortest(right: int, log_chance: float) -> int:
    lengths = range(1, _LONGEST)
    return 1 + bisect_left(lengths, True, key=lambda n: _log_greatest(right, n) <= log_chance)


def _log_greatest(right: int, wrong: int) -> float:
    total = right + wrong
    return right * log(right / total) + wrong * log(wrong / total)
