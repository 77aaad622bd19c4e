"""Drawing cases for a reader who is told to find fault, and scoring that reader's labels.

python -m perf.audit draw DB --seed 1 [--difficulty hard] [-n 300] > sample.jsonl
python -m perf.audit score sample.jsonl labels.jsonl
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path
from random import Random

from factmorph.api.generating import generate
from factmorph.records.cases import Case
from perf.goals import Figure, conclude

TASK = """\
Each line of the sample is a test question with its expected answer and the facts behind it.
Find fault with each, as a well-informed user would. Write one JSON line for each, with its "n",
a list "faults" that may be empty, and "why" if it is not.
wrong: the expected answer is untrue, even if the stated facts give it.
ambiguous: a well-informed reader could defend another answer, as for a namesake.
unnatural: it is ungrammatical, or no quiz or exam would word it so.
absurd: a false claim or option can be dismissed with no knowledge of the matter that is asked.
unfit: it invents a partner, kin, crime, illness or death for someone who may be alive."""

GOALS = {
    "wrong or ambiguous, %": ({"wrong", "ambiguous"}, 1),
    "unnatural, %": ({"unnatural"}, 3),
    "with an absurd option, %": ({"absurd"}, 5),
    "unfit to publish, %": ({"unfit"}, 0),
}
_CASES_A_DRAW = 7
"""So that the suite has more families than the sample needs."""


def sample(cases: list[Case], size: int, seed: int) -> list[Case]:
    """One case each from random families, since those of a family share their faults."""
    random, families = Random(seed), defaultdict(list)
    for case in cases:
        families[case.family].append(case)
    return [random.choice(family) for family in random.sample(list(families.values()), size)]


def shares(size: int, labels: list[dict]) -> dict[str, float]:
    if sorted(label["n"] for label in labels) != list(range(1, size + 1)):
        raise SystemExit(f"Each of the {size} cases needs exactly one label.")
    known = set().union(*(faults for faults, _ in GOALS.values()))
    if strays := {fault for label in labels for fault in label["faults"]} - known:
        raise SystemExit(f"These are no faults that the task names: {sorted(strays)}")
    return {
        name: 100 * sum(not faults.isdisjoint(label["faults"]) for label in labels) / size
        for name, (faults, _) in GOALS.items()
    }


def _line(number: int, case: Case) -> str:
    shown = {"n": number, "question": case.question, "answer": case.answer}
    shown |= {"accepted": case.accepted} if case.accepted else {}
    shown |= {"about": case.description, "facts": [" | ".join(fact) for fact in case.evidence]}
    return json.dumps(shown, ensure_ascii=False)


def _read(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=TASK, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(dest="command", required=True)
    draw, score = commands.add_parser("draw"), commands.add_parser("score")
    draw.add_argument("db", type=Path)
    draw.add_argument("--seed", type=int, required=True)
    draw.add_argument("--difficulty", choices=["hard"])
    draw.add_argument("-n", type=int, default=300)
    score.add_argument("sample", type=Path)
    score.add_argument("labels", type=Path)
    args = parser.parse_args()
    if args.command == "draw":
        level = {"difficulty": args.difficulty} if args.difficulty else {}
        cases = generate(args.n * _CASES_A_DRAW, facts=args.db, seed=args.seed, **level).cases
        for number, case in enumerate(sample(cases, args.n, args.seed), 1):
            print(_line(number, case))
    else:
        found = shares(len(_read(args.sample)), _read(args.labels))
        conclude(*(Figure(name, found[name], at_most=goal) for name, (_, goal) in GOALS.items()))


if __name__ == "__main__":
    main()
