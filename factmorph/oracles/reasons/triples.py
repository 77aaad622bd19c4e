"""The facts that a reply states, as triples of its own words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from factmorph.oracles.reasons.gazetteer import Gazetteer, Mention, sentence_words
from factmorph.reader.reply import sentences_of
from factmorph.reader.vocabulary import (
    AUXILIARIES,
    FUNCTION_WORDS,
    KINDS,
    NEGATIONS,
    PREPOSITIONS,
    PRONOUNS,
)
from factmorph.reader.words import Word
from factmorph.text.words import word_set

_MOST_SENTENCES = 40
_LONGEST_SENTENCE = 600
_MARK_IN_A_TITLE = re.compile(r'[!?](?=["”]? [a-z])')
# These mention a claim without making it.
_UNASSERTED = re.compile(
    r"\b(?:if|whether|unless|suppose|assum\w+|statement|claim|question|option|mistaken\w*"
    r"|confused|(?:not|n't) (?:know|sure|certain|recall|remember)|unsure|might|may have|would"
    r"|could|is (?:false|incorrect|wrong|not true))\b"
)

_POSSESSIVES = word_set("his her its their")
_RELATIVES = word_set("which who that whose")
_LINKS = word_set("and or but while whereas so because since therefore thus hence")
_COPULAS = word_set("is are was were")
LIKE_IN = word_set("in within inside into on at")
_DENIALS = NEGATIONS | word_set("rather instead")


class StatedTriple(NamedTuple):
    subject: str
    relation: str
    """Empty where two names merely stand side by side, as in "Ulm, Germany"."""
    object: str
    holds: bool = True


class TripleExtractor(Protocol):
    def triples(self, sentences: Sequence[str], known: Gazetteer) -> list[list[StatedTriple]]:
        """The triples of each sentence. They are one text, so a pronoun may point back."""


def reasons_in(reply: str, question: str, *, cut_off: bool) -> list[str]:
    """The sentences of the reply's list, or all of them if it has none."""
    sentences = sentences_of(_MARK_IN_A_TITLE.sub("", reply), question)
    if cut_off and not reply.rstrip().endswith("."):
        sentences = sentences[:-1]  # "is in Kyoto" may have been on its way to "Kyoto Prefecture".
    listed = [sentence for sentence in sentences if sentence.listed] or sentences
    texts = dict.fromkeys(s.text for s in listed if len(s.text) <= _LONGEST_SENTENCE)
    asserted = [text for text in texts if not _UNASSERTED.search(text[:1].lower() + text[1:])]
    return asserted[:_MOST_SENTENCES]


class EntityExtractor:
    """The default: the words between two names are the relation. It needs no model."""

    def triples(self, sentences: Sequence[str], known: Gazetteer) -> list[list[StatedTriple]]:
        found: list[list[StatedTriple]] = []
        topic: list[Mention] = []
        for sentence in sentences:
            reader = _SentenceReader(sentence_words(sentence))
            reader.read(list(known.mentions(reader.words)), topic)
            found.append(reader.found)
            topic = reader.topic or topic
        return found


