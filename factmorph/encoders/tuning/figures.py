"""How well a classifier labels held-out examples."""

from collections import Counter
from collections.abc import Sequence, Set

import numpy as np

from factmorph.encoders.tuning.examples import Example, groups_of
from factmorph.records.tuning import Figures, HeldOut, fingerprint
from factmorph.stats import difference
from factmorph.stats.auroc import auroc
from factmorph.stats.classification import accuracy, confusion, macro_f1

Rows = Sequence[Sequence[float]]
"""Each label's probability, for each example."""


def figures(examples: Sequence[Example], rows: Rows, labels: Sequence[str]) -> Figures:
    gold, said = [example.label for example in examples], likeliest(rows, labels)
    matrix, area = confusion(gold, said, sorted(set(gold))), None
    if len(labels) == 2:
        scores = np.array([row[1] for row in rows], dtype=float)
        area = auroc(scores, np.array(gold) == labels[1], groups_of(examples))
    return Figures(
        accuracy=accuracy(matrix), macro_f1=macro_f1(matrix), auroc=area.value if area else None
    )


def compared(
    held: Sequence[Example],
    before: Rows,
    after: Rows,
    labels: Sequence[str],
    training: Sequence[Example],
    seen_by_base: Set[str],
) -> HeldOut:
    [(commonest, _)] = Counter(example.label for example in training).most_common(1)
    known = {source for example in training for source in example.sources}
    said = zip(held, likeliest(before, labels), likeliest(after, labels), strict=True)
    change = difference(
        (group, first == example.label, last == example.label)
        for group, (example, first, last) in zip(groups_of(held), said, strict=True)
    )
    assert change
    return HeldOut(
        examples=len(held),
        sharing_a_source=sum(not known.isdisjoint(example.sources) for example in held),
        seen_by_base=sum(fingerprint(example.claim) in seen_by_base for example in held),
        majority=figures(held, [[label == commonest for label in labels]] * len(held), labels),
        before=figures(held, before, labels),
        after=figures(held, after, labels),
        accuracy_change=change,
    )


def likeliest(rows: Rows, labels: Sequence[str]) -> list[str]:
    return [labels[max(range(len(row)), key=row.__getitem__)] for row in rows]
