"""Which attribute a number or a date in a clause is the value of."""

import re
from collections.abc import Iterator

from factmorph.oracles.refutation.amounts import pack_noun
from factmorph.oracles.refutation.index import Attribute
from factmorph.oracles.refutation.mentions import Mention
from factmorph.oracles.refutation.statements import REACH, Spot, Statement
from factmorph.oracles.refutation.vocabulary import classes_of, stems_of
from factmorph.reader.vocabulary import FUNCTION_WORDS
from factmorph.text.amounts import Amount
from factmorph.text.units import UNIT, units_spelt

_OPENS_A_RANGE = re.compile(
    rf"(?:-| to | or )(?:[$€£]\d|\d[\d.]*+(?! ?(?!in )(?:{UNIT})))|\+"
    r"|(?: \w+)? (?:(?:or|and) (?:more|less|fewer|up|over)|(?:more|less|fewer) than)\b"
)
_BOUNDS = {"over": 1, "above": 1, "more": 1, "under": -1, "below": -1, "less": -1, "fewer": -1}
_CLOSES_A_RANGE = re.compile(r"\d(?:-| to | or )$")


def statements_of_quantity(spot: Spot) -> Iterator[Statement]:
    mention = spot.mention
    if mention.date or mention.is_year:
        dated = [x for x in _called_before(spot)[0] if x.kind == "date"]
        is_exact = not (spot.follows("negations") or spot.near(-1).key in ("before", "after"))
        if dated and is_exact and spot.is_asserted(may_be_past=True):
            yield from spot.states(dated, [mention.date or mention.word.key])
    if not (amount := mention.amount) or _is_in_a_range(spot, amount):
        return
    if threshold := _threshold(spot, amount):
        yield from spot.states(threshold)
    elif _is_plain_fact(spot):
        if bound := _bound(spot):
            yield from (x._replace(bound=bound) for x in _bounded(spot, amount))
            return
        if packed := list(_packed(spot, amount)):
            yield from packed
            return
        attributes, is_loose = _attributes(spot, amount)
        if not any(x.is_price for x in attributes) or _is_listed_price(spot, amount):
            yield from spot.states(attributes, is_loose=is_loose)


def _bound(spot: Spot) -> int:
    word = spot.near(-2) if spot.near(-1).key == "than" else spot.near(-1)
    is_bound = word is not spot.near(-1) or word.is_in("bounds")
    return _BOUNDS.get(word.key, 0) if is_bound and spot.mention.word.article != "the" else 0


def _bounded(spot: Spot, amount: Amount) -> Iterator[Statement]:
    """As in "we have over 100" and "it costs under $20", where a cue says what is bounded."""
    attributes = _called_after(spot) or _called_before(spot)[0]
    attributes = [x for x in attributes if _fits(x, amount) and not x.concept.triggers]
    if spot.is_narrowed() or _counts_something_else(spot, amount) or amount.per:
        return
    is_of_one = not any(x.is_value or x.is_in("packs", "speakers") for x in spot.before)
    is_plain = is_of_one and not spot.rest and _is_listed_price(spot, amount)
    if is_plain or not any(x.is_price for x in attributes):
        yield from spot.states(attributes)


def _is_in_a_range(spot: Spot, amount: Amount) -> bool:
    text, mention = spot.clause.sentence.text, spot.mention
    closes = _CLOSES_A_RANGE.search(text, 0, mention.start)
    is_in_pack = closes and closes[0].endswith("-") and amount.units and not amount.is_price
    return bool(_OPENS_A_RANGE.match(text, mention.end) or (closes and not is_in_pack))


