"""A setting is declared once, and reaches the model or is refused."""

import inspect
import json
from pathlib import Path

import pytest

import factmorph
from factmorph.harness import open_model
from factmorph.settings.asking import Decoding
from factmorph.settings.jobs import Checks
from tests.halueval.samples import data_file
from tests.runs.conftest import command
from tests.runs.quiz import knows_all, quiz_file
from tests.support.flaky_server import FlakyServer

__all__ = ["command"]

DETECTOR = """
import factmorph

class Long(factmorph.Detector):
    class Options(factmorph.Detector.Options):
        most_letters: int = 10

    def score(self, answer):
        return float(len(answer.text) > self.options.most_letters)
"""


def test_each_decoding_setting_that_a_server_claims_to_send_changes_its_request():
    with FlakyServer(knows_all) as server:
        model = open_model("openai:m", factmorph.ModelOptions(base_url=server.url))
        plain = model.render(factmorph.Request(prompt="Why?"))
        for name in set(model.info.sends) & Decoding.model_fields.keys():
            assert model.render(factmorph.Request(prompt="Why?", **{name: 1})) != plain


def test_a_kind_of_model_refuses_what_it_does_not_list(command, tmp_path, monkeypatch):
    class Parrot(factmorph.Model):
        def complete(self, requests, timeout):
            yield 0, factmorph.Reply(text="Yes")

    parrot = Parrot(factmorph.ModelInfo(spec="parrot:p", sends=("temperature",)))
    monkeypatch.setattr("factmorph.api.running.open_model", lambda *_: parrot)
    ask = ("run", quiz_file(tmp_path), "--model", "parrot:p", "-o", "run")
    refused = command(*ask, "--top-p", 0.5)
    assert (refused.code, "--top-p would not reach parrot:p" in refused.err) == (2, True)
    assert command(*ask, "--temperature", 0.5).code == 0


@pytest.mark.parametrize(
    ("flags", "code"),
    [(("--temperature", 0.7), 2), (("--max-tokens", 9), 2), (("--temperature", 0), 0)],
)
def test_a_function_refuses_decoding_but_may_be_called_greedy(command, tmp_path, flags, code):
    model = "python:tests.runs.quiz:knows_all"
    assert command("run", quiz_file(tmp_path), "--model", model, "-o", "run", *flags).code == code


def test_a_stored_run_is_not_held_to_what_never_reached_its_function(
    command, tmp_path, monkeypatch
):
    ask = "run", quiz_file(tmp_path), "--model", "python:tests.runs.quiz:knows_some", "-o", "run"
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr("factmorph.api.preparing.require_sent", lambda *_: None)
        assert command(*ask, "--max-tokens", 50, "--temperature", 0.7, "--max-calls", 2).code == 3
    assert command(*ask).code == 0
    assert command(*ask, "--reuse").code == 0
    run = factmorph.load_run("run")
    assert run.info.settings.max_tokens == 50
    assert "--max-tokens" not in factmorph.explain(run, next(run.cases()).qid)
    command(*ask[:-1], "new")
    assert factmorph.gate("new", baseline="run").comparison.settings == ()


def seed_of_scores():
    return json.loads(Path("run/scores/details/ngram.json").read_text())["recipe"]["settings"][
        "seed"
    ]


def test_samples_take_the_seed_of_the_stored_ones_or_else_the_runs(command, tmp_path):
    suite, model = quiz_file(tmp_path), "python:tests.runs.quiz:knows_some"
    prompting, scoring = factmorph.Prompting(seed=7), ("--detectors", "ngram")
    factmorph.run(suite, model=model, output="run", prompting=prompting, detectors=["ngram"])
    assert (command("detect", "run", *scoring, "--max-calls", 0).code, seed_of_scores()) == (0, 7)
    assert (command("detect", "run", *scoring, "--seed", 42).code, seed_of_scores()) == (0, 42)
    ask = "run", suite, "--model", model, "-o", "run", "--seed", 7, *scoring
    assert (command(*ask, "--reuse", "--max-calls", 0).code, seed_of_scores()) == (0, 42)
    assert (command(*ask, "--fresh").code, seed_of_scores()) == (0, 7)


def test_halueval_and_claims_refuse_what_a_function_would_not_get(command):
    model = "python:tests.runs.quiz:knows_all"
    write = "halueval", "generate", "--seed-data", data_file("qa", 2), "--model", model
    assert "--temperature would not reach" in command(*write, "--temperature", 0.7).err
    with pytest.raises(factmorph.InvalidInput, match="--judge-max-tokens would not reach"):
        factmorph.check_claims("It is red.", evidence="It is blue.", judge=model, max_tokens=20)


def test_max_unscored_may_be_none(tmp_path):
    models = [f"python:tests.runs.quiz:{name}" for name in ("knows_all", "knows_some")]
    suite = quiz_file(tmp_path)
    assert not factmorph.compare(suite, models=models, max_unscored=None).unranked
    run = factmorph.run(suite, model=models[0], output=tmp_path / "run")
    assert factmorph.save_baseline(run, output=tmp_path / "b.json", max_unscored=None).exists()


def test_detect_passes_ask_again_on_for_a_data_set(command, monkeypatch):
    given = {}
    monkeypatch.setattr(factmorph, "detect_dataset", lambda *_, **keywords: given.update(keywords))
    command("detect", "--detectors", "sc2", "--model", "m", "--dataset", "nq", "--ask-again")
    assert given["ask_again"]


def test_the_gate_function_takes_every_check_with_its_declared_default():
    parameters = inspect.signature(factmorph.gate).parameters
    for name, field in Checks.model_fields.items():
        assert parameters[name].default in (field.default, None)


def test_a_detector_from_outside_has_options_of_its_own(command, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    Path("lengths.py").write_text(DETECTOR)
    command("run", quiz_file(tmp_path), "--model", "python:tests.runs.quiz:knows_some", "-o", "run")
    detector = "python:lengths:Long"

    def detect(option):
        return command("detect", "run", "--detectors", detector, "--detector-option", option)

    assert set(factmorph.detect("run", [detector])["long"].values()) == {0}
    assert "most_letters" in detect("most_leters=2").err
    assert detect("most-letters=many").code == 2
    assert detect("most-letters=2").code == 0
    assert '"most_letters": "2"' in Path("run/scores/details/long.json").read_text()
    settings = factmorph.DetectorSettings(options={"most_letters": 2})
    assert set(factmorph.detect("run", [detector], settings=settings)["long"].values()) == {0, 1}
