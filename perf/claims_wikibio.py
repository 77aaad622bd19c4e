"""`claims check` against people's labels of GPT-3's biographies (Manakul et al., 2023).

    python perf/claims_wikibio.py wiki_bio_gpt3_hallucination.jsonl.gz [--limit N] [-o DIR]

The evidence is the Wikipedia text that the annotators had. No setting was chosen on these data.
"""

import argparse
import gzip
import json
from collections import Counter
from pathlib import Path

from scipy.stats import pearsonr

from factmorph.api.claims import check_claims
from factmorph.detectors.claims import ToCheck
from factmorph.records.claims import LABELS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--limit", type=int, default=30)
    parser.add_argument("-o", "--output", type=Path)
    parser.add_argument("--nli-model")
    options = parser.parse_args()
    rows = map(json.loads, gzip.decompress(options.file.read_bytes()).splitlines())
    chosen = [row for row in rows if row["wiki_bio_text"]][: options.limit]
    checked = check_claims(
        [ToCheck(row["gpt3_text"], [row["wiki_bio_text"]]) for row in chosen],
        every_claim=True,
        nli_model=options.nli_model,
        output=options.output,
        progress=True,
    )
    counts: Counter[tuple[str, str | None]] = Counter()
    for row, answer in zip(chosen, checked, strict=True):
        by_people = dict(zip(row["gpt3_sentences"], row["annotation"], strict=True))
        for claim in answer.claims:
            counts[
                by_people.get(answer.answer[slice(*claim.span)], "cut otherwise"), claim.label
            ] += 1
    for kind in sorted({kind for kind, _ in counts}):
        print(f"{kind:18}", *(f"{label} {counts[kind, label]:<4}" for label in LABELS))
    accurate = [row["annotation"].count("accurate") / len(row["annotation"]) for row in chosen]
    found = pearsonr([answer.factscore for answer in checked], accurate)
    low, high = found.confidence_interval()
    print(
        f"FActScore against the accurate share, over {len(chosen)} biographies: "
        f"Pearson {found.statistic:.2f} ({low:.2f} to {high:.2f})"
    )


if __name__ == "__main__":
    main()
