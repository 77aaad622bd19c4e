import json
from importlib.util import find_spec

import pytest
import torch
import transformers

from factmorph.api.tuning import tune_nli
from factmorph.encoders.entailment import Entailment, EntailmentModel
from factmorph.encoders.tuning import job
from factmorph.encoders.tuning.encoding import encode_pair, predict
from factmorph.encoders.tuning.networks import Start, add_prompt, load_tokenizer
from factmorph.errors import InvalidInput
from factmorph.settings.papers import Tuning
from tests.benchmarks.data_sets import lines, write
from tests.harness.tiny_models import save_tiny_model
from tests.tuning.toys import pairs, save_tiny_bert, write_pairs

BRISK = ("--learning-rate", 0.003, "--batch", 3, "--epochs", 6)
BRIEF = Tuning(epochs=1)
HAS_BITSANDBYTES = find_spec("bitsandbytes") is not None


def accuracy_as_loaded(folder, rows):
    found = EntailmentModel(str(folder)).probabilities(
        [(r["premise"], r["hypothesis"]) for r in rows]
    )
    said = [Entailment._fields[each.index(max(each))] for each in found]
    return sum(label == row["label"] for label, row in zip(said, rows, strict=True)) / len(rows)


@pytest.mark.parametrize("kind", ["encoder", "cross-encoder"])
def test_a_tuned_encoder_beats_its_start_and_loads_as_an_nli_model(
    kind, encoder, command, tmp_path
):
    order = ["CONTRADICTION", "ENTAILMENT", "NEUTRAL"]
    base = encoder if kind == "encoder" else save_tiny_bert(tmp_path / "base", order)
    data, test = write_pairs(tmp_path / "a.jsonl"), write_pairs(tmp_path / "b.jsonl", range(50, 55))
    done = command("tune", "nli", data, "--test", test, "--base", base, "-o", "m", *BRISK, "--json")
    assert done.code == 0, done.err
    tuned = json.loads(done.out)
    assert tuned["new_head"] == (kind == "encoder")
    assert tuned["trained_on"] == dict.fromkeys(Entailment._fields, 9)
    assert tuned["test"]["before"]["macro_f1"] < 0.7
    assert tuned["test"]["after"]["macro_f1"] == 1
    assert accuracy_as_loaded(tmp_path / "m", pairs(range(50, 55))) == 1
    assert {path.suffix for path in (tmp_path / "m").iterdir()} == {".json", ".safetensors"}


@pytest.mark.parametrize(
    "bits",
    [
        "--no-4bit",
        pytest.param(
            "--4bit", marks=pytest.mark.skipif(not HAS_BITSANDBYTES, reason="extra qlora")
        ),
    ],
)
def test_a_tuned_causal_model_loads_as_an_nli_model(bits, llama, command, tmp_path):
    data = write_pairs(tmp_path / "pairs.jsonl")
    flags = ("--learning-rate", 0.005, "--batch", 3, "--epochs", 3)
    done = command("tune", "nli", data, "--base", llama, "-o", "m", *flags, bits)
    assert done.code == 0, done.out + done.err
    assert "ahead of its starting point" in done.out
    assert ("4-bit LoRA" in done.out) == (bits == "--4bit")
    assert accuracy_as_loaded(tmp_path / "m", pairs(range(50, 55))) == 1


@pytest.mark.parametrize("architecture", ["llama", "gpt2"])
def test_a_causal_model_starts_from_its_own_answer(architecture, tmp_path):
    writer = save_tiny_model(tmp_path, architecture)
    start = Start(str(tmp_path), Entailment._fields, BRIEF)
    encoded = [encode_pair(start.tokenizer, text, "It is wet.") for text in ("Rain.", "A dry day.")]
    answers = start.tokenizer.convert_tokens_to_ids(["Y", "M", "N"])
    found = predict(start.trainable("cpu"), start.tokenizer, encoded)
    for [window], row in zip(encoded, found, strict=True):
        own = writer(torch.tensor([window["input_ids"]])).logits[0, -1, answers].softmax(-1)
        assert row == pytest.approx(own.tolist(), abs=1e-4)


