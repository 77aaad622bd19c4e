"""Making a classifier of sentence pairs faster."""

import platform
from typing import Any

import torch

_CLASSIFY_BY_FIRST_TOKEN = ("bert", "deberta-v2", "roberta", "xlm-roberta")
_TINY = 1e-8


def skip_unused_work(model: Any) -> None:
    """The results stay the same."""
    if model.config.model_type not in _CLASSIFY_BY_FIRST_TOKEN:
        return
    layers = model.base_model.encoder.layer
    layers[-1].attention.output.register_forward_pre_hook(_first_token_only)
    if model.config.model_type == "deberta-v2" and model.config.relative_attention:
        for layer in layers:
            layer.attention.self.register_forward_pre_hook(_near_positions_only, with_kwargs=True)


def in_fewer_bits(model: Any) -> Any:
    """16 bits where the hardware has them, and else 8-bit integers."""
    if model.device.type == "cuda":
        return model.to(torch.bfloat16 if torch.cuda.is_bf16_supported(False) else torch.float16)
    if torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported():
        return model.to(torch.bfloat16)
    return in_int8(model) if platform.machine().lower() in ("x86_64", "amd64") else model


def in_int8(model: Any) -> Any:
    for layer in model.base_model.modules():
        if isinstance(layer, torch.nn.Linear):
            layer.forward = _Int8(layer)
    return model


class _Int8:
    """A linear layer that scales each token alone.

    With one scale for a batch, as in torch's own quantizer, DeBERTa's few huge activations drown
    the rest, and a score would depend on its neighbours in the batch.
    """

    def __init__(self, layer: Any) -> None:
        weight = layer.weight.detach()
        # Seven bits, since a processor without VNNI adds pairs of products in 16.
        self._scales = weight.abs().amax(dim=1).clamp(min=_TINY) / 64
        rounded = (weight / self._scales[:, None]).round().to(torch.int8)
        self._weight = torch.ops.onednn.qlinear_prepack(rounded, None)
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        self._bias = torch.zeros(len(weight)) if layer.bias is None else layer.bias.detach()

    def __call__(self, states: Any) -> Any:
        peak = torch.maximum(states.amax(-1, keepdim=True), -states.amin(-1, keepdim=True))
        scale = peak.clamp(min=_TINY) / 127
        rounded = torch.addcdiv(torch.tensor(128.5), states, scale).to(torch.uint8)
        weight = self._weight, self._scales, self._zeros
        product = torch.ops.onednn.qlinear_pointwise(
            rounded, 1.0, 128, *weight, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self._bias, product, scale, out=product)


def _first_token_only(module: Any, inputs: tuple[Any, ...]) -> tuple[Any, ...]:
    """After the last attention, no other token can reach the classifier."""
    return tuple(states[:, :1] for states in inputs)


def _near_positions_only(attention: Any, inputs: Any, named: dict[str, Any]) -> tuple[Any, Any]:
    """DeBERTa sets each token against 512 distances, though a short text holds few of them."""
    distances = named["rel_embeddings"]
    middle = len(distances) // 2
    attention.pos_ebd_size = span = min(int(named["relative_pos"].abs().max()) + 1, middle)
    return inputs, named | {"rel_embeddings": distances[middle - span : middle + span]}
