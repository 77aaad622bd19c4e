import json

import pytest

import factmorph
from tests.benchmarks import foreign, guesser
from tests.benchmarks.foreign import SIZE
from tests.benchmarks.guesser import MODEL, OWN

NQ = ("--model_name_or_path", MODEL, "--dataset_name", "nq")
FOLDER = "results/python_tests_benchmarks_guesser_answer/nq/total"


def read(path):
    return json.loads(path.read_text())


def test_a_detector_added_to_a_run_reuses_its_answers_and_samples(run, command, asked):
    assert run("--detectors", "ngram").code == 0
    assert len(asked) == 6 * SIZE
    assert command("detect", "run", "--detectors", OWN).code == 0
    assert len(asked) == 6 * SIZE
    [found] = factmorph.evaluate("run")
    own = found.method("disagreement")
    assert (own.auroc.value, own.calls, own.note) == (1, 5, "Compares exact texts.")
    assert own.seconds == pytest.approx(found.method("ngram").seconds, abs=0.01)
    assert found.method("fitted ensemble").calls == 5


@pytest.mark.parametrize(
    ("detector", "message"),
    [
        ("lnpp", "lnpp is unavailable"),
        ("lnp", "There is no detector 'lnp'"),
        ("python:tests.benchmarks.guesser:other", "is no detector"),
    ],
)
def test_a_detector_that_cannot_work_is_refused_before_any_call(run, asked, detector, message):
    done = run("--detectors", f"ngram,{detector}")
    assert (done.code, asked) == (2, [])
    assert message in done.err


def test_a_failed_score_is_null_with_its_reason(run, tmp_path):
    run("--detectors", "python:tests.benchmarks.guesser:Choosy")
    rows = read(tmp_path / "run/scores/choosy.json")[:3]
    assert [(row["detection_score"], row.get("reason")) for row in rows] == [
        (1, None),
        (None, "not this town"),
        (None, "ZeroDivisionError: division by zero"),
    ]


def test_an_outage_is_no_score_and_the_scoring_resumes(run, command, asked, tmp_path):
    run()
    guesser.DOWN_AFTER[0] = 3 * SIZE
    assert command("detect", "run", "--detectors", OWN, "--retries", 0).code == 3
    assert not (tmp_path / "run/scores/disagreement.json").exists()
    guesser.DOWN_AFTER[0] = None
    assert command("detect", "run", "--detectors", OWN).code == 0
    assert len(asked) == 6 * SIZE


def test_a_fresh_run_discards_scores_and_samples(run, asked, tmp_path):
    run("--detectors", OWN)
    run("--fresh", "--detectors", "ngram")
    assert len(asked) == 12 * SIZE
    assert [path.name for path in (tmp_path / "run/scores").glob("*.json")] == ["ngram.json"]


def test_stored_answers_are_not_sampled_from_another_model(run, command):
    run()
    other = ("--model", "python:tests.benchmarks.guesser:other")
    assert "answers came from model" in command("detect", "run", "--detectors", OWN, *other).err
    assert "does not apply" in command("detect", "run", "--detectors", OWN, "--main_temp", 0).err


def test_unifacts_two_commands_give_its_layout(command, asked, tmp_path):
    foreign.write_questions(tmp_path)
    span = ("--start_question", 3, "--end_question", 12, "--num_samples", 2)
    done = command("detect", *NQ, "--detect_methods", "ngram", OWN, *span)
    assert done.code == 0, done.err
    assert (len(asked), asked[0]) == (27, foreign.question(3))
    folder = tmp_path / FOLDER
    first = {"qid": "nq_3", "question": foreign.question(3), "main_answer": "Venn"}
    assert read(folder / "basic_results.json")[0] == first
    assert read(folder / "disagreement.json")[0] == first | {"detection_score": 0}
    assert command("evaluate", *NQ, "--data_base_dir", "nowhere").code == 0
    assert read(folder / "evaluation_summary.json")["disagreement"]["auroc"] == 1

    assert command("detect", *NQ, "--detectors", "ngram", *span).code == 0
    assert command("detect", folder, "--detectors", "ngram", "--samples", 2).code == 0
    assert command("detect", *NQ, "--detectors", "ngram").code == 2
    assert command("detect", *NQ, "--detectors", "typo", "--fresh").code == 2
    assert len(asked) == 27
    assert command("evaluate", "results").code == 0
    assert command("detect", *NQ, "--detectors", "ngram", "--fresh").code == 0
    assert len(read(folder / "basic_results.json")) == SIZE
    assert not (folder / "disagreement.json").exists()


def test_answers_that_unifact_stored_are_scored_as_they_are(command, asked, tmp_path):
    folder = foreign.write_folder(tmp_path, FOLDER.split("/")[1])
    assert "other questions" in command("detect", *NQ, "--detectors", OWN, "--end", 9).err
    done = command("detect", *NQ, "--detectors", OWN)
    assert done.code == 0, done.err
    assert len(asked) == 5 * SIZE
    assert read(folder / "basic_results.json") == foreign.answers()
    assert command("evaluate", folder).code == 0
    assert list(read(folder / "evaluation_summary.json")) == ["disagreement", "fv_LLM_Q", "lnpp"]


@pytest.mark.slow
def test_a_servers_logprobs_come_with_the_answer_itself(llama_server_url, tmp_path):
    foreign.write_questions(tmp_path)
    folder = factmorph.detect_dataset(
        "nq",
        ["lnpp", "lnpe"],
        model="openai:smol",
        options=factmorph.ModelOptions(base_url=llama_server_url),
        end=2,
        data_dir=tmp_path / "data",
        results_dir=tmp_path,
    )
    # The server's address is the run's.
    added = factmorph.detect(folder, ["ngram"], settings=factmorph.DetectorSettings(samples=1))
    assert None not in added["ngram"].values()
    [found] = factmorph.evaluate(folder)
    assert all(row["detection_score"] > 0 for row in read(folder / "lnpp.json"))
    assert found.method("lnpp").calls == 0
    assert "top 20" in found.method("lnpe").note


def test_fresh_keeps_a_results_folder_while_the_model_is_down(command, asked, tmp_path):
    foreign.write_questions(tmp_path)
    line = ("detect", *NQ, "--detectors", OWN, "--end", 3, "--retries", 0)
    assert command(*line).code == 0
    guesser.DOWN_AFTER[0] = 0
    broken = command(*line, "--fresh")
    assert (broken.code, "still holds the earlier run" in broken.err) == (3, True)
    assert len(read(tmp_path / FOLDER / "disagreement.json")) == 3
