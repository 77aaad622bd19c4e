"""The reader's agreement with the labels of public sets of real replies.

    python -m perf.reading_labelled FILE... [--half tuning] [--show wrong]
    python -m perf.reading_labelled FILE... --limit 300 [--nli] [--judge SPEC]

Each file is JSON Lines with question, answer, reply and label. The rules were tuned on one half of
the questions, and the other is reported. "Of all" counts an undecided reply as a disagreement.
"Right or not" does too, but does not ask in which way a reply fails to be right.
"""

import argparse
import gzip
import json
import random
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from factmorph.harness.calls import Calls
from factmorph.records.cases import Case
from factmorph.records.replies import Reply
from factmorph.records.verdicts import SCORED, Verdict
from factmorph.runs.verdicts import open_reader
from factmorph.settings.asking import DEFAULT_NLI_MODEL, Judging

HALVES = ("tuning", "test")
_CASE_FIELDS = ("question", "answer", "accepted", "options", "form")


class Labelled(NamedTuple):
    case: Case
    reply: Reply
    label: str
    is_binary: bool
    """The labellers did not tell a refusal from a wrong answer."""
    model: str

    def outcome(self, verdict: Verdict) -> str:
        """An `unreadable` reply counts as decided, and agrees only with a label of "not right"."""
        if verdict.label not in SCORED:
            return "undecided"
        agrees = self.agrees_on_right(verdict) if self.is_binary else verdict.label == self.label
        return "agreed" if agrees else "wrong"

    def agrees_on_right(self, verdict: Verdict) -> bool:
        return verdict.label in SCORED and (verdict.label == "correct") == (self.label == "correct")


def labelled_replies(path: Path, half: str | None) -> Iterator[Labelled]:
    for row in map(json.loads, gzip.decompress(path.read_bytes()).splitlines()):
        if half in (None, HALVES[zlib.crc32(row["question"].encode()) % 2]):
            fields = {name: row[name] for name in _CASE_FIELDS if row.get(name)}
            if row.get("unanswerable"):
                fields["unanswerable"] = "false_premise"
            reply = Reply(text=row["reply"])
            yield Labelled(Case(**fields), reply, row["label"], "binary" in row, row["model"])


def sampled(items: Sequence[Labelled], limit: int | None) -> list[Labelled]:
    """The same replies on every machine."""
    if limit is None or limit >= len(items):
        return list(items)
    return random.Random(0).sample(items, limit)


def figures(items: Sequence[Labelled], verdicts: Sequence[Verdict]) -> str:
    counts = Counter(item.outcome(x) for item, x in zip(items, verdicts, strict=True))
    decided = len(items) - counts["undecided"]
    on_right = sum(item.agrees_on_right(x) for item, x in zip(items, verdicts, strict=True))
    return (
        f"{len(items):>6,} replies  decided {decided / len(items):6.1%}"
        f"  agreement {counts['agreed'] / max(decided, 1):6.1%}"
        f"  of all {counts['agreed'] / len(items):6.1%}  right or not {on_right / len(items):6.1%}"
    )


def _show(item: Labelled, verdict: Verdict, width: int) -> None:
    text = " ".join(item.reply.text.split())
    if len(text) > width:
        text = f"{text[: width // 2]} […] {text[-width // 2 :]}"
    print(f"Q: {item.case.question[:width]}\nK: {item.case.shown_answer[:width]}\nR: {text}")
    print(f"{item.label}, read as {verdict.label} ({verdict.step}): {verdict.why}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--half", choices=HALVES, default="test")
    parser.add_argument("--show", choices=["wrong", "undecided"], help="print these replies")
    parser.add_argument("--width", type=int, default=400)
    parser.add_argument("--limit", type=int, metavar="N", help="a seeded sample of each file")
    parser.add_argument("--nli", nargs="?", const=DEFAULT_NLI_MODEL, metavar="NAME")
    parser.add_argument("--judge", metavar="SPEC")
    options = parser.parse_args()
    with Calls() as calls:
        reader = open_reader(Judging(nli=options.nli, judge=options.judge), calls, None)
        for path in options.files:
            items = sampled(list(labelled_replies(path, options.half)), options.limit)
            verdicts = reader.verdicts([(item.case, item.reply) for item in items])
            for item, verdict in zip(items, verdicts, strict=True):
                if item.outcome(verdict) == options.show:
                    _show(item, verdict, options.width)
            print(f"{path.name.partition('.')[0]:<24}{figures(items, verdicts)}")
        if calls.unfinished:
            raise SystemExit(calls.unfinished)


if __name__ == "__main__":
    main()
