"""Where a statement says otherwise than the contexts: in a figure, a name, a field or a "not"."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from factmorph.detectors.claims.comparison import Comparison
from factmorph.detectors.claims.contexts import Switch
from factmorph.detectors.claims.figures import Figure
from factmorph.detectors.claims.hours import wrong_hours
from factmorph.detectors.claims.terms import OPPOSITES, Word, stem

REASONS = {
    "changed_figure": "the contexts give another figure",
    "swapped_figure": "the contexts give this figure for something else",
    "unseen_figure": "the contexts lack this figure",
    "unseen_count": "the contexts lack this count",
    "swapped_name": "the contexts name another",
    "wrong_hours": "the contexts give other hours",
    "wrong_field": "a field of the contexts says otherwise",
    "unknown_field": "the contexts leave this field empty",
    "reversed": "the contexts say the opposite",
}
_CLEARLY_CLOSER = 1.3
_MOST_OF_IT = 0.7
_MOST_FIGURES = 50
"""Of one statement. Further ones are only looked up."""
_LONGEST_SENTENCE = 40
"""In words of weight. A longer one, as in a transcript, has any few words by chance."""
_PRICES = frozenset(map(stem, ("price", "cost", "fee")))
_IT = ("it", "they")
_CALCULATING = re.compile(
    r"[=+×%]|\b(?:total|altogether|together|combined|sum|difference|more|less|fewer|cheaper|save"
    r"|times|would|comes? to|both|each|left|remaining|after|increased?|decreased?)\b|['’]d\b",
    re.IGNORECASE,
)
_UNSAID = re.compile(
    r"\b(?:unknown|unclear|unspecified|information|specif\w+|mention\w*|listed|provided|whether)\b"
)
_DENIED_AFTERWARDS = re.compile(
    r"(?:(?!\b(?:but|with|which|while)\b)[\w ,-]){0,60}?"
    r"\b(?:(?:is|are)(?: not|n['’]t)(?: \w+ly)? "
    r"(?:available|offered|accepted|allowed|included|provided|supported)|unavailable)"
    r"|\W{0,3}: (?:no|false|none|not)\b",
    re.IGNORECASE,
)
_CONDITION = re.compile(r"\b(?:if|unless|except|without|whether|until|only|provided)\b", re.I)


class Clash(NamedTuple):
    """A part of a statement, and the sentence of the contexts that says otherwise."""

    kind: str
    start: int
    end: int
    sentence: int | None


def clashes_of(compared: Comparison) -> list[Clash]:
    if compared.is_copied:
        return []
    said, figures = compared.statement.said, compared.terms.figures
    hours = wrong_hours(said, figures, compared.contexts.week)
    return [
        *_wrong_figures(compared),
        *_swapped_names(compared),
        *(Clash("wrong_hours", *each) for each in hours),
        *_wrong_switches(compared),
        *_reversals(compared),
    ]


def _wrong_figures(compared: Comparison) -> Iterator[Clash]:
    used = set().union(*compared.borne_by.values())
    for number, (figure, holders) in enumerate(compared.holders.items()):
        if _is_denied(compared, figure):
            continue
        closely = number < _MOST_FIGURES
        if closely and not holders and _is_worked_out(compared, figure):
            continue
        place = figure.start, figure.end
        if closely and (rival := _rival(compared, figure, used)) is not None:
            yield Clash("swapped_figure" if holders else "changed_figure", *place, rival)
        elif not holders and not any(map(figure.follows_from, compared.asked.figures)):
            yield Clash("unseen_count" if figure.spelt else "unseen_figure", *place, None)


def _is_denied(compared: Comparison, figure: Figure) -> bool:
    """As in "$18, not $21", or a "no" to a figure of the question's."""
    said = compared.statement.said
    if said.endswith(("not ", "rather than ", "instead of "), 0, figure.start):
        return True
    if not any(map(figure.follows_from, compared.asked.figures)):
        return False
    before = [word for word in compared.terms.words if word.end <= figure.start]
    return bool(before) and before[-1].denied


