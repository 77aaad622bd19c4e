"""EUBHD, SAPLMA and MIND as detectors."""

from pathlib import Path

from factmorph.detectors.protocol import Answer, Detector, NoScore
from factmorph.detectors.whitebox.scorers import FocusScorer, ProbeScorer
from factmorph.detectors.whitebox.tagging import Tagger
from factmorph.errors import InvalidInput
from factmorph.files import digest_of
from factmorph.harness import Model
from factmorph.harness.hf.tracing import why_untraceable
from factmorph.records.probes import ProbeMethod
from factmorph.settings.detectors import DetectorSettings, EubhdOptions, MindOptions, SaplmaOptions


class Eubhd(Detector):
    Options = EubhdOptions
    needs = ("attention",)

    def __init__(self, model: Model, settings: DetectorSettings) -> None:
        super().__init__(model, settings)
        _require_view(model, "eubhd")
        idf = None if self.options.eubhd_no_idf else self.options.eubhd_idf
        if not (idf or self.options.eubhd_no_idf):
            raise InvalidInput(
                "eubhd needs token counts. Give --eubhd-idf a file from `factmorph probes idf`, "
                "or add --eubhd-no-idf."
            )
        tagger = None if self.options.eubhd_all_tokens else Tagger()
        self._scorer = FocusScorer(model, idf, tagger, self.options.eubhd_gamma)
        counts = self._scorer.counts
        self.identity = digest_of(idf) if idf else ""
        rarity = f"idf from {counts.documents:,} documents" if counts else "no idf"
        self.note = (
            f"The authors' formula, not UniFact's, without entity types; {rarity}; "
            f"{'keywords' if tagger else 'all tokens'}; gamma {self.options.eubhd_gamma:g}."
        )

    def score(self, answer: Answer) -> float:
        return _number(self._scorer.score(answer["trace"]))


class _Probing(Detector):
    needs, is_share = ("trace",), True

    def _load(self, method: ProbeMethod, path: Path | None, flag: str) -> None:
        _require_view(self.model, method)
        if path is None:
            raise InvalidInput(
                f"{method} must be trained first. Give {flag} a file from "
                f"`factmorph probes train {method}`."
            )
        self._scorer = ProbeScorer(self.model, method, path)
        info, self.identity = self._scorer.info, digest_of(path)
        self.note = f"Trained on {info.trained_on:,} examples from {', '.join(info.sources)}."

    def score(self, answer: Answer) -> float:
        return _number(self._scorer.score(answer.request, answer["trace"]))


class Saplma(_Probing):
    Options = SaplmaOptions

    def __init__(self, model: Model, settings: DetectorSettings) -> None:
        super().__init__(model, settings)
        self._load("saplma", self.options.saplma_probe, "--saplma-probe")


class Mind(_Probing):
    Options = MindOptions

    def __init__(self, model: Model, settings: DetectorSettings) -> None:
        super().__init__(model, settings)
        self._load("mind", self.options.mind_classifier, "--mind-classifier")


def _require_view(model: Model, name: str) -> None:
    if why := why_untraceable(model):
        raise InvalidInput(f"{name} is unavailable: {why}. Leave the detector out.")


def _number(score: float | str) -> float:
    if isinstance(score, str):
        raise NoScore(score)
    return score
