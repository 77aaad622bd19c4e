"""Labels and scores become an evaluation, in which every method meets the same answers."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from factmorph.benchmarks.methods import ENSEMBLE, LENGTH, RELATION, Method, SharedAnswers
from factmorph.errors import InvalidInput
from factmorph.records.evaluations import Evaluation, MethodResult
from factmorph.stats.auroc import Auroc, Floats, auroc_between, average_precision, roc_curve
from factmorph.stats.calibration import reliability

_PRIOR_ANSWERS = 2
"""How many imagined answers pull a relation's rate towards the overall one."""


@dataclass(frozen=True)
class _Row:
    result: MethodResult
    scores: Floats
    is_probability: bool = False


def measure(
    compared: SharedAnswers,
    *,
    path: str,
    model: str,
    dataset: str,
    labels: str,
    against: str | None = None,
) -> Evaluation:
    rows = [*_detectors(compared), *_ensemble(compared), *_baselines(compared)]
    areas = {row.result.name: _area(row, compared) for row in rows}
    ranked = {name: area for name, area in areas.items() if area}
    if against is not None and against not in areas:
        raise InvalidInput(f"{path} has no figures for {against}. Choose from {', '.join(areas)}.")
    detectors = [name for name in ranked if name in compared.columns]
    reference = against or max(detectors, key=lambda name: ranked[name].value, default=None)
    results = [_with_figures(row, compared, ranked, reference) for row in rows]
    verdicts = Counter(answer.label for answer in compared.all_answers)
    return Evaluation(
        path=path,
        model=model,
        dataset=dataset,
        labels=labels,
        answers=len(compared.all_answers),
        hallucinated=int(compared.labels.sum()),
        right=int((~compared.labels).sum()),
        unlabelled={v: n for v, n in verdicts.items() if v not in ("correct", "hallucinated")},
        unscored=len(compared.labelled) - len(compared.answers),
        reference=reference,
        methods=sorted(results, key=lambda result: -result.auroc.value if result.auroc else 0),
        not_ranked=compared.not_ranked,
    )


def _area(row: _Row, compared: SharedAnswers) -> Auroc | None:
    if row.result.name != RELATION:
        return compared.auroc(row.scores)
    # Holding out a hallucination lowers its relation's rate, so within a relation the folds would
    # order the answers backwards, and the baseline would look easier to beat than it is.
    return auroc_between(row.scores, compared.labels, compared.families, compared.relations)


def _with_figures(
    row: _Row, compared: SharedAnswers, areas: Mapping[str, Auroc], reference: str | None
) -> MethodResult:
    name, scores, labels = row.result.name, row.scores, compared.labels
    if name not in areas:
        return row.result
    within = compared.auroc_within_relations(scores) if name != RELATION else None
    figures: dict[str, object] = {
        "auroc": areas[name].estimate(),
        "auroc_within_relations": within and within.estimate(),
        "average_precision": average_precision(scores, labels),
        "roc": roc_curve(scores, labels),
    }
    if reference not in (None, name):
        figures["difference"] = areas[name].minus(areas[reference])
    if compared.folds:
        chances = scores if row.is_probability else compared.held_out({name: scores})
        figures["reliability"] = reliability(chances, labels)
    return row.result.model_copy(update=figures)


def _detectors(compared: SharedAnswers) -> list[_Row]:
    return [
        _Row(
            MethodResult(
                name=method.name,
                kind="detector",
                note=method.recipe.note if method.recipe else "",
                missing=len(compared.missing[method.name]),
                **_cost([method]),
            ),
            compared.columns[method.name],
        )
        for method in compared.methods
    ]


def _ensemble(compared: SharedAnswers) -> list[_Row]:
    if len(compared.methods) < 2 or not compared.folds:
        return []
    note = (
        f"All {len(compared.methods)} detectors, cross-validated in {len(compared.folds)} folds "
        "split by entity."
    )
    result = MethodResult(name=ENSEMBLE, kind="ensemble", note=note, **_cost(compared.methods))
    return [_Row(result, compared.held_out(compared.columns), is_probability=True)]


def _baselines(compared: SharedAnswers) -> list[_Row]:
    def baseline(name: str, note: str) -> MethodResult:
        return MethodResult(name=name, kind="baseline", note=note, calls=0, seconds=0)

    lengths = np.array([len(answer.text) for answer in compared.answers], dtype=float)
    rows = [_Row(baseline(LENGTH, "A baseline: the number of characters."), lengths)]
    if compared.folds and len(set(compared.relations)) > 1:
        note = "A baseline: the hallucination rate of the question's relation in the other folds."
        rows.append(_Row(baseline(RELATION, note), _relation_rates(compared), is_probability=True))
    return rows


def _relation_rates(compared: SharedAnswers) -> Floats:
    relations, labels = compared.relations, compared.labels
    rates = np.empty(len(labels))
    for train, test in compared.folds:
        asked = Counter(relations[at] for at in train)
        wrong = Counter(relations[at] for at in train if labels[at])
        prior = _PRIOR_ANSWERS * labels[train].mean()
        for at in test:
            rates[at] = (wrong[relations[at]] + prior) / (asked[relations[at]] + _PRIOR_ANSWERS)
    return rates


def _cost(methods: Sequence[Method]) -> dict[str, float | None]:
    """Work that several methods share is counted once. It is unknown if any part is."""
    if any(method.costs is None for method in methods):
        return {}
    pieces = {name: cost for method in methods for name, cost in (method.costs or {}).items()}
    times = [cost.seconds for cost in pieces.values()]
    return {
        "calls": sum(cost.calls for cost in pieces.values()),
        "seconds": None if None in times else sum(filter(None, times)),
    }
