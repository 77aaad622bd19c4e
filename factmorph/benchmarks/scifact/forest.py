"""The random forest of level 3: what it knows of a claim, and its 5-fold validation.

It learns from the train split only, and never from a claim that is in dev too or that `factmorph
tune` showed the NLI model.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from factmorph.benchmarks.scifact.data import SciFactClaim
from factmorph.benchmarks.scifact.levels import LEVELS
from factmorph.benchmarks.scifact.signals import Signals
from factmorph.detectors.claims.evidence import Inquiry
from factmorph.detectors.claims.nli_verifier import READ_ALONE, Inference, Inferences
from factmorph.encoders.entailment import Entailment
from factmorph.encoders.tuning.examples import linked
from factmorph.records.claims import LABELS, Label

Features = dict[str, float]

_CUES = {
    "negation": r"(?:no|not|never|without|cannot|neither|nor|lacks?|un(?:related|able)"
    r"|independent)\b",
    "fall": r"decreas|reduc|lower|less|inhibit|impair|suppress|prevent|negativ|down|worse|diminish"
    r"|attenuat",
    "rise": r"increas|rais|higher|more|promot|enhanc|induc|activat|positiv|up-?reg|improv|elevat"
    r"|greater",
}
FOLDS = 5


def features(signals: Signals, gate: float, *, has_judge: bool, with_nli: bool) -> Features:
    """Without `with_nli`, nothing that the NLI source had a part in is used.

    That rules out the ensemble's verdict, and without a judge the atoms and the vote too.
    """
    level = LEVELS[3]
    verdicts = level.verdicts(signals, gate)
    found = _of_words(signals.inquiry)
    if has_judge or with_nli:
        found |= _counts("atoms", [atom.label for atom in signals.atoms])
        found |= _counts("votes", signals.ballot.votes)
        found |= {f"{name} say {verdicts[name]}": 1 for name in ("atoms", "vote")}
    if with_nli:
        found |= {f"{name} says {verdicts[name]}": 1 for name in ("nli", "ensemble")}
        if (entailment := signals.mean_entailment(level.samples)) is not None:
            found["mean entailment"] = entailment
        if signals.inferences and signals.inferences.together:
            found |= _of_inferences(signals.inferences)
    return found


def _of_words(inquiry: Inquiry) -> Features:
    scores = sorted(inquiry.scores, reverse=True)[:READ_ALONE]
    best = [sentence.alone for sentence in inquiry.best(READ_ALONE)] or [""]
    found = {
        "relevance": inquiry.relevance,
        "relevance of the best": sum(scores),
        "coverage by one": max(map(inquiry.coverage, best)),
        "coverage by the best": inquiry.coverage(" ".join(best)),
        "coverage by all": inquiry.coverage(" ".join(each.alone for each in inquiry.sentences)),
        "claim length": len(inquiry.claim.split()),
    }
    for name, stems in _CUES.items():
        for side, text in (("claim", inquiry.claim), ("evidence", best[0])):
            found[f"{name} in the {side}"] = bool(re.search(rf"\b(?:{stems})", text, re.I))
    return found


def _of_inferences(inferences: Inferences) -> Features:
    groups = {
        "first": inferences.alone[:1],
        "alone": inferences.alone,
        "together": inferences.together,
    }
    return {
        f"{name} {kind}": value
        for name, group in groups.items()
        for kind, value in _strongest(group)._asdict().items()
    }


def _strongest(inferences: Sequence[Inference]) -> Entailment:
    entailment, neutral, contradiction = zip(*(each.found for each in inferences), strict=True)
    return Entailment(max(entailment), min(neutral), max(contradiction))


def _counts(name: str, labels: Sequence[Label | None]) -> Features:
    counts = Counter(labels)
    found: Features = {f"{name} {label}": counts[label] for label in LABELS}
    return found | {f"{name} supporting share": counts["SUPPORT"] / max(len(labels), 1)}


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
