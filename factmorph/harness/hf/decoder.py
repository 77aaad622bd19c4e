"""Generating in batches, where draws share a row for as long as their tokens are the same.

So a question's samples read the prompt once, and a finished draw leaves the batch at once.
"""

import random
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import torch

from factmorph.harness.hf.forward import DecoderPasses, EncoderDecoderPasses
from factmorph.harness.local import Draw, Scores

# The bounds of a batch whose size the user leaves to us.
_MOST_DRAWS = 192
_MOST_TOKENS = 40_000
_MOST_BYTES = 4 * 2**30
"""For keys and values. CUDA needs no such bound, since running out there can be recovered from."""


def choose_tokens(
    logits: torch.Tensor,
    rows: Sequence[int],
    draws: Sequence[Draw],
    dice: Mapping[Draw, random.Random],
) -> list[int]:
    """Each draw's next token. A draw has its own dice, so its batch does not matter.

    `rows[i]` is the row of `logits` that belongs to `draws[i]`.
    """
    likeliest = logits.argmax(-1).tolist()
    tokens: list[int] = [likeliest[row] for row in rows]
    pending = [i for i, draw in enumerate(draws) if draw.request.temperature]
    while pending:
        sampled = _sample(logits[[rows[i] for i in pending]], [draws[i] for i in pending], dice)
        for i, (token, _) in zip(pending, sampled, strict=True):
            tokens[i] = token
        # Drawing again until a token falls within top_p spares sorting the vocabulary.
        pending = [i for i, (_, inside) in zip(pending, sampled, strict=True) if not inside]
    return tokens


def raw_logprobs(
    logits: torch.Tensor, rows: Sequence[int], tokens: Sequence[int], top: int
) -> list[Scores]:
    """Each chosen token's logprob and the `top` likeliest, before temperature and top_p."""
    logprobs = logits.log_softmax(-1)
    chosen = logprobs[list(rows), list(tokens)].tolist()
    values, ids = (part.tolist() for part in logprobs.topk(min(top, logprobs.shape[-1])))
    return [
        (logprob, list(zip(ids[row], values[row], strict=True)))
        for row, logprob in zip(rows, chosen, strict=True)
    ]


def _sample(
    logits: torch.Tensor, draws: Sequence[Draw], dice: Mapping[Draw, random.Random]
) -> list[tuple[int, bool]]:
    """A token for each row, and whether it is within top_p. `logits` is overwritten."""
    temperatures = logits.new_tensor([[max(d.request.temperature or 0, 1e-6)] for d in draws])
    weights = logits.sub_(logits.amax(-1, keepdim=True)).div_(temperatures).exp_()
    cumulative = weights.cumsum(-1)
    total = cumulative[:, -1:]
    points = logits.new_tensor([[1 - dice[draw].random()] for draw in draws]) * total
    tokens = torch.searchsorted(cumulative, points).clamp_(max=logits.shape[-1] - 1)
    top_ps = [draw.request.top_p or 1.0 for draw in draws]
    likelier = [0.0] * len(draws)
    if min(top_ps) < 1:
        above = weights.mul_(weights > weights.gather(-1, tokens)).sum(-1, keepdim=True)
        likelier = (above / total).flatten().tolist()
    return [
        (token, mass < top_p or top_p == 1)
        for token, mass, top_p in zip(tokens.flatten().tolist(), likelier, top_ps, strict=True)
    ]


Row = list[Draw]