def _is_plain_fact(spot: Spot) -> bool:
    """Not a limit, a change, a sum, or what would be."""
    after = spot.near(2) if spot.near(1).is_in("packs") else spot.near(1)
    is_limit = spot.near(-1).key == "to" and spot.near(-2).key in ("up", "compared", "closer")
    # "More than the 39 that we have" gives the 39 as it is.
    is_bound = (is_limit or spot.near(-1).is_in("bounds")) and spot.mention.word.article != "the"
    is_total = spot.near(-1).key == "to" and spot.near(-2).word.stem == "com" and not spot.rest[:1]
    # "All three are in stock" and "four of their lines" count things.
    is_of_things = spot.near(-1).key == "all" or (
        after.key == "of" and any(x.word.stem in ("lin", "product", "item") for x in spot.rest[:3])
    )
    is_incoming = any(x.concept.name == "incoming" for x in spot.near(-1).calls("before"))
    is_more = after.key == "more" and not (is_incoming or any(x.cue for x in spot.rest))
    mentions, earlier = spot.clause.mentions, spot.clause.earlier
    is_unreal = any(x.is_in("unreal", "past") or x.last.text.endswith("'d") for x in spot.rest[:2])
    return (
        spot.is_asserted()
        and "amount" not in spot.clause.doubts
        and not (is_total or is_of_things or (is_bound and not _bound(spot)))
        and not (is_more or is_unreal or after.is_in("after_bounds"))
        and not any(x.is_in("negations", "sums", "others") and not x.is_known for x in spot.lead)
        and not spot.follows("negations", "others")
        and not (spot.clause.opener.key == "plus" and earlier and not earlier.has_value)
        and not any(x.key in ("between", "combined", "across", "together") for x in mentions)
    )


def _threshold(spot: Spot, amount: Amount) -> list[Attribute]:
    """As in "we reorder once stock drops to 10", where a condition or a bound holds the value."""
    clause = spot.clause
    if clause.doubts & {"all", "time"} or amount.units or spot.follows("unreal", "negations"):
        return []
    stems = {word.stem for each in spot.before[-4:] for word in each.words}
    around = (clause.earlier, clause, clause.later) if "condition" in clause.doubts else (clause,)
    called = (x for near in around if near for each in near.mentions for x in each.calls("before"))
    found = [x for x in dict.fromkeys(called) if x.concept.triggers & stems]
    # Not so "it has dropped to 3, below the reorder level".
    return found if "condition" in clause.doubts or found == _called_before(spot)[0] else []


def _fits(attribute: Attribute, amount: Amount) -> bool:
    if attribute.kind != "amount":
        return False
    if not amount.units:
        return not attribute.dimensions or attribute.is_price
    is_alike = any(unit.dimension in attribute.dimensions for unit in amount.units)
    return is_alike or (amount.is_price and attribute.is_price)


def _measures(attributes: list[Attribute]) -> list[Attribute]:
    return [x for x in attributes if x.kind in ("amount", "date")]


def _called_before(spot: Spot) -> tuple[list[Attribute], bool]:
    """The attributes that the nearest cue before a value calls, and whether it does so loosely."""
    loose: list[Attribute] = []
    is_plain = True
    for each in reversed(spot.before):
        if each.is_value or each.key == "top":  # "40 on order, on top of the 9".
            return loose, True
        if called := _measures(each.calls("before")):
            return ([] if spot.is_qualified(each) else called), False
        loose = loose or each.calls("loose") * is_plain
        is_plain = is_plain and each.is_known
    earlier = spot.clause.earlier
    if loose or not (earlier and is_plain and all(x.is_known for x in earlier.mentions)):
        return loose, True
    # "As for stock, it is 39", and "Chai has 39 in stock and Chang has 17".
    is_parallel = any(x.things for x in spot.before) and not spot.rest
    role = "after" if earlier.has_value and is_parallel else "before"
    called = [x for each in earlier.mentions for x in _measures(each.calls(role))]
    return called[-1:] * (is_parallel or not earlier.has_value), True


def _called_after(spot: Spot) -> list[Attribute]:
    if spot.near(1).name or spot.near(1).is_in("things"):
        return []  # "We have 12 products in stock".
    if spot.near(-1).is_value and spot.near(1).word.gap == "-":
        return []  # The twelve of "20 twelve-packs are left".
    for offset, each in enumerate(spot.rest[:REACH], 1):
        if called := each.calls("after"):
            is_next_label = spot.near(offset + 1).is_value and each.calls("before")
            return [] if is_next_label else called
        if each.is_value or not each.is_known or each.is_in("suggestions", "softeners"):
            break
    return []