@pytest.mark.slow
def test_a_real_tokenizer_keeps_its_prompt_once_saved(tmp_path):
    tokenizer = load_tokenizer("HuggingFaceTB/SmolLM2-135M-Instruct")
    answers = add_prompt(tokenizer)
    tokenizer.save_pretrained(tmp_path)
    ids = transformers.AutoTokenizer.from_pretrained(tmp_path)("A<|im_end|>", "B")["input_ids"]
    assert tokenizer.decode(ids).startswith("Text:\nA<|im_end|>\n\nStatement:\nB\n\n")
    assert tokenizer.eos_token_id not in ids
    assert tokenizer.decode(list(answers.values())) == " Yes Maybe No"


def test_the_best_epoch_is_the_one_saved(encoder, tmp_path, monkeypatch):
    real = job.epochs

    def ruined_at_the_end(network, *others):
        yield from real(network, *others)
        for weight in network.parameters():
            if weight.requires_grad:
                weight.data.zero_()
        yield 7

    monkeypatch.setattr(job, "epochs", ruined_at_the_end)
    tuned = tune_nli(
        write_pairs(tmp_path / "a.jsonl"),
        test=write_pairs(tmp_path / "b.jsonl", [50, 51]),
        base=str(encoder),
        output=tmp_path / "m",
        tuning=Tuning(epochs=6, learning_rate=0.003, batch_size=3),
    )
    assert (tuned.epoch, tuned.epochs[-1].macro_f1 < 0.2, tuned.test.after.accuracy) == (6, True, 1)
    assert accuracy_as_loaded(tmp_path / "m", pairs([50, 51])) == 1


def test_the_seed_decides_the_weights(encoder, tmp_path):
    data = write_pairs(tmp_path / "pairs.jsonl")

    def weights(name, seed):
        tuning = Tuning(epochs=1, seed=seed)
        tune_nli(data, base=str(encoder), output=tmp_path / name, tuning=tuning)
        return (tmp_path / name / "model.safetensors").read_bytes()

    assert weights("a", 1) == weights("b", 1) != weights("c", 2)


def test_a_model_that_has_not_learnt_is_kept_but_fails(encoder, command, tmp_path):
    data = write_pairs(tmp_path / "pairs.jsonl")
    done = command("tune", "nli", data, "--base", encoder, "-o", "m", "--learning-rate", 1e-9)
    assert done.code == 1
    assert "is no better than" in " ".join(done.out.split())
    assert "refused as an NLI model" in " ".join(done.out.split())
    with pytest.raises(InvalidInput, match="a plain case"):
        EntailmentModel(str(tmp_path / "m"))


def test_held_out_and_overlong_pairs_are_not_trained_on(encoder, tmp_path):
    long = {"premise": "dry " * 80, "hypothesis": "The Venn.", "label": "neutral"}
    tuned = tune_nli(
        write(tmp_path / "a.jsonl", lines([*pairs(range(10)), long])),
        validation=write_pairs(tmp_path / "b.jsonl", [8, 9]),
        test=write_pairs(tmp_path / "c.jsonl", [7, 8]),
        base=str(encoder),
        output=tmp_path / "m",
        tuning=BRIEF,
    )
    assert sum(tuned.trained_on.values()) == 21
    assert (tuned.validation.examples, tuned.test.examples) == (3, 6)
    assert tuned.left_out == {
        "it is also in a held-out file": 12,
        "it does not fit in 64 tokens": 1,
    }


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["-o", "."], "is in use"),
        (["-o", "pairs.jsonl"], "is in use"),
        (["--base", "."], "cannot be loaded"),
        (["--test", "pairs.jsonl"], "also in a held-out file"),
        (["--epochs", 0], "epochs"),
        (["--limit", 0], "--limit"),
        (["--limit", 2], "example to"),
        (["--max-length", 1024], "at most 512"),
        (["--4bit", "--rank", 0], "only with LoRA"),
        (["--device", "abacus"], "--device abacus"),
        *[(["--4bit"], "[qlora]")] * (not HAS_BITSANDBYTES),
    ],
)
def test_a_refusal_leaves_nothing_behind(flags, message, encoder, command, tmp_path):
    data = write_pairs(tmp_path / "pairs.jsonl")
    done = command("tune", "nli", data, "--base", encoder, "-o", "m", *flags)
    assert (done.code, message in done.err) == (2, True), done.err
    assert list(tmp_path.iterdir()) == [data]


def test_an_interruption_leaves_nothing_behind(encoder, command, tmp_path, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(job, "epochs", interrupted)
    data = write_pairs(tmp_path / "pairs.jsonl")
    assert command("tune", "nli", data, "--base", encoder, "-o", "m").code == 3
    assert list(tmp_path.iterdir()) == [data]
