"""What a run's contexts show: counted for its summary, and by case for a gate."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from factmorph.oracles.diagnosis.retrieval import cause_of
from factmorph.records.diagnoses import RETRIEVAL_CAUSES, RETRIEVALS, Retrieval
from factmorph.records.refutations import StaleDocument
from factmorph.records.results import Result
from factmorph.records.summaries import RetrievalCounts
from factmorph.records.verdicts import COUNTED


class RetrievalTally:
    def __init__(self) -> None:
        self._reported = self._empty = self._unreported = 0
        self._facts = dict.fromkeys(RETRIEVALS, 0)
        self._failures: dict[str, int] = dict.fromkeys((*RETRIEVAL_CAUSES, "unclear"), 0)
        self._stale: Counter[StaleDocument] = Counter()

    def add(self, result: Result) -> None:
        if result.contexts is None:
            self._unreported += result.verdict in COUNTED or result.verdict == "keyless"
            return
        self._reported += 1
        self._empty += not result.contexts
        if check := result.retrieval:
            self._facts[check.outcome] += 1
            self._stale.update(check.stale)
            if result.verdict != "correct":
                self._failures[cause_of(check, result.verdict) or "unclear"] += 1

    def total(self) -> RetrievalCounts | None:
        if not self._reported:
            return None
        return RetrievalCounts(
            reported=self._reported,
            empty=self._empty,
            unreported=self._unreported,
            facts=self._facts,
            failures=self._failures,
            stale=tuple(x.model_copy(update={"replies": n}) for x, n in self._stale.most_common()),
        )


def retrieval_by_qid(
    results: Iterable[Result], *, of_failures: bool = False
) -> dict[str, Retrieval]:
    """Over a case's repeats, the commonest outcome."""
    found: dict[str, Counter[Retrieval]] = defaultdict(Counter)
    for result in results:
        if result.retrieval and not (of_failures and result.verdict == "correct"):
            found[result.qid][result.retrieval.outcome] += 1
    return {qid: counts.most_common(1)[0][0] for qid, counts in found.items()}
