"""Labelled examples, and holding some out so that nothing like them is trained on."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from factmorph.errors import InvalidInput

T = TypeVar("T")


@dataclass(frozen=True)
class Example:
    label: str
    claim: str
    """A hypothesis, or a question."""
    evidence: tuple[str, ...]
    """A premise, or passages."""
    answer: str = ""
    sources: tuple[str, ...] = ()
    """What it shares with its near relations, such as an abstract or an entity."""
    clearer_evidence: tuple[str, ...] = ()
    """Trained on in place of `evidence`, where that misses what the label rests on."""


class Split(NamedTuple):
    training: Sequence[Example]
    validation: Sequence[Example]
    test: Sequence[Example] = ()


def groups_of(examples: Sequence[Example]) -> list[str]:
    return linked([example.sources for example in examples])


def linked(items: Sequence[Sequence[str]]) -> list[str]:
    """A name for each item's sources, the same for all that a chain of shared ones joins."""
    from scipy.cluster.hierarchy import DisjointSet

    joined = DisjointSet(source for sources in items for source in sources)
    for first, *others in items:
        for source in others:
            joined.merge(first, source)
    return [joined[sources[0]] for sources in items]


def hold_out(examples: Sequence[Example], share: float, seed: int) -> Split:
    """Whole groups, until about `share` of each label is held out."""
    groups: dict[str, list[int]] = defaultdict(list)
    wanted: dict[str, float] = defaultdict(float)
    for at, (example, group) in enumerate(zip(examples, groups_of(examples), strict=True)):
        groups[group].append(at)
        wanted[example.label] += share
    if len(groups) < 2:
        raise InvalidInput(
            f"All {len(examples):,} examples are linked by a shared text or subject, so none can "
            "be held out. Give more varied ones."
        )
    largest = max(groups.values(), key=len)
    held: set[int] = set()
    for members in random.Random(seed).sample(list(groups.values()), len(groups)):
        labels = [examples[at].label for at in members]
        # One subject can join most of a data set into one group.
        if members is not largest and any(wanted[label] > 1e-6 for label in labels):
            held.update(members)
            for label in labels:
                wanted[label] -= 1
    return Split(
        [example for at, example in enumerate(examples) if at not in held],
        [examples[at] for at in sorted(held)],
    )


def drawn(items: Sequence[T], limit: int | None, seed: int) -> Sequence[T]:
    return random.Random(seed).sample(items, limit) if limit and limit < len(items) else items
