"""One SciFact experiment: choosing the claims, and every level's verdicts and scores on them."""

import random
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple

from factmorph.benchmarks.scifact import forest
from factmorph.benchmarks.scifact.data import Abstract, SciFactClaim, find_file, read_claims
from factmorph.benchmarks.scifact.forest import FOLDS, can_learn_from, features
from factmorph.benchmarks.scifact.levels import LEVELS
from factmorph.benchmarks.scifact.records import (
    LabelledClaim,
    SciFactResult,
    SciFactSettings,
    Score,
)
from factmorph.benchmarks.scifact.signals import Signals, Sources
from factmorph.detectors.claims.evidence import Inquiry, sentences_of
from factmorph.errors import InvalidInput
from factmorph.records.claims import LABELS, Label
from factmorph.records.tuning import fingerprint
from factmorph.retrieval import Passage, Retriever
from factmorph.retrieval.packing import from_sentences
from factmorph.stats.classification import accuracy, confusion, f1, macro_f1, macro_f1_interval

SPLITS = ("dev", "train")


class Sampling(NamedTuple):
    split: str
    claims: int | None
    training_claims: int | None
    seed: int


class Plan(NamedTuple):
    """Which claims are tested and which teach the forest. None leaks into its own figure."""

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


Verdicts = dict[tuple[int, str], Sequence[Label | None]]


@dataclass(frozen=True)
class Item:
    claim: SciFactClaim
    evidence: Sequence[Passage]


def balanced(claims: Sequence[SciFactClaim], count: int | None, seed: int) -> list[SciFactClaim]:
    """As many of each label, to within one. A larger sample holds the smaller ones."""
    if count is None:
        return list(claims)
    groups = [[claim for claim in claims if claim.label == label] for label in LABELS]
    most = len(LABELS) * min(map(len, groups))
    if not 1 <= count <= most:
        raise InvalidInput(
            f"{count:,} is no size for a balanced sample of these claims, which has at least 1 and "
            f"at most {most:,}. Leave the number out to use them all."
        )
    for group in groups:
        random.Random(seed).shuffle(group)
    return list(chain.from_iterable(zip_longest(*groups)))[:count]


def with_cited(claims: Sequence[SciFactClaim], abstracts: Mapping[str, Abstract]) -> list[Item]:
    cited = ([abstracts[doc_id] for doc_id in claim.cited] for claim in claims)
    return [
        Item(claim, [from_sentences(each.id, each.title, each.sentences) for each in found])
        for claim, found in zip(claims, cited, strict=True)
    ]


def with_retrieved(claims: Sequence[SciFactClaim], retriever: Retriever, hits: int) -> list[Item]:
    return list(map(Item, claims, retriever.search([claim.claim for claim in claims], hits)))


def run_levels(
    tested: Sequence[Item],
    training: Sequence[Item],
    sources: Sources,
    settings: SciFactSettings,
    notes: Sequence[str],
) -> SciFactResult:
    """If `training` is `tested`, the forest's verdicts are those of its validation."""
    levels = {number: LEVELS[number] for number in settings.levels}
    samples = max(level.samples for level in levels.values())

    def signals_of(items: Sequence[Item]) -> list[Signals]:
        inquiries = [Inquiry(item.claim.claim, sentences_of(item.evidence)) for item in items]
        return sources.signals(inquiries, samples, with_nli=3 in levels)

    signals = signals_of(tested)
    verdicts: Verdicts = {}
    for number, level in levels.items():
        rows = [level.verdicts(each, settings.gate) for each in signals]
        methods = ("nli", "ensemble") if level.ensemble else ("atoms", "vote")
        verdicts |= {(number, method): [row[method] for row in rows] for method in methods}
    validated: dict[str, float] = {}
    if training:
        learnt = signals if training is tested else signals_of(training)
        for method, with_nli in (("forest", True), ("forest without nli", False)):
            verdicts[3, method], validated[method] = _by_forest(
                [item.claim for item in training], learnt, signals, settings, with_nli
            )
    truth = [item.claim.label for item in tested]
    scores: list[Score] = [
        score(number, method, truth, given).model_copy(
            update={"cross_validated": validated.get(method)}
        )
        for (number, method), given in verdicts.items()
    ]
    return SciFactResult(
        made=datetime.now(UTC),
        settings=settings,
        scores=tuple(scores),
        notes=(*notes, *([_retrieval_note(tested)] if settings.hits else [])),
        claims=tuple(
            _labelled(item.claim, signals[at], verdicts, at) for at, item in enumerate(tested)
        ),
    )


def _retrieval_note(tested: Sequence[Item]) -> str:
    """The index of another corpus gives figures too, and nothing else would show it."""
    found = sum(any(hit.id in item.claim.cited for hit in item.evidence) for item in tested)
    return f"The search found a cited abstract, by its id, for {found:,} of {len(tested):,} claims."


def _by_forest(
    claims: Sequence[SciFactClaim],
    learnt: Sequence[Signals],
    tested: Sequence[Signals],
    settings: SciFactSettings,
    with_nli: bool,
) -> tuple[list[Label], float]:
    """The verdicts on the tested claims, and the macro-F1 in validation."""
    has_judge = settings.judge is not None
    rows, others = (
        [features(each, settings.gate, has_judge=has_judge, with_nli=with_nli) for each in group]
        for group in (learnt, tested)
    )
    given = held_out = forest.held_out_labels(claims, rows, settings.seed)
    if tested is not learnt:
        given = forest.predicted_labels(claims, rows, others, settings.seed)
    return given, macro_f1(confusion([claim.label for claim in claims], held_out, LABELS))


def _labelled(claim: SciFactClaim, signals: Signals, verdicts: Verdicts, at: int) -> LabelledClaim:
    deciding = sorted(signals.atoms, key=lambda atom: atom.label in ("NEI", None))
    means = {number: signals.mean_entailment(LEVELS[number].samples) for number, _ in verdicts}
    return LabelledClaim(
        id=claim.id,
        claim=claim.claim,
        label=claim.label,
        evidence=deciding[0].evidence,
        relevance=signals.inquiry.relevance,
        verdicts={f"{number} {method}": given[at] for (number, method), given in verdicts.items()},
        entailment={number: mean for number, mean in means.items() if mean is not None},
    )


def score(level: int, method: str, truth: Sequence[Label], given: Sequence[Label | None]) -> Score:
    matrix = confusion(truth, given, LABELS)
    low, high = macro_f1_interval(matrix)
    return Score(
        level=level,
        method=method,
        accuracy=accuracy(matrix),
        macro_f1=macro_f1(matrix),
        low=low,
        high=high,
        f1=dict(zip(LABELS, f1(matrix).tolist(), strict=True)),
        confusion=dict(zip(LABELS, matrix.tolist(), strict=True)),
    )
