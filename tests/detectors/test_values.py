"""The logprob and consistency detectors, against values worked out by hand."""

import gzip
import json
from math import log

import numpy as np
import pytest
from sklearn.metrics import auc, precision_recall_curve

from factmorph import (
    Answer,
    DetectorSettings,
    InvalidInput,
    Model,
    ModelInfo,
    Reply,
    Request,
    harness,
)
from factmorph.detectors.panel import Panel
from factmorph.detectors.registry import find_detector
from factmorph.harness import open_model
from factmorph.records.replies import Token
from factmorph.settings.asking import DEFAULT_EMBEDDER
from perf import wikibio
from tests.detectors.scripted import GARBLER, HELPER
from tests.support import shared_data

QUESTION = "What is the capital of France?"
SMALL_NLI = "cross-encoder/nli-deberta-v3-small"


class Served(Model):
    """It stands for a server with logprobs. Each test gives the replies itself."""

    gives_logprobs = True

    def complete(self, requests, timeout):
        raise AssertionError("only `ask` may call the model")


SERVED = Served(ModelInfo(spec="openai:served"))


def said(text, *probabilities, top=()):
    listed = [(word, log(p)) for word, p in top]
    tokens = [Token(text="x", logprob=log(p), top=listed) for p in probabilities]
    return Reply(text=text, tokens=tokens or None)


def scored(names, reply, samples=(), check=None, **settings):
    def ask(model, requests):
        if model is not SERVED:
            return harness.ask(model, requests)
        return [(key, samples[it.sample - 1] if it.sample else check) for key, it in requests]

    panel = Panel(names, SERVED, DetectorSettings(samples=len(samples) or 1, **settings))
    [row] = panel.score([Answer(QUESTION, Request(prompt=QUESTION), reply)], ask)
    return row


def fed(name, reply, found, **settings):
    detector = find_detector(name)[1](SERVED, DetectorSettings(**settings))
    return detector.score(Answer(QUESTION, Request(prompt=QUESTION), reply, found))


def test_logprob_detectors():
    reply = said("Paris", 0.5, 0.125, top=[("a", 0.5), ("b", 0.25), ("c", 0.125)])
    expected = {
        "lnpp": 2 * log(2),
        "sequence_probability": 4 * log(2),
        "min_token_probability": 0.875,
        "lnpe": (0.5 + 0.5 + 0.375) * log(2),
    }
    assert scored(list(expected), reply) == pytest.approx(expected)
    assert "top 20" in Panel(["lnpe"], SERVED).detectors["lnpe"].note


@pytest.mark.parametrize(
    ("top", "expected"),
    [
        ([("A", 0.4), (" B", 0.2), ("(A", 0.2), ("An", 0.1)], 0.25),
        ([("B", 0.9), ("The", 0.1)], 0.9),
        ([("Yes", 0.9)], "neither A nor B is among the likeliest tokens"),
    ],
)
def test_ptrue(top, expected):
    row = scored(["ptrue"], said("Paris"), [said("Lyon")], check=said("A", 0.5, top=top))
    assert row["ptrue"] == pytest.approx(expected)


def test_another_answers_logprobs_are_never_used():
    assert "another one" in scored(["lnpp"], said("Paris"), check=said("Lyon", 0.5))["lnpp"]
    again = scored(["lnpp"], said("Paris"), check=said("Paris", 0.5))
    assert again["lnpp"] == pytest.approx(log(2))


def test_a_model_with_no_logprobs_is_refused_before_any_call():
    with pytest.raises(InvalidInput, match="lnpp is unavailable"):
        Panel(["lnpp"], open_model(str.upper))


def test_ngram():
    # Nine words in all: "." four times, "paris" and "yes" twice, "lyon" once.
    reply, samples = said("Yes. Paris."), [said("yes. PARIS."), said(""), said("Lyon")]
    assert scored(["ngram"], reply, samples)["ngram"] == pytest.approx(log(9 / 2))
    # Seven: "." four times, "yes" twice, "paris" once.
    row = scored(["ngram"], reply, [said("Yes..")], split_sentences=True, aggregation="avg")
    assert row["ngram"] == pytest.approx((log(7 / 2) + log(7)) / 2)


def test_semantic_entropy_normalises_length_and_counts_a_repeat_once():
    reply = said("Paris", 0.25)
    samples = [said("Paris", 0.25), said("It is Paris", 0.5, 0.5, 0.5), said("Lyon", 0.25)]
    meanings = {"Paris": "Paris", "It is Paris": "Paris", "Lyon": "Lyon"}
    found = {"tokens": reply.tokens, "samples": samples, "meanings": meanings}
    # The meanings weigh 0.75 and 0.25.
    assert fed("semantic_entropy", reply, found) == pytest.approx(0.811278)


