"""One forward pass over finished answers, which keeps distributions, states and attention."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from typing import Any

import torch

from factmorph.harness.hf.forward import can_replace, common_start
from factmorph.harness.traces import Floats, Trace, Transcript
from factmorph.settings.papers import TOP_TOKENS


def read_batch(
    network: Any,
    batch: Sequence[Transcript],
    spell: Callable[[Sequence[int]], list[str]],
    *,
    attention: bool,
) -> list[Trace | str]:
    """Rows are padded on the right, where a causal model cannot see it, so they need no mask."""
    width = max(len(transcript.ids) for transcript in batch)
    rows = [ids + (0,) * (width - len(ids)) for ids, _ in batch]
    tokens = torch.tensor(rows, device=network.device)
    parameters = inspect.signature(network.forward).parameters
    inputs: dict[str, Any] = {"use_cache": False}
    shared = 0
    with torch.inference_mode():
        if "past_key_values" in parameters:
            shared, inputs = _read_common_start(network, batch, "logits_to_keep" in parameters)
        if "logits_to_keep" in parameters:
            inputs["logits_to_keep"] = width - min(start for _, start in batch) + 1
        with _showing_attention(network, attention):
            output = network(
                input_ids=tokens[:, shared:],
                output_hidden_states=True,
                output_attentions=attention,
                **inputs,
            )
        return [
            _trace(output, row, transcript, width, spell) for row, transcript in enumerate(batch)
        ]


def _read_common_start(
    network: Any, batch: Sequence[Transcript], trims_logits: bool
) -> tuple[int, dict[str, Any]]:
    """How many tokens were read once for all rows, and the inputs that carry on from them."""
    prompts = [ids[: start - 1] for ids, start in batch]
    if common := common_start(prompts):
        cache = network(
            input_ids=torch.tensor([common], device=network.device),
            use_cache=True,
            **({"logits_to_keep": 1} if trims_logits else {}),
        ).past_key_values
        if can_replace(cache):
            cache.batch_repeat_interleave(len(batch))
            return len(common), {"past_key_values": cache, "use_cache": True}
    return 0, {"use_cache": False}


@contextmanager
def _showing_attention(network: Any, wanted: bool) -> Iterator[None]:
    """The fast kernels never form the attention weights."""
    usual = network.config._attn_implementation
    switch = wanted and usual != "eager"
    if switch:
        network.set_attn_implementation("eager")
    try:
        yield
    finally:
        if switch:
            network.set_attn_implementation(usual)


def _trace(
    output: Any,
    row: int,
    transcript: Transcript,
    width: int,
    spell: Callable[[Sequence[int]], list[str]],
) -> Trace | str:
    # Counted from the right, since the outputs leave out different numbers of early positions.
    first, end = transcript.start - width, len(transcript.ids) - width
    answer = slice(first, end or None)
    logprobs = output.logits[row, first - 1 : end - 1].float().log_softmax(-1)
    ids = torch.tensor(transcript.ids[transcript.start :])
    chosen = logprobs.gather(1, ids[:, None].to(logprobs.device))[:, 0]
    last_token = torch.stack([layer[row, end - 1].cpu() for layer in output.hidden_states])
    if not (chosen.isfinite().all() and last_token.isfinite().all()):
        return "the model's numbers overflowed. Try --dtype float32"
    top = logprobs.topk(min(TOP_TOKENS, logprobs.shape[1]))
    layers = [
        weights[row, :, answer, answer].amax(0).cpu()
        for weights in output.get("attentions") or ()
        if weights is not None
    ]
    return Trace(
        texts=tuple(spell(transcript.ids[transcript.start :])),
        ids=ids.numpy(),
        logprobs=_array(chosen),
        entropies=_array(torch.special.entr(logprobs.exp()).sum(-1)),
        top_ids=top.indices.cpu().numpy(),
        top_logprobs=_array(top.values),
        last_token=_array(last_token),
        answer_mean=_array(output.hidden_states[-1][row, answer].float().mean(0)),
        attention=_array(reduce(torch.maximum, layers)) if layers else None,
    )


def _array(values: Any) -> Floats:
    array: Floats = values.float().cpu().numpy()
    return array
