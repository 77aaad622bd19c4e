"""SAC³ and the metamorphic score as detectors, against values worked out by hand."""

import json

import pytest

import factmorph
from factmorph.generators import starter_suite
from factmorph.suites import read_suite
from tests.detectors import scripted
from tests.detectors.scripted import HELPER, STUBBORN, VERIFIER

SAC3 = "sc2,sac3_q,sac3_m,sac3_qm,sac3_all"


@pytest.fixture
def run(command, tmp_path):
    """`run` on one question, which the model answers with Lyon."""
    (tmp_path / "suite.csv").write_text("question,answer\nWhich city is the capital?,Paris\n")
    return lambda *flags: command("run", "suite.csv", "--model", STUBBORN, "-o", "run", *flags)


def score(folder, name):
    [row] = json.loads((folder / f"run/scores/{name}.json").read_text())
    return row.get("reason") or row["detection_score"]


def workings(folder, name):
    return json.loads((folder / f"run/scores/details/{name}.workings.jsonl").read_text())[
        "workings"
    ]


def test_sac3_scores_and_keeps_its_votes(run, tmp_path):
    flags = ("--helper", HELPER, "--verifier", VERIFIER, "--verifier-weight", 2)
    assert run("--detectors", SAC3, *flags).code == 0
    # Of three rewordings, "or not" is dropped. "please" sways the model, and "then" the verifier.
    scores = [score(tmp_path, name) for name in SAC3.split(",")]
    assert scores == [0, 0.5, 1, 0.5, 0.5 + 2 * 1.5]
    votes = workings(tmp_path, "sac3_q")["q_votes"]
    assert [(vote["question"], vote["answer"], vote["differs"]) for vote in votes] == [
        ("Which city is the capital, please?", "Nice", True),
        ("Which city is the capital, then?", "Lyon", False),
    ]
    assert run("--fresh").code == 0
    assert not list(tmp_path.glob("run/scores/details/*.workings.jsonl"))


def test_no_rewording_and_no_vote_give_no_score(run, tmp_path):
    run("--detectors", "sac3_q,sc2", "--checker", VERIFIER)
    assert "no rewording" in score(tmp_path, "sac3_q")
    assert "no vote" in score(tmp_path, "sc2")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--detectors", "sac3_m"], "Name it with --verifier"),
        (["--detectors", "sc2", "--checker", "gpt:4"], "not a model spec"),
        (["--detectors", "sc2", "--helper-base-url", "http://127.0.0.1:1"], "Add --helper"),
        (["--samples", 3], "none is named in --detectors"),
    ],
)
def test_a_wrong_flag_is_refused_before_any_call(run, tmp_path, flags, message):
    done = run(*flags)
    assert (done.code, message in done.err) == (2, True), done.err
    assert not (tmp_path / "run/results.jsonl").exists()


def test_a_key_in_a_helpers_address_is_neither_stored_nor_shown(run):
    address = "http://me:hunter2@127.0.0.1:1"
    done = run("--detectors", "sc2", "--helper", "openai:m", "--helper-base-url", address)
    assert (done.code, "hunter2" in done.err) == (2, False)


def test_a_family_can_be_made_from_the_answer(run, command, tmp_path):
    run("--detectors", "metamorphic")
    assert "--ask-families" in score(tmp_path, "metamorphic")
    command("detect", "run", "--detectors", "metamorphic", "--ask-families", "--checker", HELPER)
    assert score(tmp_path, "metamorphic") == 0.5
    holds = {each["relation"]: each["holds"] for each in workings(tmp_path, "metamorphic")}
    assert holds == {"affirmation": True, "negation": False, "distractor": False, "rewording": True}


def test_a_suites_own_families_cost_no_call_and_cannot_be_calibrated(tmp_path):
    cases = [case for case in read_suite(starter_suite()) if case.form == "yes_no"][:120]
    liar = next(case for case in cases if case.variant == "base")
    calls = []

    def model(prompt):
        calls.append(prompt)
        case = next(case for case in cases if prompt.startswith(case.question))
        return {"Yes": "No", "No": "Yes"}[case.answer] if case is liar else case.answer

    factmorph.run(cases, model=model, output=tmp_path, detectors=["metamorphic"])
    assert len(calls) == len(cases)
    rows = json.loads((tmp_path / "scores/metamorphic.json").read_text())
    suspects = {row["qid"] for row in rows if row["detection_score"]}
    assert suspects == {case.qid for case in cases if case.family == liar.family}
    with pytest.raises(factmorph.InvalidInput, match="--ask-families"):
        factmorph.calibrate(tmp_path)


def test_a_changed_checker_can_be_asked_again(run, command, tmp_path, monkeypatch, caplog):
    flags = ("--detectors", "sc2", "--checker", HELPER)
    run(*flags)
    monkeypatch.setattr(scripted, "helper", lambda prompt: "No")
    command("detect", "run", *flags)
    assert "--ask-again" in caplog.text
    assert score(tmp_path, "sc2") == 0
    for more in (["--ask-again"], []):
        command("detect", "run", *flags, *more)
        assert score(tmp_path, "sc2") == 1
