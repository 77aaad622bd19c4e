"""The shared pass, against one plain pass for each answer with no batch, cache or padding."""

import numpy as np
import pytest
import torch

from factmorph.errors import InvalidInput
from factmorph.harness import Request, ask, open_model
from factmorph.harness.hf.tracing import trace, why_untraceable
from factmorph.records.replies import Reply, Token
from factmorph.settings.asking import ModelOptions
from tests.harness.tiny_models import save_tiny_model, tiny_tokenizer

EXCHANGES = [
    ("Where is Kyoto?", "In Japan, on Honshu."),
    ("Where is the old town of Évora?", "Évora"),
    ("Who?", "X"),
]


def opened(folder, **options):
    return open_model(f"hf:{folder}", ModelOptions(dtype="float32", device="cpu", **options))


def traces_of(model, exchanges, **options):
    pairs = [(Request(prompt=prompt), Reply(text=text)) for prompt, text in exchanges]
    found = dict(trace(model, pairs, **options))
    return [found[index] for index in range(len(pairs))]


@pytest.mark.parametrize(
    "architecture", ["llama", "mistral", "gemma2", "lfm2", "gpt2", "bloom", "mamba"]
)
def test_a_batch_gives_what_a_plain_pass_gives(tmp_path, architecture):
    network, tokenizer = save_tiny_model(tmp_path, architecture), tiny_tokenizer()
    network.set_attn_implementation("eager")
    traces = traces_of(opened(tmp_path), EXCHANGES, attention=True)
    for (prompt, answer), found in zip(EXCHANGES, traces, strict=True):
        ids = tokenizer.encode(f"[user]{prompt}<end>[assistant]{answer}")
        start = len(ids) - len(answer.encode())
        with torch.no_grad():
            plain = network(torch.tensor([ids]), output_hidden_states=True, output_attentions=True)
        distribution = torch.distributions.Categorical(logits=plain.logits[0, start - 1 : -1])
        expected = {
            "logprobs": distribution.log_prob(torch.tensor(ids[start:])),
            "entropies": distribution.entropy(),
            "top_logprobs": distribution.logits.sort(descending=True).values[:, :100],
            "last_token": torch.stack(plain.hidden_states)[:, 0, -1],
            "answer_mean": plain.hidden_states[-1][0, start:].mean(0),
        }
        if architecture == "mamba":
            assert found.attention is None
        else:
            expected["attention"] = torch.cat(plain.attentions).amax((0, 1))[start:, start:]
        assert "".join(found.texts) == answer
        for name, value in expected.items():
            np.testing.assert_allclose(getattr(found, name), value, 2e-3, 2e-3, err_msg=name)


def test_it_finds_the_logprobs_that_generating_gave(tiny):
    model, request = opened(tiny), Request(prompt="Where is Kyoto?", max_tokens=1, logprobs=3)
    usual = model.network.config._attn_implementation
    [(_, reply)] = ask(model, [(0, request)])
    best, logprob = next(pair for pair in reply.tokens[0].top if pair[0].strip("\ufffd").strip())
    [found] = traces_of(model, [(request.prompt, best)], attention=True)
    assert found.logprobs[0] == pytest.approx(logprob, abs=1e-4)
    assert model.network.config._attn_implementation == usual


def test_a_plain_model_reads_the_answer_as_it_wrote_it(tmp_path):
    save_tiny_model(tmp_path, template=None)
    written = Reply(text="Rome", tokens=[Token(text=text, logprob=-1) for text in "\nRome\n"])
    request = Request(prompt="Capital:")
    found = dict(trace(opened(tmp_path), [(request, written), (request, Reply(text="Rome"))]))
    assert ["".join(found[index].texts) for index in (0, 1)] == ["\nRome", " Rome"]


def test_reasoning_is_context_and_not_part_of_the_answer(tiny):
    request = Request(prompt="Capital?")
    replies = [Reply(text="Rome", thinking="Italy, so"), Reply(text="Rome")]
    found = dict(trace(opened(tiny), [(request, reply) for reply in replies]))
    assert found[0].texts == found[1].texts == tuple("Rome")
    assert not np.allclose(found[0].logprobs, found[1].logprobs, atol=0.01)


def test_an_answer_that_cannot_be_read_gets_a_reason(tiny):
    empty, long, good = traces_of(opened(tiny), [("Who?", " "), ("Who?", "a" * 300), ("Who?", "I")])
    assert "empty" in empty
    assert "the context is 256" in long
    assert good.texts == ("I",)


def test_overflow_is_a_reason_and_not_a_number(tiny):
    model = opened(tiny)
    model.network.model.norm.weight.data.fill_(float("inf"))
    assert "overflowed" in traces_of(model, [("Who?", "I")])[0]


def test_other_models_are_refused_before_any_call(tmp_path):
    save_tiny_model(tmp_path, "t5", template=None)
    assert "encoder-decoder" in why_untraceable(opened(tmp_path))
    with pytest.raises(InvalidInput, match="only a local hf: model"):
        traces_of(open_model(str.upper), EXCHANGES)
