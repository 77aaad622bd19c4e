"""Detectors on SelfCheckGPT's WikiBio set, as they ship, with each sentence as an answer.

python -m perf.wikibio [--detectors ngram] [--passages 238] [--samples 5]
"""

import argparse
import gzip
import json
import random
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import fmean

from sklearn.metrics import auc, precision_recall_curve

from factmorph import Answer, DetectorSettings, Model, Reply, Request
from factmorph.detectors.panel import Panel
from factmorph.harness import open_model

DATA = Path("../shared/data/selfcheckgpt/wiki_bio_gpt3_hallucination.jsonl.gz")


def areas(data: Path, detectors: list[str], passages: int, samples: int) -> dict[str, float]:
    """AUC-PR for the non-factual sentences, by the trapezoid rule as published."""
    every = list(map(json.loads, gzip.decompress(data.read_bytes()).splitlines()))
    drawn = random.Random(0).sample(every, passages)
    answers = [
        Answer("", Request(prompt=str(at)), Reply(text=sentence))
        for at, passage in enumerate(drawn)
        for sentence in passage["gpt3_sentences"]
    ]
    labels = [label != "accurate" for passage in drawn for label in passage["annotation"]]

    def stored(model: Model, asked: Iterable[tuple[int, Request]]) -> Iterator[tuple[int, Reply]]:
        for key, request in asked:
            texts = drawn[int(request.prompt)]["gpt3_text_samples"]
            yield key, Reply(text=texts[request.sample - 1])

    panel = Panel(detectors, open_model(str), DetectorSettings(samples=samples))
    rows = panel.score(answers, stored)
    found = {"guessing": 100 * fmean(labels)}
    for name in panel.detectors:
        precision, recall, _ = precision_recall_curve(labels, [row[name] for row in rows])
        found[name] = 100 * auc(recall, precision)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--detectors", default="ngram")
    parser.add_argument("--passages", type=int, default=238)
    parser.add_argument("--samples", type=int, default=DetectorSettings().samples)
    given = parser.parse_args()
    found = areas(given.data, given.detectors.split(","), given.passages, given.samples)
    for name, area in found.items():
        print(f"{name:9} AUC-PR {area:.2f}")


if __name__ == "__main__":
    main()
