"""A BERT-FV classifier as UniFact's train_bert.py saves it."""

from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch
from pydantic import ValidationError
from safetensors.torch import load_file
from transformers import AutoConfig, AutoModel

from factmorph.encoders.tuning.networks import load_tokenizer, loading
from factmorph.errors import InvalidInput, first_problem
from factmorph.files import read_text
from factmorph.records.base import Record
from factmorph.records.tuning import Mode

SUMMARY = "best_training_summary.json"
_WEIGHTS = "best_bert_fv_model_state"


class _Arguments(Record):
    bert_model_name: str
    retrieval_type: Mode
    max_seq_length: int = 512


class _Summary(Record):
    args: _Arguments


class _Network(torch.nn.Module):  # type: ignore[misc]
    """Its classifier reads the first token's state, where transformers' reads the pooler's."""

    def __init__(self, config: Any) -> None:
        super().__init__()
        self.config = config
        self.bert = AutoModel.from_config(config, dtype=torch.float32)
        self.classifier = torch.nn.Linear(config.hidden_size, 2)

    @property
    def base_model(self) -> Any:
        return self.bert

    @property
    def device(self) -> Any:
        return self.bert.device

    def forward(self, **inputs: Any) -> SimpleNamespace:
        return SimpleNamespace(logits=self.classifier(self.bert(**inputs).last_hidden_state[:, 0]))


def load(folder: Path) -> tuple[Mode, Any, Any]:
    """The mode, the tokenizer and the network."""
    try:
        arguments = _Summary.model_validate_json(read_text(folder / SUMMARY)).args
    except ValidationError as error:
        raise InvalidInput(f"{folder / SUMMARY} is damaged: {first_problem(error)}.") from None
    weights = folder / f"{_WEIGHTS}.safetensors"
    if not weights.exists():
        raise InvalidInput(
            f"{folder} has no {weights.name}, and pickles are not loaded. In that folder, run: "
            'python -c "import torch, safetensors.torch as s; s.save_file(torch.load('
            f"'{_WEIGHTS}.bin', 'cpu', weights_only=True), '{weights.name}')\""
        )
    with loading(str(folder)):
        tokenizer = load_tokenizer(str(folder))
        config = AutoConfig.from_pretrained(arguments.bert_model_name, trust_remote_code=False)
        network = _Network(config)
        if missing := network.load_state_dict(load_file(weights), strict=False).missing_keys:
            raise ValueError(f"it lacks the weight {missing[0]}")
    tokenizer.model_max_length = min(arguments.max_seq_length, tokenizer.model_max_length)
    return arguments.retrieval_type, tokenizer, network
