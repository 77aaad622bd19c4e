"""How many false replies the facts refute, and how many true ones.

    python -m perf.refuting REPLIES.jsonl FACTS... [--show]

Each line has `question`, `reply` and `false`, which is true if the reply misstates a fact.
"""

import argparse
import json
import time
from pathlib import Path

from factmorph.api.worlds import load_sheet
from factmorph.oracles.refutation import refute


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("replies", type=Path)
    parser.add_argument("facts", type=Path, nargs="+")
    parser.add_argument("--relations", type=Path)
    parser.add_argument("--show", action="store_true", help="Print each reply that is misjudged.")
    options = parser.parse_args()
    sheet = load_sheet(options.facts, options.relations)
    lines = options.replies.read_text(encoding="utf-8").split("\n")
    rows = [json.loads(line) for line in lines if line.strip()]
    refuted: dict[bool, list[bool]] = {True: [], False: []}
    start = time.process_time()
    for row in rows:
        is_false = json.loads(str(row["false"]).lower())
        found = refute(row["reply"], sheet, row.get("question", ""))
        refuted[bool(is_false)].append(bool(found))
        if options.show and bool(found) != is_false:
            print("MISSED" if is_false else "FALSE ALARM", json.dumps(row, ensure_ascii=False))
            print(*(f'  "{each.text}" {each.reason}\n' for each in found), sep="", end="")
    seconds = time.process_time() - start
    for name, found_in in (("false", refuted[True]), ("true", refuted[False])):
        if found_in:
            share = sum(found_in) / len(found_in)
            print(f"Refuted: {sum(found_in):,} of {len(found_in):,} {name} replies ({share:.1%})")
    print(f"{1000 * seconds / len(rows):.1f} ms of CPU a reply")


if __name__ == "__main__":
    main()
