import json
import re

import pytest

from factmorph.api.claims import check_claims
from factmorph.api.retrieving import build_index
from factmorph.errors import BrokenRun
from factmorph.settings.asking import Limits
from tests.claims.fakes import WordJudge, write_lines
from tests.support.flaky_server import FlakyServer

EVIDENCE = "# Oslo\n\nThe fjord is deep. It lies in Norway. It has trams.\n"
ANSWER = "Oslo lies in Norway. Oslo has camels."


@pytest.fixture(autouse=True)
def _files(tmp_path):
    (tmp_path / "oslo.md").write_text(EVIDENCE)
    (tmp_path / "answer.txt").write_text(ANSWER)


@pytest.mark.slow
def test_a_real_nli_model():
    evidence = [
        "Marie Curie was born in Warsaw in 1867. She moved to Paris in 1891. "
        "In 1903 she shared the Nobel Prize in Physics with her husband."
    ]
    answer = "Marie Curie was born in Madrid. She won a Nobel Prize. She kept a pet tortoise."
    [found] = check_claims(
        answer, evidence=evidence, nli_model="cross-encoder/nli-deberta-v3-xsmall"
    )
    assert [claim.label for claim in found.claims] == ["CONTRADICT", "SUPPORT", "NEI"]
    assert found.claims[0].evidence.sentence == "Marie Curie was born in Warsaw in 1867."


def test_text_from_given_evidence_and_from_an_index(command, word_nli, tmp_path):
    build_index(tmp_path / "oslo.md", output=str(tmp_path / "index"))
    given = command("claims", "check", "answer.txt", "--evidence", "oslo.md")
    assert "CONTRADICT  Oslo has camels.\n  evidence  It has trams. [oslo.md#1, Oslo]" in given.out
    assert "FActScore 50.0%. Of 2 claims: 1 supported, 1 contradicted." in given.out
    assert command("claims", "check", "--answer", ANSWER, "--index", "index").out == given.out


def test_a_table_checks_each_reply_against_its_own_evidence(command, word_nli, tmp_path):
    rows = [
        {"qid": "a", "answer": "expected", "reply": ANSWER, "contexts": ["Oslo lies in Norway."]},
        {"qid": "b", "answer": ANSWER, "context": "Oslo has camels | Oslo lies in Norway."},
        {"qid": "c", "answer": "", "context": "Oslo."},
    ]
    out = command("claims", "check", write_lines(tmp_path / "a.jsonl", rows), "--json").out
    found = [json.loads(line) for line in out.splitlines()]
    assert [(x["id"], x["factscore"]) for x in found] == [("a", 0.5), ("b", 1), ("c", None)]
    text = command("claims", "check", "a.jsonl").out
    assert "Mean FActScore 75.0% over 2 answers. Answers with no score: 1." in text


def test_the_page_highlights_claims_and_text_stays_text(command, word_nli, tmp_path):
    answer = f"{ANSWER} And <script>alert(1)</script> is \x1b[2J here."
    shown = command(
        "claims", "check", "--answer", answer, "--evidence", "oslo.md", "--html", "a.html"
    )
    page = (tmp_path / "a.html").read_text()
    marked = re.findall(r'href="#([\w-]+)" title="(\w+)"><mark>(.*?)</mark>', page)
    assert [label for _, label, _ in marked] == ["SUPPORT", "CONTRADICT", "NEI"]
    assert marked[1][2] == "Oslo has camels."
    assert all(f'<li id="{target}"' in page for target, _, _ in marked)
    assert "<script" not in page
    assert "\x1b" not in page + shown.out


def test_an_outage_raises_and_the_folder_resumes(tmp_path):
    def check(judge):
        limits = Limits(retries=0, concurrency=1)
        return check_claims(
            ANSWER, evidence=tmp_path / "oslo.md", judge=judge, limits=limits, output=tmp_path / "o"
        )

    judge = WordJudge(calls_left=3)
    with pytest.raises(BrokenRun, match="the judge is down"):
        check(judge)
    judge.calls_left = 4
    assert check(judge)[0].factscore == 0.5
    assert len(set(judge.prompts)) == 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("answer.txt", "has no evidence"),
        ("--evidence oslo.md", "either a FILE"),
        ("answer.txt --evidence oslo.md --html oslo.md", "would destroy an input"),
        ("answer.txt --evidence oslo.md -o .", "holds other files"),
        ("answer.txt --evidence oslo.md --sentences -1", "--sentences is"),
        ("answer.txt --evidence oslo.md --judge-api-key-env KEY", "Add --judge SPEC"),
        ("answer.txt --index nowhere", "does not exist"),
        ("long.txt --evidence oslo.md", "past the limit"),
    ],
)
def test_bad_input_names_its_cause(command, word_nli, tmp_path, arguments, message):
    (tmp_path / "long.txt").write_text("Word. " * 40_000)
    refused = command("claims", "check", *arguments.split())
    assert (refused.code, message in refused.err, word_nli.pairs) == (2, True, [])
    assert (tmp_path / "oslo.md").read_text() == EVIDENCE


def test_an_error_message_from_the_judge_is_a_failed_call():
    claim = "Unauthorized access is a crime."
    assert check_claims(claim, evidence=claim, judge=WordJudge())[0].factscore == 1
    with pytest.raises(BrokenRun, match="429 Too Many Requests"):
        check_claims(claim, evidence=claim, judge=lambda _: "429 Too Many Requests")


def test_stored_replies_of_a_judge_that_may_have_changed_are_pointed_out(tmp_path, caplog):
    def warnings(**options):
        caplog.clear()
        check_claims(ANSWER, evidence=EVIDENCE, judge=WordJudge(), output=tmp_path / "o", **options)
        return caplog.text.count("add --ask-again")

    assert [warnings(), warnings(), warnings(rerun=True)] == [0, 1, 0]
    assert [warnings(), warnings(ask_again=True)] == [1, 0]


def test_a_judge_that_labels_no_claim_gives_no_result(command):
    with FlakyServer(lambda prompt: "Hard to tell.") as server:
        judge = "--judge", "openai:j", "--judge-base-url", server.url
        done = command("claims", "check", "answer.txt", "--evidence", "oslo.md", *judge)
    assert (done.code, "No claim has a label" in done.err, done.out) == (3, True, "")
