"""A value in a clause, and the things that it may be said of."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from factmorph.oracles.refutation.clauses import Clause
from factmorph.oracles.refutation.index import Attribute, FactIndex, Thing
from factmorph.oracles.refutation.mentions import NOTHING, Mention, things_of
from factmorph.reader.vocabulary import PREPOSITIONS

REACH = 6
"""How many words may stand between a value and what ties it."""

_NOT_YET = re.compile(
    r"""(?:\bwill|'ll|'d|(?:going|about|set)\ to)\ (?:\w+\ )?(?:be|have|go|leave|hold)\b
        (?!\ (?:glad|happy|pleased|delighted|able|paying|looking))
    | \b(?:ris(?:e|es|ing)|(?:in|de)creas\w+|jump\w*|climb\w*|go(?:es|ing)?\ up|leav(?:es?|ing))\b
    | \b(?:(?:like|try|aim|want|need|tend)s?\ to|usually|normally|ideally)\ (?:keep|have|hold|be)\b
    | \b(?:bring|tak|push)\w*\ (?:\w+\ ){1,3}to\ \W?$""",
    re.VERBOSE | re.IGNORECASE,
)
_JUST_NOW = re.compile(
    r"(?:last|just) (?:time )?(?:I |we )?(?:looked|checked|count)", re.IGNORECASE
)


class Statement(NamedTuple):
    clause: Clause
    value: Mention
    attributes: Sequence[Attribute]
    """Those that it may be about. It is false only if it is false of each, and of each thing."""
    things: Sequence[Thing]
    texts: Sequence[str] = ()
    """The value, unless that is the mention's amount."""
    is_loose: bool = False
    """No word ties the value to the attribute beyond doubt."""
    noun: str = ""
    """What is counted in a pack."""
    bound: int = 0
    """1 for "over 100", and -1 for "under 100"."""

    @property
    def is_of_a_named_thing(self) -> bool:
        """Whether its own clause names the thing."""
        named = things_of(x for x in self.clause.mentions if x is not self.value)
        return not set(named).isdisjoint(self.things)


