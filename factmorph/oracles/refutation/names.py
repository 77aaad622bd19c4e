"""Which attribute a name in a clause is the value of, such as a supplier or a country."""

import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile, takewhile

from factmorph.oracles.refutation.index import Attribute, Thing
from factmorph.oracles.refutation.mentions import Mention, things_of
from factmorph.oracles.refutation.statements import Spot, Statement
from factmorph.reader.vocabulary import FUNCTION_WORDS, PREPOSITIONS
from factmorph.reader.words import NAME_PARTICLES

_PREMISES = ("warehouse", "shop", "store", "stockroom")
_DONE_ONCE = re.compile(r"(?:ed|made|built|born) (?:by|in)$")


def statements_of_name(spot: Spot) -> Iterator[Statement]:
    name = spot.mention.name
    if not name or spot.follows("negations", "others"):
        return
    cued = {x for each in spot.clause.mentions for x in each.calls("before")}
    # "Acme is a Wholesaler" says nothing of its contact's title.
    is_contacts = any(x.concept.name == "contact" for x in spot.index.attributes)
    tried = (x for x in name.values if x in cued or not (is_contacts and x.concept.name == "title"))
    called = [x for x in tried if _is_value_here(spot, x)]
    if not spot.is_asserted(may_be_past=any(_DONE_ONCE.search(x.column.name) for x in called)):
        return
    # Singapore is a city and a country, and true if it is either.
    is_place = any(x.concept.place for x in called)
    alike = [x for x in name.values if x in called or (is_place and x.concept.place)]
    texts = [text for x in alike for text in name.values[x]]
    yield from spot.states(alike, texts, is_loose=is_place or cued.isdisjoint(alike))
    yield from _made(spot)
    yield from _titled(spot)


def _is_value_here(spot: Spot, attribute: Attribute) -> bool:
    concept, lead, noun = attribute.concept, spot.lead, spot.near(1)
    if attribute in noun.calls("after") and noun.follows_closely:
        # "In our Seafood section", but not "browse our Seafood section".
        ties = any(
            x.key in (*concept.prepositions, "of") or x.cue or x.is_copula for x in lead[-3:]
        )
        is_placed = ties and all(x.is_known for x in lead[-5:]) and not spot.follows("sidelines")
        return is_placed or bool(concept.place and noun.word.key in ("based", "made"))
    if concept.place and (spot.mention.is_nationality or _stands_before_a_firm(spot)):
        return concept.name != "origin" and _describes_the_firm(spot)
    is_modifier = noun.is_unknown_noun or (concept.place and noun.word.key in _PREMISES)
    if is_modifier and noun.follows_closely:
        return False
    if concept.place and _places_something_else(spot, attribute):
        return False
    for each in reversed(lead):
        if attribute in each.calls("before"):
            is_one_more = concept.place and each.word.article in (
                "a",
                "an",
            )  # "An office in Leeds".
            return not (is_one_more or spot.is_qualified(each))
        if not each.is_known or each.is_value or _is_other_value(each, attribute):
            break
        if each.key in ("near", "outside", "to", "with", "like") or each.is_in("sidelines"):
            break
    if _is_called_afterwards(spot, attribute):
        return True
    if len(spot.clause.mentions) == 1:
        return _is_aside_on(spot, attribute)
    return _follows_preposition(spot, attribute)


def _is_called_afterwards(spot: Spot, attribute: Attribute) -> bool:
    """As in "Acme supplies it", "it is an Acme product" and "Mina is our contact"."""
    lead, concept = spot.lead, attribute.concept
    if concept.name == "contact":
        is_plain = all(x.is_known and not x.is_value for x in spot.clause.mentions)
        return is_plain and any(attribute in x.calls("before") or _titles(x) for x in _around(spot))
    if not concept.makes:
        return False
    if spot.near(1).is_in("things") and spot.near(1).follows_closely:
        return any(x.is_copula for x in lead) and all(x.is_known for x in lead)
    is_first = all(x.is_in("joints", "neutral") or x.is_copula for x in lead[-1:])
    return is_first and _is_said_to_make(spot, attribute)


def _around(spot: Spot) -> list[Mention]:
    """Its clause, and those before it unless a word such as "and" sets it off."""
    found, clause = list(spot.clause.mentions), spot.clause
    while clause.earlier and not clause.opener.is_in("joints", "relatives"):
        clause = clause.earlier
        found += clause.mentions
    return found


def _titles(mention: Mention) -> list[Attribute]:
    return [x for x in mention.name.values if x.concept.name == "title"] if mention.name else []


