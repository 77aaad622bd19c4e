"""What is public must be kept working, so a change to it is made here too, on purpose."""

import inspect
import re
from pathlib import Path

import pytest

import factmorph
from factmorph.harness import ask

PUBLIC = """
    Answer Asking BrokenRun CallFailed Case Checker Detector DetectorSettings FactmorphError
    GateOutcome Hit Hunting InvalidInput Judging Limits MissingDependency Model ModelInfo
    ModelOptions NoScore OtherModel Passage Prices Prompting Reasons Reply Request Retriever Run
    Splicing ToCheck Training Transient Tuning Unsatisfiable build_index calibrate check
    check_claims check_facts compare consistency_votes count_tokens demo detect detect_dataset
    doctor draft_dry_run draft_facts dry_run evaluate evaluation_report explain export
    export_prolog extract_features
    fetch_facts gate generate generate_answers halueval_analyze halueval_evaluate halueval_filter
    halueval_generate halueval_import import_facts init_relations judge load_dataset load_run
    make_bert_data make_mind_data merge on_this_loop open_retriever paraphrase report
    reword_question run sac3 sample_answers save_baseline scifact search test train_probe tune_bert
    tune_nli verify
""".split()  # noqa: SIM905

# What a function works on may be left out or passed by position. Options may not.
OPTIONAL_INPUTS = {
    "detect": ["detectors"],
    "detect_dataset": ["detectors"],
    "check": ["answer"],
    "check_facts": ["facts"],
    "compare": ["suite"],
    "export_prolog": ["facts"],
    "generate": ["n"],
    "halueval_filter": ["files"],
    "load_dataset": ["data_dir"],
    "Answer": ["found", "family"],
    "Hit": ["sentences", "score"],
    "Passage": ["sentences"],
    "ToCheck": ["evidence", "question", "id"],
}


def test_the_public_names_are_these():
    assert sorted(factmorph.__all__) == PUBLIC


def test_the_manual_lists_them_all_and_no_others():
    page = (Path(__file__).parents[1] / "docs/api.md").read_text(encoding="utf-8")
    rows = "".join(line for line in page.splitlines() if line.startswith("|"))
    assert sorted(set(re.findall(r"`(\w+)`", rows))) == PUBLIC


@pytest.mark.parametrize("name", PUBLIC)
def test_each_is_documented_and_typed_and_has_keyword_options(name):
    public = getattr(factmorph, name)
    # A class without a docstring of its own inherits one, or is given its signature.
    text = vars(public).get("__doc__") if inspect.isclass(public) else public.__doc__
    assert text and len(text.split()) >= 7 and not text.startswith(f"{name}(")
    if inspect.isclass(public) and issubclass(public, Exception):
        return
    signature = inspect.signature(public)
    parameters = signature.parameters.values()
    assert all(each.annotation is not each.empty for each in parameters)
    assert inspect.isclass(public) or signature.return_annotation is not signature.empty
    by_position = [each for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]
    optional = [each.name for each in by_position if each.default is not each.empty]
    assert optional == OPTIONAL_INPUTS.get(name, [])


def test_a_model_of_ones_own_can_fail_through_the_public_errors():
    class Shaky(factmorph.Model):
        failures = [factmorph.Transient("busy", retry_after=0)]  # noqa: RUF012

        def complete(self, requests, timeout):
            if self.failures:
                raise self.failures.pop()
            if requests[0].prompt == "bad":
                raise factmorph.CallFailed("no good")
            yield 0, factmorph.Reply(text="Yes")

    requests = [(prompt, factmorph.Request(prompt=prompt)) for prompt in ("good", "bad")]
    replies = dict(ask(Shaky(factmorph.ModelInfo(spec="shaky:m")), requests))
    assert (replies["good"].text, replies["bad"].finish) == ("Yes", "error")
