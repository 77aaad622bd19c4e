"""What a need is computed with."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from factmorph.detectors.needs.tools import Tools
from factmorph.detectors.protocol import Complete, DetectorSettings, NoScore
from factmorph.harness import Model, Request
from factmorph.records.replies import Reply

AskModel = Callable[[Model, Iterable[tuple[int, Request]]], Iterable[tuple[int, Reply]]]


@dataclass(frozen=True)
class Workbench:
    model: Model
    settings: DetectorSettings
    tools: Tools
    ask: AskModel

    def replies(self, model: Model, requests: Sequence[Request]) -> list[Reply]:
        found = dict(self.ask(model, enumerate(requests))) if requests else {}
        return [found[at] for at in range(len(requests))]

    def complete(self, model: Model) -> Complete:
        def texts(requests: Sequence[Request]) -> list[str]:
            replies = self.replies(model, requests)
            for reply in replies:
                if reply.finish == "error":
                    raise NoScore(f"a call of {model.info.spec} failed: {reply.detail}")
            return [reply.text.strip() for reply in replies]

        return texts
