import pytest


@pytest.mark.factmorph("suite.jsonl", model="python:app:knows", baseline="baseline.json")
def test_no_regression(factmorph_gate):
    factmorph_gate.assert_passed()
