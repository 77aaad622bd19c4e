"""nDCG@10 on SciFact, in an index folder and on a real OpenSearch.

python -m perf.retrieval_quality CORPUS CLAIMS

As in BEIR, every claim counts, and the abstracts that it cites are the relevant ones.
"""

import argparse
import json
import math
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from factmorph.api.retrieving import build_index, search


def ndcg_at_10(index: str, claims_file: Path) -> float:
    claims = [json.loads(line) for line in claims_file.read_text().splitlines()]
    gains = [1 / math.log2(rank + 2) for rank in range(10)]
    scores = []
    for claim, hits in zip(claims, search(index, [c["claim"] for c in claims], k=10), strict=True):
        cited = set(map(str, claim["cited_doc_ids"]))
        found = sum(gains[rank] for rank, hit in enumerate(hits) if hit.id in cited)
        scores.append(found / sum(gains[: len(cited)]))
    return mean(scores)


def main() -> None:
    from tests.support.opensearch import running_opensearch

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("claims", type=Path)
    options = parser.parse_args()
    with TemporaryDirectory() as folder, running_opensearch() as url:
        for name, index in (("tantivy", folder), ("OpenSearch", f"opensearch:{url}/scifact")):
            build_index(options.corpus, output=index)
            print(f"{name}: nDCG@10 {ndcg_at_10(index, options.claims):.3f} (target: 0.66 or more)")


if __name__ == "__main__":
    main()
