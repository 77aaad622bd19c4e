"""Detectors' calls, of the tested model and of others, kept in the folder of scores."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from factmorph.benchmarks.details import ScoreWriter
from factmorph.harness import Model, ReplyCache, Request
from factmorph.harness.calls import Calls, FollowUps
from factmorph.records.replies import Reply


@dataclass
class DetectorCalls:
    tested: Model
    calls: Calls
    folder: ScoreWriter
    cache: ReplyCache | None
    """Of the tested model."""
    again: bool = False
    """Whether to replace the stored replies of the other models."""
    reused: Counter[str] = field(default_factory=Counter)
    """How many stored replies stood in for another model that may have changed, by its spec."""

    def ask(
        self, model: Model, requests: Iterable[tuple[int, Request]]
    ) -> Iterator[tuple[int, Reply]]:
        own = model is self.tested
        cache, again = self.cache if own else None, self.again and not own
        for key, reply in FollowUps(model, self.calls, self.folder, cache, again).ask(requests):
            if reply.cached and not (own or model.info.pinned):
                self.reused[model.info.spec] += 1
            yield key, reply
