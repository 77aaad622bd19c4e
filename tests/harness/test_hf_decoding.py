"""The tuned decoder against plain passes through the same networks."""

from collections import Counter

import pytest
import torch
from scipy.stats import chisquare

from factmorph.errors import BrokenRun
from factmorph.harness import Request
from factmorph.harness.local import Draw
from tests.harness import draws, opened, replies
from tests.harness.tiny_models import ARCHITECTURES, exact_logprobs, save_tiny_model

PROMPTS = [
    "Who?",
    "Who is it?",
    "Who is he?",
    "Is Kyoto in Japan, or is it in China?",
    "W",
    "Who?!",
]


@pytest.fixture
def model(tmp_path):
    save_tiny_model(tmp_path)
    with opened(f"hf:{tmp_path}", device="cpu", dtype="float32") as model:
        list(model.generate([]))
        yield model


def record_inputs(model):
    shapes = []
    embeddings = model.network.get_input_embeddings()
    embeddings.register_forward_pre_hook(lambda _, inputs: shapes.append(tuple(inputs[0].shape)))
    return shapes


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_batching_and_sharing_change_no_logprob(tmp_path, monkeypatch, architecture):
    # The wider of the tiny layers then multiply as a large model's do.
    monkeypatch.setattr("factmorph.harness.hf.loading._LARGE_LAYER", 32 * 32)
    network = save_tiny_model(tmp_path, architecture)
    with opened(f"hf:{tmp_path}", device="cpu", dtype="float32", batch_size=10) as model:
        batch = [
            Draw(
                index=0,
                request=Request(prompt=prompt, temperature=heat, sample=n, seed=1, logprobs=2),
                prompt=tuple(model.tokenizer.encode(model.render(Request(prompt=prompt)))),
                limit=limit,
            )
            for prompt in PROMPTS
            for n, (heat, limit) in enumerate([(0, 9), (0.3, 3), (0.3, 12), (2, 45)])
        ]
        finished = list(model.generate(batch))

    assert Counter(finished) == Counter(batch)
    assert max(len(draw.tokens) for draw in batch) == 45
    for draw in batch:
        exact = exact_logprobs(network, draw.prompt, draw.tokens)
        for row, token, (logprob, top) in zip(exact[:-1], draw.tokens, draw.logprobs, strict=True):
            assert logprob == pytest.approx(row[token].item(), abs=2e-3)
            assert [value for _, value in top] == pytest.approx(row.topk(2)[0].tolist(), abs=2e-3)
            assert draw.request.temperature or token == row.argmax()


def test_samples_read_their_prompt_once_and_all_prompts_their_prefix_once(model):
    shapes = record_inputs(model)
    system = "Be brief. " * 10
    requests = [r for p in ("A?", "B?", "C?") for r in draws(p, 5, system=system, max_tokens=1)]

    replies(model, requests)
    replies(model, requests)

    prefix, rest = len(f"[system]{system}_[user]"), len("A?_[assistant]")
    assert shapes == [(1, prefix), (3, rest), (3, rest)]


def test_a_batch_holds_prompts_of_similar_length(tmp_path):
    save_tiny_model(tmp_path, template=None)
    with opened(f"hf:{tmp_path}", batch_size=2) as model:
        list(model.generate([]))
        shapes = record_inputs(model)
        replies(model, [Request(prompt=p, max_tokens=1) for p in ("a" * 50, "b", "c" * 49, "dd")])
    assert shapes == [(2, 50), (2, 2)]


def test_a_finished_draw_leaves_the_batch(model):
    shapes = record_inputs(model)
    replies(model, [Request(prompt="A?", max_tokens=2), Request(prompt="B?", max_tokens=4)])
    assert shapes[-3:] == [(2, 1), (1, 1), (1, 1)]


def test_a_seeded_draw_is_the_same_in_any_batch(model):
    requests = [r for prompt in PROMPTS for r in draws(prompt, 3, seed=4, max_tokens=8)]
    together = [reply.text for reply in replies(model, requests)]

    assert [replies(model, [request])[0].text for request in requests[:4]] == together[:4]
    assert len(set(together)) == len(together)


@pytest.mark.parametrize(("temperature", "top_p"), [(1.0, None), (0.6, None), (1.3, 0.5)])
def test_samples_follow_the_distribution(model, temperature, top_p):
    prompt = tuple(model.tokenizer.encode("Who?"))
    requests = draws("Who?", 4000, temperature=temperature, top_p=top_p, seed=0)
    batch = [Draw(0, request, prompt, limit=1) for request in requests]
    seen = Counter((draw.tokens or [1])[0] for draw in model.generate(batch))

    chances = (exact_logprobs(model.network, prompt, [])[0].double() / temperature).softmax(-1)
    chances, tokens = chances.sort(descending=True)
    kept = int((chances.cumsum(0) - chances < (top_p or 2)).sum())
    assert set(seen) <= set(tokens[:kept].tolist())
    expected = (4000 * chances[:kept] / chances[:kept].sum()).tolist()[: min(kept, 20) - 1]
    observed = [seen[token] for token in tokens[: len(expected)].tolist()]
    fit = chisquare([*observed, 4000 - sum(observed)], [*expected, 4000 - sum(expected)])
    assert fit.pvalue > 0.001


def test_batches_shrink_when_memory_runs_out(model):
    requests = [r for prompt in PROMPTS for r in draws(prompt, 2, seed=1, max_tokens=6)]
    expected = [reply.text for reply in replies(model, requests)]

    def fail_when_large(_, inputs):
        if len(inputs[0]) > 3 or inputs[0].shape[1] > 150:
            raise torch.cuda.OutOfMemoryError

    model.network.get_input_embeddings().register_forward_pre_hook(fail_when_large)
    assert [reply.text for reply in replies(model, requests)] == expected
    (huge,) = replies(model, ["x" * 200])
    assert (huge.finish, huge.detail) == ("error", "the device is out of memory")


def test_overflow_is_an_error_and_not_an_answer(model):
    head = model.network.get_output_embeddings()
    head.register_forward_hook(lambda module, inputs, logits: logits * float("nan"))
    failed = replies(model, ["Who?", Request(prompt="Why?", temperature=1, logprobs=1)])
    assert [(reply.finish, reply.text) for reply in failed] == [("error", "")] * 2
    assert "--dtype float32" in failed[0].detail


def test_a_failure_inside_the_network_breaks_the_run_with_a_message(model):
    model.network.register_forward_pre_hook(lambda *_: [][0])
    with pytest.raises(BrokenRun, match="failed while generating"):
        replies(model, ["Who?"])
