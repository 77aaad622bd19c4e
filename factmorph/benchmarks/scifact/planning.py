"""Which claims are tested and which teach the forest, so that none leaks into its own figure."""

from collections.abc import Mapping, Sequence, Set
from pathlib import Path
from typing import NamedTuple

from factmorph.benchmarks.scifact.data import Abstract, SciFactClaim, find_file, read_claims
from factmorph.benchmarks.scifact.experiment import balanced
from factmorph.benchmarks.scifact.forest import FOLDS, can_learn_from
from factmorph.errors import InvalidInput
from factmorph.records.tuning import fingerprint

SPLITS = ("dev", "train")


class Sampling(NamedTuple):
    split: str
    claims: int | None
    training_claims: int | None
    seed: int


class Plan(NamedTuple):
    tested: Sequence[SciFactClaim]
    training: Sequence[SciFactClaim]
    """Empty if there is no forest. On the train split, it is `tested` itself."""
    notes: Sequence[str]


def plan(
    folder: Path,
    abstracts: Mapping[str, Abstract],
    sampling: Sampling,
    tuned_on: Set[str],
    with_forest: bool,
) -> Plan:
    def read(split: str) -> list[SciFactClaim]:
        return read_claims(find_file(folder, f"claims_{split}"), abstracts)

    def unseen(claims: Sequence[SciFactClaim]) -> list[SciFactClaim]:
        return [claim for claim in claims if fingerprint(claim.claim) not in tuned_on]

    if sampling.split not in SPLITS:
        raise InvalidInput("--split is dev or train. SciFact's test claims have no labels.")
    if sampling.split == "train" and sampling.training_claims is not None:
        raise InvalidInput("On the train split the forest is cross-validated. Drop --train-claims.")
    tested = balanced(read(sampling.split), sampling.claims, sampling.seed)
    notes = []
    if seen := len(tested) - len(unseen(tested)):
        notes.append(f"The NLI model was tuned on {seen:,} of these claims, which flatters it.")
    if not with_forest:
        return Plan(tested, (), notes)
    if sampling.split == "train":
        training, left_out = [] if seen else tested, seen
    else:
        # On claims that it was tuned on, a model is surer and more often right than on new ones.
        count = sampling.claims if sampling.training_claims is None else sampling.training_claims
        drawn = balanced(read("train"), count, sampling.seed)
        # SciFact has a few claims in both splits.
        asked = {fingerprint(claim.claim) for claim in tested}
        drawn = [claim for claim in drawn if fingerprint(claim.claim) not in asked]
        training = unseen(drawn)
        left_out = len(drawn) - len(training)
    if not can_learn_from(training):
        others = " that the NLI model was not tuned on" * bool(left_out)
        notes.append(f"There is no forest: it needs {FOLDS} training claims of each label{others}.")
        return Plan(tested, (), notes)
    if left_out:
        notes.append(f"The forest does without {left_out:,} claims that tuned the NLI model.")
    return Plan(tested, training, notes)
