"""EUBHD, SAPLMA and MIND as detectors. Each checks its file against the model before any call.

The model reads each finished answer once for all three. The answer is tokenized again from its
text, which for a sampled answer can differ from the tokens that were drawn.
"""

from pathlib import Path

from factmorph.detectors.protocol import Answer, Detector, NoScore
from factmorph.detectors.whitebox.artefacts import by_tokenizer, by_weights, require_same
from factmorph.detectors.whitebox.eubhd import focus_score, read_token_counts
from factmorph.detectors.whitebox.features import features_of, prompt_hash
from factmorph.detectors.whitebox.probe import chance_false, read_probe
from factmorph.detectors.whitebox.tagging import Tagger
from factmorph.errors import InvalidInput
from factmorph.files import digest_of
from factmorph.harness.hf.tracing import traceable, why_untraceable
from factmorph.harness.model import Model, Request
from factmorph.harness.traces import Trace
from factmorph.records.probes import ProbeMethod, TokenCounts
from factmorph.settings.detectors import DetectorSettings, EubhdOptions, MindOptions, SaplmaOptions


class ProbeScorer:
    def __init__(self, model: Model, method: ProbeMethod, path: Path) -> None:
        probe = read_probe(path, method)
        require_same(path, probe.info.model, by_weights(traceable(model)), "weights")
        self.info, self._arrays = probe.info, probe.arrays
        self._trained_on = set(probe.arrays["prompts"].tolist())

    def score(self, request: Request, found: Trace) -> float | str:
        """The score, or why there is none."""
        if prompt_hash(request) in self._trained_on:
            return "the probe was trained on this question"
        features = features_of(found, self.info.method, self.info.layer)
        return float(chance_false(self._arrays, features))


class FocusScorer:
    """With no `idf` file the probabilities stay as they are; with no `tagger` all tokens count."""

    def __init__(self, model: Model, idf: Path | None, tagger: Tagger | None, gamma: float) -> None:
        self.counts: TokenCounts | None = None
        if idf:
            self.counts = read_token_counts(idf)
            require_same(idf, self.counts.model, by_tokenizer(traceable(model)), "tokenizer")
        self._tagger, self._gamma = tagger, gamma

    def score(self, found: Trace) -> float | str:
        """The score, or why there is none."""
        if found.attention is None:
            return "the model gives no attention weights"
        keywords = self._tagger.keywords(found.texts) if self._tagger else []
        places = keywords or range(len(found.ids))
        return focus_score(found, found.attention, places, self.counts, self._gamma)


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