class Decoder:
    def __init__(
        self,
        network: Any,
        end_id: int | None,
        add_token: Callable[[Draw, int, Scores | None], None],
        batch_size: int | None,
    ) -> None:
        kind = EncoderDecoderPasses if network.config.is_encoder_decoder else DecoderPasses
        with torch.inference_mode():
            self._passes = kind(network)
        ends = network.generation_config.eos_token_id
        self._end_ids = {end_id, *(ends if isinstance(ends, list) else [ends])}
        self._add_token = add_token
        self._most_draws = batch_size or _MOST_DRAWS
        self._most_tokens = float("inf") if batch_size else _MOST_TOKENS
        if self._passes.token_bytes and not batch_size and network.device.type != "cuda":
            self._most_tokens = min(_MOST_TOKENS, _MOST_BYTES // self._passes.token_bytes)

    def generate(self, draws: list[Draw]) -> Iterator[Draw]:
        # Longest first: if memory is short, that shows at once.
        waiting = deque(sorted(draws, key=lambda draw: (-len(draw.prompt), draw.prompt)))
        while waiting:
            batch = self._next_batch(waiting)
            try:
                yield from self._decode(batch)
            except torch.cuda.OutOfMemoryError:
                unfinished = [draw for draw in batch if not draw.finish]
                if len(batch) > 1:
                    self._most_draws = len(batch) // 2
                    waiting.extendleft(reversed(unfinished))
                else:
                    yield _failed(batch[0], "the device is out of memory")
            finally:
                self._passes.end()

    def _next_batch(self, waiting: deque[Draw]) -> list[Draw]:
        batch = [waiting.popleft()]
        width = len(batch[0].prompt)
        tokens = width + batch[0].limit
        while waiting and len(batch) < self._most_draws:
            tokens += width + waiting[0].limit
            fits = self._passes.can_pad or len(waiting[0].prompt) == width
            if tokens > self._most_tokens or not fits:
                break
            batch.append(waiting.popleft())
        return batch

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def _decode(self, batch: list[Draw]) -> Iterator[Draw]:
        by_prompt: dict[tuple[int, ...], Row] = {}
        for draw in batch:
            draw.tokens, draw.logprobs, draw.started = [], [], time.monotonic()
            by_prompt.setdefault(draw.prompt, []).append(draw)
        dice = {draw: random.Random(draw.request.sample_seed) for draw in batch}
        rows = list(by_prompt.values())
        logits = self._passes.start(list(by_prompt), len(batch))
        while True:
            self._extend(rows, logits, dice)
            yield from (draw for row in rows for draw in row if draw.finish)
            parents, rows = _branch(rows)
            if not rows:
                return
            logits = self._passes.step(parents, [row[0].tokens[-1] for row in rows])

    def _extend(
        self, rows: list[Row], logits: torch.Tensor, dice: dict[Draw, random.Random]
    ) -> None:
        """Add a token to each draw, or finish it."""
        for row, sound in zip(rows, logits.amax(-1).isfinite().tolist(), strict=True):
            for draw in () if sound else row:
                _failed(draw, "the model's numbers overflowed. Try --dtype float32")
        places = [place for place, row in enumerate(rows) for draw in row if not draw.finish]
        draws = [draw for row in rows for draw in row if not draw.finish]
        tokens = choose_tokens(logits, places, draws, dice)
        tops = [draw.request.logprobs for draw in draws if draw.request.logprobs is not None]
        scores = raw_logprobs(logits, places, tokens, max(tops)) if tops else []
        for i, (draw, token) in enumerate(zip(draws, tokens, strict=True)):
            if token in self._end_ids:
                draw.finish = "stop"
            else:
                self._add_token(draw, token, scores[i] if scores else None)


def _branch(rows: list[Row]) -> tuple[list[int], list[Row]]:
    """Split each row by its draws' last tokens, and give the new rows with their parents.

    Moving a row copies its keys and values, so a parent's first child takes its place if it can.
    """
    children: dict[tuple[int, int], Row] = {}
    for parent, row in enumerate(rows):
        for draw in row:
            if not draw.finish:
                children.setdefault((parent, draw.tokens[-1]), []).append(draw)
    staying = {key[0]: key for key in children if key[0] < len(children)}
    moving = (key for key in children if staying.get(key[0]) != key)
    order = [staying.get(place) or next(moving) for place in range(len(children))]
    return [parent for parent, _ in order], [children[key] for key in order]


def _failed(draw: Draw, detail: str) -> Draw:
    draw.finish, draw.detail = "error", detail
    return draw
