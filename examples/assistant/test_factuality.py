import pytest


@pytest.mark.factmorph("suite.jsonl", baseline="baseline.json")
def test_the_assistant_is_no_worse(factmorph_gate):
    factmorph_gate.assert_passed()