def _attributes(spot: Spot, amount: Amount) -> tuple[list[Attribute], bool]:
    """Those that the amount may be the value of, and whether that is only loosely said."""
    if spot.is_narrowed():
        return [], False
    is_count = spot.near(1).is_in("packs") and spot.near(1).follows_closely and not amount.units
    if after := [
        x for x in _called_after(spot) if _fits(x, amount) and not (is_count and x.is_price)
    ]:
        return after, False
    if _counts_something_else(spot, amount):
        return [], False
    before, is_loose = _called_before(spot)
    if spot.near(-1).last.key in ("reorder", "restock") and spot.mention.word.gap == " ":
        return [], False  # "We reorder 50" gives no level.
    if called := [x for x in before if _fits(x, amount) and not (is_count and x.is_price)]:
        return called, is_loose
    return [x for x in _uncalled(spot, amount) if _fits(x, amount)], True


def _counts_something_else(spot: Spot, amount: Amount) -> bool:
    """As in "a $5 fee" or "12 beverages"."""
    noun = spot.near(1)
    is_plural = noun.key.endswith("s") and noun.key not in FUNCTION_WORDS
    is_plural = is_plural and not noun.is_in("packs", "verbs") and _called_before(spot)[1]
    is_counted = not amount.units and (noun.name or is_plural or noun.is_in("things", "periods"))
    is_rate = not amount.units and any(map(units_spelt, amount.per))
    is_per_pack = noun.key == "per" and spot.near(2).is_value and spot.near(3).is_in("packs")
    is_other = is_counted or (noun.is_unknown_noun and not is_per_pack) or noun.is_in("services")
    return is_rate or bool(is_other and noun.follows_closely)


def _uncalled(spot: Spot, amount: Amount) -> list[Attribute]:
    """What a value may be with no cue, as in "Chai is $18" or "it has 39 units"."""
    lead = spot.lead
    everything = [x for x in spot.index.attributes if x.concept.name != "salary"]
    start = max((at + 1 for at, x in enumerate(lead) if x.things or x.is_value), default=0)
    between = lead[start:]
    if any(x.is_price for each in between for x in each.calls("before")):
        return []  # The cue was part of another name.
    if any(x.word.text.lower() in ("its", "their", "his", "her") for x in between[:1]):
        return []  # "Its tip is $5".
    is_plain = all(x.is_known for x in between)
    if amount.is_price:
        is_at = any(x.key in ("at", "for") for x in between[-3:])
        is_service = any(x.key.startswith(("ship", "deliver", "send", "add")) for x in between)
        # "It retails at" and "it is gorgeous at", but not "we chill it for" or "it launched at".
        first = next((at for at, x in enumerate(between) if not x.is_known), 0)
        is_said_of_it = (
            is_at
            and not is_plain
            and (
                any(x.is_copula for x in between[:first])
                or (between[first].key.endswith(("s", "ing")) and not between[first].word.article)
            )
        )
        return everything * ((is_plain or is_said_of_it) and not is_service)
    if amount.units:
        is_bare = all(x.is_in("copulas", "neutral", "pointers") or x.key == "at" for x in between)
        return everything * is_bare
    if amount.number.as_tuple().exponent == -2:
        return [x for x in everything if x.is_price and is_plain]
    is_few = spot.near(1).is_in("packs") and spot.near(-1).key in ("only", "just", "whopping")
    is_held = is_few or spot.near(1).word.key == "units"
    is_dealt = (
        spot.clause.has("deals")
        or "vague" in spot.clause.doubts
        or any(x.key in ("you", "for") for x in between)
    )
    is_stock = bool(between) and is_held and not is_dealt and not spot.near(2).calls("before")
    return [x for x in everything if x.concept.name == "stock" and is_stock]


def _is_listed_price(spot: Spot, amount: Amount) -> bool:
    is_cents = spot.clause.opener.key == "and" and any(x.size != 1 for x in amount.units)
    is_other = any(x.is_in("services", "sums") and not x.is_verb for x in spot.clause.mentions)
    is_doubted = "price" in spot.clause.doubts or is_cents or is_other
    return not is_doubted and all(map(_is_plain_rate, amount.per))


def _is_plain_rate(per: str) -> bool:
    """Per box, user or month, but not per kilo or per cup."""
    lists = {name for stem in stems_of(per) for name in classes_of(stem, stem)}
    is_period = any(x.dimension == "months" for x in units_spelt(per))
    return is_period or not lists.isdisjoint({"packs", "things", "rates", "joints", "neutral"})


def _calls_a_pack(mention: Mention, role: str) -> bool:
    return any(x.kind == "pack" for x in mention.calls(role))


