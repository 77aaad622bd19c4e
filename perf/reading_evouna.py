"""The reader's agreement with the human verdicts of EVOUNA's NQ part (Wang et al., 2023).

    python perf/reading_evouna.py NQ.json.gz [--half tuning] [--nli [MODEL]] [--limit N]

The rules and the NLI threshold were tuned on one half of the questions. The other is reported.
"""

import argparse
import gzip
import json
import re
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from factmorph.oracles.verdicts import Reader
from factmorph.records.cases import Case
from factmorph.records.replies import Reply
from factmorph.settings.asking import DEFAULT_NLI_MODEL

SYSTEMS = ("fid", "gpt35", "chatgpt", "gpt4", "newbing")
HALVES = ("tuning", "test")


class Judged(NamedTuple):
    case: Case
    reply: Reply
    is_right: bool


def judged_replies(path: Path, half: str) -> Iterator[Judged]:
    for row in json.loads(gzip.decompress(path.read_bytes())):
        if row["improper"] or HALVES[zlib.crc32(row["question"].encode()) % 2] != half:
            continue
        answer, *accepted = filter(str.strip, row["golden_answer"].split("/"))
        case = Case(question=row["question"], form="open", answer=answer, accepted=tuple(accepted))
        for system in SYSTEMS:
            text, is_right = row[f"answer_{system}"], row[f"judge_{system}"]
            if text is not None and is_right is not None:
                yield Judged(case, Reply(text=str(text)), is_right)


def contains_answer(item: Judged) -> bool:
    """The usual baseline: lower case, no punctuation or articles, then a substring."""

    def plain(text: str) -> str:
        return " ".join(re.sub(r"[^\w\s]|\b(?:an?|the)\b", "", text.lower()).split())

    names = filter(None, map(plain, (item.case.answer, *item.case.accepted)))
    return any(name in plain(item.reply.text) for name in names)


def accepted_by(reader: Reader, items: Sequence[Judged]) -> list[bool]:
    verdicts = reader.verdicts([(item.case, item.reply) for item in items])
    return [verdict.label == "correct" for verdict in verdicts]


def agreement(items: Sequence[Judged], accepted: Sequence[bool]) -> float:
    return sum(item.is_right == ours for item, ours in zip(items, accepted, strict=True)) / len(
        items
    )


def report(name: str, items: Sequence[Judged], accepted: Sequence[bool]) -> None:
    pairs = [(item.is_right, ours) for item, ours in zip(items, accepted, strict=True)]
    right = sum(is_right for is_right, _ in pairs)
    missed, passed = pairs.count((True, False)), pairs.count((False, True))
    wrong = len(pairs) - right
    print(
        f"{name:12} agreement {agreement(items, accepted):.1%}; "
        f"right answers rejected {missed}/{right} ({missed / right:.1%}); "
        f"wrong answers accepted {passed}/{wrong} ({passed / wrong:.1%})"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--half", choices=HALVES, default="test")
    parser.add_argument("--nli", nargs="?", const=DEFAULT_NLI_MODEL)
    parser.add_argument("--limit", type=int, help="judge only the first N replies of the half")
    options = parser.parse_args()
    items = list(judged_replies(options.data, options.half))[: options.limit]
    print(f"{len(items):,} replies in the {options.half} half")
    report("containment", items, list(map(contains_answer, items)))
    report("rules", items, accepted_by(Reader(), items))
    if options.nli:
        report("rules + NLI", items, accepted_by(Reader(nli=options.nli), items))


if __name__ == "__main__":
    main()
