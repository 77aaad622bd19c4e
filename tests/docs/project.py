"""The small project in which the manual's examples run, and what keeps an example from running."""

import gzip
import json
import re
import shutil
from pathlib import Path

import factmorph
from tests.docs.scripted import answer

CASES = 54
"""Suites are cut to this size, which is enough to calibrate."""

# An example that matches is only parsed.
NEEDS = {
    "real weights": r"factmorph (demo|probes|tune)|--nli|--with-reasons|fv_|--eubhd|--avoid test"
    r"|paraphrase\(|runs/train|--use-contexts"
    r"|detect run --detectors lnpp,lnpe|evaluate run$",
    "spaCy or torch, which are slow to import": r"halueval analyze|factmorph.doctor",
    "the network": r"facts fetch|facts\.db --difficulty|fetch_facts|opensearch:|elasticsearch:",
    "a cluster": r"--scheduler|SLURM|runs/parts",
    "a public data set": r"claims scifact|psgs_w100",
    "a model that can write hallucinations": r"halueval (generate|filter)",
    "another tool": r"inspect_ai",
    "a run with contexts": r"calibrate runs/a|check .* --context",
    "several seconds of Prolog": r"--hunt|/hunt",
    "nothing, but tests/rules or tests/plugin runs it": r"company\.db|^pytest( --factmorph\S+)?$",
}

_PAGE = "# Middlemarch\n\nGeorge Eliot wrote Middlemarch. Staff have 25 days of leave.\n"
_QUESTIONS = [f"Which river runs through town {number}?" for number in range(6)]


def _lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def _person(id_, label, year):
    born = {"time": f"+{year}-00-00T00:00:00Z", "precision": 9}
    claims = {"P31": ("wikibase-entityid", {"id": "Q5"}), "P569": ("time", born)}
    return {
        "type": "item",
        "id": id_,
        "labels": {"en": {"language": "en", "value": label}},
        "descriptions": {"en": {"language": "en", "value": "English mathematician"}},
        "claims": {
            relation: [{"rank": "normal", "mainsnak": _snak(relation, *value)}]
            for relation, value in claims.items()
        },
    }


def _snak(relation, kind, value):
    return {"snaktype": "value", "property": relation, "datavalue": {"type": kind, "value": value}}


_DUMP = [_person("Q7259", "Ada Lovelace", 1815), _person("Q7251", "Alan Turing", 1912)]
FILES = {
    "app.py": "from tests.docs.scripted import answer\n",
    "assistant.toml": 'url = "http://127.0.0.1/chat"\nreply = "answer"\nbody.q = "{question}"\n',
    "handbook/books.md": _PAGE,
    "handbook/plans.md": "# Plans\n\n| Plan | Price |\n|---|---|\n| Basic | $4 |\n| Pro | $9 |\n",
    "corpus.jsonl": _lines([{"id": "1", "text": _PAGE}]),
    "queries.txt": "Who wrote Middlemarch?\n",
    "answers.jsonl": _lines([{"answer": "George Eliot wrote Middlemarch."}]),
    "prompts.csv": "\n".join(["question", *_QUESTIONS]),
    "data/nq/NQ-open.efficientqa.dev.1.1.jsonl": _lines(
        {"question": question, "answer": [river]}
        for question, river in zip(_QUESTIONS, ["Atlantis", "the Nile"] * 3, strict=True)
    ),
    "qa_data.json": _lines(
        {"question": question, "right_answer": "The Nile", "hallucinated_answer": "It is the Po."}
        for question in _QUESTIONS
    ),
}


def need_of(example):
    return next((need for need, pattern in NEEDS.items() if re.search(pattern, example)), None)


def names_in_python():
    """What the Python examples leave to the reader."""
    return {"factmorph": factmorph, "my_pipeline": answer, "mine": lambda a: len(a.main_answer)}


def lay_out(shell):
    """Write, in the current folder, what pages take for granted."""
    for name, text in FILES.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, "utf-8")
    Path("latest-all.json.gz").write_bytes(gzip.compress(json.dumps(_DUMP).encode()))
    shell.run("""
        factmorph generate -n 400 --seed 7 -o suite.jsonl
        factmorph run suite.jsonl --model ollama:llama3.2 -o runs/main
        factmorph baseline runs/main -o baseline.json
        factmorph index handbook -o wiki
    """)
    shutil.copytree("runs/main", "runs/new")
