"""A derived proof as a case stores it: with sentences, names and the facts as recorded."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from factmorph.facts.catalogue import COMPLETE, INSTANCE_OF
from factmorph.generators.english import sentence
from factmorph.generators.formulas import say_formula
from factmorph.generators.speaker import Speaker, say
from factmorph.records.cases import Proof, Triple
from factmorph.records.facts import WIKIDATA_ID
from factmorph.rules.derivations import Step, spans_in
from factmorph.text.dates import year_of

_CODE_OR_FLAG = re.compile(r"[a-z]{1,3}|\W+")
_BOOKKEEPING = {INSTANCE_OF: "instance of", COMPLETE: "has a complete record of"}


class ProofWriter:
    def __init__(self, speaker: Speaker) -> None:
        self._speaker, self._world = speaker, speaker.world
        self._relations = speaker.world.catalogue.relations
        self._dates = cache(self._recorded_dates)
        self._proof = lru_cache(maxsize=4096)(self._write)

    def proof(self, step: Step) -> Proof:
        proof = self._proof(step)
        if proof.fact == step.fact:
            return proof
        return proof.model_copy(update={"rule": "year", "fact": step.fact, "premises": (proof,)})

    def recorded(self, fact: Triple) -> Triple:
        """The rules see a date as its year."""
        return self._dates(fact[1]).get(fact, fact)

    def evidence(self, proof: Proof) -> tuple[Triple, ...]:
        leaves = dict.fromkeys(step.fact for step in proof.steps() if step.rule == "fact")
        label = self._world.label
        return tuple((label(s) or s, self._relations[r].name, label(o) or o) for s, r, o in leaves)

    def names(self, proofs: Iterable[Proof]) -> dict[str, tuple[str, ...]]:
        names: dict[str, tuple[str, ...]] = {}
        for step in (step for proof in proofs for step in proof.steps()):
            subject, id_, object_ = step.fact
            for relation in (id_, object_) if id_ == COMPLETE else (id_,):
                if entry := self._relations.get(relation):
                    names[relation] = (entry.name, *entry.also)
                elif relation in _BOOKKEEPING:
                    names[relation] = (_BOOKKEEPING[relation],)
            for end in (subject, object_):
                if end in self._world.things:
                    names[end] = self.all_names(end)
        return names

    def all_names(self, id_: str) -> tuple[str, ...]:
        entity = self._world.entities.get(id_)
        aliases = entity.aliases if entity else ()
        # Wikidata lists codes and flags: "in" for India would match almost any reply.
        telling = (name for name in aliases if not _CODE_OR_FLAG.fullmatch(name))
        return (
            self._world.label(id_) or id_,
            *(telling if WIKIDATA_ID.fullmatch(id_) else aliases),
        )

    def _recorded_dates(self, id_: str) -> dict[Triple, Triple]:
        if self._relations[id_].value != "year":
            return {}
        return {(s, r, str(year_of(o))): (s, r, o) for s, r, o in self._world.facts[id_]}

    def _write(self, step: Step) -> Proof:
        affirmed, denied = self._sentences(step)
        return Proof(
            rule=step.rule,
            fact=self.recorded(step.fact) if step.rule == "fact" else step.fact,
            holds=step.holds,
            premises=tuple(map(self._proof, step.premises)),
            statement=affirmed if step.holds else denied,
            denial=denied if step.holds else affirmed,
        )

    def _sentences(self, step: Step) -> tuple[str, str]:
        if step.formula:
            spans = spans_in(step.formula)
            during = self._relations[spans[0][1]].during
            assert during
            called = [self._speaker.step_name(*span) for span in spans]
            text = say_formula(step.formula, int(step.fact[2]), during, called, "statement")
            return sentence(text), sentence(f"it is false that {text}")
        if step.rule == "unlisted":
            thing = f"{step.premises[0].fact[0]} called {step.fact[0]}"
            return sentence(f"there is some {thing}"), sentence(f"there is no {thing}")
        if step.fact[1] not in self._relations or not all(step.fact):
            return "", ""
        wording = self._speaker.worded(step.fact).wordings[0]
        ends, past = (
            self._speaker.step_ends(step.fact),
            self._speaker.is_past(wording, [step.fact]),
        )
        affirmed, denied = (
            say(wording, mood, ends, past=past) for mood in ("statement", "negation")
        )
        if self._speaker.mood(step.fact) == "negation":
            affirmed, denied = denied, affirmed
        return sentence(affirmed), sentence(denied)
