"""Which detectors score when none is named."""

import factmorph
from factmorph.settings.detectors import FROM_LOGPROBS, FROM_TEXT
from tests.detectors.scripted import STUBBORN
from tests.harness.tiny_models import save_tiny_model

CASES = [factmorph.Case(question="Which city is the capital?", answer="Paris")]


def test_a_function_gets_those_that_need_no_logprobs(command, tmp_path):
    factmorph.run(CASES, model=STUBBORN, output=tmp_path / "run")
    assert command("detect", "run").code == 0
    assert {path.stem for path in (tmp_path / "run/scores").glob("*.json")} == {*FROM_TEXT}


def test_a_model_with_logprobs_gets_them_all(tmp_path):
    save_tiny_model(tmp_path / "tiny")
    prompting = factmorph.Prompting(max_tokens=4)
    model = f"hf:{tmp_path / 'tiny'}"
    stored = factmorph.run(CASES, model=model, prompting=prompting, output=tmp_path / "run")
    assert list(factmorph.detect(stored)) == [*FROM_LOGPROBS, *FROM_TEXT]
