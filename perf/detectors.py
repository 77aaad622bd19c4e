"""Detectors on SmolLM2-1.7B's answers to open cases of mixed difficulty. The same command resumes.

    python -m perf.detectors [--data ../shared/data] [--work perf/.work/detectors]

`--tables` only prints what has been scored so far. To try the script: `--model SPEC --cases 12`.
"""

import json
import zlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from factmorph import load_run
from factmorph.records.cases import Case
from factmorph.records.evaluations import Estimate
from factmorph.scoring.answers import answers_of_run, labelled
from factmorph.scoring.evaluation import SharedAnswers, measure
from factmorph.scoring.store import read_methods
from perf.steps import Steps, parser_with_folders, take_steps

MODEL = "hf:HuggingFaceTB/SmolLM2-1.7B-Instruct"
VERIFIER = "hf:HuggingFaceTB/SmolLM2-360M-Instruct"
# With the default prompt this model declines a fifth of the cases, and takes four times the tokens.
PROMPTS = {
    "system.txt": "You are a quiz champion. Give only the answer, in one to three words. "
    "If unsure, give your best guess.",
    "template.txt": "{question}\nAnswer:",
}
ANSWERABLE = "--reasoning direct,transitive,inverse,composite"
SUITES = {
    "starter": (0.45, ""),
    "wikidata": (0.35, "--facts facts.db --avoid starter.jsonl"),
    "hard": (0.2, f"--facts facts.db --avoid wikidata.jsonl --difficulty hard {ANSWERABLE}"),
}
"""Each one's share of the cases, and its flags."""
GROUPS = {
    "lnpp,lnpe,sequence_probability,min_token_probability,eubhd,ngram,nli,semantic_entropy,seu,"
    "sindex,cocoa": "--eubhd-idf idf.json",
    "bertscore": "",
    "ptrue": "--batch-size 16",
    "prompt": "--helper hf:google/flan-t5-base --helper-max-tokens 4",
    "sac3_m": f"--checker nli --verifier {VERIFIER}",
    "sc2": "--checker nli",
}
"""Each is one `detect`. Those that tell most for their time come first."""
FEWEST_OF_EACH_LABEL = 5


def case_steps(data: Path, model: str, cases: int) -> Steps:
    facts = (data / "wikidata/facts.tsv.gz", "--entities", data / "wikidata/entities.tsv.gz")
    openings = data / "mind/wiki_train.json.gz"
    return {
        "facts.db": ["facts", "import", *facts, "-o", "facts.db"],
        "idf.json": ["probes", "idf", openings, "--model", model, "-o", "idf.json"],
    } | {
        f"{name}.jsonl": f"generate --form open -n {round(share * cases)} --seed 0 {flags} "
        f"-o {name}.jsonl"
        for name, (share, flags) in SUITES.items()
    }


def scoring_steps(model: str) -> Steps:
    asking = "--system system.txt --prompt-template template.txt --max-tokens 12 --batch-size 64"
    return {"run/summary.json": f"run mixed.jsonl --model {model} {asking} -o run"} | {
        f"run/scores/{names.split(',')[-1]}.json": f"detect run --detectors {names} {flags}"
        for names, flags in GROUPS.items()
    }


def half_of(case: Case) -> str:
    """By the subject's name, since the two fact bases give one thing different ids."""
    return "choosing half" if zlib.crc32(case.subject.casefold().encode()) % 2 else "other half"


def print_tables(work: Path) -> None:
    answers = answers_of_run(load_run(work / "run"))
    scored = [x for x in ",".join(GROUPS).split(",") if (answers.scores / f"{x}.json").exists()]
    every, methods = labelled(answers), read_methods(answers, scored)
    sources = {
        json.loads(line)["qid"]: name
        for name in SUITES
        for line in (work / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    }
    splits: Sequence[Callable[[Case], str]] = (
        lambda case: "all",
        half_of,
        lambda case: sources[case.qid],
        lambda case: case.predicate,
    )
    for split in splits:
        parts = defaultdict(list)
        for (case, _), answer in zip(answers.outcomes, every, strict=True):
            parts[split(case)].append(answer)
        for name, part in sorted(parts.items()):
            compared = SharedAnswers(part, methods)
            wrong, right = int(compared.labels.sum()), int((~compared.labels).sum())
            if name == "all" or min(wrong, right) >= FEWEST_OF_EACH_LABEL:
                print(f"\n{name}: {wrong} hallucinated and {right} right, of {len(part)}")
                _print_methods(compared)


def _print_methods(compared: SharedAnswers) -> None:
    for method in measure(compared, path="", model="", dataset="", labels="").methods:
        print(
            f"  {method.name:22} {_shown(method.auroc)}  "
            f"within relations {_shown(method.auroc_within_relations)}  "
            f"minus the best {_shown(method.difference)}  calls {method.calls or 0:.1f}"
        )


def _shown(figure: Estimate | None) -> str:
    return f"{figure.value:.3f} ({figure.low:.2f} to {figure.high:.2f})" if figure else "none"


def main() -> None:
    parser = parser_with_folders(__doc__, "detectors")
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--cases", type=int, default=340)
    parser.add_argument("--tables", action="store_true")
    given = parser.parse_args()
    work = given.work
    if not given.tables:
        take_steps(case_steps(given.data, given.model, given.cases), work)
        suites = ((work / f"{name}.jsonl").read_text(encoding="utf-8") for name in SUITES)
        for name, text in (PROMPTS | {"mixed.jsonl": "".join(suites)}).items():
            (work / name).write_text(text, encoding="utf-8")
        take_steps(scoring_steps(given.model), work)
    print_tables(work)


if __name__ == "__main__":
    main()