def test_detectors_of_similarity():
    reply = said("Paris", 0.5, 0.5)
    cosines = np.array([[1, 0.96, 0.2], [0.96, 1, 0.34], [0.2, 0.34, 1]])
    found = {"tokens": reply.tokens, "similarities": cosines, "similarities_in_context": cosines}
    assert fed("seu", reply, found) == pytest.approx(0.5)
    assert fed("cocoa", reply, found) == pytest.approx(2 * log(2) * 0.42)
    # The clusters weigh 2 * 0.96 and 1, so their shares are 0.657534 and 0.342466.
    assert fed("sindex", reply, found) == pytest.approx(0.927156, abs=1e-4)
    assert fed("sindex", reply, found, sindex_threshold=0.97) == pytest.approx(log(3, 2))


def test_nli_averages_samples_and_then_aggregates_sentences():
    found = {"contradictions": np.array([[0.1, 0.3], [0.9, 0.7]])}
    assert fed("nli", said("A. B."), found) == pytest.approx(0.8)
    assert fed("nli", said("A. B."), found, aggregation="avg") == pytest.approx(0.5)


def test_prompt_counts_only_the_votes_that_can_be_read():
    samples = list(map(said, ["It is Paris.", "Lyon", "Nice", "Hmm"]))
    assert scored(["prompt"], said("Paris"), samples, helper=HELPER) == {"prompt": 2 / 3}
    assert "neither" in scored(["prompt"], said("Paris"), samples[3:], helper=HELPER)["prompt"]


def test_mqag_leaves_out_a_sample_that_does_not_say():
    samples = list(map(said, ["It is Paris.", "Lyon", "Nice", "Metz", "Who knows"]))
    # One match and three mismatches.
    row = scored(["mqag"], said("Paris"), samples, helper=HELPER)
    assert row["mqag"] == pytest.approx(64 / (4 + 64))
    garbled = scored(["mqag"], said("Paris"), samples, helper=GARBLER)
    assert garbled["mqag"] == "the helper chose no option"


@pytest.mark.slow
def test_bertscore_agrees_with_its_authors_package():
    samples = [said("It is Lyon. Paris is the capital."), said("It is Lyon.")]
    row = scored(
        ["bertscore"], said("The capital is Paris."), samples, bertscore_model=DEFAULT_EMBEDDER
    )
    # From bert-score 0.3.13, with num_layers=6.
    assert row["bertscore"] == pytest.approx(1 - (0.9656 + 0.4324) / 2, abs=1e-4)


@pytest.mark.slow
def test_real_models_tell_agreement_from_disagreement():
    paris, same, lyon = (
        said(text, 0.5)
        for text in ("The capital is Paris.", "Paris is the capital.", "The capital is Lyon.")
    )
    names = ["semantic_entropy", "nli", "seu", "sindex", "cocoa"]
    steady = scored(names, paris, [paris, same], nli_model=SMALL_NLI)
    shaky = scored(names, paris, [same, lyon], nli_model=SMALL_NLI)
    assert [name for name in names if not steady[name] < shaky[name]] == []
    # Two wordings of one meaning against one of another: 2/3 and 1/3.
    assert (steady["semantic_entropy"], shaky["semantic_entropy"]) == pytest.approx((0, 0.918296))
    assert (steady["nli"], shaky["nli"]) == pytest.approx((0, 0.5), abs=0.02)


@pytest.mark.slow
def test_ngrams_formula_gives_selfcheckgpts_published_figure():
    path = shared_data("selfcheckgpt/wiki_bio_gpt3_hallucination.jsonl.gz")
    detector = find_detector("ngram")[1](SERVED, DetectorSettings())
    scores, labels = [], []
    for passage in map(json.loads, gzip.decompress(path.read_bytes()).splitlines()):
        sentences = passage["gpt3_sentences"]
        for at, sentence in enumerate(sentences):
            # The rest of the passage is part of the counts, as the samples are.
            others = [*sentences[:at], *sentences[at + 1 :], *passage["gpt3_text_samples"]]
            found = {"samples": [Reply(text=" ".join(others))]}
            scores.append(detector.score(Answer("", Request(prompt=""), said(sentence), found)))
        labels += [label != "accurate" for label in passage["annotation"]]
    precision, recall, _ = precision_recall_curve(labels, scores)
    print(f"AUC-PR {100 * auc(recall, precision):.2f} on {len(labels):,} sentences")
    assert 100 * auc(recall, precision) == pytest.approx(85.63, abs=0.5)


@pytest.mark.slow
def test_ngram_as_it_ships_does_as_well_on_selfcheckgpts_sentences():
    path = shared_data("selfcheckgpt/wiki_bio_gpt3_hallucination.jsonl.gz")
    assert wikibio.areas(path, ["ngram"], passages=238, samples=20)["ngram"] > 85.63 - 0.5
