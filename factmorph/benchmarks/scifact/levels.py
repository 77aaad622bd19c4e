"""The three levels: settings for turning the same signals into verdicts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from factmorph.benchmarks.scifact.signals import Opinion, Signals
from factmorph.records.claims import Finding, Label

GATE = 0.5

_SUPPORTED, _CONTRADICTED, _TOO_UNDECIDED = 0.6, 0.4, 0.6
_FULL_RELEVANCE = 10
# Each weight is multiplied by its signal's confidence, and each signal can win a three-way split.
_ATOMS_WEIGHT, _VOTE_WEIGHT, _NLI_WEIGHT = 0.35, 0.45, 0.30


@dataclass(frozen=True)
class Level:
    samples: int
    gated: bool = False
    """A claim whose best sentence scores under the gate is NEI."""
    undecided_atoms: bool = False
    """An atom that is NEI is set aside, rather than counted as unsupported."""
    ensemble: bool = False

    def verdicts(self, signals: Signals, gate: float) -> dict[str, Label | None]:
        relevance = signals.inquiry.relevance
        atoms = self._from_atoms(signals.atoms)
        vote = Opinion(*signals.ballot.outcome(self.samples))
        found = {"atoms": atoms, "vote": vote.label}
        if self.ensemble and signals.nli:
            by_atoms = Opinion(atoms, min(1, relevance / _FULL_RELEVANCE))
            found |= {"nli": signals.nli.label, "ensemble": ensemble(by_atoms, vote, signals.nli)}
        return dict.fromkeys(found, "NEI") if self.gated and relevance < gate else found

    def _from_atoms(self, atoms: Sequence[Finding]) -> Label | None:
        labels = [atom.label for atom in atoms if atom.label]
        if not labels:
            return None
        if self.undecided_atoms and labels.count("NEI") / len(labels) > _TOO_UNDECIDED:
            return "NEI"
        counted = len(labels) - self.undecided_atoms * labels.count("NEI")
        share = labels.count("SUPPORT") / counted
        if share >= _SUPPORTED:
            return "SUPPORT"
        one_of_two = self.undecided_atoms and counted <= 2
        return "CONTRADICT" if share <= _CONTRADICTED or one_of_two else "NEI"


LEVELS = {
    1: Level(samples=3),
    2: Level(samples=5, gated=True, undecided_atoms=True),
    3: Level(samples=5, gated=True, undecided_atoms=True, ensemble=True),
}


def ensemble(atoms: Opinion, vote: Opinion, nli: Opinion) -> Label | None:
    """The majority's label, or else that of the weightiest signal."""
    weights = (_ATOMS_WEIGHT, _VOTE_WEIGHT, _NLI_WEIGHT)
    given = [(x, weight) for x, weight in zip((atoms, vote, nli), weights, strict=True) if x.label]
    if not given:
        return None
    counts = Counter(opinion.label for opinion, _ in given)
    return max(given, key=lambda x: (counts[x[0].label], x[1] * x[0].confidence))[0].label
