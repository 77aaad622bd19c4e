"""Noticing a failing reply that keeps coming back, as a refusal that the rules lack does."""

from collections import defaultdict

from factmorph.records.cases import Case
from factmorph.records.results import Result
from factmorph.records.summaries import StockReply

_FEWEST_FAMILIES = 5
_WORDS = range(4, 80)
_MOST_KEPT = 2000


class StockReplyTally:
    def __init__(self) -> None:
        self._families: dict[str, int] = defaultdict(int)

    def add_family(self, family: list[tuple[Case, Result]]) -> None:
        failing = (
            result.reply.strip()
            for case, result in family
            if result.verdict == "unreadable"
            or (result.verdict == "hallucinated" and case.is_free_text)
        )
        for reply in set(failing):
            has_room = reply in self._families or len(self._families) < _MOST_KEPT
            if has_room and len(reply.split()) in _WORDS:
                self._families[reply] += 1

    def commonest(self) -> StockReply | None:
        families, text = max(((n, text) for text, n in self._families.items()), default=(0, ""))
        return StockReply(text=text, families=families) if families >= _FEWEST_FAMILIES else None
