import json
import shlex
import shutil

import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

from factmorph.api.tuning import tune_bert
from factmorph.encoders.evidence_classifier import EvidenceClassifier
from factmorph.encoders.tuning.encoding import encode_answer
from factmorph.encoders.tuning.networks import load_tokenizer
from factmorph.encoders.windows import ClaimTooLong
from factmorph.errors import InvalidInput
from factmorph.reports.tuning import tuning_report
from factmorph.settings.papers import Tuning
from tests.benchmarks.data_sets import write
from tests.tuning.toys import answer_rows, write_answers

QUESTION, ANSWER = "Which river runs through town 77?", "The Venn."
SUPPORT, OTHER = "The Venn runs through.", "The town lies dry."


@pytest.fixture(scope="module")
def trained(encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bert")
    tuned = tune_bert(
        write_answers(folder / "data.json"),
        mode="question_answer",
        base=str(encoder),
        output=folder / "m",
        tuning=Tuning(learning_rate=0.005, batch_size=6),
    )
    return tuned, EvidenceClassifier(folder / "m")


def test_it_learns_from_the_passages_of_its_mode(trained):
    tuned, classifier = trained
    assert (tuned.plan.epochs, tuned.plan.rank, tuned.validation.after.auroc) == (5, 0, 1)
    right, wrong = classifier.probabilities([(QUESTION, ANSWER, [x]) for x in (SUPPORT, OTHER)])
    assert right < 0.2 and wrong > 0.8
    assert classifier.mode == "question_answer"
    assert classifier.probabilities([]) == []


def test_it_knows_its_questions(trained):
    _, classifier = trained
    assert all(classifier.was_trained_on(row["question"]) for row in answer_rows())
    assert classifier.was_trained_on(" which river runs  through town 7")
    assert not classifier.was_trained_on(QUESTION)


def test_tuning_again_remembers_the_earlier_questions(trained, tmp_path):
    rows, base = answer_rows(), trained[1].folder
    data = write_answers(tmp_path / "data.json", rows[:20])
    tuned = tune_bert(data, base=str(base), output=tmp_path / "m", tuning=Tuning(epochs=1))
    assert EvidenceClassifier(tmp_path / "m").was_trained_on(rows[-1]["question"])
    assert f"was tuned on {tuned.validation.examples} of these" in tuning_report(tuned)


def test_the_most_supportive_window_decides(trained):
    _, classifier = trained
    passages = [f"{OTHER} " * 8, f"{SUPPORT} " * 8, f"{OTHER} " * 8]
    *alone, together, unfound = classifier.probabilities(
        [(QUESTION, ANSWER, some) for some in (*([x] for x in passages), passages, [])]
    )
    assert together == pytest.approx(alone[1], abs=1e-5)
    assert alone[1] < alone[0]
    assert 0 <= unfound <= 1


def test_every_window_holds_the_whole_question_and_answer(encoder):
    tokenizer = load_tokenizer(str(encoder))
    tokenizer.model_max_length = 48
    found = encode_answer(tokenizer, "Which [SEP] river?", "Venn", ["filler " * 100 + "tarn"])
    texts = [" ".join(tokenizer.convert_ids_to_tokens(x["input_ids"])) for x in found]
    ending = "[SEP] which [UNK] sep [UNK] river ? [SEP] venn [SEP]"
    assert all(text.endswith(ending) and len(text.split()) <= 48 for text in texts)
    assert len(texts) > 2 and "tarn" in texts[-1]


def test_an_answer_too_long_is_refused_and_not_cut(trained):
    _, classifier = trained
    assert classifier.fits(QUESTION, ANSWER) and not classifier.fits(QUESTION, ANSWER * 20)
    with pytest.raises(ClaimTooLong, match="no room for evidence"):
        classifier.probabilities([(QUESTION, ANSWER * 20, [SUPPORT])])


def test_unifacts_command_line_trains(encoder, command, tmp_path):
    rows = [row | {"question_only_passages": ""} for row in answer_rows()]
    write_answers(tmp_path / "data.json", [*rows, rows[0] | {"label": -1}])
    done = command(
        *("tune", "bert", "--data_path", "data.json", "--output_dir", "out", "--num_epochs", 1),
        *("--bert_model_name", encoder, "--retrieval_type", "question_only", "--batch_size", 30),
        *("--dropout_rate", 0.3, "--max_seq_length", 48, "--validation_split_ratio", 0.2),
    )
    assert "Validation, 12 examples" in done.out and "Left out 1: it has no label" in done.out
    folder = tmp_path / "out" / "fv_model_question_only"
    assert EvidenceClassifier(folder).mode == "question_only"
    assert json.loads((folder / "config.json").read_text())["classifier_dropout"] == 0.3
    with pytest.raises(InvalidInput, match="Name fv_model_question_only in it"):
        EvidenceClassifier(tmp_path / "out")


@pytest.mark.parametrize(
    ("change", "message"),
    [({"label": 0}, "no hallucinated example"), ({"label": "True"}, "0 .correct. or 1")],
)
def test_labels_that_teach_nothing_are_refused(change, message, encoder, tmp_path):
    data = write_answers(tmp_path / "data.json", [row | change for row in answer_rows()])
    with pytest.raises(InvalidInput, match=message):
        tune_bert(data, base=str(encoder), output=tmp_path / "m")


def test_a_causal_model_is_refused(llama, tmp_path):
    with pytest.raises(InvalidInput, match="is no encoder"):
        tune_bert(write_answers(tmp_path / "data.json"), base=str(llama), output=tmp_path / "m")


def test_a_folder_without_its_classifier_is_refused(trained, tmp_path):
    weights = shutil.copytree(trained[1].folder, tmp_path / "m") / "model.safetensors"
    save_file(
        {k: v.clone() for k, v in load_file(weights).items() if "classifier" not in k}, weights
    )
    with pytest.raises(InvalidInput, match="lacks the weight classifier"):
        EvidenceClassifier(tmp_path / "m")


def test_unifacts_folder_scores_as_it_does_there(encoder, tmp_path, monkeypatch):
    parts = {"bert": transformers.AutoModel.from_pretrained(encoder)}
    theirs = torch.nn.ModuleDict(parts | {"classifier": torch.nn.Linear(32, 2)}).eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(encoder)
    tokenizer.save_pretrained(tmp_path)
    torch.save(theirs.state_dict(), tmp_path / "best_bert_fv_model_state.bin")
    arguments = {"bert_model_name": str(encoder), "retrieval_type": "question_answer", "seed": 42}
    write(tmp_path / "best_training_summary.json", json.dumps({"args": arguments}))

    with pytest.raises(InvalidInput, match="pickles are not loaded") as refusal:
        EvidenceClassifier(tmp_path)
    monkeypatch.chdir(tmp_path)
    exec(shlex.split(str(refusal.value).partition("run: ")[2])[-1])

    classifier = EvidenceClassifier(tmp_path)
    inputs = tokenizer(f"{OTHER} {SUPPORT}", f"{QUESTION} [SEP] {ANSWER}", return_tensors="pt")
    expected = theirs.classifier(theirs.bert(**inputs).last_hidden_state[:, 0]).softmax(-1)[0, 1]
    [found] = classifier.probabilities([(QUESTION, ANSWER, [OTHER, SUPPORT])])
    assert found == pytest.approx(expected.item(), abs=1e-5)
    assert (classifier.mode, classifier.knows_its_questions) == ("question_answer", False)