def _titled(spot: Spot) -> Iterator[Statement]:
    """As in "Mina Hale, their Sales Manager". The title is in the row that names her."""
    clause, title = spot.clause, spot.mention
    near = [x for each in (clause, clause.earlier, clause.later) if each for x in each.mentions]
    is_plain = all(x.is_known and not x.is_in("speakers") for x in clause.mentions)
    is_held = title.word.is_proper and len(title.words) > 1 and not spot.near(1).cue
    for attribute in _titles(title) if is_plain and is_held else ():
        people = [
            (of, value)
            for each in near
            for of, values in (each.name.values if each.name else {}).items()
            for value in values
            if of.concept.name == "contact" and of.table == attribute.table
        ]
        rows = (
            Thing(of.table, row)
            for of, value in people
            for row, cell in enumerate(of.column.cells)
            if value in cell
        )
        if (things := list(rows)) and title.name:
            yield Statement(clause, title, [attribute], things, title.name.values[attribute])


def _places_something_else(spot: Spot, attribute: Attribute) -> bool:
    """As in "we are based in Leeds" and "the tea comes from India", which place no firm."""
    cue = next((x for x in spot.before if attribute in x.calls("before")), spot.mention)
    subject = [x for x in spot.before if x.start < cue.start]
    keys = [x.word.key for x in subject]
    if cue is spot.mention or things_of(subject):
        return False
    if not spot.index.is_linked_to(attribute.table):  # A person's office is not the firm's.
        others = (x.word.stem == "team" or _is_firm(x) for x in subject if not x.is_in("things"))
        return any(others) or keys[:1] in (["our"], ["we"])
    if cue.word.stem in ("bas", "locat", "headquarter", "offic"):
        is_ours = keys[:1] == ["our"] and not any(x.cue or x.is_place for x in subject)
        return is_ours or not {"we", "i", "you"}.isdisjoint(keys[-3:])
    is_noun = any(x.word.article == "the" and not x.is_in("things") for x in subject)
    return is_noun and cue.last.key == "from" and not any(map(_is_firm, subject))


def _stands_before_a_firm(spot: Spot) -> bool:
    """As in "a Bristol firm" and "the Belgian sweet factory"."""
    return any(
        map(
            _is_firm,
            takewhile(
                lambda x: (
                    x.follows_closely and not x.is_in("verbs") and x.key not in FUNCTION_WORDS
                ),
                spot.rest[:3],
            ),
        )
    )


def _describes_the_firm(spot: Spot) -> bool:
    """As in "it is from a French firm", and not "as good as any French bakery's"."""
    lead = [x for x in spot.lead if x.key != "our" and not x.is_in("neutral", "joints")]
    is_compared = any(x.key in ("like", "as", "your") and x.word.gap != "-" for x in spot.before)
    if is_compared or spot.follows("sidelines"):
        return False
    if not _stands_before_a_firm(spot):  # "Its supplier is French".
        return len(lead) > 1 and lead[-1].is_copula and _is_firm(lead[-2]) and not spot.rest
    if not lead:  # As a subject it picks out a firm, which may be another.
        is_subject = not all(x.is_known and not x.is_in("verbs") for x in spot.rest)
        return (
            not is_subject
            or bool(things_of(spot.rest[:4]))
            or any(x.key == "it" for x in spot.rest)
        )
    if spot.near(-1).key == "same":
        return True
    return lead[-1].is_copula or _is_firm(lead[-1]) or lead[-1].last.key in ("from", "by", "its")


def _is_other_value(mention: Mention, attribute: Attribute) -> bool:
    return bool(mention.name and attribute in mention.name.values and not _has(mention, attribute))


def _is_said_to_make(spot: Spot, attribute: Attribute) -> bool:
    """As in "Tokyo Traders supplies it", or "Tokyo Traders is the supplier"."""
    rest, later = spot.rest[:4], spot.clause.later
    if later and not rest:  # "It's Acme that makes it", "Acme, a small firm, makes it".
        is_aside = later.opener.word.article and later.later
        rest = (later.later if is_aside and later.later else later).mentions[:3]
        rest *= rest[0].is_in("relatives") or bool(rest[0].cue)
    makes = any(attribute in x.calls("makes") for x in rest)
    is_called = spot.near(1).is_copula and any(attribute in x.calls("before") for x in rest)
    return is_called or (makes and any(x.key in ("it", "this", "them") for x in rest))


def _is_firm(mention: Mention) -> bool:
    values = mention.name.values if mention.name else ()
    return mention.is_in("firms") or any(
        x.concept.makes for x in (*mention.calls("before"), *values)
    )


def _is_aside_on(spot: Spot, attribute: Attribute) -> bool:
    """As in "Chai (Beverages)" and "Exotic Liquids, London, UK"."""
    if not spot.clause.earlier:
        return False
    last, gap = spot.clause.earlier.mentions[-1], spot.mention.word.gap.strip()
    if attribute.concept.is_open and attribute in last.calls("before"):  # "Its supplier, Acme, ..."
        called = spot.clause.earlier.mentions
        if any(x.key in ("its", "his", "her") for x in called[-2:]):
            return True
        is_plain = all(x.is_known and not x.is_in("others") for x in called)
        return is_plain and any(x.word.article == "the" for x in called[-2:])
    if (
        attribute.concept.place == "countries"
        and (last.is_place or last.is_unknown_name)
        and gap == ","
    ):
        return not spot.clause.earlier.doubts & {"foreign"} and _is_about_a_firm(spot)
    is_own = any(thing.table == attribute.table for thing in last.things)
    return is_own and ("(" in gap or bool(attribute.concept.place))


