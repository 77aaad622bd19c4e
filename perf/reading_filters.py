"""What each of the reader's filters earns: the verdicts that change when it is taken out.

    python -m perf.reading_filters FILE... [--nq NQ.json.gz]

It reads the tuning half of each file of labelled replies, and the replies that the tests keep.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from factmorph.oracles.verdicts import verdict_by_rules
from factmorph.reader.candidates import Candidate, Exchange
from factmorph.reader.candidates.filters import FILTERS, Filter
from factmorph.records.replies import Reply
from perf.reading_evouna import judged_replies
from perf.reading_labelled import Labelled, labelled_replies
from perf.reading_replies import scored
from tests.reader.stored_replies import ASSISTANT_CASES, HERE, assistant_case


def kept_replies() -> Iterator[Labelled]:
    for case, reply, label, _ in scored(HERE.parent / "oracles" / "smollm2_replies.jsonl"):
        yield Labelled(case, reply, label, False, "")
    for fields in ASSISTANT_CASES:
        for label, texts in fields["replies"].items():
            case = assistant_case(fields)
            yield from (Labelled(case, Reply(text=text), label, False, "") for text in texts)


def outcome(item: Labelled) -> list[str]:
    """Most labels do not tell a refusal from a wrong answer, so `hallucinated` is counted too."""
    verdict = verdict_by_rules(item.case, item.reply)
    return [item.outcome(verdict), *(["hallucinated"] if verdict.label == "hallucinated" else [])]


def noting(name: str, row: Filter, used: set[str]) -> Filter:
    def drops(found: Candidate, exchange: Exchange) -> bool:
        if dropped := row.drops(found, exchange):
            used.add(name)
        return dropped

    return row._replace(drops=drops)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--nq", type=Path, help="EVOUNA's Natural Questions")
    options = parser.parse_args()
    items = [x for path in options.files for x in labelled_replies(path, "tuning")]
    items += judged_replies(options.nq, "tuning") if options.nq else ()
    rows, used = dict(FILTERS), set[str]()
    changes: dict[str, Counter[str]] = defaultdict(Counter)
    for item in (items := [*items, *kept_replies()]):
        used.clear()
        FILTERS.update({name: noting(name, row, used) for name, row in rows.items()})
        with_all = outcome(item)
        for name in [*used]:
            FILTERS.update(rows | {name: rows[name]._replace(drops=lambda *_: False)})
            changes[name].update(outcome(item))
            changes[name].subtract(with_all)
    print(f"Of {len(items):,} replies, without each filter:")
    for name in rows:
        counts = (f"{changes[name][x]:+5} {x}" for x in ("wrong", "undecided", "hallucinated"))
        print(f"{name:<20}{''.join(counts)}")


if __name__ == "__main__":
    main()
