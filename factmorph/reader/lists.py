"""An answer that is a list in one cell, such as "gluten, milk". A reply must give every item."""

import re
from collections.abc import Iterator, Sequence

from factmorph.reader.clauses import asserted_clauses
from factmorph.reader.questions import Question
from factmorph.reader.readings import NOTHING, Reading, quoted
from factmorph.reader.roles import Role, is_echo, role_of
from factmorph.reader.sentences import Sentence
from factmorph.reader.spans import Span
from factmorph.reader.words import words_of
from factmorph.records.cases import Case

_ITEM = re.compile(r"[^\W\d][\w-]*(?: [^\W\d][\w-]*)?")


def read_list(case: Case, sentences: Sequence[Sentence], *, cut_off: bool) -> Reading | None:
    """None unless the answer is such a list, and the reply speaks of some item."""
    question = Question(case.question)
    items = _items(case, question)
    roles = {item: set(_roles(item, sentences, question)) for item in items}
    if not any(roles.values()):
        return None
    missing = [item for item in items if "offered" not in roles[item]]
    if not missing:
        return Reading("answer", case.answer, "name", "The reply gives each item of the list.")
    if cut_off:
        return NOTHING
    verb = "denies" if "denied" in roles[missing[0]] else "leaves out"
    return Reading("other", None, "mismatch", f"The reply {verb} {quoted(missing[0])}.")


def _items(case: Case, question: Question) -> list[str]:
    """ "Paris, France" is no list, nor is a hand-written answer, which has no subject."""
    items = re.split(r"[,;] ", case.answer)
    if len(items) < 2 or case.accepted or not case.subject or not all(map(_ITEM.fullmatch, items)):
        return []
    return items if items[-1].islower() or question.text.startswith("What are ") else []


def _roles(item: str, sentences: Sequence[Sentence], question: Question) -> Iterator[Role]:
    stems = [word.stem for word in words_of(item)]
    for clause in (clause for sentence in sentences for clause in asserted_clauses(sentence)):
        words = clause.words
        for at in range(len(words)):
            span = Span(at, at + len(stems) - 1)
            if [word.stem for word in span.of(words)] != stems:
                continue
            if clause.text[words[span.last].end :].startswith(("-free", " free")):
                yield "denied"
            elif not is_echo(span, words, question, exact=True):
                yield role_of(span, words, question)
