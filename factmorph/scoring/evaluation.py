"""Labels and scores become an evaluation, in which every method meets the same answers."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from factmorph.errors import InvalidInput
from factmorph.oracles import ensemble
from factmorph.records.evaluations import Evaluation, MethodResult
from factmorph.scoring.answers import Labelled
from factmorph.scoring.store import Method
from factmorph.stats.auroc import Auroc, Floats, auroc, auroc_between, average_precision, roc_curve
from factmorph.stats.calibration import reliability

ENSEMBLE = "fitted ensemble"
LENGTH = "answer length"
RELATION = "relation alone"
_PRIOR_ANSWERS = 2
"""How many imagined answers pull a relation's rate towards the overall one."""


class SharedAnswers:
    """The labelled answers that all methods have scored."""

    def __init__(self, answers: Sequence[Labelled], methods: Sequence[Method]) -> None:
        for name in {ENSEMBLE, LENGTH, RELATION} & {method.name for method in methods}:
            raise InvalidInput(f"The report has a row of its own named {name}. Rename {name}.json.")
        self.all_answers = answers
        self.labelled = [a for a in answers if a.label in ("correct", "hallucinated")]
        self.missing = {
            method.name: [a.qid for a in self.labelled if method.scores.get(a.qid) is None]
            for method in methods
        }
        # A method that mostly failed would leave few answers for the others.
        self.not_ranked = {
            method.name: self._why_missing(method)
            for method in methods
            if 2 * len(self.missing[method.name]) > len(self.labelled)
        }
        self.methods = [method for method in methods if method.name not in self.not_ranked]
        dropped = {qid for method in self.methods for qid in self.missing[method.name]}
        self.answers = [answer for answer in self.labelled if answer.qid not in dropped]
        self.labels = np.array([a.label == "hallucinated" for a in self.answers], dtype=bool)
        self.entities = [answer.entity for answer in self.answers]
        self.families = [answer.family for answer in self.answers]
        self.relations = [answer.relation for answer in self.answers]
        self.columns = {
            method.name: np.array([method.scores[a.qid] for a in self.answers], dtype=float)
            for method in self.methods
        }

    @cached_property
    def folds(self) -> list[ensemble.Fold]:
        """There are none if the answers are too few to fit anything."""
        if ensemble.entities_of_each_kind(self.labels, self.entities) < ensemble.FEWEST_ENTITIES:
            return []
        return ensemble.folds_by_entity(self.labels, self.entities)

    def held_out(self, columns: ensemble.Columns) -> Floats:
        return ensemble.held_out_probabilities(columns, self.labels, self.entities, self.folds)

    def auroc(self, scores: Floats) -> Auroc | None:
        return auroc(scores, self.labels, self.families)

    def auroc_within_relations(self, scores: Floats) -> Auroc | None:
        several = len(set(self.relations)) > 1
        return auroc(scores, self.labels, self.families, self.relations) if several else None

    def _why_missing(self, method: Method) -> str:
        missing = self.missing[method.name]
        reasons = Counter(filter(None, map(method.reasons.get, missing))).most_common(1)
        lack = f"No score for {len(missing):,} of the {len(self.labelled):,} labelled answers."
        return f"{lack} Reason: {reasons[0][0].rstrip('.')}." if reasons else lack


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
