"""Verifiers, detectors, hybrids and their ensemble on the same 2WikiMultihopQA answers.

python -m perf.evidence [--data ../shared/data] [--work perf/.work/evidence]
"""

import json
import random
from pathlib import Path

from perf.steps import Steps, folders, take_steps

MODEL = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SIZES = {"test": 300, "train": 300}

GROUPS = {
    "lnpp,lnpe,seu,nli,fv_NLI_Q,fv_NLI_QA,factscore,fusion,evidence_first": "",
    "fv_BERT_Q,fv_BERT_QA": "--bert-q bert-q --bert-qa bert-qa",
}


def write_suites(data: Path, work: Path) -> None:
    rows = json.loads((data / "2wiki/dev_questions.json").read_text(encoding="utf-8"))
    random.Random(0).shuffle(rows)
    for name, size in SIZES.items():
        with (work / f"{name}.jsonl").open("w", encoding="utf-8") as suite:
            for row in (rows.pop() for _ in range(size)):
                answer, *others = (
                    [row["answer"]] if isinstance(row["answer"], str) else row["answer"]
                )
                case = {"question": row["question"], "answer": answer, "accepted": others}
                print(json.dumps(case), file=suite)


def steps(data: Path) -> Steps:
    run = f"--model {MODEL} --max-tokens 30"
    tune = f"tune bert bert.json --base {ENCODER} --epochs 3 --learning-rate 1e-4"
    return {
        "index": ["index", data / "2wiki/corpus.json.gz", "-o", "index"],
        "test/summary.json": f"run test.jsonl {run} -o test",
        "train/summary.json": f"run train.jsonl {run} -o train",
        "bert.json": "tune bert-data train --index index -o bert.json",
        "bert-q": f"{tune} --mode question_only -o bert-q",
        "bert-qa": f"{tune} --mode question_answer -o bert-qa",
    } | {
        f"test/scores/{names.split(',')[-1]}.json": f"detect test --index index --detectors "
        f"{names} {flags}"
        for names, flags in GROUPS.items()
    }


if __name__ == "__main__":
    data, work = folders(__doc__, "evidence")
    write_suites(data, work)
    take_steps(steps(data), work, then="evaluate test --html evidence.html --csv evidence.csv")
