"""What a need is computed with."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from factmorph.detectors.needs.tools import Tools
from factmorph.detectors.protocol import Complete, NoScore
from factmorph.harness import Model, Request
from factmorph.harness.calls import AskModel, first_failure, replies_to
from factmorph.records.replies import Reply
from factmorph.settings.detectors import DetectorSettings


@dataclass(frozen=True)
class Workbench:
    model: Model
    settings: DetectorSettings
    tools: Tools
    ask: AskModel

    def replies(self, model: Model, requests: Sequence[Request]) -> list[Reply]:
        return replies_to(requests, partial(self.ask, model))

    def complete(self, model: Model) -> Complete:
        def texts(requests: Sequence[Request]) -> list[str]:
            replies = self.replies(model, requests)
            if why := first_failure(replies):
                raise NoScore(f"a call of {model.info.spec} failed: {why}")
            return [reply.text.strip() for reply in replies]

        return texts
