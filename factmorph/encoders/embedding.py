"""How alike two short phrases are, by a sentence-transformers model."""

from collections.abc import Sequence
from typing import Any

from factmorph.encoders.networks import loading
from factmorph.errors import require_extra
from factmorph.settings.asking import DEFAULT_EMBEDDER


class Embedder:
    """A model from the Hugging Face hub or a folder. Each phrase is embedded once."""

    def __init__(self, name: str = DEFAULT_EMBEDDER, device: str | None = None) -> None:
        require_extra("local", "sentence_transformers", needed_for="The embedder")
        from sentence_transformers import SentenceTransformer

        with loading("embedder", name, DEFAULT_EMBEDDER):
            self._model = SentenceTransformer(name, device=device)
        self._vectors: dict[str, Any] = {}

    def vectors(self, texts: Sequence[str]) -> Any:
        """A row of length one for each text."""
        return self._model.encode(list(texts), normalize_embeddings=True, show_progress_bar=False)

    def similarities(self, phrase: str, others: Sequence[str]) -> list[float]:
        """The cosine between `phrase` and each of the others."""
        vectors = self._vectors
        if new := [text for text in dict.fromkeys((phrase, *others)) if text not in vectors]:
            vectors.update(zip(new, self.vectors(new), strict=True))
        return [float(vectors[phrase] @ vectors[other]) for other in others]
