"""One method's figures on SciFact's claims."""

from collections.abc import Sequence

from factmorph.records.claims import LABELS, Label, Score
from factmorph.stats.classification import accuracy, confusion, f1, macro_f1, macro_f1_interval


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
