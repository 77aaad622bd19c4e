import json

import pytest

from factmorph.api.bert_data import make_bert_data
from factmorph.api.retrieving import build_index
from factmorph.errors import BrokenRun
from factmorph.settings.asking import Limits
from tests.benchmarks import foreign, guesser
from tests.benchmarks.conftest import asked, run
from tests.benchmarks.data_sets import lines, write
from tests.benchmarks.test_judge_labels import Contrarian

__all__ = ["asked", "run"]

DOWN = f"python:{__name__}:down"


def down(query, k):
    raise ConnectionError("the index is down")


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("index")
    passages = [
        {"id": 1, "title": "Orla", "text": "A river."},
        {"id": 2, "title": "Tarn", "text": "A lake."},
    ]
    build_index(write(folder / "corpus.jsonl", lines(passages)), output=folder / "index")
    return folder / "index"


def test_answers_get_labels_and_passages_for_both_modes(index, command, tmp_path):
    folder = foreign.write_folder(tmp_path)
    answers = foreign.answers()
    answers[2]["main_answer"], answers[3]["main_answer"] = "I don't know.", "Error: timeout"
    write(folder / "basic_results.json", json.dumps(answers))
    done = command("tune", "bert-data", folder, "--index", index)
    assert done.out.splitlines() == [
        "Wrote bert/training_data.json: 19 right and 39 hallucinated answers",
        "Left out 1: its verdict is abstained",
        "Left out 1: its verdict is error",
    ]
    right, wrong, *_ = json.loads((tmp_path / "bert" / "training_data.json").read_text())
    assert (right["original_qid"], right["label"], wrong["label"]) == ("nq_0", 0, 1)
    assert wrong["question_only_passages"] == right["qa_combined_passages"] == "Orla A river."
    assert sorted(wrong["qa_combined_passages"].splitlines()) == ["Orla A river.", "Tarn A lake."]


def test_a_run_without_scores_is_enough_to_train_on(run, index, encoder, command):
    run()
    assert "20 right and 40" in command("tune", "bert-data", "run", "--index", index).out
    done = command("tune", "bert", "--base", encoder, "--epochs", 1, "-o", "m")
    assert "54 examples: 18 correct, 36 hallucinated" in done.out


def test_a_judge_labels_once_and_its_failure_writes_nothing(index, tmp_path):
    folder, judge, output = foreign.write_folder(tmp_path), Contrarian(), tmp_path / "data.json"
    options = {"index": index, "output": output, "judge": judge, "data_dir": tmp_path / "data"}
    judge.down = True
    with pytest.raises(BrokenRun, match="have no label"):
        make_bert_data(folder, limits=Limits(retries=0), **options)
    assert not output.exists()
    judge.down = False
    made = make_bert_data(folder, **options)
    assert (made.correct, made.hallucinated, len(judge.prompts)) == (40, 20, foreign.SIZE)


def test_unifacts_command_line_asks_the_model_and_resumes(asked, index, command, tmp_path):
    foreign.write_questions(tmp_path)
    line = (
        *("tune", "bert-data", "--model_name_or_path", guesser.MODEL, "--index", index),
        *("--datasets_and_types", "nq:total", "nq", "--start_index", 30, "--end_index", 42),
        *("--retrieval_topk", 1, "--output_file", "out.json", "--retries", 0),
    )
    guesser.DOWN_AFTER[0] = 10
    assert (command(*line).code, (tmp_path / "out.json").exists()) == (3, False)
    guesser.DOWN_AFTER[0] = None
    assert "4 right and 8 hallucinated" in command(*line).out
    assert sorted(asked) == [foreign.question(number) for number in range(30, 42)]


@pytest.mark.parametrize(
    ("flags", "code", "message"),
    [
        (["results", "--index", DOWN], 3, "the index is down"),
        (["results", "-o", "results/org_model_1_b/nq/total/lnpp.json"], 2, "is not training data"),
        (["results", "-o", "out.csv"], 2, "End its name with .json"),
        (["results", "-k", 0], 2, "-k must be"),
        (["results", "--start", 5], 2, "--start does not apply"),
        (["--model", guesser.MODEL, "--dataset", "nq"], 2, "no question from 1000"),
        ([], 2, "or give --model"),
    ],
)
def test_refusals(flags, code, message, index, command, tmp_path):
    foreign.write_folder(tmp_path)
    done = command("tune", "bert-data", "--index", index, *flags)
    assert (done.code, message in done.err) == (code, True), done.err
    assert not (tmp_path / "bert").exists()


def test_only_training_data_is_replaced(index, command, tmp_path):
    line = ("tune", "bert-data", foreign.write_folder(tmp_path), "--index", index)
    assert [command(*line).code for _ in range(2)] == [0, 0]
    for text in ('{"name": "my-app"}', "[1, 2]", "[]", "not JSON"):
        other = write(tmp_path / "package.json", text)
        refused = command(*line, "-o", other)
        assert (refused.code, "is not training data" in refused.err) == (2, True)
        assert other.read_text() == text
