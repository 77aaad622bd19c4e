"""Names in place of opening pronouns, only where the text leaves little doubt."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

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
