"""Finding the few other passages that may answer a question too."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import log

from factmorph.drafting.checks import stems
from factmorph.drafting.passages import Passage
from factmorph.records.drafting import DraftedFact

_MOST = 3
_LEADS = 60
"""Passages are reached through a question's rarest words, and only so many, to keep work linear."""
_LIKENESS = 0.7


class Neighbours:
    def __init__(self, passages: Sequence[Passage]) -> None:
        self._passages = passages
        self._stems = [stems(each.title) | stems(each.text) for each in passages]
        self._places: dict[str, list[int]] = defaultdict(list)
        for at, found in enumerate(self._stems):
            for stem in found:
                self._places[stem].append(at)

    def of(self, fact: DraftedFact, own: Passage) -> list[Passage]:
        """Those that have most of the words which tie the question to its own passage."""
        words = stems(fact.questions[0]) & (stems(own.title) | stems(own.text))
        rarest = sorted(words, key=lambda stem: (len(self._places[stem]), stem))
        weights = {x: log(1 + len(self._passages) / max(len(self._places[x]), 1)) for x in rarest}
        leads = [at for stem in rarest for at in self._places[stem][:_LEADS]][:_LEADS]
        likeness = Counter[int]()
        for at in sorted(set(leads)):
            share = sum(weights[x] for x in rarest if x in self._stems[at]) / sum(weights.values())
            if share >= _LIKENESS and self._passages[at] != own:
                likeness[at] = round(1000 * share)
        return [self._passages[at] for at, _ in likeness.most_common(_MOST)]
