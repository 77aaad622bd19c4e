"""Putting formulas of metric temporal logic into English."""

from typing import NamedTuple

from factmorph.facts.catalogue.wording import Mood, Wording
from factmorph.generators.english import clause
from factmorph.rules.derivations import Formula

_PLURAL = {"is": "are", "was": "were", "has": "have", "does": "do"}


class Frame(NamedTuple):
    """How a span's own wording, such as "{subject} was alive", grows into a formula's."""

    subject: str
    endings: tuple[str, ...]
    plural: bool = False
    negative: bool = False
    """Asked as a statement only: "No" to a negative question means both things."""


# A formula is asked only if it holds with a year to spare, so the turn of the year will do.
_NEXT = (" at the start of {next}", " when {year} ended")
_IN = (" in {year}", " in the year {year}")

FRAMES = {
    "finally": Frame(
        "{a}", (" at some point between {from} and {to}", " at some time from {from} to {to}")
    ),
    "globally": Frame(
        "{a}", (" in every year from {from} to {to}", " in each of the years {from} to {to}")
    ),
    "next": Frame("{a}", _NEXT),
    "until": Frame(
        "{a}",
        (
            " from {year} until a time between {from} and {to} when {other}",
            " from {year} until some point between {from} and {to} when {other}",
        ),
    ),
    "and": Frame("both {a} and {b}", _IN, plural=True),
    "or": Frame("either {a} or {b}", _IN),
    "next_and": Frame("both {a} and {b}", _NEXT, plural=True),
    "not": Frame("{a}", _IN, negative=True),
    "not_finally": Frame(
        "{a}",
        (" at any point between {from} and {to}", " in any of the years from {from} to {to}"),
        negative=True,
    ),
    "not_or": Frame("neither {a} nor {b}", _IN, negative=True),
}


def frame_of(formula: Formula) -> Frame:
    inner = formula[-1][0]
    return FRAMES[formula[0] if inner == "during" else f"{formula[0]}_{inner}"]


def say_formula(
    formula: Formula, year: int, during: Wording, names: list[str], mood: Mood, ending: int = 0
) -> str:
    """`names` are those of the formula's spans, in order."""
    frame = frame_of(formula)
    bounds = [part for part in (*formula, *formula[-1]) if isinstance(part, int)] or [0, 0]
    numbers = {"year": year, "next": year + 1, "from": year + bounds[0], "to": year + bounds[1]}
    if frame.plural:
        auxiliary = _PLURAL.get(during.auxiliary, during.auxiliary)
        finite = during.base if during.auxiliary == "does" else during.finite
        during = during.model_copy(update={"auxiliary": auxiliary, "finite": finite})
    template = during.template("negation" if formula[0] == "not" and not names[1:] else mood)
    return clause(
        template.replace("{subject}", frame.subject) + frame.endings[ending],
        {
            **{slot: str(number) for slot, number in numbers.items()},
            "a": names[0],
            "b": names[-1],
            "other": clause(during.template("statement"), {"subject": names[-1]}),
        },
    )
