"""What each value of a reply is said of: its row, product or period."""

import re
from collections.abc import Iterator, Sequence
from copy import copy
from itertools import islice, pairwise
from typing import NamedTuple

from factmorph.reader.candidates import Exchange
from factmorph.reader.candidates.filters import filtered
from factmorph.reader.candidates.search import find_candidates
from factmorph.reader.reply import Sentence
from factmorph.reader.reply.refusals import DECLINE
from factmorph.reader.vocabulary import DISCOURSE
from factmorph.reader.words import Word, words_of

_BREAK = re.compile(r"; |,? (?:and|but|while|whereas) |, (?=[a-z])| (?=to [$€£])")
_ITEM = re.compile(r",? and |, ")
_YEAR = re.compile(r"(?<![\d$.,])(?:19|20)\d\d(?!\d|[.,]\d)")
_BASELINE = re.compile(r"\b(?:from|since|than|over|with|to|vs|versus)\b[^\d$€£]{0,20}\d{4}", re.I)
_ITS_PERIOD = re.compile(r"[^\d,(]{0,12} (?:in|for) (?:FY ?|fiscal (?:year )?)?\d{4}")
_FORECAST = re.compile(r"(?<!as )\b(?:expect|forecast|project(?:ed|ion)|predict|target)", re.I)
_FREE = re.compile(r"\b(?:is|are) free\b")
_NO_SUBJECT = DISCOURSE | {"price", "cost", "costs", "fee", "total", "amount"}
_LONGEST_LABEL = 4
_MOST_PARTS = 200


class _Statement(NamedTuple):
    """One value, or a refusal, with the words that it has to itself."""

    text: str
    label: str
    """What stands before the value."""
    is_key: bool = False
    declines: bool = False
    tail: str = ""


def speaks_of_another(exchange: Exchange) -> str | None:
    """The words in which the reply gives the key's value, if it does so only for something else."""
    statements = list(islice(_statements(exchange), _MOST_PARTS))
    mine, others = ([x for x in statements if x.is_key is side] for side in (True, False))
    is_astray = mine and all(
        _is_of_another_period(x, exchange) or any(_yields(x, other, exchange) for other in others)
        for x in mine
    )
    return mine[0].text if is_astray else None


def is_given_in_contrast(exchange: Exchange) -> bool:
    """Whether the key's value is what best answers in "A costs $5, while B costs $9"."""
    if not any(", while " in sentence.text for sentence in exchange.sentences):
        return False
    statements = list(islice(_statements(exchange), _MOST_PARTS))
    most = max((len(_asked(x, exchange)) for x in statements), default=0)
    return any(x.is_key and len(_asked(x, exchange)) == most for x in statements)


def _is_of_another_period(mine: _Statement, exchange: Exchange) -> bool:
    asked = set(_YEAR.findall(exchange.question.whole))
    if not asked or not exchange.sample.measure or asked & set(_YEAR.findall(mine.label)):
        return False
    after = _ITS_PERIOD.match(mine.tail)
    said = _YEAR.findall(after[0] if after else _BASELINE.sub("", mine.label))
    return bool(said) and asked.isdisjoint(said)


def _yields(mine: _Statement, other: _Statement, exchange: Exchange) -> bool:
    """Whether the key's value has a subject of its own, and the other is nearer to the question."""
    question, label = exchange.question, words_of(mine.label)
    if _FORECAST.search(mine.label) and not _FORECAST.search(f"{question.text} {other.text}"):
        return not other.declines
    own = [w for w in label if w.is_content and w.stem not in question.stems]
    own = [word for word in own if word.key not in _NO_SUBJECT]
    if not 0 < len(own) <= _LONGEST_LABEL or any(word.key in ("it", "you") for word in label):
        return False
    ours, theirs = _asked(mine, exchange), _asked(other, exchange)
    if other.declines:
        return bool(theirs - ours) and len(theirs) >= len(ours)
    if ours == theirs:
        return _is_variant(label, exchange) and not _is_variant(words_of(other.label), exchange)
    words = words_of(other.label)
    if any(b.gap == "-" and a.stem not in theirs and b.stem in theirs for a, b in pairwise(words)):
        return False  # "Part-time" is no nearer to "full-time".
    is_named = theirs - ours <= {word.stem for word in words}
    return is_named and len(theirs) >= len(ours) and ours <= theirs | _nouns(mine)


def _nouns(statement: _Statement) -> set[str]:
    """The "number" of "fax number", which another value may share without saying so."""
    words = words_of(statement.label)
    return {b.stem for a, b in pairwise(words) if a.is_content and b.joined and not b.is_proper}


def _is_variant(words: Sequence[Word], exchange: Exchange) -> bool:
    """The "X200 Pro", where the X200 is asked about."""
    question = exchange.question
    return any(
        a.stem in question.subject and b.joined and b.is_proper and b.stem not in question.stems
        for a, b in pairwise(words)
    )


def _asked(statement: _Statement, exchange: Exchange) -> set[str]:
    """The words of the question in it, but for the key's unit."""
    question, unit = exchange.question, {word.stem for word in exchange.sample.words}
    said = {word.stem for word in words_of(statement.text)} - unit
    return said & (question.predicate | question.subject)


def _statements(exchange: Exchange) -> Iterator[_Statement]:
    heads: list[str] = []
    for sentence in exchange.sentences:
        text = sentence.text
        cells = [cell.strip() for cell in text.strip("|").split("|")]
        if len(cells) > 1 and len(cells) == len(heads):
            for head, cell in zip(heads[1:_MOST_PARTS], cells[1:], strict=False):
                yield from _in_prose([f"{heads[0]} {cells[0]}, {head}:", cell], exchange)
            continue
        heads = cells
        if "respectively" in text and (paired := _paired(text, exchange)):
            yield from paired
        else:
            yield from _in_prose(_BREAK.split(text)[:_MOST_PARTS], exchange)


def _paired(text: str, exchange: Exchange) -> list[_Statement]:
    """As in "A and B cost $5 and $9, respectively"."""
    values = list(_in_prose(_ITEM.split(text)[:_MOST_PARTS], exchange, joiner=", "))
    if len(values) < 2:
        return []
    before, after = _ITEM.split(values[0].label), _ITEM.split(text.partition("respectively")[0])
    labels = (before if len(before) >= len(values) else [*filter(None, after)])[-len(values) :]
    return [_Statement(label, label, x.is_key) for label, x in zip(labels, values, strict=False)]


def _in_prose(parts: Sequence[str], exchange: Exchange, joiner: str = " ") -> Iterator[_Statement]:
    """A part with no value in it goes with the next."""
    lead, within = "", copy(exchange)
    for part in parts:
        within.sentences = [Sentence(part)]
        values = filtered("values", find_candidates(within), exchange)
        found = next((c for c in values if c.answer == exchange.case.answer), None)
        if value := found or next(iter(values), None):
            before, _, tail = part.partition(value.text)
            yield _Statement(lead + part, lead + before, found is not None, tail=tail)
        elif DECLINE.search(part):
            yield _Statement(lead + part, lead + part, declines=True)
        elif exchange.sample.measure and exchange.sample.measure.is_price and _FREE.search(part):
            yield _Statement(lead + part, lead + part)
        else:
            lead += part + joiner
            continue
        lead = ""
