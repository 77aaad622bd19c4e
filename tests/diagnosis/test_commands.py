import json
import shlex

import pytest

from factmorph.api.diagnosing import explain, judge
from factmorph.api.running import run
from factmorph.errors import BrokenRun, InvalidInput
from factmorph.runs.folder import load_run
from factmorph.settings.asking import Judging, Limits
from factmorph.settings.jobs import Reasons
from factmorph.suites import write_suite
from perf.planted import PlantedModel, always, lacking
from tests.diagnosis.proved import ANNE, CASES, KYOTO, KYOTO_IN_CHINA, PREFECTURE_IN_JAPAN
from tests.runs.quiz import contents, served
from tests.support.flaky_server import FlakyServer

FALSE_REASON = "Yes.\n1. Kyoto is in Osaka Prefecture.\n2. Osaka Prefecture is in Japan."


@pytest.fixture
def diagnosed(tmp_path):
    model = PlantedModel(CASES, lacking(PREFECTURE_IN_JAPAN.fact.__eq__))
    return run(CASES, model=model, output=tmp_path / "run", diagnose=True)


def test_explain_shows_the_case_its_proof_sources_and_diagnosis(command, diagnosed):
    shown = command("explain", "run", KYOTO.qid)
    assert shown.code == 0
    for line in (
        "Question:  Is Kyoto in Japan?",
        "Reply:     No",
        "`- Kyoto Prefecture is in Japan. [fact]",
        "Diagnosis: missing fact: It lacks this fact: Kyoto Prefecture is in Japan.",
        "  False, WRONG  True or false: Kyoto Prefecture is in Japan.",
        "    https://www.wikidata.org/wiki/Q120730#P131",
        f"  hallucinated  Is Kyoto in China? [{KYOTO_IN_CHINA.qid}]",
    ):
        assert line in shown.out
    assert "wikidata.org" not in explain(diagnosed, ANNE.qid)


def test_explain_takes_the_start_of_a_qid_or_a_family(command, diagnosed):
    whole = explain(diagnosed, KYOTO.qid)
    assert explain(diagnosed, KYOTO.qid[:6]) == explain(diagnosed, " kyoto ") == whole
    refused = command("explain", "run", "nothing")
    assert refused.code == 2
    assert "has no case or family 'nothing'" in refused.err


def test_explain_prints_no_control_character_of_a_reply(tmp_path):
    reply = always("Yes \x1b[2J\n1. Kyoto\x1b[31m is in Nara\x07.")
    stored = run([KYOTO], model=reply, output=tmp_path, reasons=Reasons(embedder=None))
    assert explain(stored, KYOTO.qid).replace("\n", "").isprintable()


def test_the_replay_command_sends_the_same_request_and_no_other(command, tmp_path):
    write_suite(tmp_path / "s.jsonl", CASES)
    (tmp_path / "system.txt").write_text('You\'re "terse".\nVery.')
    (tmp_path / "template.txt").write_text("Q: {question}\n{instruction}")
    flags = [
        *("--system", "system.txt", "--prompt-template", "template.txt", "--temperature", "0"),
        *("--max-tokens", "90", "--seed", "0", "--extra-body", '{"stop": ["it\'s  over"]}'),
        *("--no-thinking", "--with-reasons", "--embedder", "none"),
    ]
    bodies = []
    with FlakyServer(respond=lambda got: bodies.append(got.body) or FALSE_REASON) as server:
        first = command(*served(server, "s.jsonl", "my run", *flags))
        (tmp_path / "system.txt").unlink()
        shown = command("explain", "my run", KYOTO.qid).out
        [original] = [body for body in bodies if KYOTO.question in str(body)]
        bodies.clear()
        _, *arguments = shlex.split(shown.partition("Replay:\n")[2].splitlines()[0])
        assert command(*arguments).code == command(*arguments).code == 0
    assert bodies == [original] * 2
    assert f"with a false reason: {KYOTO.qid}" in " ".join(first.out.split())
    assert "Kyoto / is in / Osaka Prefecture" in shown


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--embedder", "none"], "--embedder needs --with-reasons"),
        (["--with-reasons", "--extractor", "regex"], "'entities', 'stanza', 'corenlp'"),
        (["--with-reasons", "--corenlp-url", "x"], "Add --extractor corenlp"),
        (["--with-reasons", "--prompt-template", "t.txt"], "{instruction}"),
        (["--hunt", "0"], "--hunt"),
        (["--hunt", "9", "--facts", "no.db"], "no.db"),
    ],
)
def test_bad_flags_are_refused_before_any_call(command, tmp_path, flags, message):
    write_suite(tmp_path / "s.jsonl", CASES)
    (tmp_path / "t.txt").write_text("{question}")
    asked = []
    with FlakyServer(asked.append) as server:
        refused = command(*served(server, "s.jsonl", "run", *flags))
    assert (refused.code, asked) == (2, [])
    assert message in refused.err


def test_reuse_diagnoses_a_finished_run_without_asking_its_cases_again(tmp_path):
    model = PlantedModel(CASES, lacking(PREFECTURE_IN_JAPAN.fact.__eq__))
    run(CASES, model=model, output=tmp_path)
    stored = run(CASES, model=model, output=tmp_path, reuse=True, diagnose=True)
    assert sum(bool(row.diagnosis) for row in stored.results()) == 2
    assert sum(KYOTO.question in prompt for prompt in model.prompts) == 1


def test_judge_corrects_an_older_readers_verdicts_and_keeps_the_other_diagnoses(command, diagnosed):
    path = diagnosed.path / "results.jsonl"
    before = path.read_bytes()
    rows = [json.loads(line) for line in before.splitlines()]
    rows[-1]["verdict"] = "unreadable"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    done = command("judge", "run")
    assert done.code == 0
    assert "1 verdict changed: 1 from unreadable to correct" in " ".join(done.out.split())
    assert path.read_bytes() == before
    assert load_run(diagnosed.path).summary == diagnosed.summary


def test_a_judge_settles_stored_replies_and_its_outage_changes_nothing(tmp_path):
    stored = run(CASES, model=always("Affirmatory, captain."), output=tmp_path)
    before = contents(tmp_path)

    def down(prompt):
        raise ConnectionError("no route")

    with pytest.raises(BrokenRun, match=r"no route.*as they were"):
        judge(stored, judging=Judging(judge=down), limits=Limits(retries=0))
    assert contents(tmp_path) == before
    done = judge(stored, judging=Judging(judge=always("YES")))
    assert done.changes == {("undecided", "correct"): 4, ("undecided", "hallucinated"): 1}
    assert done.run.info.reader.judge
    assert judge(stored).run.summary.verdicts["undecided"] == 5


def test_judge_checks_stored_reasons_again_only_where_they_were_asked_for(diagnosed, tmp_path):
    reasons = Reasons(embedder=None)
    with pytest.raises(InvalidInput, match="not asked for its reasons"):
        judge(diagnosed, reasons=reasons)
    stored = run([KYOTO], model=always(FALSE_REASON), output=tmp_path / "b", reasons=reasons)
    path = stored.path / "results.jsonl"
    path.write_text(path.read_text().replace("knowledge_error", "correct"))
    [result] = judge(stored, reasons=reasons).run.results()
    assert result.reasons.outcome == "knowledge_error"


def test_judge_refuses_what_is_not_a_finished_run(command, tmp_path):
    run(CASES, model=always("Yes"), output=tmp_path / "part", limits=Limits(max_calls=2))
    assert command("judge", "part").code == 3
    assert command("judge", "nowhere").code == 2
    assert not (tmp_path / "nowhere").exists()
