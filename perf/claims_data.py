"""Answers whose unsupported parts are marked, split by source into a tuning and a held-out part."""

import gzip
import hashlib
import json
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple


class Marked(NamedTuple):
    task: str
    source: str
    held_out: bool
    question: str
    contexts: list[str]
    answer: str
    spans: list[tuple[int, int]]


def marked_answers(ragtruth: Path) -> list[Marked]:
    return [*_ragtruth(ragtruth), *support_replies()]


def support_replies() -> Iterator[Marked]:
    text = Path(__file__).with_name("support_replies.toml").read_text(encoding="utf-8")
    topics = tomllib.loads(text)["topic"]
    for number, topic in enumerate(topics, 1):
        # A search returns other pages too. These are from the same part.
        others = [topics[(number - 1 + step) % len(topics)] for step in (3, 6)]
        contexts = [page for each in (topic, *others) for page in each["contexts"]]
        for reply in topic["replies"]:
            found = enumerate(re.finditer("«.*?»", reply))
            spans = [(x.start() - 2 * n, x.end() - 2 * n - 2) for n, x in found]
            given = topic["question"], contexts, re.sub("[«»]", "", reply)
            yield Marked("support", f"topic {number}", number % 3 == 0, *given, spans)


def _ragtruth(path: Path) -> Iterator[Marked]:
    for row in map(json.loads, gzip.decompress(path.read_bytes()).splitlines()):
        source = str(row["source_id"])
        held_out = hashlib.sha256(source.encode()).digest()[0] % 3 == 0
        spans = [(span["start"], span["end"]) for span in row["spans"]]
        given = row["question"] or "", row["contexts"], row["answer"]
        yield Marked(row["task"], source, held_out, *given, spans)