@dataclass
class Spot:
    """One mention of a clause, with the words around it."""

    clause: Clause
    at: int
    index: FactIndex

    @property
    def mention(self) -> Mention:
        return self.clause.mentions[self.at]

    def near(self, offset: int) -> Mention:
        place = self.at + offset
        return self.clause.mentions[place] if 0 <= place < len(self.clause.mentions) else NOTHING

    @property
    def before(self) -> list[Mention]:
        return self.clause.mentions[: self.at]

    @property
    def rest(self) -> list[Mention]:
        return self.clause.mentions[self.at + 1 :]

    @cached_property
    def lead(self) -> list[Mention]:
        """What stands before it, less "you might like" or "don't forget"."""
        framing = [at for at, each in enumerate(self.before) if each.is_in("suggestions")]
        return self.before[framing[-1] + 1 :] if framing else self.before

    def follows(self, *lists: str) -> bool:
        return any(each.is_in(*lists) for each in self.lead)

    def is_asserted(self, *, may_be_past: bool = False) -> bool:
        """Whether it is given as a plain fact of the present."""
        doubts, text = self.clause.doubts, self.clause.sentence.text
        is_polite = self.mention.name and self.near(-2).key == "would"  # "That would be Mina".
        if doubts & {"all", "condition"} or (self.follows("unreal") and not is_polite):
            return False
        if _NOT_YET.search(text[self.clause.opener.start : self.mention.start]):
            return False
        is_past = self.follows("past") and not _JUST_NOW.search(text)
        return may_be_past or not ("time" in doubts or is_past)

    def is_narrowed(self) -> bool:
        """Whether a phrase after it ties it to a place, time or group: "9 left in Leeds"."""
        rest, amount = self.rest, self.mention.amount
        is_count = amount is not None and not amount.units
        for at, each in enumerate(rest):
            if each.is_in("restricting") or (each.key == "of" and at == 0):
                phrase = rest[at + 1 : at + 4]
                is_of_a_firm = at and rest[at - 1].things and phrase and phrase[0].is_place
                if is_of_a_firm or (each.key == "from" and any(x.is_in("firms") for x in phrase)):
                    continue  # "From Acme in Leeds", "from a Leeds firm".
                lists = ("other_things", "sums", "periods", *("services",) * (not is_count))
                if any(x.is_in(*lists) for x in phrase):
                    return True
                unknown = (x.is_unknown_name if is_count else not x.is_known for x in phrase[:2])
                if any(unknown) or any(x.is_place for x in phrase[:2]):
                    return True
        return False

    def is_qualified(self, cue: Mention) -> bool:
        """Whether a cue is part of another attribute's name, as in "shipping weight"."""
        before = self.near(self.clause.mentions.index(cue) - self.at - 1)
        is_noun = not (cue.is_in("speakers") or cue.word.key in PREPOSITIONS)
        is_other = not before.is_known or before.is_in("services", "other_things")
        is_picked = before.is_place and self.near(-1).is_copula  # "Our Oslo supplier is Acme".
        return is_noun and (is_other or is_picked) and cue.follows_closely

    def states(
        self,
        attributes: Sequence[Attribute],
        texts: Sequence[str] = (),
        *,
        is_loose: bool = False,
        noun: str = "",
    ) -> Iterator[Statement]:
        things = [*dict.fromkeys(x for attribute in attributes for x in self._holders(attribute))]
        if things:
            yield Statement(self.clause, self.mention, attributes, things, texts, is_loose, noun)

    def _is_of_a_relative(self, attribute: Attribute) -> bool:
        """As in "her manager earns", where the value is not hers."""
        steps = [
            link
            for before, mention, after in self.clause.triples()
            for link in mention.calls("before")
            if mention.start < self.mention.start and link.table == attribute.table
            if before.key != "same" and (link.names_things or link.concept.is_open)
            if mention.last.key not in PREPOSITIONS and (after is self.mention or not after.name)
        ]
        return len(steps) > (attribute in steps)

    def _placed(self) -> list[Thing]:
        """The Acme of "Acme in Leeds" and "the Leeds firm Acme", whatever the clause is about."""
        if self.near(-1).key in ("in", "of"):
            return self.near(-2).things
        phrase = takewhile(lambda x: x.follows_closely and x.key not in PREPOSITIONS, self.rest[:3])
        return things_of(phrase)

    def _holders(self, attribute: Attribute) -> list[Thing]:
        """The things that the value may be of. A product's supplier has a country."""
        clause = self.clause

        def own(things: Sequence[Thing]) -> list[Thing]:
            return [thing for thing in things if thing.table == attribute.table]

        def reached(things: Sequence[Thing]) -> list[Thing]:
            return own([other for thing in things for other in self.index.linked(thing)])

        if attribute.concept.place and (firms := own(self._placed())):
            return firms
        # A lid has a weight and a price of its own, but no supplier, and is not "in stock".
        is_measured = attribute.is_price or attribute.dimensions or not attribute.concept.name
        if "foreign" in clause.doubts or ("vague" in clause.doubts and is_measured):
            return []
        if self._is_of_a_relative(attribute):
            return []
        before, after = things_of(reversed(self.before)), things_of(self.rest[:REACH])
        is_pointed = any(each.is_in("pointers") for each in self.before)
        about = [x for x in own(clause.about) if x not in self.mention.things]
        if named := own(before) + own(after):
            is_open = "beside" in clause.doubts or (is_pointed and not own(before))
            return named + about * is_open
        if "unnamed all" in clause.doubts or (
            attribute.is_price and "unnamed price" in clause.doubts
        ):
            return []
        if through := reached(before + after):
            return through
        is_aside = "(" in clause.opener.word.gap  # "Chai (Beverages), $18".
        if things_of(clause.subject) and attribute.kind != "text" and not (is_pointed or is_aside):
            return []  # "Beverages start at $4.50".
        # A firm that this sentence names is the one that is meant, whoever supplies the product.
        firms = own(things_of(clause.earlier.mentions[-1:])) if clause.earlier else []
        if firms and self.index.is_linked_to(attribute.table):
            return firms
        return reached(clause.about) + about
