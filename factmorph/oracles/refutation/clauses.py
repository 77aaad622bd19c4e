"""A sentence's clauses, and what keeps each from asserting anything of the present."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile
from typing import Literal

from factmorph.oracles.refutation.index import Thing
from factmorph.oracles.refutation.layout import Stretch
from factmorph.oracles.refutation.mentions import NOTHING, Mention
from factmorph.reader.vocabulary import NATIONALITIES

Doubt = Literal[
    "all",  # It is asked, quoted, reported or called false.
    "condition",
    "time",
    "amount",  # Its amounts depend on a condition or a place.
    "price",
    "foreign",  # Its subject is nothing that the facts have.
    "vague",  # Its subject is a common noun, which may stand for one of the things.
    "beside",  # The things that it names may not be its subject.
    "unnamed all",  # Its "it" may be something that the facts lack.
    "unnamed price",
]

_BREAK = re.compile(r"[,;:()—…!?|=→•·]| -+ |--|\.\.")
_LABEL_END = re.compile("[:=—-]")
_QUOTED = re.compile(r'"[^"]*"')
_WHEN = ("last", "next", "on", "in", "from", "during", "by", "starting", "for")


@dataclass(eq=False)
class Clause:
    sentence: Stretch
    mentions: list[Mention]
    earlier: "Clause | None"
    later: "Clause | None" = None
    """The ones around it in its sentence."""
    about: list[Thing] = field(default_factory=list)
    """What "it" may be, or a subject that is left out. The likeliest is first."""
    alluded: list[Thing] = field(default_factory=list)
    """What its common nouns may name."""
    doubts: set[Doubt] = field(default_factory=set)

    @property
    def opener(self) -> Mention:
        return self.mentions[0]

    @property
    def has_value(self) -> bool:
        return any(each.is_value for each in self.mentions)

    @property
    def is_condition(self) -> bool:
        return any(x.is_in("conditions") for x in self.mentions[: 1 + self.opener.is_in("joints")])

    @property
    def subject(self) -> list[Mention]:
        """What stands before its first verb or value."""

        def may_be_part(mention: Mention) -> bool:
            return not (mention.is_value or mention.cue or mention.is_in("verbs", "speakers"))

        subject = list(takewhile(may_be_part, self.mentions))
        ends = (at + 1 for at, each in enumerate(subject) if each.is_copula)  # "It's".
        return subject[: next(ends, None)]

    def has(self, *lists: str) -> bool:
        return any(each.is_in(*lists) for each in self.mentions)

    def triples(self) -> Iterator[tuple[Mention, Mention, Mention]]:
        """Each mention between its neighbours."""
        padded = [NOTHING, *self.mentions, NOTHING]
        return zip(padded, padded[1:], padded[2:], strict=False)


def clauses_in(sentence: Stretch, mentions: Sequence[Mention]) -> list[Clause]:
    parts: list[list[Mention]] = []
    for mention, following in pairwise([*mentions, NOTHING]):
        if not parts or _opens_a_clause(parts[-1], mention, following):
            parts.append([])
        parts[-1].append(mention)
    clauses: list[Clause] = []
    for part in parts:
        if clauses and _is_value_of(part, clauses[-1]):
            clauses[-1].mentions += part
        else:
            clauses.append(Clause(sentence, part, clauses[-1] if clauses else None))
    for clause, later in pairwise(clauses):
        clause.later = later
    _mark_doubts(clauses)
    _mark_unasserted(sentence.text, clauses)
    return clauses


def _opens_a_clause(open_: Sequence[Mention], mention: Mention, following: Mention) -> bool:
    before = open_[-1]
    if _BREAK.search(mention.word.gap):
        is_adjective = len(open_) > 1 and open_[-2].is_copula and before.word.article in ("a", "an")
        if is_adjective and mention.word.gap == ", " and mention.is_unknown_noun:
            return bool(
                mention.word.article or mention.word.is_proper
            )  # "It is a mild, ripe cheese".
        return not (mention.amount and before.amount and mention.word.gap == " - ")
    if len(open_) == 1 and before.is_in("joints", "conditions"):
        return False
    if before.key in ("know", "hear", "note") and mention.is_in("pointers", "speakers"):
        return True
    if mention.key == "that":
        opens = following.cue or following.name or following.is_in("verbs", "speakers", "pointers")
        return bool(opens or following.word.article)
    if mention.key == "than" and following.is_value and before.key in ("more", "less", "fewer"):
        return False
    if mention.key == "with" and (before.cue or before.is_in("verbs")):
        return False
    return mention.is_in("joints", "conditions", "relatives")


def _is_value_of(part: Sequence[Mention], label: Clause) -> bool:
    """As in "Shipping: $5", where the label says what the value is of."""
    if label.has_value or label.is_condition:
        return False
    if label.mentions[-1].cue and _LABEL_END.search(part[0].word.gap):
        return not any(each.cue and each.cue.says for each in part) or part[0].is_value
    lead = list(takewhile(lambda x: not x.is_value, part))
    is_bare = len(lead) < len(part) and all(x.is_in("neutral", "hedges") for x in lead)
    return is_bare and not any(x.cue or x.is_in("verbs", "speakers") for x in part)


def _mark_doubts(clauses: Sequence[Clause]) -> None:
    """A doubt holds up to a word such as "but" or "now", and may reach back by one clause."""
    held: set[Doubt] = set()
    for clause in clauses:
        is_new = clause.has("contrasts") or ";" in clause.opener.word.gap
        raised = set(_doubts_raised_by(clause))
        held = raised if is_new else held | raised
        clause.doubts |= held
        # "It is $15, for members". What is said before a full clause stands without it.
        is_full = clause.has_value or clause.opener.key in (
            "and",
            "so",
            "because",
            "since",
            "which",
        )
        is_full = is_full and not (clause.has("rejecting") and not clause.has_value)
        is_attached = clause.is_condition and clause.opener.key not in ("so", "and")
        if clause.earlier and not is_new and (is_attached or not is_full):
            clause.earlier.doubts |= raised


def _mark_unasserted(text: str, clauses: Sequence[Clause]) -> None:
    is_asked = text.rstrip("\"')").endswith("?") and not any(x.has("suggestions") for x in clauses)
    quoted = [found.span() for found in _QUOTED.finditer(text) if found[0].count(" ") > 1]
    for clause in clauses:
        last = clause.mentions[-1]
        is_quoted = any(a < clause.opener.start and last.end < b for a, b in quoted) or any(
            a < x.start < b for a, b in quoted for x in clause.mentions if x.is_value
        )
        if is_asked or is_quoted:
            clause.doubts.add("all")
        if clause.is_condition:
            clause.doubts.add("condition")


def _doubts_raised_by(clause: Clause) -> Iterator[Doubt]:
    is_negated = is_own = False
    for before, mention, after in clause.triples():
        is_negated = is_negated or mention.is_in("negations")
        is_own = is_own or mention.key in ("as", "like")
        is_denied = is_negated and mention.is_in("beliefs") and not before.is_value
        is_reported = mention.is_in("reported") and not (is_own or before.is_in("records"))
        if mention.is_in("rejecting", "supposing") or is_reported or is_denied:
            yield "all"
        is_dated = mention.date or (mention.is_year and before.last.key in _WHEN)
        if (
            mention.is_in("former")
            or is_dated
            or (mention.is_in("periods") and before.key in _WHEN)
        ):
            yield "time"
        if mention.is_in("offers") and _is_an_offer(before, mention, after):
            yield "price"
    yield from _doubts_of_terms(clause)


def _doubts_of_terms(clause: Clause) -> Iterator[Doubt]:
    """The doubts that it raises by setting a condition, which may come after the value."""
    if clause.is_condition:
        if clause.has_value:
            yield "amount"
        elif not clause.has("interest") and (clause.has("deals", "offers") or _is_tied(clause)):
            yield "price"
    elif clause.opener.is_in("deals") and clause.has_value and not clause.opener.word.article:
        yield "price"  # "Buy ten and it is $17".
    elif clause.opener.key == "with" and _is_tied(clause) and not clause.has_value:
        if any(x.is_unknown_noun and x.word.article for x in clause.mentions):
            yield "price"
    elif clause.opener.key in ("in", "at", "on", "outside") and not (
        clause.has_value or clause.earlier
    ):
        places = (x for x in clause.mentions[1:] if x.word.is_proper and not x.things)
        places = (x for x in places if x.word.key not in NATIONALITIES)
        if clause.has("other_things") or any(not x.is_known or x.is_place for x in places):
            yield "amount"


def _is_tied(condition: Clause) -> bool:
    """Whether it follows a price with no pause: "$15 if you are on the list"."""
    earlier = condition.earlier
    return bool(earlier and earlier.has_value) and condition.opener.word.gap == " "


def _is_an_offer(before: Mention, mention: Mention, after: Mention) -> bool:
    """Not "worth a look", "budget-friendly", "on a budget" or "for sale"."""
    if mention.word.stem in ("worth", "budget", "off"):
        return before.is_value or after.is_value or after.key in ("of", "is")
    return not (mention.key == "sale" and before.key == "for")
