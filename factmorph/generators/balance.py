"""Keeping a suite from being guessable by its words or by the positions of its answers."""

from collections import Counter, defaultdict
from random import Random

from factmorph.text.words import lower_words

_FREE_LEAD = 3
_PAIRS_A_LEAD = 200


class Ledger:
    """How much more often each word has stood in a true claim than in a false one."""

    def __init__(self, *, strict: bool) -> None:
        """A `strict` ledger turns pairs down. A user's own facts are too few to be choosy."""
        self._strict = strict
        self._lead: Counter[str] = Counter()
        self._pairs = 0

    def imbalance(self, true_claim: str, false_claim: str) -> int:
        """By how much this pair would raise the sum of the squared leads."""
        gained, lost = _difference(true_claim, false_claim)
        lead = self._lead
        return sum(1 + 2 * lead[word] for word in gained) + sum(1 - 2 * lead[w] for w in lost)

    def allows(self, true_claim: str, false_claim: str) -> bool:
        """False if a word would come to tell the answer, as "Japan" does among near misses."""
        if not self._strict:
            return True
        gained, lost = _difference(true_claim, false_claim)
        most = _FREE_LEAD + self._pairs // _PAIRS_A_LEAD
        lead = self._lead
        return all(lead[word] < most for word in gained) and all(-lead[w] < most for w in lost)

    def record(self, true_claim: str, false_claim: str) -> None:
        self._pairs += 1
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
