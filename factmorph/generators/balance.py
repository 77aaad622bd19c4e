"""Keeping a suite from being guessable by its words or by the positions of its answers."""

from collections import Counter, defaultdict
from random import Random

from factmorph.text.words import lower_words


class Ledger:
    """How much more often each word has stood in a true claim than in a false one."""

    def __init__(self) -> None:
        self._lead: Counter[str] = Counter()

    def imbalance(self, true_claim: str, false_claim: str) -> int:
        """By how much this pair would raise the sum of the squared leads."""
        gained, lost = _difference(true_claim, false_claim)
        lead = self._lead
        return sum(1 + 2 * lead[word] for word in gained) + sum(1 - 2 * lead[w] for w in lost)

    def record(self, true_claim: str, false_claim: str) -> None:
        gained, lost = _difference(true_claim, false_claim)
        self._lead.update(gained)
        self._lead.subtract(lost)


def _difference(first: str, second: str) -> tuple[set[str], set[str]]:
    words, others = (set(lower_words(text)) for text in (first, second))
    return words - others, others - words


class Positions:
    """Deals out the place of the right option, each place once before any comes again."""

    def __init__(self, random: Random) -> None:
        self._random = random
        self._undealt: dict[int, list[int]] = defaultdict(list)

    def deal(self, options: int, *, unlike: int | None = None) -> int:
        undealt = self._undealt[options]
        if all(position == unlike for position in undealt):
            undealt += self._random.sample(range(options), options)
        position = next(position for position in undealt if position != unlike)
        undealt.remove(position)
        return position
