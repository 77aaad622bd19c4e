"""What every retriever takes and gives."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from factmorph.errors import BrokenRun, InvalidInput

MAX_HITS = 10_000
"""Search servers give no more than this for one query."""


@dataclass(frozen=True)
class Passage:
    """A piece of evidence. Its `id` names it in results, and its `title` may be empty."""

    id: str
    title: str
    text: str
    sentences: tuple[str, ...] = ()
    """The text as its corpus divides it. Empty if the corpus does not."""

    @property
    def titled(self) -> str:
        """The text after its title, on one line."""
        return " ".join(f"{self.title} {self.text}".split())


@dataclass(frozen=True)
class Hit(Passage):
    """A passage that a search found, with its score."""

    score: float = 0.0
    """Higher is better. It compares only with other hits of the same query and index."""


class SearchFailed(BrokenRun):
    """The retriever gave no answer, or part of one. That is not the same as finding nothing."""


class Retriever(ABC):
    """A source of evidence: subclass it, set `identity`, and write `search`.

    Use one in a `with` block, which closes it.
    """

    identity: str
    """Changes when the corpus does."""

    @abstractmethod
    def search(self, queries: Sequence[str], k: int) -> list[list[Hit]]:
        """For each query its best `k` passages, best first. A failure raises."""

    def close(self) -> None:  # noqa: B027
        """Release files and connections."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def check_search(queries: Sequence[str], k: int) -> None:
    if isinstance(queries, str):
        raise InvalidInput("search takes a list of queries. Put a single one in [ ].")
    if not 1 <= k <= MAX_HITS:
        raise InvalidInput(f"k must be between 1 and {MAX_HITS:,}, not {k}.")


class Tally:
    """The number of passages that an index was given, and a hash of them."""

    def __init__(self) -> None:
        self.passages = 0
        self._hash = hashlib.sha256()

    def add(self, passage: Passage) -> None:
        self.passages += 1
        fields = (passage.id, passage.title, passage.text, passage.sentences)
        self._hash.update(json.dumps(fields).encode())

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()
