"""True sentences that have nothing to do with a question."""

from collections.abc import Collection
from random import Random
from typing import NamedTuple

from factmorph.generators import leaks
from factmorph.generators.claims import Speaker, say
from factmorph.generators.english import sentence
from factmorph.records.cases import Triple

_TRIES = 10


class Aside(NamedTuple):
    fact: Triple
    text: str


class Distractors:
    def __init__(self, speaker: Speaker, random: Random) -> None:
        self._speaker, self._random = speaker, random
        relations = speaker.world.catalogue.relations
        recorded = {id_: list(facts) for id_, facts in speaker.world.facts.items() if facts}
        # What cannot change cannot have gone stale.
        lasting = [facts for id_, facts in recorded.items() if not relations[id_].changes]
        self._facts = lasting if len(lasting) > 1 else list(recorded.values())

    def draw(
        self, entities: Collection[str], relations: Collection[str], text: str
    ) -> Aside | None:
        """A sentence about other entities and another relation, with no name from `text`."""
        for _ in range(_TRIES):
            fact = self._random.choice(self._random.choice(self._facts))
            if fact[1] in relations or fact[0] in entities or fact[2] in entities:
                continue
            ends = self._speaker.ends(fact)
            if ends and not any(leaks.share_a_stem(name, text) for name in ends):
                wording = self._speaker.world.catalogue.relations[fact[1]].wordings[0]
                past = self._speaker.is_past(wording, [fact])
                return Aside(
                    fact, sentence(say(wording, self._speaker.mood(fact), ends, past=past))
                )
        return None
