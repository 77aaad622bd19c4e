"""EUBHD (Zhang et al., 2023): how rare each token is, and the formula that weighs it.

A token's doubt is -ln p + 2^H, where H is the entropy in bits. Before that, the distribution is cut
to the token itself and all others with p >= 0.01, weighted by idf = ln(D / (df + 1)), and
normalised. A keyword (an entity, noun or number) also inherits gamma times the doubt of the earlier
keywords, weighted by its attention to them: the largest of any head in any layer. The score is the
keywords' mean. An answer with no keyword, such as "Yes", is scored on all its tokens.

Like the authors' code (Focus), and unlike UniFact's, this uses the entropy, propagates between
keywords only, and applies idf to probabilities. Unlike the authors', it writes no entity types into
the text. Attention is taken between the two tokens themselves, not between the positions before
them.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from pydantic import ValidationError
from scipy.special import entr, logsumexp

from factmorph.detectors.whitebox.artefacts import by_tokenizer
from factmorph.errors import InvalidInput, first_problem
from factmorph.files import reading_bytes
from factmorph.harness.local import LocalModel
from factmorph.harness.traces import Floats, Trace
from factmorph.records.probes import TokenCounts

_LEAST_CANDIDATE = np.log(0.01)


def count_tokens(model: LocalModel, documents: Iterable[str]) -> TokenCounts:
    holding: Counter[int] = Counter()
    total = 0
    for document in documents:
        holding.update(set(model.tokenizer.encode(document)))
        total += 1
    if total < 3:
        raise InvalidInput(
            f"{total} documents cannot tell rare tokens from common ones. Give thousands."
        )
    return TokenCounts(
        model=by_tokenizer(model), documents=total, holding=dict(sorted(holding.items()))
    )


def idf(counts: TokenCounts, token: int) -> float:
    """ln(D / (df + 1)), kept above 0 for a token in every document: it weighs a probability."""
    rarity = math.log(counts.documents / (counts.holding.get(token, 0) + 1))
    return max(rarity, 1 / counts.documents)


def read_token_counts(path: Path) -> TokenCounts:
    with reading_bytes(path) as stream:
        try:
            return TokenCounts.model_validate_json(stream.read())
        except ValidationError as error:
            raise InvalidInput(
                f"{path} holds no token counts ({first_problem(error)}), and pickles are never "
                "loaded. Name a file that `factmorph probes idf` wrote."
            ) from None


def focus_score(
    found: Trace,
    attention: Floats,
    keywords: Sequence[int],
    counts: TokenCounts | None,
    gamma: float,
) -> float:
    """The keywords' mean doubt. Each inherits doubt from the earlier ones that it attends to."""
    doubts: list[float] = []
    for done, place in enumerate(keywords):
        weights = attention[place, list(keywords[:done])]
        inherited = weights @ np.array(doubts) / weights.sum() if weights.any() else 0.0
        doubts.append(_doubt(found, place, counts) + gamma * inherited)
    return float(np.mean(doubts))


def _doubt(found: Trace, place: int, counts: TokenCounts | None) -> float:
    """-ln p + 2^entropy. With entropy in nats, that power is e^entropy."""
    logprob, entropy = float(found.logprobs[place]), float(found.entropies[place])
    if counts:
        token, likely = found.ids[place], found.top_logprobs[place] >= _LEAST_CANDIDATE
        others = likely & (found.top_ids[place] != token)
        rarity = [idf(counts, int(each)) for each in (token, *found.top_ids[place, others])]
        weighted = np.append(logprob, found.top_logprobs[place, others]) + np.log(rarity)
        corrected = weighted - logsumexp(weighted)
        logprob, entropy = corrected[0], entr(np.exp(corrected)).sum()
    return float(np.exp(entropy) - logprob)
