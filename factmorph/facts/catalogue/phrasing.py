"""Default English for a relation of which only the name and the kind of value are known."""

import re
from typing import NamedTuple

from factmorph.facts.catalogue.schema import Value

_PREPOSITION = "in|at|on|by|to|of|for|from|with|under|as"
_PARTICIPLE = r"\w{2,}[^e]ed|led|made|built|sold|born|held|written|known|run|found|used|due"
_AFTER_IS = re.compile(rf"(?:(?:is|was) )?(?P<words>.+) (?P<preposition>{_PREPOSITION})")
_VERB = re.compile(rf"(?P<base>[a-z]+[^su])s (?P<preposition>{_PREPOSITION})")
_PLURAL = re.compile(r"(?:(?! of | in | per ).)*[^isu]s(?: (?:of|in|per) .*)?")
_LACKS_A_NOUN = re.compile(rf"(?:first |last )?(?:{_PARTICIPLE})")


class Phrasing(NamedTuple):
    wordings: list[str]
    ask: list[str]
    ask_any: list[str]


def phrasing(name: str, value: Value) -> Phrasing:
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


def comparisons(name: str, value: Value, *, is_price: bool) -> dict[str, tuple[str, str]]:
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
