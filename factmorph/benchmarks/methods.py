"""Detection methods, and the labelled answers that all of them have scored."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from factmorph.errors import InvalidInput
from factmorph.oracles import ensemble
from factmorph.records.calibrations import Recipe
from factmorph.records.verdicts import Label
from factmorph.stats.auroc import Auroc, Floats, auroc

ENSEMBLE = "fitted ensemble"
LENGTH = "answer length"
RELATION = "relation alone"


@dataclass(frozen=True)
class Labelled:
    """An answer, and what is needed of it besides its scores."""

    qid: str
    text: str
    label: Label
    family: str
    entity: str
    relation: str = ""


@dataclass(frozen=True)
class Cost:
    """For one answer."""

    calls: float
    seconds: float | None
    """None if the replies came from a cache."""


@dataclass(frozen=True)
class Method:
    name: str
    scores: Mapping[str, float | None]
    """By qid."""
    recipe: Recipe | None = None
    """None for the scores of another program."""
    costs: Mapping[str, Cost] | None = None
    """By piece of work. Methods that share a piece give it the same name."""
    reasons: Mapping[str, str] = field(default_factory=dict)
    """Why a score is missing, by qid."""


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
