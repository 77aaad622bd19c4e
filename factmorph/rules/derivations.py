"""What the engine hands back: proofs over ids, not yet in words."""

import json
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from factmorph.records.cases import Triple

Formula = tuple[Any, ...]
"""An operator and its operands, such as `("finally", 2, 10, ("during", "Q42", "P569"))`."""

Counterpart = Literal["false_object", "false_subject", "false_year", "swapped", "none"]


class Step(NamedTuple):
    """A proof. For a formula, `fact` is its first entity, its outer operator and a year."""

    rule: str
    fact: Triple
    holds: bool
    premises: tuple["Step", ...] = ()
    formula: Formula | None = None

    def steps(self) -> Iterator["Step"]:
        for premise in self.premises:
            yield from premise.steps()
        yield self


class Stratum(NamedTuple):
    kind: str
    relation: str
    way: str
    """The shape of a formula, or "any"."""


class Derivation(NamedTuple):
    """A true claim, and false ones that differ from it as `counterpart` says."""

    truth: Step
    counterpart: Counterpart
    rivals: tuple[Step, ...]
    answers: tuple[str, ...]
    """Every right object, or none if they are not all known."""
    by_level: bool
    """The answers are all only among those of the true object's level."""
    fellows: tuple[Step, ...] = ()
    """Other true claims that differ from it as `counterpart` says, for an exclusion."""


class Tally(NamedTuple):
    """A count or a superlative over a set."""

    asks: Literal["count", "foremost", "size"]
    """How many members a claim holds of, which one outdoes all others, or how many there are."""
    subject: str
    """What it was drawn for."""
    relation: str
    against: str
    """The object of the counted claims."""
    whole: tuple[str, ...]
    """A complete class, or a subject and a relation. Empty if the question lists the members."""
    members: tuple[str, ...]
    answer: str
    premises: tuple[Step, ...]

    @property
    def formula(self) -> str:
        return formula_text((self.asks, self.against, self.whole, sorted(self.members)))


class Presumption(NamedTuple):
    """An open question for a month or a place, with the true year or whole, and a false one."""

    asked: Derivation
    true: Step
    false: Step


Drawn = Derivation | Tally | Presumption


def spans_in(formula: Formula) -> list[tuple[str, str]]:
    """Each entity that a formula is about, with the relation that starts its span."""
    if formula[0] == "during":
        return [(formula[1], formula[2])]
    return [
        span for part in formula if isinstance(part, tuple | list) for span in spans_in(tuple(part))
    ]


def formula_text(formula: Formula) -> str:
    return json.dumps(formula, ensure_ascii=False)
