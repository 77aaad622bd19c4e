"""Which detectors score when none is named."""

import factmorph
from factmorph.detectors.registry import default_detectors
from factmorph.settings.detectors import FROM_LOGPROBS, FROM_TEXT
from tests.detectors.scripted import STUBBORN
from tests.harness import opened
from tests.harness.tiny_models import save_tiny_model

CASES = [factmorph.Case(question="Which city is the capital?", answer="Paris")]


def test_a_function_gets_those_that_need_no_logprobs(command, tmp_path):
    factmorph.run(CASES, model=STUBBORN, output=tmp_path / "run")
    assert command("detect", "run").code == 0
    assert {path.stem for path in (tmp_path / "run/scores").glob("*.json")} == {*FROM_TEXT}


def test_a_local_model_needs_only_its_logprobs(tmp_path):
    save_tiny_model(tmp_path / "tiny")
    prompting = factmorph.Prompting(max_tokens=4)
    model = f"hf:{tmp_path / 'tiny'}"
    stored = factmorph.run(CASES, model=model, prompting=prompting, output=tmp_path / "run")
    assert list(factmorph.detect(stored)) == [*FROM_LOGPROBS]


def test_a_server_gets_both_kinds():
    with opened("openai:m", base_url="http://127.0.0.1:9/v1") as model:
        assert default_detectors(model) == (*FROM_LOGPROBS, *FROM_TEXT)
