"""Replies that settle a question about amounts in their own words, with no Yes or No."""

import re

from factmorph.reader.amounts import amounts_in, fit_of_amount, is_of_its_kind
from factmorph.reader.quantities import quantities_in
from factmorph.reader.sentences import Sentence, asked_sentence
from factmorph.reader.statements import Statement
from factmorph.reader.vocabulary import NEGATIONS, vocabulary
from factmorph.reader.words import words_of
from factmorph.text.amounts import read_amount

_PRICED = re.compile(r"cheaper|pricier|expensive|affordable")
_LESS = re.compile(r"\b(?:cheaper|more affordable|less(?! affordable)|lower|fewer|smaller)\b")
_MORE = re.compile(r"\b(?:pricier|more(?! affordable)|greater|higher|larger)\b")
_FRAME = {word.stem for word in words_of("less greater more cheaper expensive number")}
_NOT_PLAIN = NEGATIONS | vocabulary("if or may might could was were")


def affirms_by_amounts(statement: Statement, clause: Sentence) -> bool | None:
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
