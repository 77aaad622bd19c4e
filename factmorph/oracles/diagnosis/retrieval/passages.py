"""A context cut into headings, table rows, labelled fields and the clauses of sentences."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from factmorph.reader.reply.markup import typed
from factmorph.reader.words import Word, words_of
from factmorph.records.replies import Context
from factmorph.text.sentences import split_sentences

ClauseKind = Literal["heading", "row", "field", "prose"]

_HEADING = re.compile(r"(#{1,6}) +(.*)")
_BULLET = re.compile(r"^(?:[-*+•>]|\d{1,2}[.)]) +")
_CELL = re.compile(r"\||\t")
_LABEL = re.compile(r"""\W{0,4}(\w[\w ()/-]{0,40}?)["']? ?[:=](?: |["'])""")
_CLAUSE_END = re.compile(r"[,;] | (?:and|but|while|whereas|[–—]) ")
_TAG = re.compile(r"</?[a-zA-Z][^<>]{0,200}>")
_BLOCK_TAG = re.compile(r"</?(?:p|div|li|tr|br|h\d)\b[^<>]{0,200}>", re.IGNORECASE)
_WORDS_IN_A_HEADING = 6
_LONGEST_SENTENCE = 2000
UNMARKED = 7
"""The level of a heading that has no # before it."""


class Clause(NamedTuple):
    text: str
    words: tuple[Word, ...]
    kind: ClauseKind
    label: tuple[Word, ...] = ()
    """Of a field: the words before its colon."""
    level: int = 0
    """Of a heading. The title has 0."""
    opens_sentence: bool = True


class PassageSentence(NamedTuple):
    whole: Clause
    clauses: tuple[Clause, ...]


@lru_cache(maxsize=1024)
def sentences_of(context: Context) -> tuple[PassageSentence, ...]:
    text = _TAG.sub(" ", re.sub(r"</t[dh]>", "|", _BLOCK_TAG.sub("\n", context.text)))
    title = [_undivided(typed(context.title), "heading")] if context.title else []
    lines = (sentence for line in _lines(text) for sentence in _in_line(line))
    return tuple(sentence for sentence in (*title, *lines) if sentence.whole.words)


def _lines(text: str) -> Iterator[str]:
    """A sentence that was wrapped is joined again."""
    pending = ""
    for raw in text.splitlines():
        line = raw.replace("**", "").strip()
        is_long = len(pending.split(maxsplit=_WORDS_IN_A_HEADING)) > _WORDS_IN_A_HEADING
        runs_on = (is_long or line[:1].islower()) and pending[-1:] not in ".!?:|"
        starts_anew = _LABEL.match(line) or _BULLET.match(line) or _CELL.search(line)
        if runs_on and line[:1] not in "#" and not starts_anew and not pending.startswith("#"):
            pending += f" {line}"
        else:
            yield pending
            pending = line
    yield pending


def _in_line(line: str) -> Iterator[PassageSentence]:
    is_short = len(line) <= _LONGEST_SENTENCE
    if is_short and (heading := _HEADING.fullmatch(line)):
        yield _undivided(typed(heading[2]), "heading", len(heading[1]))
        return
    cells = [cell.strip() for cell in _CELL.split(line) if cell.strip()]
    if is_short and len(cells) > 2:
        yield _undivided(typed(" | ".join(cells)), "row")
        return
    text = typed(": ".join(cells))
    words = text.split()
    if len(words) <= _WORDS_IN_A_HEADING and _is_title(text) and not _LABEL.match(text):
        yield _undivided(text, "heading", UNMARKED)
        return
    for sentence in split_sentences(_BULLET.sub("", text)):
        for start in range(0, len(sentence), _LONGEST_SENTENCE):
            yield _divided(sentence[start : start + _LONGEST_SENTENCE])


def _is_title(text: str) -> bool:
    return (
        text[:1].isupper() and text[-1] not in ".!?" and not re.search(r"[$€£]| (?:is|has) ", text)
    )


def _undivided(text: str, kind: ClauseKind, level: int = 0) -> PassageSentence:
    whole = Clause(text, tuple(words_of(text)), kind, level=level)
    return PassageSentence(whole, (whole,))


def _divided(text: str) -> PassageSentence:
    parts = enumerate(_CLAUSE_END.split(text))
    clauses = (_clause(part, opens_sentence=at == 0) for at, part in parts)
    return PassageSentence(_clause(text, opens_sentence=True), tuple(x for x in clauses if x.words))


def _clause(text: str, *, opens_sentence: bool) -> Clause:
    label = tuple(words_of(found[1])) if (found := _LABEL.match(text)) else ()
    kind: ClauseKind = "field" if label else "prose"
    return Clause(text, tuple(words_of(text)), kind, label, opens_sentence=opens_sentence)
