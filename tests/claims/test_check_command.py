import json
import re
import subprocess
import sys

import pytest

from factmorph.api.claims import check_claims
from factmorph.api.retrieving import build_index
from factmorph.detectors.claims.support import CHECKER
from factmorph.encoders.entailment import Entailment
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


def test_the_default_needs_no_torch_and_gives_risk_flag_and_spans(tmp_path):
    arguments = ["claims", "check", "answer.txt", "--evidence", "oslo.md", "--json"]
    code = "import sys; sys.modules['torch'] = None; from factmorph.cli.main import main; main()"
    found = json.loads(
        subprocess.check_output([sys.executable, "-c", code, *arguments], cwd=tmp_path)
    )
    assert (found["flagged"], found["risk"] > 0.5, found["checker"]) == (True, True, CHECKER)
    assert [(x["start"], x["text"]) for x in found["spans"]] == [(21, "Oslo has camels.")]


def test_words_check_against_an_index_and_say_what_they_cannot_check(command, tmp_path):
    build_index(tmp_path / "oslo.md", output=str(tmp_path / "index"))
    replies = [
        ANSWER,
        "Oslo has trams.",
        "Bergen gets rain.",
        "Oslo ist die Stadt, und sie ist alt.",
    ]
    write_lines(tmp_path / "a.jsonl", [{"reply": reply} for reply in replies])
    shown = " ".join(command("claims", "check", "a.jsonl", "--index", "index").out.split())
    assert "Flagged 2 of 3 answers, by estimate. Not checked: 1." in shown


@pytest.mark.parametrize(
    ("chances", "flagged"), [((0.99, 0.01, 0), False), ((0, 0.01, 0.99), True)]
)
def test_nli_reads_only_what_is_in_doubt_and_can_turn_it(word_nli, chances, flagged):
    read = []
    word_nli.probabilities = lambda pairs: read.extend(pairs) or [Entailment(*chances)] * len(pairs)
    evidence = "Ann defeated Bo in the cup. The fjord is deep."
    doubted = "Bo defeated Ann in the cup." if flagged else "Ann thrashed Bo in the tournament."
    answer = f"{doubted} The fjord is deep."
    assert check_claims(answer, evidence=evidence)[0].flagged != flagged
    [found] = check_claims(answer, evidence=evidence, nli_model="any")
    assert (found.flagged, read) == (flagged, [("Ann defeated Bo in the cup.", doubted)])
    assert found.claims[0].label == ("CONTRADICT" if flagged else "SUPPORT")


def test_a_judge_reads_only_what_is_in_doubt_unless_told_otherwise():
    for every_claim, calls in [(False, 2), (True, 4)]:
        judge, answer = WordJudge(), "The fjord is deep. Oslo has camels."
        [found] = check_claims(answer, evidence=EVIDENCE, judge=judge, every_claim=every_claim)
        assert [span.text for span in found.spans] == ["Oslo has camels."]
        assert (found.factscore, len(judge.prompts)) == (0.5, calls)


def test_text_from_given_evidence_and_from_an_index(command, word_nli, tmp_path):
    build_index(tmp_path / "oslo.md", output=str(tmp_path / "index"))
    given = command("claims", "check", "answer.txt", "--evidence", "oslo.md", "--every-claim")
    assert "CONTRADICT  Oslo has camels.\n  evidence  It has trams. [oslo.md#1, Oslo]" in given.out
    assert "FActScore 50.0%. Of 2 claims: 1 supported, 1 contradicted." in given.out
    searched = command("claims", "check", "--answer", ANSWER, "--index", "index", "--every-claim")
    assert searched.out == given.out


def test_a_list_in_a_cell_gives_each_context_whole(command, tmp_path):
    (tmp_path / "a.csv").write_text(
        "reply,contexts\nOslo has trams.,\"['Bergen | rain', 'Oslo has trams.']\"\n"
    )
    [claim] = json.loads(command("claims", "check", "a.csv", "--json").out)["claims"]
    assert (claim["evidence"]["passage"], claim["evidence"]["sentence"]) == ("2", "Oslo has trams.")


def test_a_table_checks_each_reply_against_its_own_evidence(command, tmp_path):
    rows = [
        {"qid": "a", "answer": "expected", "reply": ANSWER, "contexts": ["Oslo lies in Norway."]},
        {"qid": "b", "answer": ANSWER, "context": "Oslo has camels | Oslo lies in Norway."},
        {"qid": "c", "answer": "", "context": "Oslo."},
    ]
    out = command("claims", "check", write_lines(tmp_path / "a.jsonl", rows), "--json").out
    found = [json.loads(line) for line in out.splitlines()]
    assert [(x["id"], x["factscore"]) for x in found] == [("a", 0.5), ("b", 1), ("c", None)]
    text = command("claims", "check", "a.jsonl").out
    assert "Mean FActScore 75.0% over 2 answers." in text


def test_a_context_may_be_an_object(command, tmp_path):
    record = {"name": "Chai", "price": 18}
    rows = [{"reply": "Chai costs $21.", "contexts": x} for x in (record, [record])]
    shown = command("claims", "check", write_lines(tmp_path / "a.jsonl", rows)).out
    assert shown.count("evidence  price: 18 [1, Chai]") == 2


def test_the_page_highlights_claims_and_text_stays_text(command, tmp_path):
    answer = f"{ANSWER} And <script>alert(1)</script> is \x1b[2J here."
    shown = command(
        "claims", "check", "--answer", answer, "--evidence", "oslo.md", "--html", "a.html"
    )
    page = (tmp_path / "a.html").read_text()
    marked = re.findall(r'href="#([\w-]+)" title="(\w+)"><mark>(.*?)</mark>', page)
    assert [label for _, label, _ in marked] == ["SUPPORT", "NEI", "NEI"]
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
    given = {"evidence": claim, "every_claim": True}
    assert check_claims(claim, judge=WordJudge(), **given)[0].factscore == 1
    with pytest.raises(BrokenRun, match="429 Too Many Requests"):
        check_claims(claim, judge=lambda _: "429 Too Many Requests", **given)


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
