"""Detectors that set an answer against further samples."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean

import numpy as np
from pydantic import JsonValue
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.stats import entropy

from factmorph.detectors.logprobs import losses
from factmorph.detectors.needs import sentences, texts
from factmorph.detectors.needs.quizzes import Item
from factmorph.detectors.protocol import Answer, Detector, NoScore
from factmorph.encoders.bertscore import is_rescaled
from factmorph.harness import Model
from factmorph.settings.asking import DEFAULT_EMBEDDER
from factmorph.settings.detectors import (
    DEFAULT_BERTSCORE_MODEL,
    DetectorSettings,
    SelfCheckOptions,
    SindexOptions,
)


def _substitute(used: str, published: str) -> str:
    return "" if used == published else f"With {used} in place of {published}."


def _nli_note(settings: DetectorSettings, published: str) -> str:
    rounded = " In 16 or 8 bits." if settings.fast_nli else ""
    return f"{_substitute(settings.nli_model, published)}{rounded}".strip()


class _SelfCheck(Detector):
    Options = SelfCheckOptions

    def _aggregate(self, scores: Sequence[float]) -> float:
        return max(scores) if self.options.aggregation == "max" else fmean(scores)


class SemanticEntropy(Detector):
    """The entropy, in bits, over meanings. Each distinct text weighs e^(its mean logprob)."""

    needs = ("tokens", "samples", "meanings")

    def __init__(self, model: Model, settings: DetectorSettings) -> None:
        super().__init__(model, settings)
        substitute = _nli_note(settings, "microsoft/deberta-large-mnli")
        self.note = f"Normalised by length; repeats count once. {substitute}".strip()

    def score(self, answer: Answer) -> float:
        logprobs = {answer.text: -fmean(losses(answer))}
        for sample in answer["samples"]:
            if not sample.tokens or any(token.logprob is None for token in sample.tokens):
                raise NoScore("a sample has no logprobs")
            logprobs.setdefault(sample.text.strip(), fmean(t.logprob for t in sample.tokens))
        weights: dict[str, float] = defaultdict(float)
        for text, logprob in logprobs.items():
            weights[answer["meanings"][text]] += math.exp(logprob)
        return float(entropy(list(weights.values()), base=2))


class _Embedding(Detector):
    def __init__(self, model: Model, settings: DetectorSettings) -> None:
        super().__init__(model, settings)
        self.note = _substitute(settings.embedder, DEFAULT_EMBEDDER)


class Seu(_Embedding):
    needs, is_share = ("similarities",), True

    def score(self, answer: Answer) -> float:
        cosines = answer["similarities"]
        return float(1 - cosines[np.triu_indices(len(cosines), 1)].mean())


class Sindex(_Embedding):
    """The entropy, in bits, over clusters. One weighs its size times its mean inner cosine."""

    Options = SindexOptions
    needs = ("similarities_in_context",)

    def score(self, answer: Answer) -> float:
        cosines = answer["similarities_in_context"]
        distances = np.maximum(1 - cosines[np.triu_indices(len(cosines), 1)], 0)
        tree = linkage(distances, "average")
        clusters = fcluster(tree, 1 - self.options.sindex_threshold, "distance")
        weights = []
        for cluster, size in Counter(clusters.tolist()).items():
            inner = cosines[np.ix_(clusters == cluster, clusters == cluster)]
            weights.append(size * (inner[np.triu_indices(size, 1)].mean() if size > 1 else 1))
        return float(entropy(weights, base=2))


class Cocoa(Detector):
    needs = ("tokens", "similarities")
    note = "With the cosine of embeddings in place of a cross-encoder's similarity."

    def score(self, answer: Answer) -> float:
        return float(sum(losses(answer)) * (1 - answer["similarities"][0, 1:].mean()))


class Nli(_SelfCheck):
    needs, is_share = ("contradictions",), True

    def __init__(self, model: Model, settings: DetectorSettings) -> None:
        super().__init__(model, settings)
        self.note = _nli_note(settings, "potsawee/deberta-v3-large-mnli")

    def score(self, answer: Answer) -> float:
        return self._aggregate(answer["contradictions"].mean(axis=1).tolist())


class BertScore(_SelfCheck):
    needs = ("bertscores",)

    def __init__(self, model: Model, settings: DetectorSettings) -> None:
        super().__init__(model, settings)
        name = settings.bertscore_model
        scale = "" if is_rescaled(name) else " Its last layer, not rescaled."
        substitute = _substitute(name, DEFAULT_BERTSCORE_MODEL)
        self.note = f"Short sentences count too. {substitute}{scale}".strip()

    def score(self, answer: Answer) -> float:
        return self._aggregate((1 - answer["bertscores"].mean(axis=1)).tolist())


class _Helped(_SelfCheck):
    published: str
    is_share = True

    def __init__(self, model: Model, settings: DetectorSettings) -> None:
        super().__init__(model, settings)
        helper = settings.helper.spec if settings.helper else model.info.spec
        self.note = _substitute(helper, self.published)


class Prompt(_Helped):
    needs, published = ("support",), "gpt-3.5-turbo"

    def score(self, answer: Answer) -> float:
        votes = [[not vote for vote in row if vote is not None] for row in answer["support"]]
        if not all(votes):
            raise NoScore("the helper said neither Yes nor No. Name another --helper")
        return self._aggregate(list(map(fmean, votes)))

    def workings(self, answer: Answer) -> JsonValue:
        return list(answer["support"])


class Mqag(_Helped):
    needs, published = ("quiz",), "the T5 and Longformer checkpoints"

    def score(self, answer: Answer) -> float:
        if not all(answer["quiz"]):
            raise NoScore("the helper wrote no question with several options")
        read = [[_disagreement(x) for x in items if x.chosen] for items in answer["quiz"]]
        if not all(read):
            raise NoScore("the helper chose no option")
        return self._aggregate(list(map(fmean, read)))

    def workings(self, answer: Answer) -> JsonValue:
        return [[item._asdict() for item in items] for items in answer["quiz"]]


def _disagreement(item: Item) -> float:
    """Bayes' rule, if 4 samples in 5 agree with a true sentence, and 1 in 5 with a false one."""
    matches = item.chosen.count(item.own)
    mismatches = len(item.chosen) - item.chosen.count(None) - matches
    return float(4**mismatches / (4**matches + 4**mismatches))


class Ngram(_SelfCheck):
    """The largest -ln p of the answer's words, under a unigram model of answer and samples."""

    needs = ("samples",)

    def score(self, answer: Answer) -> float:
        counts = Counter(word for text in texts(answer) for word in _words(text))
        scores = [
            math.log(counts.total() / min(counts[word] for word in _words(sentence)))
            for sentence in sentences(answer.text, self.settings)
        ]
        return self._aggregate(scores)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+|[^\w\s]", text.lower())
