"""Scoring with saved files, and refusing those of another model."""

import shutil

import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoModelForCausalLM

from factmorph import InvalidInput, ModelOptions, Reply, Request
from factmorph.detectors.panel import Panel
from factmorph.detectors.protocol import Answer
from factmorph.detectors.whitebox.detectors import FocusScorer, ProbeScorer
from factmorph.harness import open_model
from factmorph.harness.hf.tracing import trace
from factmorph.settings.detectors import DetectorSettings
from tests.harness.tiny_models import tiny_tokenizer

WHERE = Request(prompt="Where?")


def opened(folder):
    return open_model(f"hf:{folder}", ModelOptions(dtype="float32"))


def traced(model, text):
    return next(trace(model, [(WHERE, Reply(text=text))], attention=True))[1]


@torch.no_grad()
def plain_pass(folder, answer):
    ids = torch.tensor([tiny_tokenizer().encode(f"[user]Where?<end>[assistant]{answer}")])
    network = AutoModelForCausalLM.from_pretrained(folder, attn_implementation="eager")
    return ids[0], network(ids, output_hidden_states=True, output_attentions=True)


@pytest.mark.parametrize("method", ["saplma", "mind"])
def test_a_probe_gives_what_its_file_gives_in_torch(tiny, made, method):
    model, saved = opened(tiny), load_file(made / method)
    _, first, last = plain_pass(tiny, "Rome")[1].hidden_states
    mind = torch.cat([(first[0, -1] + last[0, -1]) / 2, last[0, -4:].mean(0)])
    values = ((mind if method == "mind" else last[0, -1]) - saved["mean"]) / saved["scale"]
    for depth in range(4):
        logits = torch.nn.functional.linear(
            values, saved[f"weight.{depth}"], saved[f"bias.{depth}"]
        )
        values = logits.relu()
    scorer = ProbeScorer(model, method, made / method)
    expected = logits.softmax(0)[1].item()
    assert scorer.score(WHERE, traced(model, "Rome")) == pytest.approx(expected, rel=1e-2)
    false, true = (scorer.score(WHERE, traced(model, f"Item 0.12345{end}")) for end in "!.")
    assert false > true


def test_a_probe_does_not_score_what_it_was_trained_on(tiny, made):
    model = opened(tiny)
    scorer = ProbeScorer(model, "mind", made / "mind")
    assert "trained on" in scorer.score(Request(prompt="State one fact."), traced(model, "Rome"))


def test_eubhd_scores_every_token_of_an_answer_with_no_keyword(tiny, tagger):
    model, (ids, output) = opened(tiny), plain_pass(tiny, "No")
    steps = torch.distributions.Categorical(logits=output.logits[0, -3:-1])
    n, o = (steps.entropy().exp() - steps.log_prob(ids[-2:])).tolist()
    score = FocusScorer(model, None, tagger, 0.9).score(traced(model, "No"))
    assert score == pytest.approx((n + o + 0.9 * n) / 2, rel=1e-3)


def test_a_probe_takes_a_copy_of_its_model_but_not_a_fine_tuning(tiny, tuned, made, tmp_path):
    copy = shutil.copytree(tiny, tmp_path / "copy", copy_function=shutil.copy)
    assert ProbeScorer(opened(copy), "saplma", made / "saplma").info.method == "saplma"
    with pytest.raises(InvalidInput, match="was made with the weights of"):
        ProbeScorer(opened(tuned), "saplma", made / "saplma")


def test_token_counts_take_a_fine_tuning_but_not_another_tokenizer(tuned, made, tmp_path):
    assert FocusScorer(opened(tuned), made / "idf.json", None, 0.9).counts.documents == 4
    other, tokenizer = shutil.copytree(tuned, tmp_path / "other"), tiny_tokenizer()
    tokenizer.add_tokens(["Rome"])
    tokenizer.save_pretrained(other)
    with pytest.raises(InvalidInput, match="was made with the tokenizer of"):
        FocusScorer(opened(other), made / "idf.json", None, 0.9)


def test_the_detectors_give_these_scores_and_lnpe_the_whole_entropy(tiny, made):
    model, (ids, output) = opened(tiny), plain_pass(tiny, "No")
    settings = DetectorSettings(
        saplma_probe=made / "saplma",
        mind_classifier=made / "mind",
        eubhd_no_idf=True,
        eubhd_all_tokens=True,
        eubhd_gamma=0,
    )
    steps = torch.distributions.Categorical(logits=output.logits[0, -3:-1])
    losses, found = -steps.log_prob(ids[-2:]), traced(model, "No")
    expected = {
        "lnpp": losses.mean().item(),
        "lnpe": steps.entropy().mean().item(),
        "eubhd": (losses + steps.entropy().exp()).mean().item(),
        "saplma": ProbeScorer(model, "saplma", made / "saplma").score(WHERE, found),
        "mind": ProbeScorer(model, "mind", made / "mind").score(WHERE, found),
    }
    [row] = Panel(list(expected), model, settings).score(
        [Answer("Where?", WHERE, Reply(text="No"))], None
    )
    assert row == pytest.approx(expected, rel=1e-3)
