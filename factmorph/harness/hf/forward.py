"""Forward passes over a batch of rows, for decoder-only and for encoder-decoder networks."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import torch
from transformers import cache_utils

_ROOM = 32
"""Tokens that can be added before the buffers are copied into larger ones."""


class GrowingLayer(cache_utils.DynamicLayer):  # type: ignore[misc]
    """`keys` and `values` are views of buffers with room for `most_rows` rows and more tokens."""

    keys: torch.Tensor
    values: torch.Tensor

    def __init__(self, most_rows: int) -> None:
        super().__init__()
        self._most_rows = most_rows
        self._buffers: list[torch.Tensor] = []
        self._length = 0

    def update(
        self, keys: torch.Tensor, values: torch.Tensor, *args: Any, **kwargs: Any
    ) -> tuple[torch.Tensor, torch.Tensor]:
        rows, start, end = len(keys), self._length, self._length + keys.shape[2]
        if not self._buffers or end > self._buffers[0].shape[2]:
            self._grow([keys, values], end + max(_ROOM, end // 4))
        for buffer, new in zip(self._buffers, (keys, values), strict=True):
            buffer[:rows, :, start:end] = new
        self._length = end
        self._show(rows)
        return self.keys, self.values

    def move_rows(self, rows: int, targets: torch.Tensor, sources: torch.Tensor) -> None:
        """Overwrite the rows `targets` with the rows `sources`, and keep the first `rows`."""
        if len(targets):
            for buffer in self._buffers:
                used = buffer[:, :, : self._length]
                used[targets.to(used.device)] = used[sources.to(used.device)]
        self._show(rows)

    def get_seq_length(self) -> int:
        return self._length

    def _grow(self, like: list[torch.Tensor], length: int) -> None:
        rows = len(like[0])
        grown = [new.new_empty(self._most_rows, new.shape[1], length, new.shape[3]) for new in like]
        for new, old in zip(grown, self._buffers, strict=False):
            new[:rows, :, : self._length] = old[:rows, :, : self._length]
        self._buffers = grown
        self.is_initialized = True

    def _show(self, rows: int) -> None:
        self.keys, self.values = (buffer[:rows, :, : self._length] for buffer in self._buffers)


class GrowingCache(cache_utils.Cache):  # type: ignore[misc]
    """Keys and values that grow in place. The stock cache copies them all at every token."""

    def __init__(self, layers: int, most_rows: int) -> None:
        super().__init__(layers=[GrowingLayer(most_rows) for _ in range(layers)])

    def reorder_cache(self, order: torch.Tensor) -> None:
        """Row i becomes a copy of row `order[i]`. Rows that stay where they are cost nothing."""
        moved = (order != torch.arange(len(order), device=order.device)).nonzero().flatten()
        for layer in self.layers:
            layer.move_rows(len(order), moved, order[moved])

    def start_with(self, prefix: "GrowingCache", length: int, padding: torch.Tensor) -> None:
        """Give each row `length` columns: its padding, then as much of the prefix as fits."""
        columns = (torch.arange(length, device=padding.device) - padding[:, None]).clamp(min=0)
        for layer, computed in zip(self.layers, prefix.layers, strict=True):
            keys, values = (
                states[0][:, columns.to(states.device)].transpose(0, 1)
                for states in (computed.keys, computed.values)
            )
            layer.update(keys, values)


def can_replace(cache: Any) -> bool:
    """Whether a model's own cache holds only keys and values, and no recurrent state."""
    plain = (cache_utils.DynamicLayer, cache_utils.DynamicSlidingWindowLayer)
    return type(cache) is cache_utils.DynamicCache and all(
        type(layer) in plain and layer.get_seq_length() for layer in cache.layers
    )


Prompt = tuple[int, ...]


class Passes(ABC):
    """`start` and `step` give each row's logits for its next token, in float32."""

    can_pad = True
    """Whether prompts of different lengths may share a batch."""
    token_bytes = 0
    """The memory for one token's keys and values, where that is known."""

    def __init__(self, network: Any) -> None:
        self._network = network
        self._parameters = inspect.signature(network.forward).parameters
        names = ("cache", "cache_params", "past_key_values")
        self._cache_name = next((name for name in names if name in self._parameters), names[-1])
        self._cache: Any = None
        self._mask = torch.empty(0)

    @abstractmethod
    def start(self, prompts: Sequence[Prompt], most_rows: int) -> torch.Tensor:
        """Read the prompts, one to a row."""

    @abstractmethod
    def step(self, parents: list[int], tokens: list[int]) -> torch.Tensor:
        """Row i becomes the old row `parents[i]` followed by `tokens[i]`."""

    def end(self) -> None:
        self._cache = None

    def _forward(self, **inputs: Any) -> torch.Tensor:
        if "logits_to_keep" in self._parameters:
            inputs["logits_to_keep"] = 1
        output = self._network(**inputs, **{self._cache_name: self._cache}, use_cache=True)
        self._cache = output[self._cache_name]
        return output.logits[:, -1].float()

    def _follow(self, parents: list[int]) -> torch.Tensor:
        order = self._tensor(parents)
        if parents != list(range(len(self._mask))):
            self._cache.reorder_cache(order)
            self._mask = self._mask[order]
        return order

    def _tensor(self, values: Sequence[Any]) -> torch.Tensor:
        return torch.tensor(values, dtype=torch.long, device=self._network.device)


