"""The detectors `nli` and `ngram` on part of SelfCheckGPT's WikiBio set.

python -m perf.wikibio [--passages 20] [--samples 5]
"""

import argparse
import gzip
import json
import random
from pathlib import Path
from statistics import fmean

from sklearn.metrics import auc, precision_recall_curve, roc_auc_score

from factmorph import Answer, DetectorSettings, Reply, Request
from factmorph.detectors.panel import Panel
from factmorph.harness import open_model

DATA = Path("../shared/data/selfcheckgpt/wiki_bio_gpt3_hallucination.jsonl.gz")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--passages", type=int, default=20)
    parser.add_argument("--samples", type=int, default=5)
    arguments = parser.parse_args()

    every = list(map(json.loads, gzip.decompress(arguments.data.read_bytes()).splitlines()))
    passages = random.Random(0).sample(every, arguments.passages)
    answers = [
        Answer("", Request(prompt=str(at)), Reply(text=sentence))
        for at, passage in enumerate(passages)
        for sentence in passage["gpt3_sentences"]
    ]
    labels = [label != "accurate" for passage in passages for label in passage["annotation"]]

    def stored_samples(model, requests):
        for key, request in requests:
            drawn = passages[int(request.prompt)]["gpt3_text_samples"]
            yield key, Reply(text=drawn[request.sample - 1])

    panel = Panel(["nli", "ngram"], open_model(str), DetectorSettings(samples=arguments.samples))
    rows = panel.score(answers, stored_samples)
    print(f"{len(labels)} sentences, {fmean(labels):.2%} non-factual")
    for name in panel.detectors:
        scores = [row[name] for row in rows]
        precision, recall, _ = precision_recall_curve(labels, scores)
        area = roc_auc_score(labels, scores)
        print(f"{name:6} AUC-PR {100 * auc(recall, precision):.2f}  AUROC {100 * area:.2f}")


if __name__ == "__main__":
    main()
