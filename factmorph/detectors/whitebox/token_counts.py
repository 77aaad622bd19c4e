"""EUBHD's token statistics: in how many documents of a corpus each token occurs."""

import math
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from pydantic import ValidationError

from factmorph.detectors.whitebox.identity import by_tokenizer
from factmorph.errors import InvalidInput, first_problem
from factmorph.files import reading_bytes
from factmorph.harness.local import LocalModel
from factmorph.records.probes import TokenCounts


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
