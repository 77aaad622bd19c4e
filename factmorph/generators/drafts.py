"""Settling what a derivation's family is about: its names, and which false claims it uses."""

from collections.abc import Container
from random import Random
from typing import NamedTuple

from factmorph.generators import leaks
from factmorph.generators.balance import Ledger
from factmorph.generators.claims import Ends, Speaker
from factmorph.generators.identity import claim_id, claim_of
from factmorph.generators.pairs import ClaimPair, FormulaPair, Pair
from factmorph.generators.picks import open_question
from factmorph.rules.derivations import Derivation, Step, spans_in


class Rival(NamedTuple):
    step: Step
    ends: Ends


class Draft(NamedTuple):
    derived: Derivation
    ends: Ends
    rivals: list[Rival]
    """The first is the counterpart of the true claim."""
    pair: Pair | None
    open_question: str | None


def draft(
    derived: Derivation, speaker: Speaker, ledger: Ledger, asked: Container[str], random: Random
) -> Draft | None:
    """None if the true claim cannot be put into words. No rival is a claim that was `asked`."""
    ends = _ends(derived.truth, speaker)
    return draft_with(ends, derived, speaker, ledger, asked, random) if ends else None


def draft_with(
    ends: Ends,
    derived: Derivation,
    speaker: Speaker,
    ledger: Ledger,
    asked: Container[str],
    random: Random,
) -> Draft:
    """As `draft`, with the names of the true claim given."""
    truth, catalogue = derived.truth, speaker.world.catalogue
    rivals = [
        Rival(step, named)
        for step in derived.rivals
        if (named := _ends(step, speaker))
        and named != ends
        and not speaker.overlap(step.fact, truth.fact)
    ]
    rivals.sort(key=lambda rival: ledger.imbalance(" ".join(ends), " ".join(rival.ends)))
    fresh = next((r for r in rivals if claim_id(claim_of(r.step), catalogue) not in asked), None)
    pair: Pair | None = None
    if fresh:
        rivals = [fresh, *(rival for rival in rivals if rival.ends != fresh.ends)]
        steps = truth, fresh.step
        if truth.formula:
            pair = FormulaPair(steps, _span_names(truth, speaker) or [], speaker, random)
        else:
            pair = ClaimPair(steps, [ends, fresh.ends], speaker, random)
    asked_openly = None if truth.formula else open_question(derived, ends, speaker, random)
    return Draft(derived, ends, rivals, pair, asked_openly)


def _ends(step: Step, speaker: Speaker) -> Ends | None:
    world = speaker.world
    if step.formula:
        names = _span_names(step, speaker)
        return Ends(names[0], step.fact[2]) if names else None
    if not world.excluded.isdisjoint(world.catalogue.restatements(*step.fact)):
        return None
    return speaker.ends(step.fact)


def _span_names(step: Step, speaker: Speaker) -> list[str] | None:
    assert step.formula
    spans = spans_in(step.formula)
    found = (speaker.names.phrase(entity, speaker.names.hiding(start)) for entity, start in spans)
    names = [name for name in found if name and not leaks.holds_a_year(name)]
    return names if len(names) == len(spans) else None
