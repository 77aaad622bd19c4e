import numpy as np
import pytest
from scipy.stats import binom

from factmorph.stats.streaks import StreakTest


@pytest.mark.parametrize(("before", "cases"), [(1, 1), (1, 40), (3, 5), (3, 130)])
def test_no_chance_of_a_right_reply_gives_more_false_alarms_than_alpha(before, cases):
    lengths = [
        StreakTest([1] * cases, misses=misses, alpha=0.01).length(before=before, wordings=1)
        for misses in range(cases)
    ]

    def expected_alarms(p):
        others_missed = binom.pmf(range(cases), cases - 1, 1 - p**before)
        return cases * p**before * others_missed @ (1 - p) ** np.array(lengths)

    assert 0.002 < max(map(expected_alarms, np.geomspace(1e-5, 0.99, 400))) <= 0.008


def test_more_observations_and_more_wordings_shorten_the_streak():
    test = StreakTest([6] * 67, misses=120, alpha=0.01)
    once, thrice = (test.length(before=k, wordings=1) for k in (1, 3))
    assert once > thrice > test.length(before=3, wordings=2) > test.length(before=3, wordings=6)
