"""A world and the rules as one file that plain SWI-Prolog loads."""

from collections.abc import Iterator
from pathlib import Path

from factmorph.facts.world import World
from factmorph.files import read_text
from factmorph.rules.program import Atoms, catalogue_clauses, fact_ends, profile_clauses

_RULES = ("knowledge", "holds", "refuted", "time", "measures")
_HEAD = """\
/*  Facts and rules, written by factmorph. Load this file with swipl, then try:

        ?- label(S, 'Kyoto'), holds(S, 'P131', O, Proof), label(O, Where).
        ?- label(S, 'Kyoto'), label(O, 'France'), refuted(S, 'P131', O, Way, Proof).
*/

:- dynamic fact/3, label/2, by_own_rule/2.
:- style_check(-discontiguous).
:- initialization(work_out_entailments).
"""


def quoted(text: str) -> str:
    """An atom in plain ASCII, which no text can break out of."""
    plain = (c if " " <= c <= "~" and c not in "'\\" else f"\\U{ord(c):08x}" for c in text)
    return f"'{''.join(plain)}'"


def prolog_lines(world: World) -> Iterator[str]:
    atoms = Atoms(quoted, quoted, quoted)
    yield _HEAD
    yield from (read_text(Path(__file__).with_name("prolog") / f"{name}.pl") for name in _RULES)
    yield from map(str.rstrip, catalogue_clauses(world, atoms))
    yield from map(str.rstrip, profile_clauses(world, atoms))
    for id_, relation in world.catalogue.relations.items():
        yield f"label({quoted(id_)},{quoted(relation.name)})."
        yield from (f"fact({s},{quoted(id_)},{o})." for s, o in fact_ends(world, id_, atoms))
    for id_ in world.things:
        yield f"label({quoted(id_)},{quoted(world.label(id_))})."