def _rival(compared: Comparison, figure: Figure, used: set[tuple[int, Figure]]) -> int | None:
    """A sentence with another such figure, that fits the words around better than a holder."""
    contexts, holders = compared.contexts, compared.holders[figure]
    around = _around(compared, (figure.start, figure.end))
    found = contexts.overlaps(around)
    to_beat = _CLEARLY_CLOSER * max((found.get(at, 0) for at in holders), default=0)
    for at in sorted((x for x in found if found[x] > to_beat), key=lambda x: (-found[x], x)):
        others = (other for other in contexts.figures[at] if (at, other) not in used)
        if any(_is_like(figure, other, contexts.keys[at]) for other in others):
            return at if not holders or _share(compared, at, around) >= _MOST_OF_IT else None
    return None


def _is_like(figure: Figure, other: Figure, beside: frozenset[str]) -> bool:
    """A bare number gets its kind from the words beside it, as in "unit price: 18"."""
    if figure.is_like(other):
        return True
    if figure.is_bare:
        return other.is_price and not _PRICES.isdisjoint(beside)
    kinds = _PRICES if figure.is_price else {stem(figure.noun)}
    return other.is_bare and not beside.isdisjoint(kinds)


def _is_worked_out(compared: Comparison, figure: Figure) -> bool:
    converted = (x for x in compared.terms.figures if x.units and x.units != figure.units)
    if figure.units and any(compared.holders[x] and figure.follows_from(x) for x in converted):
        return True
    if not _CALCULATING.search(compared.statement.said):
        return False
    said = (compared.terms, compared.asked, compared.before)
    named = (compared.contexts.having(x) for x in _names(compared, compared.terms.content))
    sentences = dict.fromkeys([*compared.support, *(at for x in named for at in sorted(x))])
    close = [x for at in sentences for x in compared.contexts.figures[at]]
    cited = [x for x in close if x.units and x.units == figure.units]
    own = [x for terms in said for x in terms.figures if x.value != figure.value]
    return figure.is_worked_out_from(own) or figure.is_difference(own, cited)


def _swapped_names(compared: Comparison) -> Iterator[Clash]:
    """A name never stands with the subject, and another does where all the other words are."""
    contexts, words = compared.contexts, compared.terms.content
    known = compared.terms.keys | compared.asked.keys
    names = _names(compared, words)
    subjects = [*names[:1], *_names(compared, compared.asked.content)]
    for name in (name for name in names if not name[0].denied):
        subject = next((x for x in subjects if x[0].key != name[0].key), None)
        holders = contexts.having(name)
        if not subject or not holders or not holders.isdisjoint(contexts.having(subject)):
            continue
        others = [x for x in words if x.clause == name[0].clause and x not in name]
        rest = others if words != name else compared.asked.content
        if any(word.denied for word in others):
            continue
        if any(word.weight == 1 and not word.capital for word in rest):
            for at in sorted(contexts.having(subject)):
                theirs = contexts.terms[at].content
                named = any(x.is_name and x.key not in known for x in theirs)
                if (
                    named
                    and len(theirs) <= _LONGEST_SENTENCE
                    and all(compared.has(at, word) for word in rest if word.weight == 1)
                ):
                    yield Clash("swapped_name", name[0].start, name[-1].end, at)
                    break


def _names(compared: Comparison, words: Sequence[Word]) -> list[list[Word]]:
    names: list[list[Word]] = []
    for word in words:
        if word.is_name or (word.capital and word.key in compared.contexts.names):
            if names and word.start - names[-1][-1].end <= 1:
                names[-1].append(word)
            else:
                names.append([word])
    return names