class DecoderPasses(Passes):
    """Pads on the left, as `generate` does, and computes the prompts' common start once."""

    def __init__(self, network: Any) -> None:
        super().__init__(network)
        self.can_pad = "position_ids" in self._parameters
        self._forward(input_ids=self._tensor([[0]]))
        self._layers = len(self._cache.layers) if can_replace(self._cache) else 0
        if self._layers:
            self.token_bytes = sum(it.keys.nbytes + it.values.nbytes for it in self._cache.layers)
        self._prefix: Prompt = ()
        self._prefix_cache: Any = None

    def start(self, prompts: Sequence[Prompt], most_rows: int) -> torch.Tensor:
        width = max(map(len, prompts))
        padding = [width - len(prompt) for prompt in prompts]
        shared = self._compute_prefix(prompts) if self._layers else 0
        self._cache = GrowingCache(self._layers, most_rows) if self._layers else None
        if shared:
            self._cache.start_with(self._prefix_cache, shared, self._tensor(padding))
        self._mask = self._tensor([[0] * pad + [1] * (width - pad) for pad in padding])
        rows = [(0,) * pad + prompt for pad, prompt in zip(padding, prompts, strict=True)]
        return self._read(self._tensor(rows)[:, shared:])

    def step(self, parents: list[int], tokens: list[int]) -> torch.Tensor:
        self._follow(parents)
        self._mask = torch.nn.functional.pad(self._mask, (0, 1), value=1)
        return self._read(self._tensor(tokens)[:, None])

    def _read(self, ids: torch.Tensor) -> torch.Tensor:
        if not self.can_pad:
            return self._forward(input_ids=ids)
        positions = (self._mask.cumsum(-1) - 1).clamp(min=0)[:, -ids.shape[1] :]
        return self._forward(input_ids=ids, attention_mask=self._mask, position_ids=positions)

    def _compute_prefix(self, prompts: Sequence[Prompt]) -> int:
        """How many tokens of every prompt `_prefix_cache` holds. It lasts from batch to batch."""
        prefix = common_start([prompt[:-1] for prompt in prompts])
        known = len(common_start([prefix, self._prefix]))
        if len(prompts) == 1 or known == len(prefix):
            return known
        self._cache = GrowingCache(self._layers, 1)
        if known:
            self._cache.start_with(self._prefix_cache, known, self._tensor([0]))
        self._mask = self._tensor([[1] * len(prefix)])
        self._read(self._tensor([prefix[known:]]))
        self._prefix, self._prefix_cache = prefix, self._cache
        return len(prefix)


class EncoderDecoderPasses(Passes):
    def __init__(self, network: Any) -> None:
        super().__init__(network)
        settings = network.generation_config
        start = settings.decoder_start_token_id
        opening = (settings.bos_token_id if start is None else start, settings.forced_bos_token_id)
        self._opening = [token for token in opening if token is not None]
        self._encoded = torch.empty(0)

    def start(self, prompts: Sequence[Prompt], most_rows: int) -> torch.Tensor:
        width = max(map(len, prompts))
        ids = self._tensor([prompt + (0,) * (width - len(prompt)) for prompt in prompts])
        self._mask = self._tensor([[1] * len(p) + [0] * (width - len(p)) for p in prompts])
        self._encoded = self._network.get_encoder()(input_ids=ids, attention_mask=self._mask)[0]
        self._cache = None
        return self._read(self._tensor([self._opening] * len(prompts)))

    def step(self, parents: list[int], tokens: list[int]) -> torch.Tensor:
        self._encoded = self._encoded[self._follow(parents).to(self._encoded.device)]
        return self._read(self._tensor(tokens)[:, None])

    def _read(self, ids: torch.Tensor) -> torch.Tensor:
        return self._forward(
            encoder_outputs=(self._encoded,), attention_mask=self._mask, decoder_input_ids=ids
        )


def common_start(prompts: Sequence[Prompt]) -> Prompt:
    columns = takewhile(lambda column: len(set(column)) == 1, zip(*prompts, strict=False))
    return tuple(column[0] for column in columns)
