"""NLI consistency scoring beside uqlm, on the answers and samples of perf.detectors_small.

python -m venv perf/.work/uqlm && perf/.work/uqlm/bin/pip install uqlm 'pyarrow<21'
python -m perf.nli_speed [--run perf/.work/detectors_small/test] [--uqlm perf/.work/uqlm/bin/python]
"""

import argparse
import json
import subprocess
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean, median

from sklearn.metrics import roc_auc_score

from factmorph import load_run
from factmorph.encoders.entailment import EntailmentModel
from factmorph.runs.prompts import request_for
from factmorph.settings.asking import DEFAULT_NLI_MODEL
from perf.goals import Figure, conclude

SAMPLES = 5
TARGETS = {"float32": 2, "fast": 5}
AUROC_TOLERANCE = 0.01

UQLM = """
import json, sys, time
from uqlm.black_box import ConsistencyScorer

answers, samples = json.load(sys.stdin)
scorer = ConsistencyScorer(nli_model_name=sys.argv[1], scorers=["noncontradiction"])
scorer.evaluate(["Warm up."], [["Warming up."]])
started = time.perf_counter()
scores = scorer.evaluate(answers, samples)["noncontradiction"]
print(json.dumps([time.perf_counter() - started, [1 - float(score) for score in scores]]))
"""


def stored(folder: Path) -> tuple[list[str], list[list[str]], list[bool]]:
    """The labelled answers, their samples, and which are hallucinated."""
    drawn = defaultdict(list)
    for line in (folder / "scores/details/follow-ups.jsonl").read_text().splitlines():
        call = json.loads(line)
        drawn[call["prompt"]].append(call["reply"].get("text", "").strip())
    run = load_run(folder)
    labelled = [x for x in run.outcomes() if x[1].verdict in ("correct", "hallucinated")]
    return (
        [result.reply.strip() for _, result in labelled],
        [drawn[request_for(case, run.info.settings).prompt][:SAMPLES] for case, _ in labelled],
        [result.verdict == "hallucinated" for _, result in labelled],
    )


def ours(answers: list[str], samples: list[list[str]], fast: bool) -> tuple[float, list[float]]:
    """uqlm's formula, which reads each pair both ways. The detector `nli` reads it one way."""
    model = EntailmentModel(fast=fast)
    started = time.perf_counter()
    groups = [
        [pair for sample in drawn for pair in ((answer, sample), (sample, answer))]
        for answer, drawn in zip(answers, samples, strict=True)
    ]
    unlike = [pair for group in groups for pair in group if pair[0] != pair[1]]
    found = dict(zip(unlike, model.probabilities(unlike), strict=True))
    scores = [fmean(found[x].contradiction if x in found else 0 for x in group) for group in groups]
    return time.perf_counter() - started, scores


def theirs(answers: list[str], samples: list[list[str]], python: Path) -> tuple[float, list[float]]:
    command = [str(python.absolute()), "-c", UQLM, DEFAULT_NLI_MODEL]
    printed = subprocess.check_output(command, input=json.dumps([answers, samples]), text=True)
    seconds, scores = json.loads(printed.splitlines()[-1])
    return seconds, scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", type=Path, default=Path("perf/.work/detectors_small/test"))
    parser.add_argument("--uqlm", type=Path, default=Path("perf/.work/uqlm/bin/python"))
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--answers", type=int, default=120, help="how many of the first to score")
    arguments = parser.parse_args()

    answers, samples, labels = (each[: arguments.answers] for each in stored(arguments.run))
    taken = defaultdict(list)
    for _ in range(arguments.rounds):
        taken["uqlm"].append(theirs(answers, samples, arguments.uqlm))
        for name in TARGETS:
            taken[name].append(ours(answers, samples, name == "fast"))
    seconds = {name: median(spent for spent, _ in rounds) for name, rounds in taken.items()}
    areas = {name: roc_auc_score(labels, rounds[0][1]) for name, rounds in taken.items()}
    print(f"{len(answers)} answers with {SAMPLES} samples each, {DEFAULT_NLI_MODEL}")
    for name, rounds in taken.items():
        apart = max(abs(a - b) for a, b in zip(rounds[0][1], taken["uqlm"][0][1], strict=True))
        print(
            f"{name:8} {seconds[name]:7.1f} s  {seconds['uqlm'] / seconds[name]:5.2f} x  "
            f"AUROC {areas[name]:.4f}  largest difference in a score {apart:.5f}"
        )
    gaps = {name: abs(areas[name] - areas["uqlm"]) for name in TARGETS}
    conclude(
        *(Figure(f"uqlm / {x}", seconds["uqlm"] / seconds[x], at_least=TARGETS[x]) for x in gaps),
        *(Figure(f"change in AUROC, {x}", gaps[x], at_most=AUROC_TOLERANCE) for x in gaps),
    )


if __name__ == "__main__":
    main()
