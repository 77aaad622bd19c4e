import random

import pytest
from sklearn.metrics import accuracy_score, f1_score

from factmorph.stats.classification import accuracy, confusion, macro_f1, macro_f1_interval


@pytest.mark.parametrize("seed", range(5))
def test_figures_agree_with_scikit_learn_when_some_labels_are_never_true(seed):
    dice = random.Random(seed)
    truth, given = dice.choices("abc", k=40), dice.choices("abcd", k=40)
    matrix = confusion(truth, given, "abc")
    expected = f1_score(truth, given, labels=[*"abc"], average="macro", zero_division=0)
    assert macro_f1(matrix) == pytest.approx(expected)
    assert accuracy(matrix) == pytest.approx(accuracy_score(truth, given))
    low, high = macro_f1_interval(matrix)
    assert low < expected < high
