"""The random forest of level 3, and its 5-fold validation."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from factmorph.benchmarks.scifact.data import SciFactClaim
from factmorph.benchmarks.scifact.features import Features
from factmorph.encoders.tuning.examples import linked
from factmorph.records.claims import LABELS, Label

FOLDS = 5

_TREES, _DEPTH = 200, 7


def can_learn_from(claims: Sequence[SciFactClaim]) -> bool:
    counts = Counter(claim.label for claim in claims)
    return min(counts[label] for label in LABELS) >= FOLDS <= len(set(_sources(claims)))


def held_out_labels(
    claims: Sequence[SciFactClaim], rows: Sequence[Features], seed: int
) -> list[Label]:
    """Each claim's label from a forest that saw no claim on the same abstract.

    Most claims have a negated twin, with nearly the same features and the opposite label.
    """
    from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict

    folds = StratifiedGroupKFold(FOLDS, shuffle=True, random_state=seed)
    labels = [claim.label for claim in claims]
    found = cross_val_predict(_forest(seed), rows, labels, groups=_sources(claims), cv=folds)
    return list(found.tolist())


def predicted_labels(
    claims: Sequence[SciFactClaim], rows: Sequence[Features], others: Sequence[Features], seed: int
) -> list[Label]:
    forest = _forest(seed).fit(rows, [claim.label for claim in claims])
    return list(forest.predict(others).tolist())


def _sources(claims: Sequence[SciFactClaim]) -> list[str]:
    return linked([claim.cited or (f"claim {claim.id}",) for claim in claims])


def _forest(seed: int) -> Any:
    # Checking an answer imports this module too, and should not wait for scikit-learn.
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.pipeline import make_pipeline

    trees = RandomForestClassifier(
        _TREES, max_depth=_DEPTH, class_weight="balanced", random_state=seed
    )
    return make_pipeline(DictVectorizer(sparse=False), trees)
