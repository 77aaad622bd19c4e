"""Finding the statements in a text that the user's own facts refute. Rules decide, with no model.

A statement is refuted only if it is false of every thing and attribute that it may be about.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from factmorph.oracles.refutation.clauses import Clause
from factmorph.oracles.refutation.flags import statements_of_flag
from factmorph.oracles.refutation.index import FactIndex, Thing
from factmorph.oracles.refutation.layout import plain
from factmorph.oracles.refutation.mentions import Mention, mentions_in, things_of
from factmorph.oracles.refutation.names import statements_of_name, statements_of_unknown_name
from factmorph.oracles.refutation.quantities import statements_of_quantity
from factmorph.oracles.refutation.statements import Spot, Statement
from factmorph.oracles.refutation.subjects import sentences_of
from factmorph.oracles.refutation.truth import refuting_cell
from factmorph.records.refutations import Cell, FactSheet, Refutation

__all__ = ["refute"]

_AGREES = re.compile(r"\W*(?:yes|yep|correct|that's (?:right|correct))\b", re.IGNORECASE)
_LONGEST_QUESTION = 2000

_index_of = lru_cache(maxsize=4)(FactIndex)


def refute(text: str, sheet: FactSheet, question: str = "") -> tuple[Refutation, ...]:
    """The statements of `text` that give a thing another value than `sheet` does, in order.

    `question` says what "it" is at first. A value that is only repeated from it is not refuted.
    """
    index = _index_of(sheet)
    asked = mentions_in(plain(question[-_LONGEST_QUESTION:]).text, index)
    echoes = set() if _AGREES.match(text) else {_said(x) for x in asked if x.is_value or x.name}
    found: dict[tuple[int, Cell], Refutation] = {}
    recent: list[Mention] = []
    for clauses in sentences_of(text, index, _topic_of(asked, index)):
        mentions = [each for clause in clauses for each in clause.mentions]
        numbers = [x.amount for x in (*asked, *recent, *mentions) if x.amount]
        for statement in (x for clause in clauses for x in _statements_in(clause, index)):
            if _said(statement.value) in echoes or _is_taken_back(statement.clause):
                continue
            if cell := refuting_cell(statement, index, numbers):
                new = _refutation(text, statement, cell)
                found.setdefault((new.start, cell), new)
        recent = [x for x in mentions if x.amount and not x.amount.units]
    return tuple(found.values())


def _topic_of(asked: list[Mention], index: FactIndex) -> list[Thing]:
    """A question about the manager of Bob is about her too."""
    things = things_of(asked)
    links = [x for each in asked for x in each.calls("before") if x.links_to is None]
    for link in (x for x in links if x.names_things):
        things += [other for thing in things for other in index.led_to(thing, link)]
    return things


def _statements_in(clause: Clause, index: FactIndex) -> Iterator[Statement]:
    for at, mention in enumerate(clause.mentions):
        spot = Spot(clause, at, index)
        if mention.is_value:
            yield from statements_of_quantity(spot)
        elif mention.name:
            yield from statements_of_name(spot)
        elif mention.cue:
            yield from statements_of_flag(spot)
            yield from statements_of_unknown_name(spot)


def _said(mention: Mention) -> object:
    amount = mention.amount
    return amount.number if amount else mention.date or tuple(x.key for x in mention.words)


def _is_taken_back(clause: Clause) -> bool:
    """As in "it costs $20, sorry, $18"."""
    later = clause.later
    if not later or not later.opener.is_in("corrections"):
        return False
    return later.has_value or bool(later.later and later.later.has_value)


def _refutation(text: str, statement: Statement, cell: Cell) -> Refutation:
    """The span is the clause, or in a table the value alone."""
    clause, value = statement.clause, statement.value
    places, mentions = clause.sentence.places, clause.mentions
    first = mentions[1] if clause.opener.is_in("joints") else clause.opener
    article = f"{first.word.article} " * bool(first.word.article)
    at = first.start - len(article) * clause.sentence.text[: first.start].lower().endswith(article)
    start, end = places[at], places[mentions[-1].end - 1] + 1
    if "|" in text[start:end] or end <= start:
        start, end = places[value.start], places[value.end - 1] + 1
    if text.count("**", start, end) % 2:  # Bold that opens or closes inside it stays whole.
        closes = text.startswith("**", end)
        start, end = start - 2 * (not closes and text.endswith("**", 0, start)), end + 2 * closes
    said = clause.sentence.text[value.start : value.end]
    return Refutation(start=start, end=end, text=text[start:end], said=said, cell=cell)
