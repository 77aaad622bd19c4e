import json

import numpy as np
import pytest

import factmorph
from tests.benchmarks import foreign, guesser
from tests.benchmarks.foreign import SIZE, question
from tests.benchmarks.guesser import OWN


def test_a_calibration_flags_a_guess_and_passes_what_the_model_knows(run, command):
    run("--detectors", f"ngram,{OWN}")
    fitted = command("calibrate", "run")
    assert (fitted.code, "at most 5.0%" in fitted.out) == (0, True), fitted.err
    guess = command("check", question(100), "Tarn")
    assert (guess.code, "Flagged" in guess.out) == (1, True)
    assert "holds only for" in " ".join(guess.out.split())
    known = factmorph.check(question(99), calibration="calibration.json")
    assert (known.answer, known.verdict) == ("Venn", "passed")
    assert known.probability < 0.1
    assert known.contributions.keys() == {"ngram", "disagreement"}
    declined = command("check", question(100), "I don't know.")
    assert (declined.code, "Declined" in declined.out) == (0, True)
    assert "No yes_no question" in command("check", "Is the Venn in town 3?", "No").err


class Versioned(guesser.Disagreement):
    identity = "first probe"


def test_a_detector_that_has_changed_since_its_calibration_is_refused(run, command, monkeypatch):
    run("--detectors", f"python:{__name__}:Versioned")
    command("calibrate", "run")
    monkeypatch.setattr(Versioned, "identity", "second probe")
    refused = command("check", question(100), "Tarn")
    assert (refused.code, "first probe, now second probe" in refused.err) == (2, True)


class Noisy(factmorph.Detector):
    def score(self, answer):
        town = int(answer.question.split()[-1])
        return np.random.default_rng(town).normal() + 2 * foreign.is_wrong(town)


def test_new_right_answers_are_flagged_at_about_the_chosen_rate(asked, tmp_path):
    cases = [factmorph.Case(question=question(n), answer="Venn") for n in range(450)]
    detectors = [f"python:{__name__}:Noisy"]
    stored = factmorph.run(cases, model=guesser.MODEL, output=tmp_path, detectors=detectors)
    with factmorph.Checker(factmorph.calibrate(stored, false_alarm_rate=0.2)) as checker:
        verdicts = [checker.check(question(n), "Venn").verdict for n in range(900, 3900, 3)]
    assert verdicts.count("flagged") / len(verdicts) == pytest.approx(0.2, abs=0.07)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--false-alarm-rate", 0.01), "takes 99 right answers to set, and there are 20"),
        (("--false-alarm-rate", 5), "a share between 0 and 1"),
        (("-o", "run/run.json"), "would destroy an input"),
    ],
)
def test_an_impossible_calibration_is_refused(run, command, flags, message):
    run("--detectors", OWN)
    done = command("calibrate", "run", *flags)
    assert (done.code, message in done.err) == (2, True), done.err


def test_scores_that_check_could_not_compute_are_refused(run, command, tmp_path):
    run("--detectors", OWN)
    path = tmp_path / "run/scores/disagreement.json"
    foreign.write_scores(path.parent, path.stem, range(SIZE), json.loads(path.read_text()))
    assert "Another program made the scores" in command("calibrate", "run").err


def test_check_gives_no_verdict_without_its_model(run, command, tmp_path):
    run("--detectors", OWN)
    command("calibrate", "run")
    with pytest.raises(factmorph.InvalidInput, match="answers came from model"):
        factmorph.check(question(1), calibration="calibration.json", model=guesser.other)
    guesser.DOWN_AFTER[0] = 0
    down = command("check", question(1), "Tarn", "--retries", 0)
    assert (down.code in (2, 3), down.out) == (True, "")
    (tmp_path / "calibration.json").write_text("{}")
    assert "is damaged" in command("check", question(1), "Tarn").err
