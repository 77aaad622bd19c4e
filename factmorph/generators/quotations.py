"""The places in the user's documents on which a case rests."""

from factmorph.facts.world import World
from factmorph.records.cases import Case


def with_quotations(case: Case, world: World) -> Case:
    """The case with its facts' present places, those about its own subject first."""
    if case.proof and (row := world.drafted.usable.get(case.family)):
        return case.model_copy(update={"quotations": row.quotations})
    if not case.proof or not (world.quotations or case.quotations):
        return case
    subject = case.proof.fact[0]
    facts = sorted((step.fact for step in case.proof.steps()), key=lambda x: x[0] != subject)
    found = dict.fromkeys(filter(None, map(world.quotations.get, facts)))
    return case.model_copy(update={"quotations": tuple(found)})
