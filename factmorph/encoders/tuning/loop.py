"""The training loop."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from math import ceil
from typing import Any, Protocol

import torch
from transformers import get_linear_schedule_with_warmup

from factmorph.batches import batched
from factmorph.encoders.networks import by_length
from factmorph.encoders.tuning.encoding import Encoded, log_probabilities, size
from factmorph.errors import InvalidInput
from factmorph.settings.papers import TuningPlan

_BATCHES_SORTED_TOGETHER = 16


class Progress(Protocol):
    def say(self, text: str) -> None: ...

    def counting(self, what: str, total: int) -> AbstractContextManager[Callable[[], None]]: ...


def epochs(
    network: Any,
    tokenizer: Any,
    examples: Sequence[Encoded],
    columns: Sequence[int],
    plan: TuningPlan,
    progress: Progress,
) -> Iterator[int]:
    """Train towards each example's column, pausing after each epoch to yield its number."""
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    steps = plan.epochs * ceil(len(examples) / plan.batch_size)
    optimizer = torch.optim.AdamW(weights, plan.learning_rate)
    schedule = get_linear_schedule_with_warmup(optimizer, int(steps * plan.warmup), steps)
    sizes, dice = list(map(size, examples)), random.Random(plan.seed)
    for epoch in range(1, plan.epochs + 1):
        network.train()
        batches = _batches(sizes, plan.batch_size, dice)
        with progress.counting(f"Epoch {epoch} of {plan.epochs}, steps", len(batches)) as advance:
            for batch in batches:
                # A batch goes through in parts, so memory does not grow with its size.
                for part in by_length([sizes[at] for at in batch]):
                    chosen = [batch[at] for at in part]
                    rows = log_probabilities(network, tokenizer, [examples[at] for at in chosen])
                    wanted = torch.tensor([columns[at] for at in chosen], device=rows.device)
                    loss = torch.nn.functional.nll_loss(rows, wanted, reduction="sum")
                    (loss / len(batch)).backward()
                if not torch.nn.utils.clip_grad_norm_(weights, 1.0).isfinite():
                    raise InvalidInput("The training diverged. Lower --learning-rate.")
                optimizer.step()
                schedule.step()
                optimizer.zero_grad()
                advance()
        yield epoch


def trained_weights(network: Any) -> dict[str, Any]:
    return {
        name: weight.detach().to("cpu", copy=True)
        for name, weight in network.named_parameters()
        if weight.requires_grad
    }


def _batches(sizes: Sequence[int], batch_size: int, dice: random.Random) -> list[list[int]]:
    """Random, but of similar lengths, so that little time goes on padding."""
    shuffled = dice.sample(range(len(sizes)), len(sizes))
    pools = batched(shuffled, batch_size * _BATCHES_SORTED_TOGETHER)
    ordered = (at for pool in pools for at in sorted(pool, key=sizes.__getitem__))
    batches = list(batched(ordered, batch_size))
    return dice.sample(batches, len(batches))
