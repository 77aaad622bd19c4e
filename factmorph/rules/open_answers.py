"""Re-checking the answers that an open case accepts."""

from collections.abc import Callable

from factmorph.facts.world import World
from factmorph.records.cases import Case, Claim
from factmorph.rules.premises import Unproved


def verify_open(
    case: Case, claim: Claim, world: World, names_of: Callable[[str], tuple[str, ...]]
) -> None:
    relation = world.catalogue.relations.get(claim.relation)
    if not relation or not claim.holds or case.answer != names_of(claim.object)[0]:
        raise Unproved(f"the proof does not give the answer {case.answer}")
    listed, right = {case.answer, *case.accepted}, {claim.object}
    if relation.value != "year":
        right |= _reached(claim.subject, claim.relation, world)
    names = {name for value in right for name in names_of(value)}
    if strays := sorted((listed - names) | (listed & set(case.rivals))):
        raise Unproved(f"{strays[0]} is listed on the wrong side")
    # A question that names a level leaves out the places above and below it.
    level = _nouns(claim.object, world) if _is_spatial(claim.relation, world) else set()
    direct = () if relation.nests else world.values(claim.subject, claim.relation)
    for value in sorted(right - {claim.object}):
        if (value in direct or level & _nouns(value, world)) and names_of(value)[0] not in listed:
            raise Unproved(f"{names_of(value)[0]} is now a right answer too")


def _is_spatial(id_: str, world: World) -> bool:
    relation = world.catalogue.relations[id_]
    if relation.chain:
        return _is_spatial(relation.chain[1], world)
    return relation.nests or bool(relation.within)


def _reached(subject: str, id_: str, world: World) -> set[str]:
    """Every recorded value, and all that lies above one."""
    relation = world.catalogue.relations[id_]
    if relation.chain:
        first, second = relation.chain
        middles = set(world.values(subject, first)) or _reached(subject, first, world)
        own = middles if world.catalogue.relations[second].nests else set()
        return own.union(*(_reached(middle, second, world) for middle in middles))
    found = list(world.values(subject, id_))
    if upward := id_ if relation.transitive or relation.nests else relation.within:
        found += world.values(subject, upward) if upward == relation.implies else ()
        for value in found:
            found += (whole for whole in world.values(value, upward) if whole not in found)
    return set(found)


def _nouns(id_: str, world: World) -> set[str]:
    classes = world.catalogue.classes
    entries = [classes[name] for name in world.profile(id_).classes]
    entries += [classes[entry.passes_for] for entry in entries if entry.passes_for]
    return {entry.noun for entry in entries if entry.noun}
