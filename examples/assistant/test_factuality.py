import pytest


@pytest.mark.factmorph  # The suite, the model and the baseline are in pyproject.toml.
def test_the_assistant_is_no_worse(factmorph_gate):
    factmorph_gate.assert_passed()
