"""Putting a run's keyless answers to the full oracle, in batches that survive an outage."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from factmorph.detectors.protocol import Answer
from factmorph.harness import Model, ReplyCache
from factmorph.harness.calls import Calls
from factmorph.oracles.calibrated import Oracle
from factmorph.records.estimates import OracleInfo
from factmorph.records.runs import RunSettings
from factmorph.runs.estimates import with_estimates
from factmorph.runs.folder import SCORES, Outcome
from factmorph.runs.progress import Progress
from factmorph.runs.prompts import request_for
from factmorph.runs.writer import RunWriter
from factmorph.scoring.store import holding

_BATCH = 128


@dataclass(frozen=True)
class Estimator:
    oracle: Oracle
    info: OracleInfo
    model: Model
    settings: RunSettings

    def score(
        self,
        stored: Callable[[], Iterable[Outcome]],
        folder: RunWriter,
        calls: Calls,
        cache: ReplyCache | None,
        progress: Progress,
        *,
        again: bool,
    ) -> None:
        """Add an estimate to each stored answer that lacks this oracle's, or `again` to all."""
        if calls.ask_again:  # Or a run that is cut off would resume with some old estimates.
            for _, result in with_estimates(stored(), None):
                if result.estimate:
                    folder.results.add(result)

        def waiting() -> Iterator[Outcome]:
            for case, result in with_estimates(stored(), None if again else self.info):
                if result.estimate and result.estimate.verdict == "unjudged":
                    yield case, result

        total, remaining = sum(1 for _ in waiting()), waiting()
        # The calls are kept with those of --detectors, so that both draw the same samples once.
        with (
            holding(folder.path / SCORES) as kept,
            progress.counting("Estimates", total) as advance,
        ):
            ask = calls.for_detectors(self.model, kept.follow_ups, cache)
            while not calls.stopped and (batch := list(islice(remaining, _BATCH))):
                failures = len(calls.failures)
                estimates = self.oracle.estimates(list(map(self._answer, batch)), ask)
                if calls.stopped or len(calls.failures) > failures:
                    continue  # An outage is no score. The batch's replies are kept for next time.
                for (_, result), estimate in zip(batch, estimates, strict=True):
                    signed = estimate.model_copy(update={"oracle": self.info.digest})
                    folder.results.add(result.model_copy(update={"estimate": signed}))
                    advance()

    def _answer(self, outcome: Outcome) -> Answer:
        case, result = outcome
        return Answer(case.question, request_for(case, self.settings), result.as_reply())
