"""Counts and superlatives: questions about a whole set, listed or known to be complete."""

import re
from collections.abc import Sequence
from random import Random
from string import ascii_uppercase

from factmorph.facts.catalogue.wording import Wording
from factmorph.generators.balance import Positions
from factmorph.generators.drafts import choice_question
from factmorph.generators.english import capitalised, clause, sentence
from factmorph.generators.names import contains, holds_a_year
from factmorph.generators.proofs import ProofWriter
from factmorph.generators.speaker import Speaker
from factmorph.records.base import short_hash
from factmorph.records.cases import Case, Claim, Proof
from factmorph.rules.derivations import Tally

_PLURAL = {"is": "are", "was": "were", "has": "have", "does": "do"}
_OF_THE_SUBJECT = re.compile(r"(the .+) (?:of|for|in|at) \{subject\}")
_OTHERS = "all the others"


class TallyWriter:
    def __init__(self, speaker: Speaker, random: Random) -> None:
        self._speaker, self._world, self._random = speaker, speaker.world, random
        self._proofs, self._positions = ProofWriter(speaker), Positions(random)

    def case(self, tally: Tally) -> Case | None:
        """None if a name is ambiguous or telling, or if no wording of the relation will do."""
        members = self._random.sample(tally.members, len(tally.members))
        if tally.asks == "foremost" and not tally.whole:
            members.remove(tally.answer)
            members.insert(self._positions.deal(len(members) + 1), tally.answer)
        names = self._names(tally, members if not tally.whole else [])
        scope = self._scope(tally, names) if names is not None else None
        if names is None or not scope or self._is_struck(tally):
            return None
        if tally.asks == "size":
            return self._size(tally)
        return (self._count if tally.asks == "count" else self._foremost)(
            tally, scope, dict(zip(members, names, strict=False))
        )

    def _is_struck(self, tally: Tally) -> bool:
        relations, catalogue = self._world.catalogue.relations, self._world.catalogue
        facts = (step.fact for step in tally.premises if step.fact[1] in relations)
        return any(not self._world.excluded.isdisjoint(catalogue.restatements(*f)) for f in facts)

    def _names(self, tally: Tally, members: Sequence[str]) -> list[str] | None:
        names = [self._phrase(member, tally.relation) for member in members]
        telling = self._world.label(tally.against) if tally.against else ""
        if not all(names) or len({*names}) < len(names):
            return None
        return None if telling and any(contains(name, telling) for name in names) else names

    def _phrase(self, id_: str, relation: str) -> str:
        """Empty if there is none, or if it holds the year that is to be compared."""
        names, entry = self._speaker.names, self._world.catalogue.relations[relation]
        phrase = names.phrase(id_, names.hiding(relation)) or ""
        return "" if (entry.before or entry.after) and holds_a_year(phrase) else phrase

    def _scope(self, tally: Tally, names: list[str]) -> str | None:
        """What is to be considered: "A, B and C", "every product", "the crew of Apollo 8"."""
        if not tally.whole:
            bare = [name.removesuffix(",") for name in names]
            comma = ";" if any("," in name for name in bare) else ","
            return f"{f'{comma} '.join(bare[:-1])}{comma.strip(',')} and {bare[-1]}"
        if len(tally.whole) == 1:
            return f"every {tally.whole[0]}"
        owner, id_ = tally.whole
        relation, name = self._world.catalogue.relations[id_], self._phrase(owner, id_)
        template = relation.ask_count if tally.asks == "size" else relation.group
        noun = self._noun(tally)
        noun = re.sub("y$", "ie", noun) + "s" if noun and tally.asks == "size" else noun
        if not name or not template or ("{noun}" in template and not noun):
            return None
        return clause(template, {"subject": name, "noun": noun})

    def _noun(self, tally: Tally) -> str:
        """Empty unless all the members go by the same."""
        classes = self._world.catalogue.classes
        nouns = {
            next(filter(None, (classes[name].noun for name in self._world.profile(x).classes)), "")
            for x in tally.members
        }
        return nouns.pop() if len(nouns) == 1 else ""

    def _size(self, tally: Tally) -> Case:
        question = capitalised(self._scope(tally, []) or "")
        return self._case(tally, question, tally.answer, f'"{question}" has the answer')

    def _count(self, tally: Tally, scope: str, _: dict[str, str]) -> Case | None:
        relation = self._world.catalogue.relations[tally.relation]
        fact = tally.subject, tally.relation, tally.against
        is_entity = relation.value == "entity"
        against = self._phrase(*fact[:0:-1]) if is_entity else self._speaker.object_label(fact)
        asked = self._asked(tally, "how many of them", against, plural=True)
        if not against or not asked:
            return None
        question = f"{sentence(f'consider {scope}')} {capitalised(asked)}?"
        said = f'among {scope}, "{capitalised(asked)}?" has the answer'
        return self._case(tally, question, tally.answer, said)

    def _foremost(self, tally: Tally, scope: str, names: dict[str, str]) -> Case | None:
        who = "which of them" if tally.whole else "which of these"
        if not (asked := self._asked(tally, who, _OTHERS, plural=False)):
            return None
        said = f'among {scope}, "{capitalised(asked)}?" has the answer'
        if tally.whole:
            question = f"{sentence(f'consider {scope}')} {capitalised(asked)}?"
            label, *accepted = self._proofs.all_names(tally.answer)
            rivals = [self._world.label(x) for x in tally.members if x != tally.answer]
            if label in rivals or not self._phrase(tally.answer, tally.relation):
                return None
            return self._case(tally, question, label, said, accepted=accepted, rivals=rivals)
        options = [name.removesuffix(",") for name in names.values()]
        proofs = {step.fact[2]: self._proofs.proof(step) for step in tally.premises}
        return self._case(
            tally,
            choice_question(f"{capitalised(asked)}?", options),
            ascii_uppercase[list(names).index(tally.answer)],
            said,
            options=options,
            refutations=[proofs[member] for member in names if member != tally.answer],
        )

    def _asked(self, tally: Tally, who: str, against: str, *, plural: bool) -> str | None:
        relation = self._world.catalogue.relations[tally.relation]
        facts = [step.fact for step in tally.premises if step.fact[1] == tally.relation]
        for wording in relation.wordings:
            past = self._speaker.is_past(wording, facts)
            if template := _about_several(wording, who, plural=plural, past=past):
                return clause(template, {"object": against})
        return None

    def _case(self, tally: Tally, question: str, answer: str, said: str, **more: object) -> Case:
        fact = tally.subject, tally.relation, tally.answer
        said += f" {self._world.label(tally.answer)}"
        proof = Proof(
            rule="foremost" if tally.asks == "foremost" else "count",
            fact=fact,
            premises=tuple(map(self._proofs.proof, tally.premises)),
            statement=sentence(said),
            denial=sentence(f"it is false that {said}"),
        )
        return Case(
            family=short_hash(tally.relation, tally.formula),
            form="choice" if "options" in more else "open",
            variant="choice" if "options" in more else "open",
            question=question,
            answer=answer,
            predicate=self._world.catalogue.relations[tally.relation].name,
            object=self._world.label(tally.answer),
            claim=Claim(
                subject=fact[0], relation=fact[1], object=fact[2], holds=True, formula=tally.formula
            ),
            evidence=self._proofs.evidence(proof),
            proof=proof,
            names=self._proofs.names([proof]),
            depth=proof.depth,
            **more,
        )


def _about_several(wording: Wording, who: str, *, plural: bool, past: bool) -> str | None:
    """A wording as a question whose subject is "how many of them" or "which of these"."""
    auxiliary = "was" if past and wording.auxiliary == "is" else wording.auxiliary
    base = f" {wording.base}" if wording.base else ""
    if "{subject}" in wording.tail:
        return None
    if whose := _OF_THE_SUBJECT.fullmatch(wording.head):
        return f"for {who} {auxiliary} {whose[1]}{base}{wording.tail}"
    if wording.head != "{subject}":
        return None
    if not plural:
        return f"{who} {wording.finite or auxiliary + base}{wording.tail}"
    verb = {"did": wording.finite, "does": wording.base}.get(auxiliary)
    tail = re.sub(r"\bits\b", "their", wording.tail)
    return f"{who} {verb or _PLURAL.get(auxiliary, auxiliary) + base}{tail}"
