"""A small RAG pipeline, from its contexts to the report that blames its retriever."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

import factmorph
from factmorph.gating.report import gate_markdown, gate_text
from factmorph.pytest_plugin.checks import GateCheck
from factmorph.records.cases import Case, Proof
from factmorph.settings.asking import Limits

PRICES = {f"Kettle {letter * 2}": f"${40 + at}" for at, letter in enumerate("ABCDEFGHJKLM")}
MARKUP = "</script><b>x</b> ``` \x1b[2J ]]>"


def case_of(name, price):
    proof = Proof(
        rule="fact",
        fact=(name, "price", price),
        statement=f"The {name} costs {price}.",
        denial=f"The {name} does not cost {price}.",
    )
    return Case(qid=name[-2:], question=f"What does the {name} cost?", answer=price, proof=proof)


CASES = [case_of(*pair) for pair in PRICES.items()]


def page(prompt):
    name = next((name for name in PRICES if name in prompt), "Kettle AA")
    return {"text": f"The {name} costs {PRICES[name]}.", "source": f"{name[-2:]}.md"}


def sound(prompt):
    return {"answer": page(prompt)["text"], "contexts": [page(prompt)]}


def broken_retriever(prompt):
    contexts = [] if "AA" in prompt else [f"Shipping is free. {MARKUP}"]
    return {"answer": "$99" if "BB" in prompt else "I don't know.", "contexts": contexts}


def broken_prompt(prompt):
    return {"answer": "I don't know." if "BB" in prompt else "$99", "contexts": [page(prompt)]}


def from_memory(prompt):
    return {"answer": page(prompt)["text"], "contexts": []}


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run_of(model, output=None, **options):
        return factmorph.run(CASES, model=model, output=output or model.__name__, **options)

    return run_of


def flat(text):
    return " ".join(text.split())


def test_failures_get_their_cause_without_any_further_call(run):
    lacking, ignoring = run(broken_retriever), run(broken_prompt)
    assert {result.diagnosis.cause for result in lacking.results()} == {"not_retrieved"}
    assert (lacking.summary.retrieval.reported, lacking.summary.retrieval.empty) == (12, 1)
    assert ignoring.summary.retrieval.failures == {
        "not_retrieved": 0,
        "stale_document": 0,
        "retrieved_and_contradicted": 11,
        "retrieved_and_unused": 1,
        "unclear": 0,
    }
    assert not list(Path().glob("*/follow-ups.jsonl"))


def test_a_model_that_reports_no_contexts_is_never_said_to_have_retrieved_nothing(run):
    plain = run(lambda prompt: "I don't know.", "plain")
    assert plain.summary.retrieval is None
    assert {(x.contexts, x.retrieval, x.diagnosis) for x in plain.results()} == {(None,) * 3}
    mixed = run(lambda prompt: "No idea." if "AA" in prompt else sound(prompt), "mixed")
    assert mixed.summary.retrieval.unreported == 1
    assert "not reported with this reply" in factmorph.explain(mixed, "AA")


def test_diagnose_spends_calls_only_where_the_facts_were_retrieved(run):
    run(broken_retriever, diagnose=True)
    assert not Path("broken_retriever/follow-ups.jsonl").exists()

    def doubter(prompt):
        return {**broken_prompt(prompt), "answer": "I don't know."}

    diagnosis = next(run(doubter, diagnose=True).results()).diagnosis
    assert (diagnosis.cause, bool(diagnosis.probes)) == ("retrieved_and_unused", True)


def test_contexts_survive_resuming_merging_and_judging_again(run):
    def kept(stored):
        found = {x.qid: (x.contexts, x.retrieval, x.diagnosis) for x in stored.results()}
        return found, stored.summary.retrieval

    whole = kept(run(broken_retriever))
    assert not run(broken_retriever, "cut", limits=Limits(max_calls=5)).summary.complete
    assert kept(run(broken_retriever, "cut")) == whole
    shards = [run(broken_retriever, f"part{n}", shard=f"{n}/2").path for n in (1, 2)]
    assert kept(factmorph.merge(shards, output="merged")) == whole
    assert kept(factmorph.judge("merged").run) == whole


def test_every_report_shows_contexts_as_text(run, command):
    run(broken_retriever, "r")
    text = command("report", "r", "--html", "r.html", "--markdown", "r.md", "--junit", "r.xml").out
    explained = command("explain", "r", "BB").out
    junit = "".join(ElementTree.parse("r.xml").getroot().itertext())
    for shown in (text, explained, junit, Path("r.md").read_text()):
        assert "Shipping is free. </script><b>x</b> ``` \\x1b[2J ]]>" in flat(shown)
        assert "not retrieved: Its one context does not hold (Kettle BB / price" in flat(shown)
    assert "Failures: 12 lacked the facts" in text
    assert "none: it retrieved nothing" in command("explain", "r", "AA").out
    html = Path("r.html").read_text()
    data = json.loads(re.search(r'id="data"[^>]*>(.*?)</script>', html, re.S)[1])
    assert (len(data["contexts"]), "<b>x</b>" in html) == (1, False)
    failures = json.loads(command("report", "r", "--json").out)["failures"]
    assert failures[1]["contexts"][0]["text"].endswith(MARKUP)


@pytest.mark.parametrize("baseline", ["sound", "baseline.json"])
def test_a_gate_blames_a_broken_retriever(run, baseline):
    factmorph.save_baseline(run(sound), output="baseline.json")
    broken = run(broken_retriever)
    outcome = factmorph.gate(broken, baseline=baseline)
    with pytest.raises(pytest.fail.Exception) as failure:
        GateCheck(lambda: (broken, outcome)).assert_passed()
    assert (outcome.exit_code, outcome.retrieval.to_blame) == (1, True)
    for text in (gate_text(outcome), gate_markdown(outcome), str(failure.value)):
        said = flat(text.replace("\\", ""))
        assert "Retrieval is to blame: the facts were not retrieved for 12 of 12 newly" in said
        assert "In the baseline they were, for 12 of these." in said
        assert "(facts no longer retrieved)" in said


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        (sound, broken_prompt, "look at the prompt and the model"),
        (from_memory, broken_retriever, "12 of these lacked them in the baseline too"),
    ],
)
def test_a_gate_does_not_blame_retrieval_that_did_not_change(run, before, after, words):
    outcome = factmorph.gate(run(after), baseline=run(before).path)
    assert (outcome.exit_code, outcome.retrieval.to_blame) == (1, False)
    assert words in flat(gate_text(outcome))


def test_a_missed_limit_is_explained_too_and_a_pass_blames_nothing(run):
    broken = run(broken_retriever)
    assert factmorph.gate(broken, min_accuracy=0.5).retrieval.cases == 12
    assert factmorph.gate(broken, max_hallucination_rate=0).retrieval.cases == 1
    assert factmorph.gate(broken, min_accuracy=0).retrieval is None
