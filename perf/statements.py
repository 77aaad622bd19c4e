"""Cases from the financial tables of TAT-QA's development set, and a file for auditing 100 of them.

    python -m perf.statements WORK [--part tuning|first|second|all]

Each table becomes a Markdown page under its paragraphs. WORK/audit.md has the pages with a random
hundred of their cases, for a reader to label. `first` and `second` are 30 tables each that were
kept apart from `tuning` until they were audited.
"""

import argparse
import gzip
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import factmorph
from factmorph.records.cases import Case

_CASES = 100
_PART = 30
_TASK = """\
Each case below was made from the page above it. Check it against that page, and try to find fault.
A key is FALSE if it lacks a scale, sign or percent that the page gives, has a wrong one, or answers
another question than the one asked. A currency that is left off does not count.
For each case write its number and RIGHT or FALSE, with the reason for each FALSE."""


def numbers_of(part: str, count: int) -> list[int]:
    """The even tables, and two samples of the odd ones, are always for tuning."""
    unread = list(range(1, count, 2))
    for seed in (21, 22):
        read = Random(seed).sample(unread, _PART)
        unread = [number for number in unread if number not in read]
    aside = Random(23).sample(unread, 2 * _PART)
    tuning = [number for number in range(count) if number not in aside]
    parts = {"first": aside[:_PART], "second": aside[_PART:], "tuning": tuning}
    return parts.get(part, [*range(count)])


def page(number: int, paragraphs: Sequence[str], table: Sequence[Sequence[str]]) -> str:
    rows = (table[0], ["---"] * len(table[0]), *table[1:])
    lines = ("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in rows)
    return "\n\n".join((f"# Report {number}", *paragraphs, "\n".join(lines))) + "\n"


def audit(folder: Path, cases: Sequence[Case]) -> Iterator[str]:
    yield _TASK
    shown = None
    for number, case in enumerate(sorted(cases, key=lambda case: str(case.page)), 1):
        if case.page != shown:
            shown = case.page
            yield f"{'=' * 80}\n{(folder / str(shown)).read_text('utf-8')}"
        yield f"CASE {number}: {case.question}\nKEY: {case.answer}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--part", choices=("tuning", "first", "second", "all"), default="second")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    args = parser.parse_args()
    with gzip.open(args.data / "documents/tatqa_dev.jsonl.gz") as file:
        reports = list(map(json.loads, file))
    numbers, folder = numbers_of(args.part, len(reports)), args.work / args.part
    folder.mkdir(parents=True, exist_ok=True)
    for number in numbers:
        text = page(number, reports[number]["paragraphs"], reports[number]["table"])
        (folder / f"r{number}.md").write_text(text, "utf-8")
    cases = factmorph.generate(facts=folder, output=args.work / f"{args.part}.jsonl").cases
    sample = Random(1).sample(cases, min(_CASES, len(cases)))
    (args.work / "audit.md").write_text("\n\n".join(audit(folder, sample)) + "\n", "utf-8")
    print(f"Pages with a case: {len({case.page for case in cases})} of {len(numbers)}")
    print(f"Cases: {len(cases)}, of which {len(sample)} are in {args.work / 'audit.md'}")


if __name__ == "__main__":
    main()
