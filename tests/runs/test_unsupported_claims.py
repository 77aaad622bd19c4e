"""A run checks each reply against the contexts that came with it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import factmorph
from factmorph.oracles import support as by_words
from factmorph.records.cases import Case
from factmorph.settings.asking import Judging, Limits
from tests.support.lamps import GUARANTEE, HANDOVER, assistant, bare, first, inventing, lamps

PAGE = "Lamp Aa costs $20. It is made of oak."
PRICE = Case(question="What does Lamp Aa cost?", answer="$20")


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def checked(reply, case=PRICE, contexts=(PAGE,), **settings):
    said = {"answer": reply, "contexts": list(contexts)}
    run = factmorph.run([case], model=lambda _: said, output="one", fresh=True, **settings)
    return next(run.results())


def test_the_rate_stands_apart_from_the_proved_ones():
    run = factmorph.run(lamps(), model=assistant(GUARANTEE, to=first(3)), output="run")
    rate = run.summary.support.unsupported_rate
    assert (rate.count, rate.total) == (3, 12)
    assert (run.summary.accuracy, run.summary.hallucination_rate) == (1, 0)
    result = next(run.results())
    assert {span.sentence for span in result.support.spans} == {GUARANTEE}
    assert all(result.reply[x.start : x.end] == x.text for x in result.support.spans)


@pytest.mark.parametrize(
    "thinking", ["<think>Zebras juggle kettles.</think>", "[THINK]Zebras juggle kettles.[/THINK]\n"]
)
def test_reasoning_is_no_claim_and_moves_no_span(thinking):
    result = checked(f"{thinking}Lamp Aa costs $20. {GUARANTEE}")
    assert {span.sentence for span in result.support.spans} == {GUARANTEE}


@pytest.mark.parametrize("contexts", [[PAGE], []])
@pytest.mark.parametrize("phrase", [HANDOVER, "pass you to a colleague"])
def test_the_assistants_own_refusal_is_no_claim_and_hides_none(contexts, phrase):
    settings = {"contexts": contexts, "judging": Judging(refusals=[phrase])}
    assert checked(f"{HANDOVER}.", **settings).support.outcome == "no_claim"
    assert checked(f"{HANDOVER}, but {GUARANTEE.lower()}", **settings).is_unsupported


def test_with_nothing_retrieved_every_claim_is_unsupported():
    [span] = checked("Lamp Aa costs $20.", contexts=[]).support.spans
    assert (span.text, span.reason) == ("Lamp Aa costs $20.", "nothing was retrieved")
    assert checked("I don't know.", contexts=[]).support.outcome == "no_claim"


def test_a_bare_pick_is_left_to_its_proved_verdict():
    case = Case(question="Is Lamp Aa dearer than a yacht in Monaco?", answer="No")
    assert checked("No.", case).support.outcome == "no_claim"
    assert {x.sentence for x in checked(f"No. {GUARANTEE}", case).support.spans} == {GUARANTEE}


def test_what_the_conversation_said_is_supported():
    history = [{"role": "user", "content": f"I read this. {GUARANTEE}"}]
    case = Case(question=PRICE.question, answer="$20", history=history)
    said = {"answer": f"Lamp Aa costs $20. {GUARANTEE}", "contexts": [PAGE]}
    run = factmorph.run([case], model=lambda messages: said, output="run")
    assert run.summary.support.replies["supported"] == 1


def test_what_is_no_reply_counts_in_no_estimate():
    keyless = Case(question=PRICE.question, answer="")
    assert checked("").support is None
    assert checked("", keyless, keyless=True).support is None


def test_replies_without_contexts_are_counted_beside_the_rate():
    model = assistant(GUARANTEE, without_contexts=first(4))
    run = factmorph.run(lamps(), model=model, output="run")
    assert run.summary.support.unsupported_rate.total == 8
    assert "4 of 12 replies came without contexts" in factmorph.report(run)


def test_a_resumed_run_has_one_checker_and_shards_add_up(monkeypatch):
    model = assistant(GUARANTEE, to=first(5))
    whole = factmorph.run(lamps(), model=model, output="whole").summary.support
    with monkeypatch.context() as earlier:
        earlier.setattr("factmorph.detectors.claims.support.CHECKER", "words 0")
        begun = factmorph.run(lamps(), model=model, output="run", limits=Limits(max_calls=4))
        odd = factmorph.run(lamps(), model=model, output="odd", shard="1/2")
    assert begun.summary.support.checker == "words 0"
    resumed = factmorph.run(lamps(), model=model, output="run")
    assert resumed.summary.support == whole
    assert {result.support.checker for result in resumed.results()} == {by_words.CHECKER}

    other = factmorph.run(lamps(), model=model, output="other", shard="2/2")
    with pytest.raises(factmorph.InvalidInput, match=r"words 0.*factmorph judge"):
        factmorph.merge([odd, other], output="merged")
    factmorph.judge(odd)
    assert factmorph.merge(["odd", other], output="merged").summary.support == whole


def test_a_judge_reads_the_claims_in_doubt_only_when_asked_and_an_outage_resumes():
    asked, is_down = [], True

    def judge(prompt):
        if "engraving" not in prompt:
            return "OK"
        asked.append(prompt)
        if is_down:
            raise ConnectionError("the judge is down")
        return "SUPPORT 1" if "Evidence:" in prompt else GUARANTEE

    settings = {"model": inventing, "limits": Limits(retries=0)}
    plain = factmorph.run(lamps(count=2), output="plain", judging=Judging(judge=judge), **settings)
    assert (plain.summary.support.replies["unsupported"], asked) == (2, [])

    reviewing = Judging(judge=judge, review_claims=True)
    assert not factmorph.run(
        lamps(count=2), output="r", judging=reviewing, **settings
    ).summary.complete
    with pytest.raises(factmorph.BrokenRun, match="the judge is down"):
        factmorph.judge(plain, judging=reviewing, limits=Limits(retries=0))
    assert factmorph.load_run(plain).summary == plain.summary

    is_down = False
    counts = factmorph.run(
        lamps(count=2), output="r", judging=reviewing, **settings
    ).summary.support
    assert (counts.replies["supported"], counts.checker.endswith("judge")) == (2, True)
    assert factmorph.judge(plain, judging=reviewing).run.summary.support == counts
    with pytest.raises(factmorph.InvalidInput, match="--nli or --judge"):
        factmorph.judge(plain, judging=Judging(review_claims=True))


def test_claims_check_takes_a_run_folder_and_agrees_with_it(command):
    def model(prompt):
        said = assistant(GUARANTEE, to=first(3), without_contexts=["Lamp Dd"])(prompt)
        return said | {"contexts": []} if "Lamp Ee" in prompt else said

    run = factmorph.run(lamps(), model=model, output="run")
    done = command("claims", "check", "run", "--json")
    answers = list(map(json.loads, done.out.splitlines()))
    assert [x["flagged"] for x in answers] == [True, True, True, None, True, *[False] * 7]
    assert [(x["id"], x["answer"]) for x in answers] == [(x.qid, x.reply) for x in run.results()]
    assert command("claims", "check", "run", "--html", "run/results.jsonl").code == 2
    factmorph.run(lamps(), model=bare, output="bare")
    assert "--evidence" in command("claims", "check", "bare").err


def test_keyless_cases_need_no_oracle(command):
    with Path("questions.jsonl").open("w") as file:
        file.writelines(json.dumps({"question": case.question}) + "\n" for case in lamps())
    asking = "run", "questions.jsonl", "--model", "python:tests.support.lamps:inventing", "-o", "r"
    refused = command(*asking)
    assert (refused.code, "--keyless" in refused.err) == (2, True)
    done = command(*asking, "--keyless")
    assert (done.code, "12 of 12 replies" in done.out, "Accuracy" in done.out) == (0, True, False)


def test_logged_replies_are_checked_against_their_logged_contexts(command):
    with Path("log.jsonl").open("w") as file:
        for case in lamps():
            said = assistant(GUARANTEE, to=first(3))(case.question)
            row = {"question": case.question, "said": said["answer"], "contexts": said["contexts"]}
            print(json.dumps(row), file=file)
    testing = "test", "log.jsonl", "--column", "reply=said", "--keyless", "--max-unsupported-rate"
    assert command(*testing, "0.25").code == 0
    failed = command(*testing, "0.2")
    assert (failed.code, GUARANTEE in " ".join(failed.out.split())) == (1, True)


def test_a_run_without_contexts_loads_no_checker_and_stores_nothing(pytestconfig):
    script = (
        f"import sys; sys.path.insert(0, {str(pytestconfig.rootpath)!r}); import factmorph\n"
        "from tests.support.lamps import bare, lamps\n"
        "for new in (True, False):\n"
        "    assert factmorph.test(lamps(), model=bare, baseline='b.json', update_baseline=new)\n"
        "assert not [name for name in sys.modules if 'claims.support' in name]"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
    assert not any(name in Path("b.json").read_text() for name in ('"support"', '"checker"'))
    assert factmorph.run(lamps(), model=bare, output="bare").summary.support is None
    assert factmorph.run(lamps(), model=inventing, output="rag").summary.support is not None
