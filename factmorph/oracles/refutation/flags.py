"""Phrases that are a value by themselves: "sold out", "waterproof", "nothing on order"."""

from collections.abc import Iterator

from factmorph.oracles.refutation.statements import Spot, Statement

_ANSWERS = {"yes": True, "true": True, "no": False, "false": False, "none": False}
_OPPOSITES = {"yes": "no", "no": "yes", "some": "0", "0": "some"}


def statements_of_flag(spot: Spot) -> Iterator[Statement]:
    cue = spot.mention.cue
    is_denied = _is_denied(spot) if cue and cue.says and _is_outright(spot) else None
    if not cue or is_denied is None:
        return
    for attribute, value in cue.says:
        # What "was discontinued" still is.
        is_lasting = attribute.concept.name == "discontinued" and value == "yes" and not is_denied
        if spot.is_asserted(may_be_past=is_lasting and not spot.follows("former")):
            yield from spot.states(
                [attribute], [_OPPOSITES[value] if is_denied else value], is_loose=True
            )


def _is_outright(spot: Spot) -> bool:
    """Not "often sold out", "39 in stock", "not much in stock" or "a waterproof case"."""
    lead, noun = spot.lead[-3:], spot.near(1)
    is_counted = any(x.amount and not x.is_price for x in spot.clause.mentions)
    is_named = any(x.key in ("number", "quantity", "whether") for x in lead) or noun.key == "of"
    is_none = any(x.is_in("absences") for x in spot.rest[1:])
    is_hedged = any(x.is_in("hedges", "softeners", "others") for x in lead)
    is_narrowed = (noun.is_unknown_noun and noun.follows_closely) or spot.is_narrowed()
    is_heading = not spot.before and not spot.rest and not spot.clause.earlier
    is_listed = spot.clause.opener.key == "or"
    is_unclear = (
        is_counted or is_listed or is_named or is_none or is_hedged or is_narrowed or is_heading
    )
    return not is_unclear and all(
        x.is_known or x.is_in("absences") or x.key.endswith("ed") for x in lead[-2:]
    )


def _is_denied(spot: Spot) -> bool | None:
    """None if it is a label, and what follows is no plain answer."""
    later = spot.clause.later
    answer = spot.near(1) if spot.rest or not later else later.opener
    if ":" in answer.word.gap and (spot.rest or not spot.before):
        said = _ANSWERS.get(answer.word.key)
        return None if said is None else not said
    denials = sum(x.is_in("negations", "absences") for x in spot.lead)
    return bool(denials) if denials < 2 else None
