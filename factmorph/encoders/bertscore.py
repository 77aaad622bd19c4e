"""BERTScore (Zhang et al., 2020): how well the tokens of two sentences match in context."""

from collections.abc import Sequence
from typing import Any

from factmorph.batches import batched
from factmorph.encoders.networks import by_length, device_for, loading
from factmorph.errors import require_extra
from factmorph.settings.detectors import DEFAULT_BERTSCORE_MODEL

Sentences = tuple[str, ...]

# The authors' layer for each model, and the F1 of unrelated sentences there.
_PUBLISHED = {"roberta-large": (17, 0.83122575), "roberta-base": (10, 0.814463)}
_MAX_TOKENS = 512
_ITEMS_IN_MEMORY = 32


def is_rescaled(name: str) -> bool:
    return name.removeprefix("FacebookAI/") in _PUBLISHED


class BertScorer:
    """Any other encoder is read in its last layer, and not rescaled."""

    def __init__(self, name: str = DEFAULT_BERTSCORE_MODEL, device: str | None = None) -> None:
        require_extra("local", "torch", "transformers", needed_for="bertscore")
        import torch
        from transformers import AutoModel, AutoTokenizer

        layers, self._baseline = _PUBLISHED.get(name.removeprefix("FacebookAI/"), (0, 0.0))
        with loading("BERTScore model", name, DEFAULT_BERTSCORE_MODEL):
            self._tokenizer = AutoTokenizer.from_pretrained(name, split_special_tokens=True)
            model = AutoModel.from_pretrained(name, dtype=torch.float32)
        if layers:
            model.encoder.layer = model.encoder.layer[:layers]
        self._model = model.to(device_for(device)).eval()

    def best_matches(self, items: Sequence[tuple[Sentences, tuple[Sentences, ...]]]) -> list[Any]:
        """For each (sentences, texts), an array of each sentence's best F1 within each text."""
        import numpy as np

        found = []
        for part in batched(items, _ITEMS_IN_MEMORY):
            vectors = self._embed([x for own, texts in part for t in (own, *texts) for x in t])
            found += [
                np.array(
                    [
                        [max(_f1(vectors[sentence], vectors[x]) for x in text) for text in texts]
                        for sentence in own
                    ]
                )
                for own, texts in part
            ]
        return [(scores - self._baseline) / (1 - self._baseline) for scores in found]

    def _embed(self, sentences: list[str]) -> dict[str, Any]:
        import torch

        distinct = list(dict.fromkeys(sentences))
        # The space makes a byte-level tokenizer treat the first word like any other.
        spaced = [f" {sentence}" for sentence in distinct]
        ids = self._tokenizer(spaced, truncation=True, max_length=_MAX_TOKENS)["input_ids"]
        vectors = {}
        for batch in by_length(list(map(len, ids))):
            inputs = self._tokenizer.pad(
                {"input_ids": [ids[i] for i in batch]}, return_tensors="pt"
            )
            with torch.inference_mode():
                states = self._model(**inputs.to(self._model.device)).last_hidden_state
            for at, row in zip(batch, torch.nn.functional.normalize(states, dim=-1), strict=True):
                vectors[distinct[at]] = row[: len(ids[at])].cpu().numpy()
        return vectors


def _f1(one: Any, other: Any) -> float:
    """The opening and closing marks can be matched, but are not scored."""
    if min(len(one), len(other)) <= 2:
        return 0.0
    cosines = one @ other.T
    precision, recall = cosines[1:-1].max(axis=1).mean(), cosines[:, 1:-1].max(axis=0).mean()
    return float(2 * precision * recall / (precision + recall))
