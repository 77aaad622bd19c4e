"""Natural-language inference: does one text follow from another?"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from factmorph.encoders.networks import by_length, device_for, loading
from factmorph.encoders.windows import SPECIAL_TOKENS
from factmorph.errors import InvalidInput, require_extra
from factmorph.settings.asking import DEFAULT_NLI_MODEL

Pair = tuple[str, str]
"""A premise and a hypothesis."""

_MAX_TOKENS = 512
# One pair of each class, in the order of `Entailment`'s fields.
KNOWN_PAIRS = (
    ("A black dog is running across the beach.", "An animal is outdoors."),
    ("A woman is reading a letter.", "The letter is from her brother in Canada."),
    ("The shop is closed every Sunday.", "The shop is open on Sundays."),
)


class Entailment(NamedTuple):
    """Probabilities that sum to one."""

    entailment: float
    neutral: float
    contradiction: float


Classify = Callable[[Sequence[Pair]], list[Entailment]]


def entail_each_other(pairs: Sequence[Pair], classify: Classify) -> list[bool]:
    """The way back is tried only where the way there holds."""

    def entailed(tried: list[Pair]) -> list[Pair]:
        found = zip(tried, classify(tried), strict=True)
        return [pair[::-1] for pair, scores in found if scores.entailment == max(scores)]

    both_ways = set(entailed(entailed([pair for pair in pairs if pair[0] != pair[1]])))
    return [pair[0] == pair[1] or pair in both_ways for pair in pairs]


class PairTokenizer:
    """How much text an NLI model reads at once."""

    def __init__(self, name: str) -> None:
        require_extra("local", "transformers", needed_for="NLI")
        from transformers import AutoTokenizer

        with loading("NLI model", name, DEFAULT_NLI_MODEL):
            self._tokenizer = AutoTokenizer.from_pretrained(name, split_special_tokens=True)
        self._longest: int = min(self._tokenizer.model_max_length, _MAX_TOKENS)
        # A tuned causal model wraps each pair in a prompt, which is longer than windows allow for.
        prompt: int = self._tokenizer.num_special_tokens_to_add(pair=True)
        self.max_tokens = self._longest - max(prompt - SPECIAL_TOKENS, 0)

    def count_tokens(self, text: str) -> int:
        """Without the few special tokens that a pair adds."""
        return len(self._tokenizer.encode(text, add_special_tokens=False, verbose=False))


class EntailmentModel(PairTokenizer):
    """A three-class NLI model from the Hugging Face hub or a folder.

    `fast` computes in 16 or 8 bits, which moves the probabilities a little.
    """

    def __init__(
        self, name: str = DEFAULT_NLI_MODEL, fast: bool = False, device: str | None = None
    ) -> None:
        require_extra("local", "torch", "transformers", needed_for="NLI")
        import torch
        from transformers import AutoModelForSequenceClassification

        from factmorph.encoders.speedups import in_fewer_bits, skip_unused_work

        super().__init__(name)
        self.name = name
        with loading("NLI model", name, DEFAULT_NLI_MODEL):
            model = AutoModelForSequenceClassification.from_pretrained(name, dtype=torch.float32)
        self._model = model.to(device_for(device)).eval()
        skip_unused_work(self._model)
        if fast:
            self._model = in_fewer_bits(self._model)
        self._columns = self._find_columns(model.config.id2label)
        self._check_known_pairs()

    def probabilities(self, pairs: Sequence[Pair]) -> list[Entailment]:
        """Score each pair. A pair too long for the model loses the end of its longer text."""
        distinct = list(dict.fromkeys(pairs))
        if not distinct:
            return []
        premises, hypotheses = map(list, zip(*distinct, strict=True))
        encoded = self._tokenizer(premises, hypotheses, truncation=True, max_length=self._longest)
        scores: dict[Pair, Entailment] = {}
        for batch in by_length([len(tokens) for tokens in encoded["input_ids"]]):
            rows = self._classify({key: [encoded[key][i] for i in batch] for key in encoded})
            scores.update(zip((distinct[i] for i in batch), rows, strict=True))
        return [scores[pair] for pair in pairs]

    def _classify(self, features: dict[str, list[list[int]]]) -> list[Entailment]:
        import torch

        inputs = self._tokenizer.pad(features, return_tensors="pt").to(self._model.device)
        with torch.inference_mode():
            logits = self._model(**inputs).logits
        return [Entailment(*row) for row in logits.float().softmax(-1)[:, self._columns].tolist()]

    def _find_columns(self, labels: dict[int, str]) -> list[int]:
        column_of = {label.lower(): column for column, label in labels.items()}
        if set(column_of) != set(Entailment._fields):
            raise InvalidInput(
                f"{self.name} has the labels {', '.join(labels.values())}, not entailment, neutral "
                f"and contradiction. Use an NLI model, such as {DEFAULT_NLI_MODEL}."
            )
        return [column_of[label] for label in Entailment._fields]

    def _check_known_pairs(self) -> None:
        """Some published checkpoints name their labels in the wrong order."""
        for label, scores in zip(Entailment._fields, self.probabilities(KNOWN_PAIRS), strict=True):
            found = Entailment._fields[scores.index(max(scores))]
            if found != label:
                raise InvalidInput(
                    f"{self.name} calls a plain case of {label} {found}. Correct id2label in its "
                    f"config.json, or use another model, such as {DEFAULT_NLI_MODEL}."
                )
