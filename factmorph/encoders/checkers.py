"""Networks that were trained to check answers against documents.

The order of the parts, their labels and the separators follow github.com/KRLabsOrg/LettuceDetect,
github.com/Liyan06/MiniCheck and github.com/derenlei/FactCG. The sentences between them are ours.
"""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from factmorph.encoders.entailment import Entailment, Pair
from factmorph.encoders.networks import by_length, device_for, loading
from factmorph.errors import InvalidInput, require_extra
from factmorph.settings.asking import DEFAULT_NLI_MODEL

Layout = Literal["nli", "lettucedetect", "minicheck", "factcg"]

_SENTENCE_CHECKERS: tuple[Layout, ...] = ("minicheck", "factcg")
_QUESTION = """\
Give a short reply to this question:
{question}
Draw only on these {count} passages:
{passages}
If they do not settle the question, say that you cannot tell.
output:"""
_SUMMARY = "Write a summary of this:\n{passages}\noutput:"
_FACTCG = '{chunk}\n\nDoes that text show that "{claim}"?\n\nOPTIONS:\n- Yes\n- No\nAnswer: '
_T5_NO_AND_YES = [3, 209]
_CHUNK_TOKENS = 512
_MARKER_TOKENS = 4096


class Token(NamedTuple):
    start: int
    end: int
    """In characters of the answer."""
    risk: float


def layout_of(spec: str) -> tuple[Layout, str]:
    """How a model takes its input, and its name without a prefix such as "factcg:"."""
    prefix, _, rest = spec.partition(":")
    for layout in _SENTENCE_CHECKERS:
        if prefix == layout and rest:
            return layout, rest
    config = _config(spec)
    if any(name.endswith("ForTokenClassification") for name in config.architectures or ()):
        return "lettucedetect", spec
    if config.num_labels != 2:
        return "nli", spec
    # The two have the same configuration, and a wrong guess would give plausible scores.
    named = [layout for layout in _SENTENCE_CHECKERS if layout in spec.lower()]
    if len(named) != 1:
        raise InvalidInput(
            f"{spec} is no NLI model with three labels. If it is a sentence checker, say how it "
            f"takes its input: minicheck:{spec} or factcg:{spec}."
        )
    return named[0], spec


def token_prompt(question: str, passages: Sequence[str]) -> str:
    listed = "\n".join(f"passage {number}: {text}" for number, text in enumerate(passages, 1))
    template = _QUESTION if question.strip() else _SUMMARY
    return template.format(question=question, count=len(passages), passages=listed)


class _Network:
    def __init__(self, name: str, kind: str, longest: int, fast: bool) -> None:
        import torch
        import transformers

        from factmorph.encoders.speedups import in_fewer_bits

        with loading("checker", name, DEFAULT_NLI_MODEL):
            # Marks in users' text stay text.
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, split_special_tokens=True
            )
            model, found = getattr(transformers, kind).from_pretrained(
                name, dtype=torch.float32, output_loading_info=True
            )
        if found["missing_keys"] or model.config.num_labels != 2:
            raise InvalidInput(f"{name} is no checker: it has no trained head with two labels.")
        model = model.to(device_for()).eval()
        self._model = in_fewer_bits(model) if fast else model
        positions = getattr(model.config, "max_position_embeddings", longest)
        self.max_tokens: int = min(self._tokenizer.model_max_length, positions, longest)

    def count_tokens(self, text: str) -> int:
        return len(self._ids(text))

    def _ids(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False, verbose=False))

    def _logits(self, inputs: Any) -> Any:
        import torch

        with torch.inference_mode():
            return self._model(**inputs.to(self._model.device)).logits.float()


class TokenChecker(_Network):
    """Laid out like LettuceDetect: label 1 marks an unsupported token of the second text."""

    def __init__(self, name: str, fast: bool = False) -> None:
        super().__init__(name, "AutoModelForTokenClassification", _MARKER_TOKENS, fast)

    def marks(self, prompt: str, answer: str) -> list[Token]:
        inputs = self._tokenizer(
            prompt,
            answer,
            truncation="only_first",
            max_length=self.max_tokens,
            return_offsets_mapping=True,
            return_tensors="pt",
        )
        places, parts = inputs.pop("offset_mapping")[0].tolist(), inputs.sequence_ids()
        risks = self._logits(inputs)[0].softmax(-1)[:, 1].tolist()
        return [
            Token(start, end, round(risk, 4))
            for (start, end), risk, part in zip(places, risks, parts, strict=True)
            if part == 1
        ]


class SentenceChecker(_Network):
    """Laid out like MiniCheck or FactCG: a chunk and a claim as one text, and 1 for support."""

    def __init__(self, name: str, layout: Layout, fast: bool = False) -> None:
        self._is_t5 = bool(_config(name).is_encoder_decoder)
        kind = "AutoModelForSeq2SeqLM" if self._is_t5 else "AutoModelForSequenceClassification"
        super().__init__(name, kind, _CHUNK_TOKENS, fast)
        self._layout = layout
        if layout == "factcg" and self._is_t5:
            raise InvalidInput(f"{name} is a T5 model, and only FactCG's DeBERTa can be read.")
        if layout == "minicheck" and not self._tokenizer.eos_token:
            raise InvalidInput(f"{name} has no end token, which MiniCheck puts before the claim.")
        self.max_tokens -= self.count_tokens(self._text("", ""))

    def probabilities(self, pairs: Sequence[Pair]) -> list[Entailment]:
        """Whatever is not support counts as neutral."""
        texts = [self._text(*pair) for pair in pairs]
        ids = [self._tokenizer.encode(x, split_special_tokens=False, verbose=False) for x in texts]
        found: dict[int, float] = {}
        for batch in by_length(list(map(len, ids))):
            inputs = self._tokenizer.pad(
                {"input_ids": [ids[at] for at in batch]}, return_tensors="pt"
            )
            if self._is_t5:
                inputs["decoder_input_ids"] = inputs["input_ids"][:, :1] * 0
            logits = self._logits(inputs)
            both = logits[:, 0, _T5_NO_AND_YES] if self._is_t5 else logits
            found |= dict(zip(batch, both.softmax(-1)[:, 1].tolist(), strict=True))
        return [Entailment(found[at], 1 - found[at], 0.0) for at in range(len(pairs))]

    def _text(self, chunk: str, claim: str) -> str:
        for mark in self._tokenizer.all_special_tokens:
            chunk, claim = chunk.replace(mark, " "), claim.replace(mark, " ")
        if self._layout == "factcg":
            return _FACTCG.format(chunk=chunk, claim=claim)
        return f"{'predict: ' * self._is_t5}{chunk}{self._tokenizer.eos_token}{claim}"


def _config(name: str) -> Any:
    require_extra("local", "torch", "transformers", needed_for="NLI")
    from transformers import AutoConfig

    with loading("NLI model", name, DEFAULT_NLI_MODEL):
        return AutoConfig.from_pretrained(name)
