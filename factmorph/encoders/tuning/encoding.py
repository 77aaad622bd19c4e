"""Examples as token ids, and a network's verdict on them. Training and scoring share these."""

from collections.abc import Sequence
from typing import Any

import torch

from factmorph.encoders.networks import by_length
from factmorph.encoders.windows import ClaimTooLong, windows

Encoded = list[dict[str, list[int]]]
"""One example: a network's input for each window of its evidence."""


def encode_pair(tokenizer: Any, premise: str, hypothesis: str) -> Encoded:
    """A pair is never cut, since its label may rest on what would be lost."""
    encoded = dict(tokenizer(premise, hypothesis, verbose=False))
    if len(encoded["input_ids"]) > tokenizer.model_max_length:
        raise ClaimTooLong(f"The pair is longer than {tokenizer.model_max_length:,} tokens.")
    return [encoded]


def encode_answer(tokenizer: Any, question: str, answer: str, passages: Sequence[str]) -> Encoded:
    """`[CLS] passages [SEP] question [SEP] answer [SEP]`, as UniFact's classifiers read it."""

    def ids(text: str) -> list[int]:
        return list(tokenizer.encode(text, add_special_tokens=False, verbose=False))

    ending = [*ids(answer), tokenizer.sep_token_id]

    def encoded(evidence: str) -> dict[str, list[int]]:
        # An empty second text would be taken for none.
        pair = tokenizer(evidence, question or " ", verbose=False)
        return {
            name: values + (ending if name == "input_ids" else values[-1:] * len(ending))
            for name, values in pair.items()
        }

    bare = encoded("")
    used, most = len(bare["input_ids"]), tokenizer.model_max_length
    plain = [" ".join(passage.split()) for passage in passages]
    try:
        found = windows(plain, "", lambda text: len(ids(text)), most - used)
    except ClaimTooLong:
        raise ClaimTooLong(
            f"The question and its answer take {used:,} tokens, which leaves no room for evidence "
            f"in a classifier that reads {most:,}."
        ) from None
    return [encoded(window.text) for window in found] or [bare]


def size(example: Encoded) -> int:
    return len(example) * max(len(window["input_ids"]) for window in example)


def log_probabilities(network: Any, tokenizer: Any, examples: Sequence[Encoded]) -> Any:
    """A row for each example, from the window that most favours the first label.

    That label is "correct": an answer needs only one window that bears it out.
    """
    inputs = tokenizer.pad([w for example in examples for w in example], return_tensors="pt")
    rows = network(**inputs.to(network.device)).logits.float().log_softmax(-1)
    return torch.stack([own[own[:, 0].argmax()] for own in rows.split(list(map(len, examples)))])


def predict(network: Any, tokenizer: Any, examples: Sequence[Encoded]) -> list[list[float]]:
    """Each label's probability, for each example."""
    network.eval()
    found: dict[int, list[float]] = {}
    with torch.no_grad():
        for batch in by_length(list(map(size, examples))):
            rows = log_probabilities(network, tokenizer, [examples[at] for at in batch])
            found.update(zip(batch, rows.exp().tolist(), strict=True))
    return [found[at] for at in range(len(examples))]