def _is_size_of_a_pack(spot: Spot, amount: Amount) -> bool:
    """As in "12 oz bottles" and "they are 12 oz each", but not "a 10 g piece is enough"."""
    clause = spot.clause
    if any(_fits(x, amount) for x in _called_before(spot)[0]) or spot.near(1).key == "per":
        return False
    if not all(x.is_known for x in spot.lead[-3:]):
        return False
    if spot.mention.word.article in ("a", "an") and not spot.before and spot.rest[1:]:
        return any(x.is_price for x in spot.rest)
    follows_pack = spot.near(-1).word.key != "has" and any(
        x.is_in("packs") for x in spot.before[-2:]
    )
    if spot.near(-1).key == "x" or follows_pack or spot.near(1).is_in("packs"):
        return True
    if not spot.before:  # "24 tins, 6 oz apiece".
        is_said_of_it = bool(clause.earlier and clause.earlier.mentions[-1].is_in("packs"))
    else:
        is_said_of_it = spot.near(-1).is_copula and clause.opener.key not in ("that", "so")
    is_of_each = any(x.key in ("each", "apiece") for x in clause.mentions)
    return is_said_of_it and is_of_each and all(x.is_known for x in spot.rest)


def _packed(spot: Spot, amount: Amount) -> Iterator[Statement]:
    """A number of a pack's description: "a case of 24", "12 oz bottles", "10 x 20"."""
    packs = [x for x in spot.index.attributes if x.kind == "pack"]
    after = _called_after(spot)
    is_divided = any(x.key == "into" for x in spot.before)  # "Split it into ten portions of 30 g".
    if not packs or amount.is_price or is_divided or (_measures(after) and not amount.units):
        return
    clause, noun = spot.clause, spot.near(1)
    # "10 boxes with 20 bags" is one description.
    goes_on = clause.earlier and all(x.key in ("with", "each") or x.is_value for x in spot.before)
    earlier = clause.earlier.mentions if clause.earlier and goes_on else []
    cues = [x for x in (*earlier, *spot.before) if x.calls("before")]
    is_cued = bool(cues) and _calls_a_pack(cues[-1], "before")
    is_cued = is_cued and not (cues[-1] in spot.before and spot.is_qualified(cues[-1]))
    # "You get 300 g" may be said of anything, and "each box weighs 2 kg" only of a pack.
    is_cued = is_cued and not (amount.units and any(x.key == "you" for x in cues[-1].words))
    is_held = spot.near(-1).word.key in ("has", "weighs") and spot.near(-2).is_in("packs")
    is_label = (
        ":" in spot.mention.word.gap and len(spot.before) == 1 and spot.near(-1).is_in("packs")
    )
    is_called = is_cued or is_held or is_label or not {*packs}.isdisjoint(after)
    if amount.units:
        is_a_part = noun.key == "of" and spot.near(2).is_unknown_noun  # "8 g of protein".
        if (is_called and not is_a_part) or _is_size_of_a_pack(spot, amount):
            yield from spot.states(packs, is_loose=not is_called)
        return
    noun = spot.near(2) if noun.key in ("little", "small", "big", "large", "whole") else noun
    size = spot.near(3) if spot.near(2).last.key == "of" else noun
    size = spot.near(2) if _calls_a_pack(noun, "before") else size
    units = size.amount.units if size.amount else ()
    is_sized = size.key == "x" or any(unit.dimension in ("mass", "volume") for unit in units)
    counted = pack_noun(noun.word.stem) if noun.follows_closely and not noun.is_value else ""
    is_bought = spot.near(-1).key == "for" and any(x.is_price for x in spot.before)
    # "A six-pack" and "a 24-bottle case".
    is_filled = noun.is_in("packs") and spot.near(2).is_in("packs")
    is_compound = noun.word.gap == "-" and (counted == "pack" or is_filled)
    is_compound = is_compound and bool(spot.before) and all(x.is_known for x in spot.before)
    if is_sized or is_compound or spot.near(-1).key == "x":
        yield from spot.states(packs, is_loose=not is_called)
    elif (
        is_called
        and spot.near(-1).last.key == "of"
        and (spot.near(-2).is_value or not noun.is_unknown_noun)
    ):
        yield from spot.states(packs, noun=counted * noun.is_in("packs"))
    elif (is_called or is_bought) and (counted or after):
        yield from spot.states(
            packs, noun="" if after and noun.cue else counted, is_loose=is_bought
        )
