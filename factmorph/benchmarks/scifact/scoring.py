"""Accuracy, macro-F1 with its interval, and the confusion matrix."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from factmorph.records.claims import LABELS, Label, Score

_GIVEN = (*LABELS, None)
_RESAMPLES = 2000


def macro_f1(truth: Sequence[Label], given: Sequence[Label | None]) -> float:
    return float(_f1(_confusion(truth, given)).mean())


def score(level: int, method: str, truth: Sequence[Label], given: Sequence[Label | None]) -> Score:
    """The interval is a bootstrap over the claims."""
    matrix = _confusion(truth, given)
    draws = np.random.default_rng(0).multinomial(
        len(truth), matrix.ravel() / len(truth), size=_RESAMPLES
    )
    low, high = np.quantile(_f1(draws.reshape(-1, *matrix.shape)).mean(-1), [0.025, 0.975])
    return Score(
        level=level,
        method=method,
        accuracy=matrix.trace() / len(truth),
        macro_f1=_f1(matrix).mean(),
        low=low,
        high=high,
        f1=dict(zip(LABELS, _f1(matrix).tolist(), strict=True)),
        confusion=dict(zip(LABELS, matrix.tolist(), strict=True)),
    )


def _confusion(truth: Sequence[Label], given: Sequence[Label | None]) -> Any:
    matrix = np.zeros((len(LABELS), len(_GIVEN)), dtype=int)
    for true, said in zip(truth, given, strict=True):
        matrix[LABELS.index(true), _GIVEN.index(said)] += 1
    return matrix


def _f1(matrices: Any) -> Any:
    """For each label. One that is neither true nor given anywhere has 0."""
    right = matrices.diagonal(axis1=-2, axis2=-1)
    return 2 * right / np.maximum(matrices.sum(-1) + matrices.sum(-2)[..., : len(LABELS)], 1)
