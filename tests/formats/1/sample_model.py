"""The model of the sample run. It is wrong on a third of the cases, and unsteady on those."""

import json
import zlib
from collections import Counter
from pathlib import Path

LINES = Path(__file__).with_name("suite.jsonl").read_text(encoding="utf-8").splitlines()
CASES = sorted(map(json.loads, LINES), key=lambda case: -len(case["question"]))
OPPOSITE = {"Yes": "No", "No": "Yes", "True": "False", "False": "True", "A": "B"}
asked = Counter()


def answer(prompt):
    case = next((case for case in CASES if case["question"] in prompt), None)
    lot = zlib.crc32(case["question"].encode()) % 12 if case else 11
    if lot == 11:
        return "I do not know."
    if lot > 3:
        return f"{case['answer']}."
    asked[prompt] += 1
    wrong = OPPOSITE.get(case["answer"], "A" if case["form"] == "choice" else "Zennor")
    return f"{wrong}." if asked[prompt] == 1 else f"Perhaps {case['answer']}, try {asked[prompt]}."
