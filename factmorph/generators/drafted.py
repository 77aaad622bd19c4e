"""Families from a table of drafted facts, in its own wordings.

They have only open questions. A quotation shows that a value is right and never that another is
wrong, and closed questions whose key is always Yes would measure nothing.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from random import Random

from factmorph.facts.world import World
from factmorph.generators.sampler import SuiteSpec
from factmorph.records.cases import DRAFTED, Case, Claim, Proof
from factmorph.records.drafting import DraftedFact
from factmorph.terminal import clipped, one_line

_CATEGORY = "other"
_NAMED = 5


def drafted_families(
    world: World,
    spec: SuiteSpec,
    room: int,
    kept: Iterable[Case],
    avoided: Iterable[Case],
    changed: Container[str],
) -> list[list[Case]]:
    """Up to `room` cases beside the `kept`. Every row is asked once before any is asked twice.

    The `changed` families are asked whatever the room, so that the gate can follow them.
    """
    is_wanted = DRAFTED in (spec.reasoning or [DRAFTED]) and "open" in spec.forms
    if (
        not is_wanted
        or _CATEGORY not in (spec.categories or [_CATEGORY])
        or spec.popularity
        or spec.hard
        or spec.since
    ):
        return []
    kept, avoided = list(kept), list(avoided)
    asked = {case.question for case in kept + avoided}
    shunned = {case.family for case in avoided}
    in_tables = {(x.page, x.line, fact[2]) for fact, x in world.quotations.items()}
    rows = {
        family: row
        for family, row in world.drafted.usable.items()
        if family not in shunned and (row.file, row.line, row.value) not in in_tables
    }
    order = Random(f"drafted {spec.seed}").sample(list(rows), len(rows))
    wordings = [(at, family) for family in order for at in range(len(rows[family].questions))]
    families = defaultdict(list)
    for at, family in sorted(wordings, key=lambda each: (each[0], each[1] not in changed)):
        is_due = room > 0 or (family in changed and not at)
        if is_due and rows[family].questions[at] not in asked:
            asked.add(rows[family].questions[at])
            families[family].append(drafted_case(family, rows[family], at))
            room -= 1
    return [families[family] for family in rows if family in families]


def drafted_case(family: str, row: DraftedFact, wording: int) -> Case:
    fact = row.thing, row.attribute, row.value
    said = f'The answer to "{row.questions[0]}" is'
    return Case(
        family=family,
        variant="reworded" if wording else "open",
        form="open",
        reasoning=DRAFTED,
        category=_CATEGORY,
        subject=row.thing,
        predicate=row.attribute,
        object=row.value,
        question=row.questions[wording],
        answer=row.value,
        accepted=row.aliases,
        claim=Claim(subject=row.thing, relation=row.attribute, object=row.value, holds=True),
        evidence=(fact,),
        proof=Proof(
            rule="fact",
            fact=fact,
            statement=f"{said} {row.value}.",
            denial=f"{said} not {row.value}.",
        ),
        names={name: (name,) for name in fact},
        depth=1,
        quotations=row.quotations,
    )


def notes_on_drafted(world: World) -> Iterator[str]:
    rows = list(world.drafted.left_out.values())
    for row in rows[:_NAMED]:
        yield one_line(f'"{clipped(row.questions[0], 80)}" is not asked: {row.problem}.')
    if rows[_NAMED:]:
        yield f"Other drafted rows that are not asked: {len(rows) - _NAMED:,}."
