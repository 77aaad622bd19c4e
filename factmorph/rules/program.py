"""A world and its catalogue as Prolog clauses, in which opaque atoms stand for the ids."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import NamedTuple

from factmorph.facts.catalogue import COMPLETE, INSTANCE_OF
from factmorph.facts.catalogue.schema import MEASURED, REFERENCES, YES, EntityClass, Relation
from factmorph.facts.world import World
from factmorph.facts.world.measures import measure
from factmorph.text.amounts import read_amount
from factmorph.text.dates import year_of

_FLAGS = ("one_value", "complete", "symmetric", "acyclic", "nests", "ask_recorded")
_ROUNDING, _CONVERSION = Decimal("0.01"), Decimal("0.03")
ANYTHING = ""
"""An end of a conclusion that a user's rule left open."""
NEWCOMER = "\0"
"""Any name that the facts lack."""
_KEYWORDS = {
    "instance_of": INSTANCE_OF,
    "complete": COMPLETE,
    "anything": ANYTHING,
    "newcomer": NEWCOMER,
}


class Atoms(NamedTuple):
    """How each kind of name is written in Prolog."""

    entity: Callable[[str], str]
    relation: Callable[[str], str]
    class_: Callable[[str], str]


def catalogue_clauses(world: World, atoms: Atoms) -> Iterator[str]:
    for id_, relation in world.catalogue.relations.items():
        yield from (f"{clause}.\n" for clause in _relation(atoms.relation(id_), relation, atoms))
    nouns: dict[str, int] = {}
    for name, entry in world.catalogue.classes.items():
        yield from (f"{clause}.\n" for clause in _class(atoms.class_(name), entry, atoms, nouns))
    yield f"latest_year({world.latest_year}).\n"
    declared = {relation for _, relation in world.declared_complete}
    for subject, id_ in sorted(world.declared_complete):
        yield f"declared_complete({atoms.entity(subject)},{atoms.relation(id_)}).\n"
    for id_, relation in world.catalogue.relations.items():
        if relation.value in MEASURED:
            yield from _measures(world, id_, atoms)
        if relation.complete or relation.ask_recorded or relation.value in MEASURED:
            declared.add(id_)
    for subject, id_ in sorted(pair for pair in world.doubtful if pair[1] in declared):
        yield f"doubtful({atoms.entity(subject)},{atoms.relation(id_)}).\n"


def _measures(world: World, id_: str, atoms: Atoms) -> Iterator[str]:
    """With the leeway, $49.99 proves nothing against $50, nor 1 TB against 1,024 GB."""
    value = world.catalogue.relations[id_].value
    texts = dict.fromkeys(fact[2] for fact in world.facts[id_])
    amounts = {text: amount for text in texts if (amount := read_amount(text))}
    is_mixed = len({amount.units[:1] for amount in amounts.values()}) > 1
    scales: dict[object, int] = {}
    for text in texts:
        if found := measure(text, value):
            leeway = Decimal(0)
            if value == "amount" and (is_mixed or amounts[text].number % 1):
                leeway = abs(found.low) * (_CONVERSION if is_mixed else _ROUNDING)
            scale = scales.setdefault(found.scale, len(scales))
            span = f"({float(found.low - leeway):.17e})-({float(found.high + leeway):.17e})"
            yield f"measure({atoms.relation(id_)},{atoms.entity(text)},{scale},{span}).\n"


def _relation(atom: str, relation: Relation, atoms: Atoms) -> Iterator[str]:
    yield f"relation({atom})"
    yield from (f"{flag}({atom})" for flag in _FLAGS if getattr(relation, flag))
    for field in REFERENCES:
        if other := getattr(relation, field):
            yield f"{field}({atom},{atoms.relation(other)})"
    for end, classes in (("subject", relation.subject), ("object", relation.object)):
        yield from (f"end_class({atom},{end},{atoms.class_(name)})" for name in classes)
    yield from (f"time_rule({atom},{rule})" for rule in relation.time)
    if relation.transitive or relation.nests:
        yield f"transitive({atom})"
    if relation.value != "entity":
        yield f"value({atom},{relation.value})"
    if relation.value == "flag":
        yield f"flag_set({atom},{atoms.entity(YES)})"
    if relation.day_of:
        yield f"day_of({atom},{atoms.relation(relation.day_of)})"
    if relation.marks:
        yield f"marks({atom},{relation.marks})"
    if relation.shared_class:
        yield f"shared_class({atom},{atoms.class_(relation.shared_class)})"
    if relation.chain:
        yield f"chain({atom},{','.join(map(atoms.relation, relation.chain))})"
        if relation.definite:
            yield f"definite({atom})"


def _class(atom: str, entry: EntityClass, atoms: Atoms, nouns: dict[str, int]) -> Iterator[str]:
    if entry.complete:
        yield f"complete_class({atom})"
    if entry.apart:
        yield f"level({atom},{entry.apart})"
    if entry.vast:
        yield f"vast({atom})"
    if entry.noun:
        yield f"noun({atom},{nouns.setdefault(entry.noun, len(nouns))})"
    if entry.passes_for:
        yield f"passes_for({atom},{atoms.class_(entry.passes_for)})"


def fact_ends(world: World, id_: str, atoms: Atoms) -> Iterator[tuple[str, str]]:
    """The subject and object of each of a relation's facts."""
    dated = world.catalogue.relations[id_].value == "year"
    for subject, _, object_ in world.facts[id_]:
        yield atoms.entity(subject), str(year_of(object_)) if dated else atoms.entity(object_)


def profile_clauses(world: World, atoms: Atoms) -> Iterator[str]:
    profiles: dict[object, int] = {}
    sorts: dict[object, int] = {}
    for entity in world.things:
        profile = world.profile(entity)
        if profile not in profiles:
            number = profiles[profile] = len(profiles)
            yield f"profile_sort({number},{sorts.setdefault(profile.sort, len(sorts))}).\n"
            yield from (f"profile_class({number},{atoms.class_(c)}).\n" for c in profile.classes)
            if profile.trusted:
                yield f"trusted({number}).\n"
        yield f"profile({atoms.entity(entity)},{profiles[profile]}).\n"


class Symbols:
    """Opaque atoms for ids, so that no label or id is ever read as Prolog source."""

    def __init__(self) -> None:
        self._names = dict(_KEYWORDS)
        entities, relations, classes = (_Table(prefix, self._names) for prefix in "erc")
        self.atoms = Atoms(entities.__getitem__, relations.__getitem__, classes.__getitem__)

    def name(self, symbol: str | int) -> str:
        """The id behind an atom. A year is its own name."""
        return str(symbol) if isinstance(symbol, int) else self._names[symbol]


class _Table(dict[str, str]):
    def __init__(self, prefix: str, names: dict[str, str]) -> None:
        self._prefix, self._names = prefix, names

    def __missing__(self, name: str) -> str:
        symbol = self[name] = f"{self._prefix}{len(self)}"
        self._names[symbol] = name
        return symbol
