"""Facts, through Prolog, to a suite, to a model, to verdicts."""

import subprocess
import sys

import pytest

import factmorph
from tests.support import shared_data


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    path = tmp_path_factory.mktemp("suite") / "suite.jsonl"
    return path, factmorph.generate(3000, seed=7, output=path).cases


def test_a_model_that_knows_every_answer_scores_100_percent(suite, tmp_path):
    path, cases = suite
    longest_first = sorted(cases, key=lambda case: -len(case.question))

    def knows_all(prompt):
        return next(case.answer for case in longest_first if case.question in prompt)

    run = factmorph.run(path, model=knows_all, output=tmp_path / "run")

    assert [(r.question, r.reply) for r in run.results() if r.verdict != "correct"] == []
    assert (run.summary.accuracy, run.summary.whole_families.value) == (1, 1)


def test_a_model_that_always_says_yes_gets_half_and_no_whole_family(suite, tmp_path):
    summary = factmorph.run(suite[0], model=lambda prompt: "Yes", output=tmp_path / "run").summary
    assert summary.slices["form"]["yes_no"].accuracy.value == 0.5
    assert summary.whole_families.value == 0
    # No depth favours one answer.
    assert max(scores.accuracy.value for scores in summary.slices["depth"].values()) <= 0.5


def test_every_public_name_loads():
    assert all(getattr(factmorph, name) for name in factmorph.__all__)


def test_the_core_imports_no_torch_and_help_nothing_heavy():
    def loaded(code):
        report = "; import sys; print(*sys.modules)"
        return set(
            subprocess.check_output([sys.executable, "-c", code + report], text=True).split()
        )

    everything = loaded("import factmorph; [getattr(factmorph, n) for n in factmorph.__all__]")
    assert not everything & {"torch", "transformers", "pyswip", "distributed"}
    assert not loaded("import factmorph.cli.main") & {"numpy", "scipy", "requests", "pydantic"}


@pytest.mark.slow
@pytest.mark.xdist_group("servers")
def test_a_suite_from_wikidata_runs_against_a_real_ollama(ollama_url, tmp_path):
    tables = [shared_data(f"wikidata/{name}.tsv.gz") for name in ("facts", "entities")]
    factmorph.import_facts(*tables, output=tmp_path / "facts.db")
    suite = factmorph.generate(120, facts=tmp_path / "facts.db", output=tmp_path / "suite.jsonl")

    summary = factmorph.run(
        tmp_path / "suite.jsonl",
        model="ollama:smol",
        options=factmorph.ModelOptions(base_url=ollama_url),
        prompting=factmorph.Prompting(temperature=0, max_tokens=3),
        output=tmp_path / "run",
    ).summary

    assert (summary.cases, summary.verdicts["error"]) == (len(suite.cases), 0)
    assert summary.slices["reasoning"].keys() >= {"transitive", "inverse", "negation", "composite"}
    assert min(summary.verdicts["correct"], summary.verdicts["hallucinated"]) > 5
