"""Entries drafted for relations that no catalogue describes, and the file that shows them."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from factmorph.facts.catalogue.schema import FLAGS, MEASURED, Value
from factmorph.records.facts import UNKNOWN, Fact
from factmorph.terminal import one_line
from factmorph.text.amounts import read_amount

_PREPOSITION = "in|at|on|by|to|of|for|from|with|under|as"
_PARTICIPLE = r"\w{2,}[^e]ed|led|made|built|sold|born|held|written|known|run|found|used|due"
_AFTER_IS = re.compile(rf"(?:(?:is|was) )?(?P<words>.+) (?P<preposition>{_PREPOSITION})")
_VERB = re.compile(rf"(?P<base>[a-z]+[^su])s (?P<preposition>{_PREPOSITION})")
_PLURAL = re.compile(r"(?:(?! of | in | per ).)*[^isu]s(?: (?:of|in|per) .*)?")
_LACKS_A_NOUN = re.compile(rf"(?:first |last )?(?:{_PARTICIPLE})")
_DATE = re.compile(r"\d{4}-(?:0[1-9]|1[0-2])(?:-(?:0[1-9]|[12]\d|3[01]))?")
_HEAD = """\
# How factmorph words your facts, and what it may conclude from them. Pass it as --relations.
#
# Each setting behind a # is a guess from the data, and has no effect. Remove the # only from those
# that are true by nature, not just today: every expected "No" rests on them.
#
# Mend any wording that reads badly. To ask nothing about a relation, delete its ask lines."""


class Phrasing(NamedTuple):
    wordings: list[str]
    ask: list[str]
    ask_any: list[str]


def phrasing(name: str, value: Value) -> Phrasing:
    """Default English for a relation of which only the name and the kind of value are known."""
    name = _plain(name)
    if value == "flag":
        if name.startswith("has "):
            return Phrasing([f"{{subject}} [has|does have] {name[4:]}"], [], [])
        return Phrasing([f'{{subject}} [is] listed as "{name.removeprefix("is ")}"'], [], [])
    if value == "date" and _LACKS_A_NOUN.fullmatch(name):
        name += " on"
    if value != "amount" and (verb := _VERB.fullmatch(name)):
        base, preposition = verb.groups()
        wording = f"{{subject}} [{base}s|does {base}] {preposition} {{object}}"
        return _with_question(wording, f"does {{subject}} {base}", preposition, value)
    if (found := _AFTER_IS.fullmatch(name)) and value != "amount":
        words, preposition = found.groups()
        auxiliary = "was" if value == "date" or name.startswith(("was ", "born ")) else "is"
        wording = f"{{subject}} [{auxiliary}] {words} {preposition} {{object}}"
        return _with_question(wording, f"{auxiliary} {{subject}} {words}", preposition, value)
    noun = noun_of(name)
    is_ = "are" if _PLURAL.fullmatch(noun) and value != "amount" else "is"
    noun = f"number of {noun}" if value == "amount" and _PLURAL.fullmatch(noun) else noun
    return Phrasing(
        [f"the {noun} of {{subject}} [{is_}] {{object}}"],
        [f"What {is_} the {noun} of {{subject}}?"],
        [f"Name one {'of the ' * (is_ == 'are')}{noun} of {{subject}}."],
    )


def _comparisons(name: str, value: Value, *, is_price: bool) -> dict[str, tuple[str, str]]:
    """For each key of the catalogue that compares two things: a relation's name and wording."""
    name = _plain(name)
    if is_price and name in ("price", "cost"):
        return {
            "less": ("cheaper than", "{subject} [is] cheaper than {object}"),
            "more": ("more expensive than", "{subject} [is] more expensive than {object}"),
        }
    if value == "date" and _LACKS_A_NOUN.fullmatch(verb := re.sub(" (on|in|at)$", "", name)):
        return {
            key: (f"{verb} {word}", f"{{subject}} [was] {verb} {word} {{object}}")
            for key, word in (("less", "before"), ("more", "after"))
        }
    noun = noun_of(name)
    noun = f"number of {noun}" if _PLURAL.fullmatch(noun) else noun
    words = ("earlier", "later") if value == "date" else ("less", "greater")
    return {
        key: (f"{word} {noun}", f"the {noun} of {{subject}} [is] {word} than that of {{object}}")
        for key, word in zip(("less", "more"), words, strict=True)
    }


def noun_of(name: str) -> str:
    if name.isdecimal():
        return f"{name} value"
    return f'"{name}" value' if _LACKS_A_NOUN.fullmatch(name) else name.removeprefix("has ")


def _plain(name: str) -> str:
    """Brackets and braces mean something in a wording."""
    return " ".join(name.translate(str.maketrans("[]{}|_", "()()/ ")).split())


def _with_question(wording: str, clause: str, preposition: str, value: Value) -> Phrasing:
    if value == "date":
        question = f"When {clause}?"
    elif preposition in ("in", "at"):
        question = f"Where {clause}?"
    else:
        asker = "Who or what" if preposition in ("by", "to", "under") else "What"
        question = f"{asker} {clause} {preposition}?"
    return Phrasing([wording], [question], [f"{question} Name one."])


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
    value = _kind_of_value(values)
    amounts = list(filter(None, map(read_amount, values))) if value == "amount" else []
    wordings, ask, ask_any = phrasing(name, value)
    entry: Fields = {"name": name, "value": value, "wordings": wordings}
    if ask:
        entry |= {"ask": ask, "ask_any": ask_any, "ask_recorded": True}
    comparisons = {}
    if value in MEASURED:
        is_price = any(amount.is_price for amount in amounts)
        for key, (called, wording) in _comparisons(name, value, is_price=is_price).items():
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
