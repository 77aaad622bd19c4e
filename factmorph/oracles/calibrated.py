"""The full oracle: all of a calibration's detectors, and one verdict from their scores."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing

import numpy as np

from factmorph.detectors.needs.evidence import PASSAGES
from factmorph.detectors.panel import Panel
from factmorph.detectors.protocol import Answer, Row
from factmorph.errors import InvalidInput
from factmorph.harness import Model
from factmorph.harness.calls import AskModel
from factmorph.oracles import ensemble
from factmorph.records.calibrations import Calibration
from factmorph.records.estimates import ReplyEstimate
from factmorph.retrieval import open_retriever
from factmorph.settings.detectors import DetectorSettings

_SEARCHING = (*PASSAGES.values(), "claims")


class Oracle:
    """Making one loads the detectors' models and asks nothing. Close it after use."""

    def __init__(
        self,
        calibration: Calibration,
        model: Model,
        *,
        index: str | None = None,
        scheduler: str | None = None,
    ) -> None:
        """`index` takes the place of the one that the calibration's detectors searched."""
        self._calibration = calibration
        alike: dict[DetectorSettings, list[str]] = defaultdict(list)
        for recipe in calibration.recipes.values():
            moved = {"index": index} if index and recipe.settings.get("index") else {}
            alike[DetectorSettings(**recipe.settings | moved)].append(recipe.spec)
        with ExitStack() as stack:
            self._panels = [
                stack.enter_context(
                    closing(Panel(specs, model, settings, scheduler, is_stored=True))
                )
                for settings, specs in alike.items()
            ]
            for panel in self._panels:
                for name, detector in panel.detectors.items():
                    _require_same(name, calibration.recipes[name].identity, detector.identity)
            self._opened = stack.pop_all()

    @property
    def logprobs(self) -> int | None:
        """What to ask for with each answer, since a server cannot give it afterwards."""
        wanted = (panel.logprobs for panel in self._panels if panel.logprobs is not None)
        return max(wanted, default=None)

    @property
    def second_models(self) -> list[Model]:
        return [model for panel in self._panels for model in panel.second_models]

    def evidence(self) -> Iterator[str]:
        """The identity of each index that the built-in detectors search."""
        for panel in self._panels:
            needs = {need for detector in panel.detectors.values() for need in detector.needs}
            if panel.settings.index and not needs.isdisjoint(_SEARCHING):
                with open_retriever(panel.settings.index) as retriever:
                    yield retriever.identity

    def estimates(self, answers: Sequence[Answer], ask: AskModel) -> list[ReplyEstimate]:
        by_panel = [panel.score(answers, ask) for panel in self._panels]
        return [
            self._weighed({name: found for row in rows for name, found in row.items()})
            for rows in zip(*by_panel, strict=True)
        ]

    def close(self) -> None:
        self._opened.close()

    def _weighed(self, row: Row) -> ReplyEstimate:
        """The threshold is for all detectors together, so a missing score leaves no verdict."""
        scores = {name: found for name, found in row.items() if not isinstance(found, str)}
        for name in (name for name in row if name not in scores):
            why = f"{name} has no score: {row[name]}"
            return ReplyEstimate(verdict="unscored", why=why, scores=scores)
        fitted = self._calibration
        columns = {name: np.array([score]) for name, score in scores.items()}
        [probability] = ensemble.probabilities(fitted.ensemble, columns)
        parts = ensemble.contributions(fitted.ensemble, columns)
        return ReplyEstimate(
            verdict="flagged" if probability > fitted.threshold else "passed",
            why=f"The probability of a hallucination is {probability:.1%}, "
            f"and the alarm is above {fitted.threshold:.1%}.",
            probability=probability,
            scores=scores,
            contributions={name: part[0] for name, part in parts.items()},
        )


def _require_same(name: str, calibrated: str, now: str) -> None:
    if calibrated != now:
        raise InvalidInput(
            f"{name} is not as it was calibrated ({calibrated or 'unmarked'}, now "
            f"{now or 'unmarked'}). Its file was made anew, or the model is run in another way. "
            "Score the run again as you will check, and calibrate again."
        )
