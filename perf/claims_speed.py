"""`claims check` beside that of an earlier commit, where NLI read every sentence four times.

    python -m perf.claims_speed ragtruth/tune.jsonl.gz [--answers N] [--commit a088375]

Each side checks the same answers in a process of its own. The time is CPU time, without loading.
"""

import argparse
import json
import os
import random
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from factmorph.settings.asking import DEFAULT_NLI_MODEL
from perf.claims_data import marked_answers
from perf.goals import Figure, conclude

ROOT = Path(__file__).resolve().parent.parent
# Each call loads its model, so the clock starts again when that is done.
TIMED = """
import json, sys, time
from factmorph import ToCheck, check_claims
from factmorph.scoring import claim_store

def load(*arguments, original=claim_store.EntailmentModel, **named):
    global started
    model = original(*arguments, **named)
    started = time.process_time()
    return model

claim_store.EntailmentModel = load
answers, model = json.load(sys.stdin)
started = time.process_time()
check_claims([ToCheck(*each) for each in answers], nli_model=model)
print(json.dumps([time.process_time() - started, time.process_time()]))
"""


def seconds(name: str, tree: Path, answers: list[list[object]], model: str | None) -> float:
    printed = subprocess.check_output(
        [sys.executable, "-c", TIMED],
        input=json.dumps([answers, model]),
        text=True,
        cwd=tree,
        env=os.environ | {"PYTHONPATH": str(tree), "OMP_NUM_THREADS": "1"},
    )
    checking, whole = json.loads(printed.splitlines()[-1])
    print(f"{name:8} {checking / len(answers):.4f} s an answer, {whole - checking:.1f} s to start")
    return float(checking)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ragtruth", type=Path)
    parser.add_argument("--answers", type=int, default=15)
    parser.add_argument("--commit", default="a088375")
    options = parser.parse_args()
    held_out = [x for x in marked_answers(options.ragtruth) if x.held_out and x.task != "support"]
    chosen = random.Random(0).sample(held_out, options.answers)
    answers: list[list[object]] = [[x.answer, x.contexts, x.question] for x in chosen]
    with TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", options.commit, "factmorph"], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        earlier = seconds("earlier", Path(folder), answers, DEFAULT_NLI_MODEL)
    conclude(
        Figure("earlier / words", earlier / seconds("words", ROOT, answers, None), at_least=100),
        Figure(
            "earlier / NLI", earlier / seconds("NLI", ROOT, answers, DEFAULT_NLI_MODEL), at_least=3
        ),
    )


if __name__ == "__main__":
    main()
