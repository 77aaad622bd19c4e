import json
from string import ascii_uppercase

import pytest

from factmorph import generate, verify
from factmorph.facts.base import write_fact_base
from factmorph.facts.starter import starter_records
from factmorph.generators import starter_suite
from factmorph.records.base import short_hash
from factmorph.records.facts import Fact
from tests.support import factmorph

OPPOSITE = {"Yes": "No", "No": "Yes", "True": "False", "False": "True"}


@pytest.fixture(scope="module")
def lines():
    return [case.model_dump_json() for case in generate(2500, seed=4).cases]


def unnoticed(lines, tamper, folder):
    """The tampered cases that still pass, though their qids were made anew to match."""
    cases = [case for case in map(json.loads, lines) if tamper(case) is not False]
    for case in cases:
        case["qid"] = short_hash(case["question"], case["options"], case["answer"])
    assert len(cases) > 100
    (folder / "suite.jsonl").write_text("\n".join(map(json.dumps, cases)))
    caught = {flaw.qid for flaw in verify(folder / "suite.jsonl").flaws}
    return [case["question"] for case in cases if case["qid"] not in caught]


def test_untouched_cases_stand(lines, tmp_path):
    assert len(unnoticed(lines, lambda case: None, tmp_path)) == len(lines)


def test_the_ready_made_suite_stands():
    assert verify(starter_suite()).passed


def another_answer(case):
    if case["form"] == "choice":
        case["answer"] = ascii_uppercase[case["answer"] == "A"]
    else:
        case["answer"] = OPPOSITE.get(case["answer"], "Atlantis")


def whole_claim_flipped(case):
    if case["answer"] not in OPPOSITE:
        return False
    case["answer"] = OPPOSITE[case["answer"]]
    case["claim"]["holds"] = case["proof"]["holds"] = not case["claim"]["holds"]
    return None


def negation_dropped(case):
    return None if case.pop("negated", False) else False


def premises_removed(case):
    if not case["proof"]["premises"]:
        return False
    case["proof"]["premises"] = []
    return None


def another_question(case):
    case["question"] = f"Is {case['qid']} so?"


def proof_removed(case):
    case["proof"] = case["claim"] = None


def another_accepted(case):
    case["accepted"].append("Narnia")
    return case["form"] == "open"


def another_evidence(case):
    case["evidence"].append(["Narnia", "located in", "Europe"])


@pytest.mark.parametrize(
    "tamper",
    [
        another_answer,
        whole_claim_flipped,
        negation_dropped,
        premises_removed,
        another_question,
        proof_removed,
        another_accepted,
        another_evidence,
    ],
)
def test_tampering_is_caught(lines, tamper, tmp_path):
    assert unnoticed(lines, tamper, tmp_path) == []


@pytest.mark.parametrize("change", ["removed", "ended", "contradicted"])
def test_a_fact_that_has_since_changed_exits_1(tmp_path, change):
    suite = tmp_path / "suite.jsonl"
    cases = generate(300, reasoning="direct", category="geography", output=suite).cases
    subject, _, object_ = next(
        c.proof.fact for c in cases if c.claim.relation == "P36" and c.claim.holds
    )
    old = Fact(subject, "capital", object_)
    new = {
        "removed": [],
        "ended": [old._replace(end="2020")],
        "contradicted": [old, old._replace(object="kyoto")],
    }[change]
    write_fact_base(tmp_path / "now.db", [*(r for r in starter_records() if r != old), *new])

    result = factmorph("verify", suite, "--facts", tmp_path / "now.db")

    assert result.returncode == 1
    assert "no longer support" in result.stdout
    assert factmorph("verify", suite).returncode == 0
