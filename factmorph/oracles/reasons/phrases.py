"""Whether the words between two names state a relation, and in which direction."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from factmorph.encoders.embedding import Embedder
from factmorph.facts.catalogue import load_catalogue
from factmorph.facts.catalogue.wording import fill
from factmorph.oracles.reasons.gazetteer import Gazetteer
from factmorph.oracles.reasons.triples import LIKE_IN, EntityExtractor
from factmorph.reader.vocabulary import PREPOSITIONS
from factmorph.reader.words import words_of
from factmorph.text.words import word_set

# Cosines. Drowzee's 0.8 is needed to hold a phrase against a model. Less will do to give it credit
# for a fact whose two ends it has named.
_SURELY_THE_SAME = 0.8
_NEARLY_THE_SAME = 0.65

_TIMES = word_set("before after around until since about during")
_SIDES = word_set("north south east west near close next far outside out")
# What the catalogue's wordings have and everyday sentences leave out.
_PADDING = word_set(
    "direct directly indirect point ever year city first mainly originally national"
)
_PART_OF = word_set("part belong district prefectur county provinc stat region municipalit")
_EITHER = re.compile(r"([\w-]+) or ([\w-]+)")
_ENDS = {"subject": "Subjectia", "object": "Objectia"}


class Sense(NamedTuple):
    stems: frozenset[str]
    marker: str
    """The closing preposition, which often decides the direction."""
    is_event: bool


class Phrase(NamedTuple):
    text: str
    flipped: bool
    """It names the object first."""


class PhraseFit(NamedTuple):
    flipped: bool
    sure: bool
    """Close enough to show an error, and not only to earn credit."""


@lru_cache(maxsize=1 << 14)
def sense_of(text: str) -> Sense:
    words = words_of(text)
    content = [w for w in words if w.is_content and w.key not in _PADDING and not w.is_number]
    stems = {word.stem for word in content} | {w.key for w in words if w.key in _TIMES}
    last = words[-1].key if words else ""
    marker = "in" if last in LIKE_IN else last if last in PREPOSITIONS else ""
    acts = (w.key.endswith(("ed", "ing")) or w.key in {*_SIDES, "born"} for w in content)
    has_copula = any(word.key in ("is", "are", "was", "were", "lies") for word in words)
    return Sense(frozenset(stems), marker, any(acts) or (bool(content) and not has_copula))


def phrase_in(sentence: str, known: Gazetteer, subject: str, object_: str) -> list[Phrase]:
    """The words by which a sentence links two known entities."""
    [triples] = EntityExtractor().triples([sentence], known)
    found = []
    for triple in triples:
        ends = [m.node if (m := known.first_in(end)) else None for end in triple[:3:2]]
        if triple.relation and ends in ([subject, object_], [object_, subject]):
            found.append(Phrase(triple.relation, ends[0] != subject))
    return found


@cache
def catalogue_phrases(id_: str) -> tuple[Phrase, ...]:
    known = Gazetteer({end: (name,) for end, name in _ENDS.items()})
    relation = load_catalogue().relations.get(id_)
    worded = (
        [relation.wordings, *(x.wordings for x in relation.for_class.values())] if relation else []
    )
    templates = [wording.template("statement") for wordings in worded for wording in wordings]
    sentences = (
        fill(_EITHER.sub(one, text), _ENDS) for text in templates for one in (r"\1", r"\2")
    )
    found = (p for text in sentences for p in phrase_in(text, known, "subject", "object"))
    return tuple(dict.fromkeys(found))


class PhraseMatcher:
    def __init__(self, embedder: Embedder | None) -> None:
        self._embedder = embedder

    def fits(self, said: str, phrases: Iterable[Phrase]) -> set[PhraseFit]:
        """Each way in which `said` can be read as the relation that has these phrases."""
        if not said:
            return {PhraseFit(False, sure=False), PhraseFit(True, sure=False)}
        known, sense = list(phrases), sense_of(said)
        if same := {
            PhraseFit(p.flipped, sure=True) for p in known if _says(sense, sense_of(p.text))
        }:
            return same
        if any((stems := sense_of(p.text).stems) and stems <= sense.stems for p in known):
            # "Wrote", "was written by" and "is the author of" share a stem and not a direction.
            return {PhraseFit(False, sure=False), PhraseFit(True, sure=False)}
        if not self._embedder or not known or _is_catalogued(sense):
            return set()
        cosines = self._embedder.similarities(said, [phrase.text for phrase in known])
        cosine, nearest = max(zip(cosines, known, strict=True))
        if cosine >= _SURELY_THE_SAME and sense.marker == sense_of(nearest.text).marker:
            return {PhraseFit(nearest.flipped, sure=True)}
        return {
            PhraseFit(flipped, sure=False)
            for flipped in (False, True)
            if cosine >= _NEARLY_THE_SAME
        }


def _says(said: Sense, wording: Sense) -> bool:
    if wording.stems:
        same_time = _TIMES & said.stems == _TIMES & wording.stems
        return wording.stems <= said.stems and said.marker == wording.marker and same_time
    if wording.marker != "in":
        return said == wording
    is_part = said.marker in ("of", "to") and bool(said.stems) and said.stems <= _PART_OF
    return is_part or (said.marker == "in" and not said.is_event)


@lru_cache(maxsize=1 << 14)
def _is_catalogued(said: Sense) -> bool:
    """ "Is the mother of" lies close to "is the father of", and is known to be another relation."""
    senses = (
        sense_of(p.text) for id_ in load_catalogue().relations for p in catalogue_phrases(id_)
    )
    return any(sense.stems and sense.stems == said.stems for sense in senses)
