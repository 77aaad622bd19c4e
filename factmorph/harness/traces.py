"""What a local model computed while it read one answer."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ids = NDArray[np.int64]


class Transcript(NamedTuple):
    """A prompt and its answer as token ids. The answer begins at `start`."""

    ids: tuple[int, ...]
    start: int


@dataclass(frozen=True, eq=False)
class Trace:
    """Up to `top_logprobs`, each field has one entry for each token of the answer."""

    texts: tuple[str, ...]
    ids: Ids
    logprobs: Floats
    entropies: Floats
    """Of the whole distribution from which the token was drawn, in nats, before temperature."""
    top_ids: Ids
    top_logprobs: Floats
    """Best first."""
    last_token: Floats
    """The last token's hidden state in each layer. Row 0 is its embedding."""
    answer_mean: Floats
    """The last layer's hidden state, averaged over the answer."""
    attention: Floats | None = None
    """[i, j] is the most attention that any head of any layer pays from token i to token j."""
