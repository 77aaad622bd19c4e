"""A draft of a relations file. What the facts only suggest is a comment, to be confirmed."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence

from factmorph.facts.catalogue.drafting import Drafted, Fields
from factmorph.terminal import one_line

_HEAD = """\
# How factmorph words your facts, and what it may conclude from them. Pass it as --relations.
#
# Each setting behind a # is a guess from the data, and has no effect. Remove the # only from those
# that are true by nature, not just today: every expected "No" rests on them.
#
# Mend any wording that reads badly. To ask nothing about a relation, delete its ask lines."""


def draft_lines(drafts: Sequence[Drafted], rows: Mapping[str, int]) -> Iterator[str]:
    """`rows` has the number of members of each class that the file may declare complete."""
    yield _HEAD
    for kind, count in rows.items():
        yield from ("", f"[classes.{_key(kind)}]", f"category = {_toml(kind)}")
        yield f"# Is there no {one_line(kind)} besides these {count:,}? Then we make some up."
        yield "# complete = true"
    for draft in drafts:
        yield from ("", *_entry(draft.id, draft.entry), *_guesses(draft, rows))
        for id_, fields in draft.comparisons.items():
            if draft.compares_soundly:
                yield from ("", *_entry(id_, fields))
            else:
                yield from ("", "# Does it make sense to compare two of them?")
                yield from (f"# {line}" for line in _entry(id_, fields))


def _guesses(draft: Drafted, rows: Mapping[str, int]) -> Iterator[str]:
    if draft.entry["value"] == "flag":
        return
    if draft.most_values == 1:
        yield f"# Each of {draft.subjects:,} has one. Can none have a second?"
        yield "# one_value = true"
    blanks = rows.get(draft.kind, 0) - draft.subjects
    if draft.most_values > 1 or blanks > 0 or not draft.kind:
        empty = f", so that an empty cell ({blanks:,}) means none" if blanks > 0 else ""
        yield f"# Is every value recorded{empty}?"
        yield "# complete = true"


def _entry(id_: str, fields: Fields) -> Iterator[str]:
    yield f"[relations.{_key(id_)}]"
    for key, value in fields.items():
        if (key, value) != ("name", id_):
            yield f"{key} = {_toml(value)}"


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _toml(name)


def _toml(value: object) -> str:
    """JSON's texts, lists and truth values are TOML's too."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
