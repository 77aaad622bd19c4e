"""Entries for relations that no catalogue describes. They claim nothing beyond the facts."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from factmorph.facts.catalogue import phrasing
from factmorph.facts.catalogue.schema import FLAGS, MEASURED, Value
from factmorph.records.facts import UNKNOWN, Fact
from factmorph.text.amounts import read_amount

Fields = dict[str, Any]
"""An entry as a relations file has it."""

_DATE = re.compile(r"\d{4}-(?:0[1-9]|1[0-2])(?:-(?:0[1-9]|[12]\d|3[01]))?")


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
    values = [fact.object for fact in facts if fact.object != UNKNOWN]
    value = _kind_of_value(values)
    amounts = list(filter(None, map(read_amount, values))) if value == "amount" else []
    wordings, ask, ask_any = phrasing.phrasing(name, value)
    entry: Fields = {"name": name, "value": value, "wordings": wordings}
    if ask:
        entry |= {"ask": ask, "ask_any": ask_any, "ask_recorded": True}
    comparisons = {}
    if value in MEASURED:
        is_price = any(amount.is_price for amount in amounts)
        for key, (called, wording) in phrasing.comparisons(name, value, is_price=is_price).items():
            comparisons[f"{id_}: {key}"] = {"name": called, key: id_, "wordings": [wording]}
    counts = Counter(subject for subject, _ in {(fact.subject, fact.object) for fact in facts})
    return Drafted(
        id=id_,
        entry=entry,
        comparisons=comparisons,
        compares_soundly=bool(kind) and all(amount.units for amount in amounts),
        kind=kind,
        subjects=len(counts),
        most_values=max(counts.values(), default=0),
    )


def _kind_of_value(values: list[str]) -> Value:
    """A few cells such as "on request" do not make a column of prices one of text."""
    if values and all(text.lower() in FLAGS for text in values):
        return "flag"
    if 2 * sum(_DATE.fullmatch(text) is not None for text in values) > len(values):
        return "date"
    if 2 * sum(read_amount(text) is not None for text in values) > len(values):
        return "amount"
    return "text"
