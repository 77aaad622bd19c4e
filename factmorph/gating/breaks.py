"""The facts that broke however the undecided replies fall, and those that may have."""

from collections.abc import Callable, Sequence

from factmorph.gating.confirming import Confirming
from factmorph.gating.reasking import Reasker, answered
from factmorph.gating.requirements import Requirements
from factmorph.records.gates import Breaks, CaseNote
from factmorph.records.results import Result
from factmorph.records.verdicts import Label
from factmorph.runs.pairs import Pair, at_best, at_worst, reply_digest


class BreakSearch:
    """Both searches read the same further replies, so none is paid for twice."""

    def __init__(
        self,
        pairs: Sequence[Pair],
        model: Reasker,
        required: Requirements,
        *,
        most_calls: int,
        was_reachable: bool,
    ) -> None:
        self._pairs = {pair.case.qid: pair for pair in pairs}
        self._model, self._required = model, required
        self._most_calls, self._was_reachable = most_calls, was_reachable
        self._undecided = {pair.case.qid for pair in pairs if pair.is_open}
        self.is_cut_off = False

    def certain(self) -> Breaks:
        return self._search(at_best(self._pairs.values()), lambda _: "correct", guessed=set())

    def possible(self) -> tuple[CaseNote, ...] | None:
        """A case for each fact that fails the gate at worst. None if nothing is undecided."""
        if not self._undecided:
            return None
        worst = self._search(at_worst(self._pairs.values()), self._at_worst, self._undecided)
        facts = (*worst.confirmed, *worst.unconfirmed) if worst.failed or worst.in_doubt else ()
        pairs = (self._pairs[fact.case.qid] for fact in facts)
        notes = (pair.case.note(pair.before) for pair in pairs)
        # A reply that is plainly wrong now is the one to read first.
        return tuple(sorted(notes, key=lambda note: "hallucinated" not in note.verdicts))

    def _at_worst(self, result: Result) -> Label:
        """The baseline's own reply is as right now as it is taken to have been then."""
        pair = self._pairs[result.qid]
        is_as_before = pair.is_open and reply_digest(result) in pair.earlier_replies
        return "correct" if is_as_before else "hallucinated"

    def _search(
        self, pairs: Sequence[Pair], guess: Callable[[Result], Label], guessed: set[str]
    ) -> Breaks:
        def ask(qids: Sequence[str]) -> list[Label | None]:
            results = [result for _, result in self._model.outcomes(qids)]
            self._undecided.update(result.qid for result in results if result.is_undecided)
            return [guess(x) if x.is_undecided else answered(x) for x in results]

        confirming = Confirming(
            pairs,
            ask,
            alpha=self._required.alpha,
            allowed=self._required.allow_breaks,
            most_calls=self._most_calls - len(self._model.used),
            say=self._model.progress.say,
            guessed=guessed,
        )
        self._model.rewind()
        self._model.load(confirming.qids)
        breaks = confirming.breaks(was_reachable=self._was_reachable)
        self.is_cut_off |= confirming.is_cut_off
        return breaks
