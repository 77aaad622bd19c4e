"""The reader's agreement with labels given to real replies.

    python perf/reading_replies.py collect FILE --model SPEC --seed S [--per-form 25] [--bare]
    python perf/reading_replies.py score FILE

`collect` appends replies to cases from the starter facts, and shows no verdict. Give each line a
"label" (a verdict's name) before scoring.
"""

import argparse
import json
import random
from collections import Counter
from contextlib import closing
from pathlib import Path

from factmorph.api.generating import generate
from factmorph.harness import ask, open_model
from factmorph.oracles.verdicts import verdict_by_rules
from factmorph.records.cases import Case
from factmorph.records.forms import FORMS
from factmorph.records.replies import Reply
from factmorph.runs.prompts import request_for, settings_for
from factmorph.settings.asking import DEFAULT_TEMPLATE, Prompting

READ_FIELDS = {
    "question",
    "answer",
    "form",
    "accepted",
    "options",
    "rivals",
    "claim",
    "names",
    "evidence",
}
MAX_TOKENS = 64


def collect(path: Path, spec: str, seed: int, per_form: int, template: str) -> None:
    cases = list(generate(n=60 * per_form, seed=seed).cases)
    draw = random.Random(seed)
    chosen = [
        c for form in FORMS for c in draw.sample([c for c in cases if c.form == form], per_form)
    ]
    with closing(open_model(spec)) as model, path.open("a", encoding="utf-8") as stream:
        settings = settings_for(Prompting(template=template, max_tokens=MAX_TOKENS), model.info)
        replies = dict(ask(model, enumerate(request_for(case, settings) for case in chosen)))
        for at, case in enumerate(chosen):
            line = {"label": None, "reply": replies[at].text, "finish": replies[at].finish}
            line |= {"model": spec, "template": template}
            fields = case.model_dump(mode="json", include=READ_FIELDS, exclude_defaults=True)
            stream.write(json.dumps(line | {"case": fields}, ensure_ascii=False) + "\n")


def scored(path: Path) -> list[tuple[Case, Reply, str, str]]:
    """Each case and reply, with its label and the reader's."""
    rows = []
    for line in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        case, reply = Case(**line["case"]), Reply(text=line["reply"], finish=line["finish"])
        rows.append((case, reply, line["label"], verdict_by_rules(case, reply).label))
    return rows


def score(path: Path) -> None:
    rows = scored(path)
    total, agreed = Counter[str](), Counter[str]()
    for case, reply, label, ours in rows:
        total.update((case.form, "all"))
        if label == ours:
            agreed.update((case.form, "all"))
        else:
            print(f"labelled {label}, read as {ours}: {case.question!r} {reply.text!r}")
    for form in (*FORMS, "all"):
        print(f"{form:10} {agreed[form]}/{total[form]} ({agreed[form] / total[form]:.1%})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=("collect", "score"))
    parser.add_argument("file", type=Path)
    parser.add_argument("--model", default="hf:HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--per-form", type=int, default=25)
    parser.add_argument("--bare", action="store_true", help="ask with no answering instruction")
    options = parser.parse_args()
    if options.action == "score":
        score(options.file)
    else:
        template = "{question}" if options.bare else DEFAULT_TEMPLATE
        collect(options.file, options.model, options.seed, options.per_form, template)


if __name__ == "__main__":
    main()
