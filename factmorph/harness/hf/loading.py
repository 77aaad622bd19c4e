"""Loading weights, and refusing those that would answer with noise."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM

from factmorph.errors import InvalidInput, require_extra
from factmorph.harness.checkpoints import Checkpoint, Source, cause
from factmorph.harness.hf.hardware import Hardware
from factmorph.quiet import quietly

_NOT_A_WRITER = re.compile(r"MaskedLM|Classification|QuestionAnswering")
_LARGE_LAYER = 2**21
"""In weights. Below it, converting for oneDNN costs more than it gains."""


def load_network(checkpoint: Checkpoint, config: Any, hardware: Hardware, tokens: int) -> Any:
    """`tokens` is the size of the tokenizer, which an adapter may have extended."""
    base = checkpoint.base
    for architecture in config.architectures or ():
        if _NOT_A_WRITER.search(architecture):
            raise InvalidInput(f"{base.name} is a {architecture}. Name a model that writes text.")
    loader = AutoModelForSeq2SeqLM if config.is_encoder_decoder else AutoModelForCausalLM
    with _loading(base):
        network, report = loader.from_pretrained(
            base.name,
            revision=base.commit,
            dtype=getattr(torch, hardware.dtype),
            device_map=hardware.device_map,
            trust_remote_code=False,
            output_loading_info=True,
        )
    _require_all_weights(base, report["missing_keys"])
    if checkpoint.adapter:
        _add_adapter(network, checkpoint.adapter, tokens)
    if hardware.multiplies_with_mkl:
        for layer in network.modules():
            if type(layer) is torch.nn.Linear and layer.weight.numel() >= _LARGE_LAYER:
                layer.__class__ = OneDnnLinear
    return network.eval()


class OneDnnLinear(torch.nn.Linear):  # type: ignore[misc]
    """Multiplies with oneDNN. On AMD processors MKL takes up to twice as long for a few rows."""

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        # An expert that gets no token, or an adapter in another precision, is not for oneDNN.
        if not inputs.numel() or inputs.dtype != torch.float32:
            return super().forward(inputs)
        return super().forward(inputs.to_mkldnn()).to_dense()


def _add_adapter(network: Any, adapter: Source, tokens: int) -> None:
    """It stays unmerged: in 16 bits, merging rounds a small update away."""
    require_extra("local", "peft", needed_for="A PEFT adapter")
    from peft import PeftConfig, PeftModel

    with _loading(adapter):
        config = PeftConfig.from_pretrained(adapter.name, revision=adapter.commit)
    if config.is_prompt_learning:
        raise InvalidInput(
            f"{adapter.name} is a prompt-tuning adapter, and hf: takes only those that change "
            "weights, such as LoRA. Ask it through python:."
        )
    with _loading(adapter):
        if tokens > network.get_input_embeddings().num_embeddings:
            network.resize_token_embeddings(tokens, mean_resizing=False)
        config.inference_mode = True
        # This puts the adapter's layers into `network` itself.
        report = PeftModel(network, config).load_adapter(
            adapter.name, "default", revision=adapter.commit
        )
    _require_all_weights(adapter, report.missing_keys)


def _require_all_weights(source: Source, missing: Any) -> None:
    if missing:
        raise InvalidInput(
            f"{source.name} lacks {len(missing)} of its weights, such as {min(missing)}, which "
            "would be left untrained. Save or download it again."
        )


@contextmanager
def _loading(source: Source) -> Iterator[None]:
    """One message for any failure, and no progress bars in a log."""
    try:
        with quietly(warnings=True, bars=True):
            yield
    except Exception as error:  # safetensors, pickle, torch and the Hub share no base class.
        raise InvalidInput(
            f"{source.name} cannot be loaded ({cause(error)}). "
            "Check that it is a complete text model that fits in memory."
        ) from None