def _is_about_a_firm(spot: Spot) -> bool:
    clause = spot.clause.earlier
    around = (clause, clause and clause.earlier)
    return any(_is_firm(x) or x.word.key == "based" for y in around if y for x in y.mentions)


def _follows_preposition(spot: Spot, attribute: Attribute) -> bool:
    concept = attribute.concept

    def is_tie(mention: Mention) -> bool:
        return mention.last.key in concept.prepositions or (
            mention.is_copula and "is" in concept.prepositions
        )

    def is_filler(mention: Mention) -> bool:
        if concept.makes and mention.is_place:  # "From the Swedish dairy Acme".
            return True
        return not is_tie(mention) and (
            mention.is_in("neutral", "firms", "groups") or mention.key == "at"
        )

    backwards = list(dropwhile(is_filler, reversed(spot.lead)))
    if not backwards or not is_tie(backwards[0]):
        return False
    if concept.place:
        return _follows_the_firm(spot, attribute, backwards[1:])
    if concept.makes:  # Not "treats from Acme" or "we switched from Acme".
        return all(x.is_known for x in backwards[1:2]) or any(x.is_copula for x in backwards)
    is_capitalised = not spot.mention.word.text.islower() or "is" in concept.prepositions
    is_apart = any(x.key in ("away", "far", "apart") for x in spot.lead)
    return is_capitalised and not is_apart and all(x.is_known for x in spot.lead)


def _follows_the_firm(spot: Spot, attribute: Attribute, backwards: list[Mention]) -> bool:
    """As in "Acme, over in Leeds" and "they are in Leeds", but not "they are popular in Leeds"."""
    earlier = spot.clause.earlier
    near = [*backwards, *(earlier.mentions[-1:] if earlier else ())]
    for at, each in enumerate(near):
        if _has(each, attribute) or each.word.key == "they":
            return not any(x.is_in("periods") for x in spot.rest)
        if _is_firm(each):  # Not "we use a bakery in Leeds" or "they buy from farms in Peru".
            is_new = each.word.article in ("a", "an") and not all(x.is_known for x in backwards)
            return not (is_new or (each.key == f"{each.word.stem}s" and at + 1 < len(backwards)))
        if not (each.is_in("copulas", "relatives", "whereabouts") or each.last.key in PREPOSITIONS):
            break
    return False


def _has(mention: Mention, attribute: Attribute) -> bool:
    return any(thing.table == attribute.table for thing in mention.things)


def _made(spot: Spot) -> Iterator[Statement]:
    """As in "Exotic Liquids also supplies Tofu", where the value comes first."""
    clause, index = spot.clause, spot.index
    for verb in spot.lead[-3:]:
        for attribute in verb.calls("makes"):
            subject = clause.mentions[: clause.mentions.index(verb)]
            firms = things_of(subject)
            if not firms and any(
                x.key in ("who", "which", "they") or _is_firm(x) or x.is_in("groups")
                for x in subject
            ):
                firms = [*clause.about, *(x for each in clause.about for x in index.linked(each))]
            labels = [index.label(x) for x in firms if x.table == attribute.links_to]
            things = [x for x in spot.mention.things if x.table == attribute.table]
            if labels and things:
                yield Statement(clause, spot.mention, [attribute], things, labels)


def statements_of_unknown_name(spot: Spot) -> Iterator[Statement]:
    """As in "it is supplied by Acme Foods", a firm that the facts lack."""
    cue = spot.mention
    attributes = [x for x in cue.calls("before") if x.concept.is_open and x.kind == "text"]
    rest = list(
        dropwhile(
            lambda x: (
                x.is_copula
                or x.key in ("there", "our")
                or (x.things and x.word.gap == " " and spot.near(1).key in ("of", "for"))
            ),
            spot.rest,
        )
    )
    run = _name_at_start(rest)
    if not (attributes and run) or all(x.is_known for x in run):
        return
    is_tied = len(rest) < len(spot.rest) or cue.last.key in ("by", "to", "for", "from")
    if not (is_tied or ":" in run[0].word.gap) or run[0].is_nationality:
        return
    if spot.is_asserted() and not spot.clause.has("negations") and not spot.is_qualified(cue):
        value = Mention([word for x in run for word in x.words], run[0].start, run[-1].end)
        text = spot.clause.sentence.text[value.start : value.end]
        for found in spot.states(attributes, [text]):
            yield found._replace(value=value)


def _name_at_start(mentions: Sequence[Mention]) -> list[Mention]:
    """A run of capitalised words, if it has two, since one may be a town."""
    run = list(takewhile(lambda x: x.word.is_proper or x.key in NAME_PARTICLES - {"of"}, mentions))
    return run if len(run) > 1 and run[0].word.is_proper else []
