"""The replies that the repository keeps, each with its case."""

import json
import tomllib
from pathlib import Path

from factmorph.records.cases import Case
from factmorph.records.replies import Reply

HERE = Path(__file__).parent


def _rows(path):
    return list(map(json.loads, path.read_bytes().splitlines()))


HARD_REPLIES = _rows(HERE / "hard_replies.jsonl")
ASSISTANT_CASES = tomllib.loads((HERE / "assistant_replies.toml").read_text("utf-8"))["cases"]


def assistant_case(fields):
    return Case.model_validate({key: value for key, value in fields.items() if key != "replies"})


def hard_case(row):
    fields = {key: row[key] for key in row.keys() - {"kind", "reply", "wanted"}}
    if "unanswerable" in fields:
        fields["unanswerable"] = fields["unanswerable"].replace(" ", "_")
    return Case(**fields)


def stored_replies():
    for row in _rows(HERE.parent / "oracles" / "smollm2_replies.jsonl"):
        yield Case(**row["case"]), Reply(text=row["reply"], finish=row["finish"])
    for fields in ASSISTANT_CASES:
        for texts in fields["replies"].values():
            yield from ((assistant_case(fields), Reply(text=text)) for text in texts)
    for row in HARD_REPLIES:
        yield hard_case(row), Reply(text=row["reply"])
