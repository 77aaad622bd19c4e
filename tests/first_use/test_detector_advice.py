import random
import shlex

import pytest

import factmorph

_CHANCE = random.Random()


def shaky(prompt):
    return "Venn" if "even" in prompt else _CHANCE.choice(["Tarn", "Orb", "Aude", "Lot"])


@pytest.fixture
def stored(command):
    _CHANCE.seed(0)
    cases = [
        factmorph.Case(question=f"Which river is in {kind} town {number}?", answer="Venn")
        for number in range(20)
        for kind in ("even", "odd")
    ]
    factmorph.run(cases, model=f"python:{__name__}:shaky", output="run")


def test_the_advice_for_a_function_can_be_followed_as_it_is(stored, command, monkeypatch):
    monkeypatch.setattr("factmorph.oracles.ensemble._INNER_FOLDS", 2)
    assert "ngram needs none" in command("detect", "run", "--detectors", "lnpp").err
    advice = command("evaluate", "run").err.partition("Add some: factmorph ")[2]
    assert command(*shlex.split(advice)).code == 0

    useless = command("detect", "run", "--detectors", "prompt,metamorphic")
    assert "Name another --helper" in useless.err

    advice = command("calibrate", "run").err.partition("Calibrate the others: ")[2]
    assert advice == "--detectors ngram"
    assert command("calibrate", "run", *advice.split()).code == 0
