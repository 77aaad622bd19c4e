"""How well a classifier labels held-out examples."""

from collections import Counter
from collections.abc import Sequence

from sklearn.metrics import accuracy_score, f1_score, roc_auc_score

from factmorph.nlp.tuning.examples import Example, groups_of
from factmorph.records.tuning import Figures, HeldOut
from factmorph.stats import difference

Rows = Sequence[Sequence[float]]
"""Each label's probability, for each example."""


def figures(examples: Sequence[Example], rows: Rows, labels: Sequence[str]) -> Figures:
    gold, said = [example.label for example in examples], likeliest(rows, labels)
    second = [label == labels[1] for label in gold]
    return Figures(
        accuracy=accuracy_score(gold, said),
        macro_f1=f1_score(gold, said, labels=sorted(set(gold)), average="macro", zero_division=0),
        auroc=roc_auc_score(second, [row[1] for row in rows]) if len(labels) == 2 else None,
    )


def compared(
    held: Sequence[Example],
    before: Rows,
    after: Rows,
    labels: Sequence[str],
    training: Sequence[Example],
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
        majority=figures(held, [[label == commonest for label in labels]] * len(held), labels),
        before=figures(held, before, labels),
        after=figures(held, after, labels),
        accuracy_change=change,
    )


def likeliest(rows: Rows, labels: Sequence[str]) -> list[str]:
    return [labels[max(range(len(row)), key=row.__getitem__)] for row in rows]
