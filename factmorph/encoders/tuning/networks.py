"""Loading a starting point as a classifier, putting LoRA on it, and merging that in again."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from tokenizers.processors import TemplateProcessing
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    AutoModelForSequenceClassification,
    AutoTokenizer,
    BitsAndBytesConfig,
)
from transformers.pytorch_utils import Conv1D

from factmorph.errors import InvalidInput, require_extra
from factmorph.quiet import quietly
from factmorph.settings.papers import TuningPlan

_HEADS = ("score", "classifier", "pre_classifier", "classification_head", "head", "pooler")
"""What transformers calls the layers above the last block. They are trained whole."""
_HEAD_DROPOUTS = ("classifier_dropout", "seq_classif_dropout", "cls_dropout")
_OPENING = "Text:\n"
_BETWEEN = "\n\nStatement:\n"
_CLOSING = "\n\nGoing by the text, is the statement true? Yes, No or Maybe.\nAnswer:"
_WORDS = {"entailment": " Yes", "neutral": " Maybe", "contradiction": " No"}


class Start:
    """A pretrained model, to be read as a classifier with `labels`."""

    def __init__(self, name: str, labels: Sequence[str], plan: TuningPlan) -> None:
        self.name, self._plan = name, plan
        with loading(name):
            self._config = config = AutoConfig.from_pretrained(name, trust_remote_code=False)
            self.tokenizer = load_tokenizer(name)
        self.causal = is_causal(config)
        own = [config.id2label[column].lower() for column in sorted(config.id2label)]
        self._has_head = not self.causal and sorted(own) == sorted(labels)
        self.labels = own if self._has_head else list(labels)
        """In the order of the network's columns."""
        config.id2label = dict(enumerate(self.labels))
        config.label2id = {label: column for column, label in enumerate(self.labels)}
        config.problem_type = "single_label_classification"
        if not plan.rank:
            config.update(dict.fromkeys(_HEAD_DROPOUTS, plan.dropout))
        self._set_up_tokenizer()

    @property
    def new_head(self) -> bool:
        return not (self._has_head or self.causal)

    @property
    def max_length(self) -> int:
        return int(self.tokenizer.model_max_length)

    def trainable(self, device: str, four_bit_dtype: str | None = None) -> Any:
        """In 32 bits, unless `four_bit_dtype` names the type that 4-bit layers compute in."""
        from peft import LoraConfig, get_peft_model, prepare_model_for_kbit_training

        network = self._network(device, four_bit_dtype and _quantization(four_bit_dtype))
        if not self._plan.rank:
            return network
        if four_bit_dtype:
            network = prepare_model_for_kbit_training(network)
        lora = LoraConfig(
            task_type="SEQ_CLS",
            r=self._plan.rank,
            lora_alpha=self._plan.alpha,
            lora_dropout=self._plan.dropout,
            target_modules="all-linear",
            fan_in_fan_out=any(isinstance(module, Conv1D) for module in network.modules()),
            modules_to_save=[name for name, _ in network.named_modules() if _is_head(name)],
        )
        return get_peft_model(network, lora)

    def merged(self, trained: dict[str, Any]) -> Any:
        """The full weights with the `trained` ones worked in. Fewer bits would round them away."""
        network = self.trainable("cpu")
        if unknown := network.load_state_dict(trained, strict=False).unexpected_keys:
            raise RuntimeError(f"The trained weight {unknown[0]} has no place in {self.name}.")
        return network.merge_and_unload() if self._plan.rank else network

    def _set_up_tokenizer(self) -> None:
        tokenizer = self.tokenizer
        if tokenizer.pad_token is None:
            tokenizer.pad_token = tokenizer.eos_token or tokenizer.unk_token
        self._config.get_text_config().pad_token_id = tokenizer.pad_token_id
        tokenizer.padding_side = tokenizer.init_kwargs["padding_side"] = "right"
        positions = getattr(self._config, "max_position_embeddings", None) or self._plan.max_length
        tokenizer.model_max_length = min(self._plan.max_length, positions, self.max_length)
        if self.causal:
            self._config.use_cache = False
            self._answers = add_prompt(tokenizer)

    def _network(self, device: str, quantization: Any) -> Any:
        with loading(self.name):
            network, report = AutoModelForSequenceClassification.from_pretrained(
                self.name,
                config=self._config,
                dtype=torch.float32,
                device_map=device,
                ignore_mismatched_sizes=True,
                trust_remote_code=False,
                output_loading_info=True,
                **({"quantization_config": quantization} if quantization else {}),
            )
            if self.causal:
                tokens = [self._answers[label] for label in self.labels]
                network.score.weight.data.copy_(answer_weights(self.name, tokens))
        untrained = {*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])}
        if lacking := [key for key in untrained if not set(key.split(".")) & set(_HEADS)]:
            raise InvalidInput(
                f"{self.name} lacks {len(lacking)} of its weights, such as {min(lacking)}. "
                "Save or download it again."
            )
        return network


