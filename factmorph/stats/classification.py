"""How well labels were given: the confusion matrix, and F1 with its interval."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

_RESAMPLES = 2000


def confusion(
    truth: Sequence[Hashable], given: Sequence[Hashable], labels: Sequence[Hashable]
) -> Any:
    """A row for each true label, and a column for each given one. The last is for any other."""
    places = {label: place for place, label in enumerate(labels)}
    matrix = np.zeros((len(labels), len(labels) + 1), dtype=int)
    for true, said in zip(truth, given, strict=True):
        matrix[places[true], places.get(said, -1)] += 1
    return matrix


def accuracy(matrix: Any) -> float:
    return float(matrix.trace() / matrix.sum())


def f1(matrices: Any) -> Any:
    """For each label. One that is neither true nor given anywhere has 0."""
    right = matrices.diagonal(axis1=-2, axis2=-1)
    return 2 * right / np.maximum(matrices.sum(-1) + matrices.sum(-2)[..., :-1], 1)


def macro_f1(matrix: Any) -> float:
    return float(f1(matrix).mean())


def macro_f1_interval(matrix: Any) -> tuple[float, float]:
    """95%, by a bootstrap over the examples."""
    total = matrix.sum()
    draws = np.random.default_rng(0).multinomial(total, matrix.ravel() / total, size=_RESAMPLES)
    low, high = np.quantile(f1(draws.reshape(-1, *matrix.shape)).mean(-1), [0.025, 0.975])
    return float(low), float(high)