def _around(compared: Comparison, place: tuple[int, int]) -> list[Word]:
    """Its clause's other words, and whom they are about, which the question may have to say."""
    start, end = place
    others = [x for x in compared.terms.content if not start <= x.start < end]
    nearest = min(
        compared.terms.words, key=lambda x: max(start - x.end, x.start - end), default=None
    )
    words = [x for x in others if nearest and x.clause == nearest.clause]
    asked = compared.asked.content
    # "It" may stand for the question's subject, whatever else the statement names.
    is_it = nearest and any(
        x.clause == nearest.clause and x.key in _IT for x in compared.terms.words
    )
    subjects = _names(compared, asked) if is_it else []
    subjects += _names(compared, words) + _names(compared, others) + _names(compared, asked)
    return [*(words if others else asked), *(subjects[0] if subjects else ())]


def _share(compared: Comparison, sentence: int, words: Sequence[Word]) -> float:
    held = sum(word.weight for word in words if compared.has(sentence, word))
    return held / sum(word.weight for word in words)


def _wrong_switches(compared: Comparison) -> Iterator[Clash]:
    said = compared.statement.said
    named: dict[tuple[Word, Word], list[Switch]] = {}
    for keys, switches in compared.contexts.switches.items():
        if place := _naming(compared.terms.words, keys):
            named.setdefault(place, []).extend(switches)
    for (first, last), switches in named.items():
        # Of several records with this field, those count that it is most about.
        found = compared.contexts.overlaps(_around(compared, (first.start, last.end)))
        best = max(found.get(each.sentence, 0) for each in switches)
        meant = [each for each in switches if found.get(each.sentence, 0) == best]
        state = not (last.denied or _DENIED_AFTERWARDS.match(said, last.end))
        if any(each.state == state for each in meant):
            continue
        if meant[0].state is not None:
            yield Clash("wrong_field", first.start, last.end, meant[0].sentence)
        elif not _UNSAID.search(said):
            yield Clash("unknown_field", first.start, last.end, meant[0].sentence)


def _naming(words: Sequence[Word], keys: Sequence[str]) -> tuple[Word, Word] | None:
    whole = "".join(keys)
    for before, word in pairwise([*words[:1], *words]):
        if whole in (word.key, word.joined):
            return word if word.key == whole else before, word
    found = [next((x for x in words if x.key == key), None) for key in keys]
    named = sorted((x for x in found if x), key=lambda word: word.start)
    return (named[0], named[-1]) if len(named) == len(found) else None


def _reversals(compared: Comparison) -> Iterator[Clash]:
    """Clauses whose words all stand in sentences that say the opposite."""
    contexts, said = compared.contexts, compared.statement.said
    for _, group in groupby(compared.terms.words, lambda word: word.clause):
        clause = list(group)
        words = [word for word in clause if word.weight == 1]
        start, end = clause[0].start, clause[-1].end
        if not words or _CONDITION.search(said, start, end):
            continue
        same = sorted(contexts.having(words))
        if not contexts.switching.isdisjoint(same):
            continue
        if same and all(_reverses(compared, clause, at) for at in same):
            yield Clash("reversed", start, end, same[0])
        elif not same and len(words) > 2 and not any(word.denied for word in clause):
            yield from _opposites(compared, words)


def _opposites(compared: Comparison, words: Sequence[Word]) -> Iterator[Clash]:
    contexts = compared.contexts
    for word in words:
        if opposites := OPPOSITES.get(word.key, frozenset()) - compared.terms.keys:
            for at in sorted(contexts.having([x for x in words if x != word])):
                if any(x.key in opposites and not x.denied for x in contexts.terms[at].words):
                    yield Clash("reversed", word.start, word.end, at)
                    break


def _reverses(compared: Comparison, clause: Sequence[Word], sentence: int) -> bool:
    theirs = compared.contexts.terms[sentence]
    if _CONDITION.search(compared.contexts.sentences[sentence].text):
        return False
    own = [word for word in clause if word.weight]
    if any(word.denied for word in own):
        agrees = any(word.denied for word in theirs.words)
        return not agrees and any(x.negated and x.key in theirs.keys for x in own)
    keys = {word.key for word in own}
    for word in theirs.content:
        beside = {x.key for x in theirs.content if x.clause == word.clause}
        # Where it says much more, its "not" may be about that.
        if word.negated and word.key in keys and keys <= beside and len(beside) < 2 * len(keys):
            return True
    return False
