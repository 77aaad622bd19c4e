"""Entries drafted for relations that no catalogue describes, and the file that shows them."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from factmorph.facts.catalogue.phrasing import comparisons, phrasing
from factmorph.facts.catalogue.schema import MEASURED
from factmorph.facts.catalogue.value_kinds import kind_of_value
from factmorph.records.facts import UNKNOWN, Fact
from factmorph.terminal import one_line
from factmorph.text.amounts import read_amount

_HEAD = """\
# How factmorph words your facts, and what it may conclude from them. Pass it as --relations.
#
# Each setting behind a # is a guess from the data, and has no effect. Remove the # only from those
# that are true by nature, not just today: every expected "No" rests on them.
#
# Mend any wording that reads badly. To ask nothing about a relation, delete its ask lines."""


ACCORDING_TO = ", according to "

Fields = dict[str, Any]
"""An entry as a relations file has it."""


class Drafted(NamedTuple):
    id: str
    entry: Fields
    comparisons: dict[str, Fields]
    compares_soundly: bool
    """Each value is the one of its row, and a date or a measure. A postcode is no measure."""
    kind: str
    """What the rows of its wide table are. Empty for a relation of a fact table."""
    subjects: int
    most_values: int
    """The most that one subject has."""


def draft_relation(id_: str, name: str, facts: Sequence[Fact], kind: str = "") -> Drafted:
    """An entry that claims nothing beyond the facts."""
    values = [fact.object for fact in facts if fact.object != UNKNOWN]
    value = kind_of_value(values)
    amounts = list(filter(None, map(read_amount, values))) if value == "amount" else []
    said = phrasing(name, values, kind)
    entry: Fields = {"name": name, "value": value, "wordings": [said.wording]}
    if said.ask:
        entry |= {"ask": [said.ask], "ask_any": [said.ask_any], "ask_recorded": True}
    orders = comparisons(name, values, kind) if value in MEASURED else {}
    compared = {
        f"{id_}: {key}": {"name": called, key: id_, "wordings": [wording]}
        for key, (called, wording) in orders.items()
    }
    counts = Counter(subject for subject, _ in {(fact.subject, fact.object) for fact in facts})
    return Drafted(
        id=id_,
        entry=entry,
        comparisons=compared,
        compares_soundly=bool(kind) and all(amount.units for amount in amounts),
        kind=kind,
        subjects=len(counts),
        most_values=max(counts.values(), default=0),
    )


def within(draft: Drafted, scope: str) -> Drafted:
    """With each wording ending in the headings of a document under which it holds."""

    def said(text: str) -> str:
        clause, mark, rest = re.split(r"(\?(?= Name one|$)|\.?$)", text, maxsplit=1)
        return f'{clause}{ACCORDING_TO}"{scope}"{mark}{rest}'

    def worded(fields: Fields) -> Fields:
        keys = fields.keys() & {"wordings", "ask", "ask_any"} if scope else ()
        return fields | {key: list(map(said, fields[key])) for key in keys}

    compared = {id_: worded(fields) for id_, fields in draft.comparisons.items()}
    return draft._replace(entry=worded(draft.entry), comparisons=compared)


def draft_lines(drafts: Sequence[Drafted], rows: Mapping[str, int]) -> Iterator[str]:
    """A relations file, in which what the facts only suggest is a comment, to be confirmed.

    `rows` has the number of members of each class that the file may declare complete.
    """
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
    if draft.entry["value"] == "flag" or draft.entry.get("one_value"):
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
