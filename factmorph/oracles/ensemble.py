"""Many detectors' scores become one probability that an answer is hallucinated.

Each score is replaced by its rank among the training answers, so that units and outliers do not
matter, and a logistic regression weighs the ranks. Every split keeps an entity on one side.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from factmorph.records.calibrations import Ensemble, Term
from factmorph.stats.auroc import Floats, Labels

Columns = Mapping[str, Floats]
"""The scores of the same answers, by detector."""
Fold = tuple[NDArray[np.intp], NDArray[np.intp]]
"""The answers to train on, and those held out."""

FEWEST_ENTITIES = 5
"""A fit needs this many entities with a hallucinated answer, and as many with a right one."""

_FOLDS = 10
_INNER_FOLDS = 5
_STRENGTHS = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0)
"""The inverse L2 penalties that the inner folds choose among."""
_KNOTS = 65


def entities_of_each_kind(labels: Labels, entities: Sequence[str]) -> int:
    """The fewer of: entities with a hallucinated answer, and entities with a right one."""
    kinds = Counter(label for label, _ in set(zip(labels.tolist(), entities, strict=True)))
    return min(kinds[True], kinds[False])


def folds_by_entity(labels: Labels, entities: Sequence[str], most: int = _FOLDS) -> list[Fold]:
    from sklearn.model_selection import StratifiedGroupKFold

    count = min(most, entities_of_each_kind(labels, entities))
    splitter = StratifiedGroupKFold(count, shuffle=True, random_state=0)
    return [fold for fold in splitter.split(labels, labels, entities) if len(fold[1])]


def fit(columns: Columns, labels: Labels, entities: Sequence[str]) -> Ensemble:
    terms = [_ranking(name, scores) for name, scores in columns.items()]
    ranks = np.column_stack([_ranks(term, columns[term.detector]) for term in terms])
    # One score alone cannot overfit, and the inner folds would cost thirty fits.
    strength = _best_strength(ranks, labels, entities) if len(terms) > 1 else _STRENGTHS[-1]
    regression = _regression(ranks, labels, strength)
    weights = regression.coef_[0].tolist()
    return Ensemble(
        intercept=regression.intercept_[0],
        terms=tuple(
            term.model_copy(update={"weight": weight})
            for term, weight in zip(terms, weights, strict=True)
        ),
    )


def contributions(ensemble: Ensemble, columns: Columns) -> dict[str, Floats]:
    """What each detector adds to the log-odds, next to an answer with a middling score."""
    return {t.detector: t.weight * _ranks(t, columns[t.detector]) for t in ensemble.terms}


def probabilities(ensemble: Ensemble, columns: Columns) -> Floats:
    return np.asarray(expit(ensemble.intercept + sum(contributions(ensemble, columns).values())))


def held_out_probabilities(
    columns: Columns, labels: Labels, entities: Sequence[str], folds: Sequence[Fold]
) -> Floats:
    """Each answer's probability, from an ensemble that never saw its entity."""
    held_out = np.empty(len(labels))
    for train, test in folds:
        ensemble = fit(_rows(columns, train), labels[train], [entities[at] for at in train])
        held_out[test] = probabilities(ensemble, _rows(columns, test))
    return held_out


def _rows(columns: Columns, places: NDArray[np.intp]) -> Columns:
    return {name: scores[places] for name, scores in columns.items()}


def _ranking(detector: str, scores: Floats) -> Term:
    ordered = np.sort(scores)
    knots = np.unique(np.quantile(ordered, np.linspace(0, 1, _KNOTS), method="nearest"))
    below = np.searchsorted(ordered, knots, "left") + np.searchsorted(ordered, knots, "right")
    shares = below / (2 * len(scores))
    return Term(detector=detector, weight=0, scores=knots.tolist(), ranks=shares.tolist())


def _ranks(term: Term, scores: Floats) -> Floats:
    """With mean 0 and variance 1, so that the penalty treats all detectors alike."""
    return np.asarray((np.interp(scores, term.scores, term.ranks) - 0.5) * sqrt(12))


def _best_strength(ranks: Floats, labels: Labels, entities: Sequence[str]) -> float:
    folds = folds_by_entity(labels, entities, _INNER_FOLDS)

    def log_loss(strength: float) -> float:
        loss = 0.0
        for train, test in folds:
            odds = _regression(ranks[train], labels[train], strength).decision_function(ranks[test])
            loss += np.logaddexp(0, np.where(labels[test], -odds, odds)).sum()
        return loss

    return min(_STRENGTHS, key=log_loss)


def _regression(ranks: Floats, labels: Labels, strength: float) -> Any:
    from sklearn.linear_model import LogisticRegression

    # Weighing every answer is the same as `C=strength`, which scikit-learn 1.10 renames.
    weights = np.full(len(labels), strength)
    return LogisticRegression(solver="newton-cholesky").fit(ranks, labels, sample_weight=weights)
