"""What can be told about a text without reading it."""

from collections.abc import Sequence

import numpy as np

from factmorph.benchmarks.halueval.tasks import Sample
from factmorph.records.evaluations import Estimate
from factmorph.records.rates import Rate
from factmorph.stats import rate
from factmorph.stats.auroc import Floats, Labels, auroc

_FOLDS = 5


def majority(samples: Sequence[Sample]) -> Rate | None:
    """The accuracy of always giving the commoner label."""
    guess = 2 * sum(sample.hallucinated for sample in samples) > len(samples)
    return rate((sample.family, sample.hallucinated == guess) for sample in samples)


def length_accuracy(samples: Sequence[Sample]) -> Rate | None:
    """The accuracy of the best cut-off in characters, chosen on the other folds."""
    families = {name: at for at, name in enumerate(sorted({x.family for x in samples}))}
    if len(families) < _FOLDS:
        return None
    lengths, labels = _columns(samples)
    folds = np.array([families[sample.family] % _FOLDS for sample in samples])
    right = np.zeros(len(samples), dtype=bool)
    for fold in range(_FOLDS):
        held = folds == fold
        cut, longer_is_wrong = _best_cut(lengths[~held], labels[~held])
        right[held] = ((lengths[held] >= cut) == longer_is_wrong) == labels[held]
    return rate(zip((sample.family for sample in samples), right.tolist(), strict=True))


def length_auroc(samples: Sequence[Sample]) -> Estimate | None:
    area = auroc(*_columns(samples), [sample.family for sample in samples])
    return area.estimate() if area else None


def _columns(samples: Sequence[Sample]) -> tuple[Floats, Labels]:
    return (
        np.array([len(sample.text) for sample in samples], dtype=float),
        np.array([sample.hallucinated for sample in samples], dtype=bool),
    )


def _best_cut(lengths: Floats, labels: Labels) -> tuple[float, bool]:
    cuts = np.append(0, np.unique(lengths)[1:])
    right_below = np.searchsorted(np.sort(lengths[~labels]), cuts)
    wrong_above = labels.sum() - np.searchsorted(np.sort(lengths[labels]), cuts)
    lead = right_below + wrong_above - len(labels) / 2
    best = np.abs(lead).argmax()
    return float(cuts[best]), bool(lead[best] >= 0)
