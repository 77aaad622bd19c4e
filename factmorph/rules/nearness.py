"""Hints, as Prolog clauses, on which values lie near each other. No proof rests on them."""

import tomllib
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

from factmorph.facts.starter import is_general_knowledge
from factmorph.facts.world import World
from factmorph.facts.world.measures import measure
from factmorph.files import read_text
from factmorph.rules.program import Atoms


def is_general(world: World) -> bool:
    """Whether most of its things are general knowledge, which a model may have learnt."""
    return 2 * sum(map(is_general_knowledge, world.things)) > len(world.things)


def nearness_clauses(world: World, atoms: Atoms) -> Iterator[str]:
    if is_general(world):
        yield "general_knowledge.\n"
    yield from _areas(world, atoms)
    for id_, relation in world.catalogue.relations.items():
        if relation.value in ("amount", "date", "text"):
            for place, value in enumerate(_in_order(world, id_)):
                yield f"rung({atoms.relation(id_)},{atoms.entity(value)},{place}).\n"


def _areas(world: World, atoms: Atoms) -> Iterator[str]:
    tables = tomllib.loads(read_text(Path(__file__).with_name("areas.toml")))
    classes = {class_ for table in tables.values() for class_ in table}
    members = {
        (class_, world.label(thing)): thing
        for thing in world.things
        for class_ in classes.intersection(world.profile(thing).classes)
    }
    for predicate, table in (("area", tables["areas"]), ("culture", tables["cultures"])):
        groups = ((class_, group) for class_, listed in table.items() for group in listed)
        for number, (class_, group) in enumerate(groups):
            for name in group.split("; "):
                if thing := members.get((class_, name)):
                    yield f"{predicate}({atoms.entity(thing)},{predicate}{number}).\n"


def _in_order(world: World, id_: str) -> list[str]:
    """Amounts, dates and numerals by size, and codes by the alphabet. Categories have no order."""
    kind, facts = world.catalogue.relations[id_].value, world.facts[id_]
    values = sorted({fact[2] for fact in facts})
    sizes: dict[str, tuple[tuple[str, ...], Decimal]] = {
        value: (found.scale, found.low)
        for value in values
        if (found := measure(value, "amount" if kind == "text" else kind))
    }
    if kind != "text" or len(sizes) == len(values):
        return sorted(sizes, key=sizes.__getitem__)
    return values if 2 * len(values) > len(facts) else []
