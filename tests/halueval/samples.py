"""Small files in HaluEval's layouts. A hallucinated text is one that says "bogus"."""

import json
from pathlib import Path

FIELDS = {
    "qa": ("question", "answer"),
    "dialogue": ("dialogue_history", "response"),
    "summarization": ("document", "summary"),
}


def pair(task, n, hallucinated=None):
    context, text = FIELDS[task]
    return ({} if task == "summarization" else {"knowledge": f"Secret {n}."}) | {
        context: f"What about item {n}?",
        f"right_{text}": f"Sound {n}",
        f"hallucinated_{text}": hallucinated or f"bogus {n}",
    }


def data_file(task, count=40, name="data.json"):
    if task != "general":
        return write(name, [pair(task, n) for n in range(count)])
    rows = [
        {
            "user_query": f"What about item {n}?",
            "chatgpt_response": f"Sound {n}" if n % 4 else f"bogus {n}",
            "hallucination": "no" if n % 4 else "yes",
        }
        for n in range(count)
    ]
    return write(name, rows)


def write(name, rows):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    return Path(name)


def read(name):
    return [json.loads(line) for line in Path(name).read_text("utf-8").splitlines()]


def perfect(prompt):
    return "Yes" if "bogus" in prompt else "No"


def always_no(prompt):
    return "No"
