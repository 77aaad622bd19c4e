"""The sentences of an answer that assert something, each made to stand alone. No model is used."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from factmorph.detectors.claims.asides import asserted_part, is_courtesy, without_packaging
from factmorph.detectors.claims.markup import markdown_paragraphs
from factmorph.reader.question.hypotheses import FRAGMENT_WORDS, as_claim
from factmorph.text.sentences import split_sentences

_LINE = re.compile(r"^[ \t>]*+(?P<item>(?:[-*+•]|\d{1,3}[.)])[ \t]+)?(?P<text>[^\r\n]*)", re.M)
_CLAUSE_END = re.compile(r";\s+(?![^()]{0,200}\))")
_SHORTEST_WRAPPED_LINE = 40
_WORD = r"[A-ZÀ-Þ][\w.'’-]*+(?<!['’]s)"
_SUBJECT = re.compile(
    rf"(?!(?:They|We|I|You|Th(?:is|at|ere)|In|On|At|After|When|While)\b)"
    rf"(?P<name>{_WORD}(?: (?:(?:de|da|van|von|der|of) )?{_WORD}){{0,5}})"
    r"(?P<defined>(?:, [^,()]{1,80})?,?(?: \([^()]{0,200}\))? (?:is|was) (?:an?|the|born|in)\b)?"
)
_PRONOUN = re.compile(
    r"(he|she|his|her|its|it(?! (?:is|was|seems|should be) (?:\w+ ){0,2}(?:to|that|noting)\b)) ",
    re.IGNORECASE,
)
_KINDS = {"he": "he", "his": "he", "she": "she", "her": "she", "it": "it", "its": "it"}
_OWNING = ("his", "her", "its")
_OF_A_PERSON = re.compile(r"\b(?:who|born|he|she|his|her)\b")


class Statement(NamedTuple):
    text: str
    span: tuple[int, int]
    """Where it stands in the answer."""
    said: str = ""
    """The answer's characters at `span`, with spaces in place of all that asserts nothing."""
    listed: bool = False
    """It is an item of a list."""


class _Block(NamedTuple):
    start: int
    end: int
    listed: bool


def statements(answer: str, question: str = "") -> list[Statement]:
    """Headings, code, questions, courtesies and refusals are left out.

    An opening of a few words, such as "Paris." or "No.", asserts nothing without the question, so
    the two become one statement. A short item in a list gets the list's lead-in.
    """
    found: list[Statement] = []
    lead_in = ""
    shown = without_packaging(answer)
    parts = list(_parts(shown))
    for at, (row, span, listed) in enumerate(parts):
        said = shown[slice(*span)]
        text = _plain(said)
        if text.endswith(":") and parts[at + 1 : at + 2] and parts[at + 1][2]:
            lead_in = "" if is_courtesy(text) else text
            continue
        lead_in = lead_in if listed else ""
        asserted = said if row else asserted_part(said)
        if any(map(str.isalnum, asserted)):
            text = row or _plain(asserted)
            if asserted[0] != said[0]:
                text = text[:1].upper() + text[1:]
            if len(text.split()) <= FRAGMENT_WORDS:
                asked = "" if found and not listed else question
                text = f"{lead_in} {text}" if lead_in else as_claim(asked, text)
            found.append(Statement(text, span, asserted, listed))
    named = with_names([statement.text for statement in found])
    return [each._replace(text=text) for each, text in zip(found, named, strict=True)]


def _parts(shown: str) -> Iterator[tuple[str, tuple[int, int], bool]]:
    """Each sentence's place and whether it is in a list. A table's row comes with its text."""
    bare = shown.replace("**", "  ")
    for start, end, listed in _blocks(shown):
        if shown[start] == "|":
            yield from _table_rows(shown, start, end)
            continue
        for sentence in split_sentences(bare[start:end]):
            for clause in _clauses(sentence):
                first = bare.index(clause, start)
                last = first + len(clause)
                opened, closed = shown.endswith("**", start, first), shown.startswith("**", last)
                span = first - 2 * opened, last + 2 * closed
                start = span[1]
                yield "", span, listed


def _blocks(text: str) -> list[_Block]:
    """Paragraphs, list items and tables. A short line ends a block; a long one was only wrapped."""
    blocks: list[_Block] = []
    previous = ""
    for line in _LINE.finditer(text):
        said = line["text"].rstrip()
        start, end = line.start("text"), line.start("text") + len(said)
        if "|" in (said[:1], previous[:1]):
            goes_on = said[:1] == previous[:1]
        else:
            goes_on = len(previous) >= _SHORTEST_WRAPPED_LINE or said[:1].islower()
        if said and previous and goes_on and not line["item"]:
            blocks[-1] = blocks[-1]._replace(end=end)
        elif said:
            blocks.append(_Block(start, end, bool(line["item"])))
        previous = said
    return blocks


def _table_rows(text: str, start: int, end: int) -> Iterator[tuple[str, tuple[int, int], bool]]:
    lines = list(re.compile(r"\|[^\r\n]*").finditer(text, start, end))
    head = [line[0] for line in lines[:2]] if lines[2:] and "--" in lines[1][0] else []
    for line in lines[len(head) :]:
        for _, row in markdown_paragraphs([*head, line[0]], ""):
            yield row, line.span(), False


def _clauses(sentence: str) -> list[str]:
    clauses = _CLAUSE_END.split(sentence)
    return clauses if min(len(each.split()) for each in clauses) > FRAGMENT_WORDS else [sentence]


def _plain(text: str) -> str:
    line = " ".join(text.replace("**", "").split())
    # With a word before it, the line cannot be taken for a list item or a heading.
    [(_, shown)] = markdown_paragraphs([f"x {line}"], "")
    return re.sub(r" (?=[.,](?: |$))", "", shown[1:].strip())


@dataclass
class _Topic:
    name: str
    kinds: tuple[str, ...]
    """The pronouns that can stand for it. The first one that does rules out the others."""


def with_names(sentences: Iterable[str]) -> Iterator[str]:
    """A sentence such as "Ada Lovelace was a ..." sets the topic, and another name ends it."""
    topic: _Topic | None = None
    for sentence in sentences:
        pronoun = _PRONOUN.match(sentence)
        word = pronoun[1].lower() if pronoun else ""
        if topic and _KINDS.get(word) in topic.kinds:
            topic.kinds = (_KINDS[word],)
            yield topic.name + "'s" * (word in _OWNING) + sentence[len(word) :]
        else:
            topic = _topic_after(sentence, topic, bool(pronoun))
            yield sentence


def _topic_after(sentence: str, topic: _Topic | None, has_pronoun: bool) -> _Topic | None:
    subject = None if has_pronoun else _SUBJECT.match(sentence)
    words = subject["name"].split() if subject else []
    same = bool(topic and words and set(words) <= set(topic.name.split()) - {"The"})
    if subject and subject["defined"] and not same:
        person = ("he", "she") if len(words) > 1 and words[0] != "The" else ()
        return _Topic(subject["name"], person + ("it",) * (not _OF_A_PERSON.search(sentence)))
    if topic is None or (len(words) > 1 and not same):
        return None
    # Any noun since the topic's own sentence could be an "it".
    return _Topic(topic.name, tuple(kind for kind in topic.kinds if kind != "it"))
