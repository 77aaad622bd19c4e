"""Replies with no Yes or No that restate what was asked, its opposite, or the true amount."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from factmorph.reader.candidates.quantities import (
    amounts_in,
    fit_of_amount,
    is_of_its_kind,
    quantities_in,
)
from factmorph.reader.question import AFTER, BEFORE, Statement, sense
from factmorph.reader.reply import Sentence, asked_sentence, asserted_clauses
from factmorph.reader.vocabulary import (
    AUXILIARIES,
    NEGATIONS,
    NOT_DENYING,
    PREPOSITIONS,
    PRONOUNS,
    WORDS,
)
from factmorph.reader.words import Span, Word, as_nationality, names_in, occurrences, words_of
from factmorph.text.amounts import read_amount

_DENIALS = NEGATIONS - {"nor"} | WORDS["calling_false"]
_ORDER = {BEFORE: AFTER, AFTER: BEFORE}
_DIRECTED = WORDS["directed"]
_LONGEST_CLAUSE = 80

_PRICED = re.compile(r"cheaper|pricier|expensive|affordable")
_LESS = re.compile(r"\b(?:cheaper|more affordable|less(?! affordable)|lower|fewer|smaller)\b")
_MORE = re.compile(r"\b(?:pricier|more(?! affordable)|greater|higher|larger)\b")
_FRAME = {word.stem for word in words_of(", ".join(WORDS["comparison_frame"]))}
_NOT_PLAIN = NEGATIONS | WORDS["not_plain"]


class Restatement(NamedTuple):
    affirms: bool
    direct: bool
    """False where the reply has "they", or another name, in the place of those asked about."""


def restatements(statement: Statement, sentence: Sentence) -> Iterator[Restatement]:
    asked, said = _gist(statement.words), _gist(sentence.words)
    is_copy = (
        asked and said[: len(asked)] == asked and _ends_at(sentence.words, statement.words[-1])
    )
    if is_copy and _affirms_by_amounts(statement, sentence) is None:
        yield Restatement(True, direct=True)
    elif statement.negations < 2:
        for clause in asserted_clauses(sentence):
            words = clause.words[:_LONGEST_CLAUSE]
            if any(w.key in WORDS["unsure"] and w.stem not in asked for w in words):
                continue
            if (affirms := _affirms_by_amounts(statement, clause)) is not None:
                yield Restatement(affirms, direct=True)
            elif (
                found := _role(statement, words)
                or _compare(statement, words)
                or _differ(statement, words)
            ):
                yield found


def _role(statement: Statement, words: list[Word]) -> Restatement | None:
    """ "A is supplied by B" or "B supplies A", when asked "Is the supplier of A B?"."""
    asked = statement.words
    if len(asked) < 5 or asked[1].article != "the" or asked[2].key != "of":
        return None
    names, root = names_in(words), re.sub(r"i?[eo]r$", "", asked[1].key)
    if len(names) != 2:
        return None
    first, second = ([word.key for word in name.of(words)] for name in names)
    between = words[names[0].last + 1 : names[1].first]
    told = [word for word in between if word.is_content]
    if len(told) != 1 or not told[0].stem.startswith(root):
        return None
    is_owner_first = between[-1].key == "by" or words[names[0].last].text.endswith("'s")
    if [word.key for word in asked[3:]] != (first + second if is_owner_first else second + first):
        return None
    return Restatement(not _is_denial(between), direct=True)


def _differ(statement: Statement, words: list[Word]) -> Restatement | None:
    """As in "They belong to different families", when asked about the same family."""
    asked, said = _after("same", statement.words), _after("different", words)
    if asked.isdisjoint(said) or _is_denial(words):
        return None
    return Restatement(statement.is_negative, direct=True)


def _after(key: str, words: list[Word]) -> set[str]:
    at = next((at for at, word in enumerate(words) if word.key == key), len(words))
    return {word.stem for word in words[at + 1 : at + 4] if word.is_content}


def _compare(statement: Statement, words: list[Word]) -> Restatement | None:
    senses = list(map(sense, words))
    order = next((one for [one, *_] in map(list, statement.predicate) if one in _ORDER), None)
    reverses = order is not None and order not in senses and _ORDER[order] in senses
    if reverses:
        senses = [_ORDER.get(one, one) for one in senses]
    verbs = [min(map(senses.index, them & set(senses)), default=-1) for them in statement.predicate]
    if not words or -1 in verbs:
        return None
    places, direct = _places(statement, words)
    if len(places) < 2 and verbs and not order and _is_about_both(statement, words[: min(verbs)]):
        return Restatement(_is_denial(words[: max(verbs)]) == statement.is_negative, direct=False)
    ends = [at for place in places for at in place] + verbs
    if len(places) < len(statement.names) or len(set(ends)) < 2:
        return None
    asked = {word.key for word in statement.words}
    # In "A died before B invented it", the verb is another clause's.
    detours = WORDS["detours"] if order else WORDS["detours"] | {"before", "after"}
    if any(w.key in detours and w.key not in asked for w in words[min(ends) : max(ends)]):
        return None
    if order and len(places) == 2 and places[1] < places[0]:
        reverses = not reverses
    elif not (_in_order(places) if order else _same_roles(statement, words, places)):
        return None
    tail = takewhile(lambda word: word.joined and not word.is_content, words[max(ends) + 1 :])
    # Where order is what is asked, "not later than" does deny.
    said = [word for word in words[: max(ends)] if not (order and word.key == "later")]
    denies = _is_denial([*said, *tail])
    if not direct and (denies or order):
        return None
    return Restatement((direct and denies == reverses) != statement.is_negative, direct)


def _is_about_both(statement: Statement, opening: list[Word]) -> bool:
    """Whether "they" stands for the two that the question joins with "and"."""
    has_pair = len(statement.names) > 1 and any(word.key == "and" for word in statement.words)
    return has_pair and any(word.key == "they" for word in opening)


def _is_denial(words: list[Word]) -> bool:
    if len(words) > 1 and words[0].key == "no" and not words[1].joined:
        words = words[1:]  # "No, ..." is an answer of its own.
    # "Not only" denies nothing, but "not the only" does.
    following = ["" if word.article else word.key for word in words[1:]] + [""]
    denials = (
        word.key in _DENIALS and not word.is_proper and after not in NOT_DENYING
        for word, after in zip(words, following, strict=False)
    )
    return sum(denials) % 2 == 1


def _places(statement: Statement, words: list[Word]) -> tuple[list[Span], bool]:
    """Where the clause has each name of the question, and whether none is replaced by another."""
    places: list[Span | None] = []
    for name in statement.names:
        free = (span for span in _locate(statement, name, words) if span not in places)
        places.append(next(free, None))
    if places and places[0] is None:
        pronouns = (Span(at, at) for at, word in enumerate(words[:3]) if word.key in PRONOUNS)
        places[0] = next(pronouns, None)
    direct = None not in places
    if places.count(None) == 1 and len(places) + len(statement.predicate) > 1:
        gap = places.index(None)
        others = (o for o in names_in(words) if not any(p and p.overlaps(o) for p in places))
        name = statement.names[gap]
        places[gap] = next((o for o in others if _excludes(statement, name, words, o)), None)
    return [place for place in places if place], direct


def _locate(statement: Statement, name: Span, words: list[Word]) -> Iterator[Span]:
    """The name as it was asked, an alias, or its last word alone."""
    asked = [word.key for word in name.of(statement.words)]
    for spelling in (asked, *statement.aliases(asked)):
        yield from occurrences(spelling, words)
        yield from as_nationality(spelling, words)
    if not asked[-1].isdecimal():
        yield from (s for s in names_in(words) if [w.key for w in s.of(words)] == asked[-1:])


def _excludes(statement: Statement, name: Span, words: list[Word], other: Span) -> bool:
    """Whether having `other` in the place of `name` denies `name`."""
    asked, said = name.of(statement.words), other.of(words)
    if asked[-1].is_number and len(asked) == 1:
        is_alike = len(said) == 1 and said[0].is_number and len(said[0].key) == len(asked[0].key)
        return is_alike and not any(word.key in WORDS["lasting"] for word in statement.words)
    if not statement.predicate and name == statement.names[0]:
        return False  # That Tokyo is in Japan says nothing of Kyoto.
    if _marker(statement.words, name) in ("", "by"):
        shares_word = {word.key for word in said} & {word.key for word in asked}
        is_name = said[0].is_proper and said[0].article not in ("a", "an")
        return is_name and not shares_word and _marker(words, other) in ("", "by")
    # To be in Kansai does not deny being in Japan. Only the proof knows which places do.
    claim = statement.case.claim
    return bool(claim and not claim.holds and statement.aliases([word.key for word in said]))


def _same_roles(statement: Statement, words: list[Word], places: list[Span]) -> bool:
    """Tell "The capital of Peru is Lima" from "Peru is the capital of Lima"."""
    markers = [
        (_marker(statement.words, name), _marker(words, place))
        for name, place in zip(statement.names, places, strict=True)
    ]
    if all(asked == said for asked, said in markers):
        return _in_order(places) or any(asked for asked, _ in markers)
    if any((asked == "by") != (said == "by") for asked, said in markers):
        return not _in_order(places) or len(places) == 1
    has = any(word.key in ("have", "has", "had") for word in (*statement.words, *words))
    if has and len(markers) == 2 and set(markers[1]) == {"", "of"}:
        return False  # To have a tributary is not to be a tributary of.
    if not _in_order(places) or markers[0][0] != markers[0][1]:
        return False
    # With a verb in common, the preposition may differ. Without one, it is the verb.
    if statement.predicate:
        return all(asked == said or not {asked, said} & _DIRECTED for asked, said in markers)
    return all(
        asked == said or (asked in WORDS["inside"] and _is_inside(words, place))
        for (asked, said), place in zip(markers, places, strict=True)
    )


def _in_order(places: list[Span]) -> bool:
    return all(one.last < other.first for one, other in pairwise(places))


def _marker(words: Sequence[Word], name: Span) -> str:
    """The preposition that governs a name, if any."""
    for word in reversed(words[: name.first]):
        if word.key in PREPOSITIONS:
            is_year = word.key == "from" and words[name.first].is_number  # "dates from 1991"
            return "in" if is_year else word.key
        if word.key in AUXILIARIES:
            break
    return ""


def _is_inside(words: list[Word], place: Span) -> bool:
    """As in "in Japan" and "in the south of Japan"."""
    marker = _marker(words, place)
    within = any(word.key in WORDS["inside"] for word in words[: place.first])
    return marker in WORDS["inside"] or (marker == "of" and within)


def _ends_at(words: list[Word], last: Word) -> bool:
    """Whether the sentence stops at this word, or goes on only with a remark after a comma."""
    end = max((at for at, word in enumerate(words) if word.key == last.key), default=0)
    rest = words[end + 1 :]
    return not rest or ("," in rest[0].gap and rest[0].key in ("as", "which", "and", "because"))


def _gist(words: list[Word]) -> list[str]:
    return [word.stem for word in words if word.key not in AUXILIARIES]


def _affirms_by_amounts(statement: Statement, clause: Sentence) -> bool | None:
    """None unless the clause plainly says that the claim behind the question holds, or does not."""
    case = statement.case
    if not case.subject or not case.object or any(w.key in _NOT_PLAIN for w in clause.words):
        return None
    is_comparison = any(word.key == "than" for word in statement.words)
    holds = _compares(statement, clause) if is_comparison else _gives_value(statement, clause)
    return None if holds is None else holds != statement.is_negative


def _compares(statement: Statement, clause: Sentence) -> bool | None:
    """ "B is more expensive than A", when asked whether A is cheaper than B."""
    case = statement.case
    asked, said = asked_sentence(case.question), clause.text
    sides = [_lesser(text, case.subject, case.object) for text in (asked, said)]
    return sides[0] == sides[1] if all(sides) and _is_on_topic(statement, clause) else None


def _lesser(text: str, *names: str) -> str | None:
    left, than, right = text.partition(" than ")
    first, second = ([name for name in names if _has(part, name)] for part in (left, right))
    if not than or len(first) != 1 or len(second) != 1 or first == second:
        return None
    rest = left.replace(first[0], "")
    is_less, is_more = bool(_LESS.search(rest)), bool(_MORE.search(rest))
    return None if is_less == is_more else first[0] if is_less else second[0]


def _gives_value(statement: Statement, clause: Sentence) -> bool | None:
    """ "A costs $49", when asked whether the price of A is $59."""
    case, known = statement.case, read_amount(statement.case.object)
    if not (known and known.has_known_unit and _has(clause.text, case.subject)):
        return None
    if any(word.key in ("than", "under", "over", "from", "up") for word in clause.words):
        return None
    rest = Sentence(clause.text.replace(case.subject, "it"))
    amounts = amounts_in(rest.text, rest.words, list(quantities_in(rest.words)))
    said = [each for each in amounts if each.amount.units and is_of_its_kind(each.amount, known)]
    if len(said) != 1 or not _is_on_topic(statement, clause):
        return None
    return fit_of_amount(said[0], known) is not None


def _has(text: str, name: str) -> bool:
    """The Kestrel is not in "Kestrel Pro"."""
    return re.search(rf"(?<!\w){re.escape(name)}(?!\w| [A-Z\d])", text) is not None


def _is_on_topic(statement: Statement, clause: Sentence) -> bool:
    """That it has more seats says nothing of its storage."""
    case = statement.case
    named = {word.stem for word in words_of(f"{case.subject} {case.object}")}
    asked = _attributes(asked_sentence(case.question)) - named - _FRAME
    return asked <= _attributes(clause.text)


def _attributes(text: str) -> set[str]:
    return {word.stem for word in words_of(_PRICED.sub("price", text)) if word.is_content}