@dataclass
class _SentenceReader:
    """One sentence, read from name to name."""

    words: list[Word]
    found: list[StatedTriple] = field(default_factory=list)
    topic: list[Mention] = field(default_factory=list)
    """The subjects of the first clause, which a pronoun in the next sentence stands for."""
    subjects: list[Mention] = field(default_factory=list)
    role: list[Word] = field(default_factory=list)
    """The noun of "the capital of France is ..." or "Anne's father was ..."."""
    verb: list[Word] = field(default_factory=list)
    """The latest relation of the subjects."""

    def read(self, mentions: list[Mention], earlier: list[Mention]) -> None:
        opening = next((m for m in mentions if not m.is_year), None)
        lead = self.words[: opening.start if opening else None]
        pronoun = next((at for at, w in enumerate(lead) if w.key in PRONOUNS | _POSSESSIVES), None)
        if pronoun is not None and earlier and "that" not in _keys(lead):
            self.subjects, last = earlier, earlier[-1]._replace(start=pronoun, end=pronoun + 1)
        elif opening:
            self._open_clause(opening, lead)
            last = opening
        else:
            return
        self.topic = self.subjects
        dated = [m for m in mentions if m.end <= last.start and m.start == 1]  # "In 1909, ..."
        later = [m for m in mentions if m.start >= last.end]
        for mention, following in zip(later, [*later[1:], None], strict=False):
            after = self.words[mention.end : following.start if following else None]
            self._step(last, _undescribed(self.words[last.end : mention.start]), mention, after)
            last = mention
        self._close(self.words[last.end :], dated)

    def _open_clause(self, subject: Mention, lead: list[Word]) -> None:
        self.subjects, self.verb = [subject], []
        nouns = [word for word in lead if not word.is_number]
        self.role = nouns[-2:-1] if _keys(nouns[-1:]) == ["of"] else []

    def _step(self, last: Mention, gap: list[Word], mention: Mention, after: list[Word]) -> None:
        keys = _keys(gap)
        linked = bool(keys) and keys[-1] in _LINKS
        parted = not keys and ";" in self.words[mention.start].gap
        if self.verb and (linked or parted) and not mention.is_year and _opens_with_verb(after):
            self._open_clause(mention, gap)
        elif keys in (["and"], ["or"]) and not self.verb and not mention.is_year:
            self.subjects = [*self.subjects, mention]
            self.topic = self.subjects
        elif keys in (["and"], ["or"]):
            self._state(self.subjects, self.verb, mention)
        elif not keys:
            self._state(self.subjects if mention.is_year else [last], [], mention)
        elif set(keys) <= PREPOSITIONS | _DENIALS | _LINKS | {"than"}:
            self._prepositional(last, gap, mention)
        elif keys[0] in _RELATIVES and not last.is_year and self.verb:
            self.subjects, self.role, self.verb = [last], [], gap[1:]
            self._state(self.subjects, self.verb, mention)
        else:
            self._predicate(last, gap, mention, after)

    def _prepositional(self, last: Mention, gap: list[Word], mention: Mention) -> None:
        gap = [word for word in gap if word.key not in _LINKS]
        verb = [word for word in self.verb if word.key not in _DENIALS]
        if not _DENIALS.isdisjoint(_keys(gap)) or _keys(self.verb) != _keys(verb):
            denial = [word for word in gap if word.key in _DENIALS]  # "... not in A but in B"
            self._state(self.subjects, [*denial, *verb], mention)
        elif verb and (mention.is_year or last.is_year):  # "born in Ulm in 1879"
            stem = verb[:-1] if verb[-1].key in PREPOSITIONS else verb
            self._state(self.subjects, [*stem, *gap], mention)
        else:
            self._state([last], [], mention)

    def _predicate(
        self, last: Mention, gap: list[Word], mention: Mention, after: list[Word]
    ) -> None:
        keys, owner = _keys(gap), self.words[last.end - 1]
        owned = owner.text.endswith("'s") or owner.key in _POSSESSIVES
        copula = next((at for at, key in enumerate(keys) if key in _COPULAS), None)
        if owned and copula:
            self.role, gap, keys = gap[:copula], gap[copula:], keys[copula:]
        if self.role and set(keys) <= _COPULAS | NEGATIONS:
            relation = " ".join(["is", *(word.text for word in self.role), "of"])
            holds = NEGATIONS.isdisjoint(keys)
            self.found += (
                StatedTriple(mention.text, relation, s.text, holds) for s in self.subjects
            )
        elif not owned:
            if ending := [at for at, key in enumerate(keys) if key in ("and", "but")]:
                gap = gap[ending[-1] + 1 :]  # "is a city and lies in"
            self.verb = [*gap, *after] if _completes_the_verb(after) else gap
            self._state(self.subjects, self.verb, mention)
        self.role = []

    def _close(self, tail: list[Word], dated: list[Mention]) -> None:
        for year in dated:
            self._state(self.subjects, [*(self.verb or tail), self.words[0]], year)
        if len(self.subjects) == 2 and tail and not self.verb:  # "A and B share a border"
            self._state(self.subjects[:1], tail, self.subjects[1])

    def _state(self, subjects: list[Mention], verb: list[Word], object_: Mention) -> None:
        keys = _keys(verb)
        holds = _DENIALS.isdisjoint(keys) or "only" in keys
        relation = " ".join(word.text for word in verb if word.key not in _DENIALS)
        self.found += (
            StatedTriple(subject.text, relation, object_.text, holds)
            for subject in subjects
            if not subject.is_year
        )


def _keys(words: list[Word]) -> list[str]:
    return [word.key for word in words]


def _undescribed(gap: list[Word]) -> list[Word]:
    """Without "the river" or "the city of", which only describe the name that follows."""
    at = next((at for at in reversed(range(len(gap))) if gap[at].article == "the"), None)
    if at is None:
        return gap
    before, nouns = gap[at - 1].key if at else "", gap[at:]
    if nouns[-1].key == "of" and (before in LIKE_IN or nouns[0].key in KINDS):
        nouns = nouns[:-1]
    describes = (not at or before in PREPOSITIONS | _LINKS) and all(w.is_content for w in nouns)
    return gap[:at] if describes else gap


def _completes_the_verb(after: list[Word]) -> bool:
    """As in "has Skopje as its capital" and "had Gagarin in its crew"."""
    return _keys(after[:1]) == ["as"] or _keys(after[:2]) == ["in", "its"]


def _opens_with_verb(words: list[Word]) -> bool:
    return bool(words) and words[0].gap == " " and words[0].key not in FUNCTION_WORDS - AUXILIARIES
