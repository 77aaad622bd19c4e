"""Finding the statements in a text that the user's own facts refute. Rules decide, with no model.

A statement is refuted only if it is false of every thing and attribute that it may be about.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, pairwise

from factmorph.oracles.refutation.clauses import Clause
from factmorph.oracles.refutation.flags import statements_of_flag
from factmorph.oracles.refutation.index import Attribute, FactIndex, Thing
from factmorph.oracles.refutation.layout import plain
from factmorph.oracles.refutation.mentions import (
    Mention,
    alluded_to,
    mentions_in,
    relatives_in,
    things_of,
)
from factmorph.oracles.refutation.names import statements_of_name, statements_of_unknown_name
from factmorph.oracles.refutation.quantities import statements_of_quantity
from factmorph.oracles.refutation.statements import Spot, Statement
from factmorph.oracles.refutation.subjects import sentences_of
from factmorph.oracles.refutation.truth import confirmed_by, refuting_cell
from factmorph.records.refutations import Cell, FactSheet, Refutation

__all__ = ["refute"]

_AGREES = re.compile(r"\W*(?:yes|yep|correct|that's (?:right|correct))\b", re.IGNORECASE)
_LONGEST_QUESTION = 2000

_Cells = set[tuple[Thing, Attribute]]

_index_of = lru_cache(maxsize=4)(FactIndex)


def refute(text: str, sheet: FactSheet, question: str = "") -> tuple[Refutation, ...]:
    """The statements of `text` that give a thing another value than `sheet` does, in order.

    `question` says what "it" is at first. A value that is only repeated from it is not refuted.
    """
    index = _index_of(sheet)
    asked = mentions_in(plain(question[-_LONGEST_QUESTION:]).text, index)
    echoes = set() if _AGREES.match(text) else {_said(x) for x in asked if x.is_value or x.name}
    sentences = list(sentences_of(text, index, _topic_of(asked, index)))
    said = [[x for clause in each for x in _statements_in(clause, index)] for each in sentences]
    mentions = [[x for clause in each for x in clause.mentions] for each in sentences]
    confirmed = _confirmed(chain(*said), index)
    alluded = [*alluded_to(asked, index), *(x for each in chain(*sentences) for x in each.alluded)]
    guessed = _only_guessed(alluded, things_of(chain(asked, *mentions)), confirmed, index)
    if said and _asks_for_another_amount(asked):
        said[0] = [x for x in said[0] if not x.value.amount or x.is_of_a_named_thing]

    found: dict[tuple[int, Cell], Refutation] = {}
    for statements, (earlier, own) in zip(said, pairwise([[], *mentions]), strict=True):
        recent = (x for x in earlier if x.is_price or (x.amount and not x.amount.units))
        numbers = [x.amount for x in (*asked, *recent, *own) if x.amount]
        borne_out = _borne_out(_confirmed(statements, index))
        false = [
            (each, cell)
            for each in statements
            if _said(each.value) not in echoes and not _is_taken_back(each.clause)
            if not guessed.issuperset(each.things) and not _is_a_second_value(each, confirmed)
            if "vague" not in each.clause.doubts or each.is_of_a_named_thing or borne_out
            if (cell := refuting_cell(each, index, numbers))
        ]
        if not _fit_another_thing([each for each, _ in false], index):
            for new in (_refutation(text, each, cell) for each, cell in false):
                found.setdefault((new.start, new.cell), new)
    return tuple(found.values())


def _confirmed(statements: Iterable[Statement], index: FactIndex) -> _Cells:
    return {cell for each in statements for cell in confirmed_by(each, index)}


def _fit_another_thing(statements: list[Statement], index: FactIndex) -> bool:
    """If "it" has both the price and the stock of one other thing, that is what it stands for."""
    amounts = [x for x in statements if x.value.amount and not x.is_of_a_named_thing]
    if len({x.attributes[0] for x in amounts}) < 2:
        return False
    table = amounts[0].attributes[0].table
    things = [Thing(table, row) for row in range(len(index.tables[table].names))]
    for each in amounts:
        things = [x for x, _ in confirmed_by(each._replace(things=things), index)]
    return bool(things)


def _only_guessed(
    guessed: list[Thing], named: list[Thing], confirmed: _Cells, index: FactIndex
) -> set[Thing]:
    """The things that only a common noun names, and that nothing true bears out."""
    sure = [*named, *_borne_out(confirmed)]
    return (
        set(guessed).union(*map(index.linked, guessed)).difference(sure, *map(index.linked, sure))
    )


def _borne_out(confirmed: _Cells) -> set[Thing]:
    """Many things share a category or a pack's size, and few a price or a maker."""
    return {thing for thing, of in confirmed if of.kind == "amount" or of.concept.makes}


def _is_a_second_value(statement: Statement, confirmed: _Cells) -> bool:
    """A writer who gives the true price means something else by "or $15" or "that one is $38"."""
    is_count = statement.value.amount and not statement.value.amount.units
    attributes = [x for x in statement.attributes if not (is_count and x.kind == "pack")]
    is_given = all(any((x, each) in confirmed for each in attributes) for x in statement.things)
    return is_given and statement.is_loose and not statement.is_of_a_named_thing


def _asks_for_another_amount(asked: list[Mention]) -> bool:
    """As for the price of shipping, last year's price or a difference."""
    lists = ("services", "other_things", "offers", "sums", "former", "periods")
    return any(
        (x.is_in(*lists) and not x.is_verb) or x.key in ("per", "than", "before") for x in asked
    )


def _topic_of(asked: list[Mention], index: FactIndex) -> list[Thing]:
    """A question about the manager of Bob is about her too, and about her manager if it says so."""
    things = things_of(asked)
    for mention in asked:
        things += relatives_in([mention], things, index)
    return things + alluded_to(asked, index)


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
