"""A short run of perf/gate_simulation.py. Each bound leaves two standard errors of room."""

from math import sqrt

import numpy as np
import pytest

from factmorph.gating.regression import sensitivity
from perf.gate_simulation import (
    FAMILY_SIZE,
    NOISE,
    SimulatedModel,
    breaks_trial,
    gate_fails,
    paired,
    simulate,
)

TRIALS = 80


def share_of_trials(outcome, noise, trials=TRIALS, families=67):
    random = np.random.default_rng(0)
    return np.mean([outcome(SimulatedModel(random, NOISE[noise], families)) for _ in range(trials)])


def room(share, trials=TRIALS):
    return 2 * sqrt(share * (1 - share) / trials)


def catches_in_whole_families(model, baseline, drop):
    fallen = model.run_losing_families(drop / np.mean(baseline == "correct"))
    return gate_fails(paired(baseline, fallen))


def test_an_unchanged_model_seldom_fails():
    alarms = share_of_trials(lambda m: gate_fails(paired(m.run(), m.run())), "heavy", trials=250)
    assert 0 < alarms <= 0.05 + room(0.05, 250)


def test_ten_points_on_400_cases_are_caught_with_slices_on():
    assert share_of_trials(lambda m: gate_fails(paired(m.run(), m.run(0.6))), "heavy") >= 0.7


@pytest.mark.parametrize("noise", ["none", "heavy"])
def test_the_printed_smallest_drop_is_caught_as_often_as_claimed(noise):
    def caught(model):
        baseline = model.run()
        found = sensitivity(paired(baseline, model.run()), alpha=0.05, wanted=None)
        return catches_in_whole_families(model, baseline, found.smallest_drop)

    assert 0.8 - room(0.8) <= share_of_trials(caught, noise) <= 0.85 + room(0.85)


def test_a_suite_of_the_size_asked_for_catches_the_drop():
    small = SimulatedModel(np.random.default_rng(1), NOISE["light"])
    needed = sensitivity(paired(small.run(), small.run()), alpha=0.05, wanted=0.05).cases_needed
    caught = share_of_trials(
        lambda model: catches_in_whole_families(model, model.run(), 0.05),
        "light",
        families=needed // FAMILY_SIZE,
    )
    assert 0.8 - room(0.8) <= caught <= 0.85 + room(0.85)


def test_one_lost_fact_is_caught_and_a_sound_model_pays_little():
    figures = simulate(breaks_trial, "light", "table", 40)
    assert figures["recorded: one fact caught and named"] >= 0.9 - room(0.9, 40)
    assert figures["recorded: false alarms, in all"] <= 0.05 + room(0.05, 40)
    assert 0 < figures["recorded: sound model, more calls"] <= 0.055
