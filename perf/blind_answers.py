"""Have a model that no code can call answer a suite blind, and a reader go through its misses.

    python -m perf.blind_answers SUITE WORK

1. The prompts, as `run` sends them and without keys, go to WORK/asked/*.txt, and it exits 3.
   Put the replies under the same `=== ID` lines in WORK/replies/*.txt. Give each file a fresh
   conversation, since a control would show up the false premise beside it.
2. Run it again. It scores the replies, lists the misses in WORK/misses.txt, and exits 3. Put the
   other reader's labels under the same lines in WORK/labels.txt.
3. Run it again for the figures.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

import factmorph
from factmorph.records.cases import Case
from factmorph.records.results import Result
from factmorph.reports.proofs import proof_tree
from factmorph.reports.terminal import summary_text
from factmorph.suites import read_suite
from perf.goals import Figure, conclude
from perf.replay import Replay, id_of, read_entries

_LABELS = """\
A model answered these questions without seeing the keys, and was not judged correct. Under each
`=== ID` line, write one of these words, and after it a short reason:

MODEL    The reply is wrong or declines, and the key is right as far as you can tell.
KEY      The key is wrong, the reply is right too, or the question is ambiguous.
VERDICT  The key is right and so is the reply, or the verdict misreads the reply.
"""


def miss(case: Case, result: Result) -> str:
    return "\n".join(
        [
            f"=== {case.qid}",
            f"Question: {case.question}",
            f"Key: {' | '.join([case.shown_answer, *case.accepted[:8]])}",
            f"Reply: {result.reply}",
            f"Verdict: {result.verdict}. {result.why}",
            proof_tree(case, "  "),
            "",
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", type=Path)
    parser.add_argument("work", type=Path)
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    replay = Replay(args.work, "I do not know.")
    run = factmorph.run(args.suite, model=replay.reply, output=args.work / "run", fresh=True)
    if replay.missing:
        controls = [case.question for case in read_suite(args.suite) if case.variant == "control"]
        apart = {prompt for prompt in replay.missing if any(x in prompt for x in controls)}
        replay.ask("questions", sorted(replay.missing.keys() - apart, key=id_of))
        replay.ask("controls", sorted(apart))
        sys.exit(3)
    print(summary_text(run))
    misses = [(case, result) for case, result in run.outcomes() if result.verdict != "correct"]
    (args.work / "misses.txt").write_text("\n".join([_LABELS, *(miss(*each) for each in misses)]))
    labels = read_entries(args.work.glob("labels.txt"))
    if any(case.qid not in labels for case, _ in misses):
        print(f"{args.work / 'misses.txt'}: {len(misses)} misses to label")
        sys.exit(3)
    faults = Counter(labels[case.qid].split()[0].strip(".:,") for case, _ in misses)
    print(f"Misses: {', '.join(f'{label} {count}' for label, count in faults.most_common())}")
    conclude(
        Figure("accuracy", 1 - len(misses) / run.summary.cases, at_most=0.8),
        Figure("misses not the model's", 1 - faults["MODEL"] / max(len(misses), 1), at_most=0.1),
    )


if __name__ == "__main__":
    main()