def load_tokenizer(name: str) -> Any:
    """Text that spells a special token, such as [SEP], stays text."""
    return AutoTokenizer.from_pretrained(name, split_special_tokens=True, trust_remote_code=False)


@contextmanager
def loading(name: str) -> Iterator[None]:
    """One message for any failure, and no warning of the new head or bar for each file."""
    try:
        with quietly():
            yield
    except Exception as error:  # safetensors, torch and the Hub share no base class.
        cause = str(error).strip().partition("\n")[0][:300].rstrip(".")
        raise InvalidInput(
            f"{name} cannot be loaded as a classifier ({cause}). Name the folder of a text model "
            "that fits in memory, or OWNER/MODEL on Hugging Face."
        ) from None


def _is_head(module: str) -> bool:
    return module.rpartition(".")[2] in _HEADS


def _quantization(dtype: str) -> Any:
    require_extra("qlora", "bitsandbytes", needed_for="4-bit training, which --no-4bit turns off,")
    return BitsAndBytesConfig(
        load_in_4bit=True,
        bnb_4bit_quant_type="nf4",
        bnb_4bit_use_double_quant=True,
        bnb_4bit_compute_dtype=getattr(torch, dtype),
        llm_int8_skip_modules=[rf"(.*\.)?{head}" for head in _HEADS],
    )


def is_causal(config: Any) -> bool:
    return any(name.endswith(("CausalLM", "LMHeadModel")) for name in config.architectures or ())


def add_prompt(tokenizer: Any) -> dict[str, int]:
    """Have the tokenizer put a prompt around each pair. Returns the token that starts each answer.

    The prompt is saved inside the tokenizer, so the model is then used like any cross-encoder.
    """

    def ids(text: str) -> list[int]:
        return list(tokenizer.encode(text, add_special_tokens=False))

    answered = [ids(_CLOSING + word) for word in _WORDS.values()]
    shared = next(at for at, row in enumerate(zip(*answered, strict=False)) if len(set(row)) > 1)
    answers = {label: tokens[shared] for label, tokens in zip(_WORDS, answered, strict=True)}
    if len(set(answers.values())) < len(answers):
        raise InvalidInput(f"{tokenizer.name_or_path} cannot tell Yes, No and Maybe apart.")
    start = [token for token in tokenizer.encode("a")[:1] if token == tokenizer.bos_token_id]
    parts = {
        "opening": start + ids(_OPENING),
        "between": ids(_BETWEEN),
        "closing": answered[0][:shared],
    }
    tokenizer.backend_tokenizer.post_processor = TemplateProcessing(
        single="opening $A closing",
        pair="opening $A between $B closing",
        special_tokens=[
            {"id": name, "ids": part, "tokens": tokenizer.convert_ids_to_tokens(part)}
            for name, part in parts.items()
        ],
    )
    return answers


def answer_weights(name: str, tokens: list[int]) -> Any:
    """The rows of the output layer that write these tokens.

    A classifier that starts from them gives the model's own zero-shot answer, not a random one.
    """
    writer = AutoModelForCausalLM.from_pretrained(name, dtype="auto", trust_remote_code=False)
    return writer.get_output_embeddings().weight.detach()[tokens].float()
