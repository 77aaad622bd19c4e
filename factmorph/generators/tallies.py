"""Counts and superlatives: questions about a whole set, listed or known to be complete."""

import re
from random import Random
from string import ascii_uppercase

from factmorph.facts.catalogue.wording import Wording
from factmorph.generators.balance import Positions
from factmorph.generators.drafts import choice_question
from factmorph.generators.english import capitalised, clause, question, sentence
from factmorph.generators.names import contains, holds_a_year
from factmorph.generators.proofs import ProofWriter
from factmorph.generators.speaker import Speaker
from factmorph.records.base import short_hash
from factmorph.records.cases import Case, Claim, Proof
from factmorph.rules.derivations import Tally

_PLURAL = {"is": "are", "was": "were", "has": "have", "does": "do"}
_OF_THE_SUBJECT = re.compile(r"(the .+) (?:of|for|in|at) \{subject\}")
_OTHERS = "all the others"


class _Clauses:
    """A wording whose subject is "how many of them", "which of these" or "exactly 2"."""

    def __init__(self, wording: Wording, *, past: bool) -> None:
        self._wording, self._whose = wording, _OF_THE_SUBJECT.fullmatch(wording.head)
        self._auxiliary = "was" if past and wording.auxiliary == "is" else wording.auxiliary
        self._base = f" {wording.base}" if wording.base else ""

    def question(self, who: str, against: str, *, plural: bool = False) -> str:
        if not self._whose:
            return self.statement(who, against, plural=plural)
        tail = clause(self._wording.tail, {"object": against})
        return f"for {who} {self._auxiliary} {self._whose[1]}{self._base}{tail}"

    def statement(self, who: str, against: str, *, plural: bool = False) -> str:
        wording, auxiliary = self._wording, self._auxiliary
        verb, tail = wording.finite or auxiliary + self._base, wording.tail
        if self._whose:
            who = f"for {who} {self._whose[1]}"
        elif plural:
            plurals = {"did": verb, "does": wording.base}
            verb = plurals.get(auxiliary) or _PLURAL.get(auxiliary, auxiliary) + self._base
            tail = re.sub(r"\bits\b", "their", tail)
        return f"{who} {verb}{clause(tail, {'object': against})}"


class TallyWriter:
    def __init__(self, speaker: Speaker, random: Random) -> None:
        self._speaker, self._world, self._random = speaker, speaker.world, random
        self._relations = speaker.world.catalogue.relations
        self._proofs, self._positions = ProofWriter(speaker), Positions(random)

    def case(self, tally: Tally) -> Case | None:
        """None if a name is ambiguous or telling, or if no wording of the relation will do."""
        restate = self._world.catalogue.restatements
        facts = (step.fact for step in tally.premises if step.fact[1] in self._relations)
        if any(not self._world.excluded.isdisjoint(restate(*fact)) for fact in facts):
            return None
        if tally.asks == "size":
            return self._size(tally)
        if not (wording := self._wording(tally)):
            return None
        if tally.asks == "count":
            return self._count(tally, wording)
        return self._foremost(tally, wording) if tally.whole else self._choice(tally, wording)

    def _size(self, tally: Tally) -> Case | None:
        noun = re.sub(r"(?<=\w)$", "s", re.sub("(?<![aeiou])y$", "ie", self._noun(tally)))
        asked = self._of_the_owner(tally, self._relations[tally.relation].ask_count, noun)
        said = f'the answer to "{asked}" is {tally.answer}'
        return self._case(tally, capitalised(asked), tally.answer, said) if asked else None

    def _count(self, tally: Tally, wording: _Clauses) -> Case | None:
        # Whether "matte black" counts as "black" is a matter of taste.
        counted = tally.subject, tally.relation, tally.against
        facts = (step.fact for premise in tally.premises for step in premise.steps())
        if any(x[1] == tally.relation and self._speaker.overlap(counted, x) for x in facts):
            return None
        members = self._random.sample(tally.members, len(tally.members))
        scope = self._whole(tally) if tally.whole else _listed(self._names(tally, members))
        against = self._speaker.object_label(counted)
        if self._relations[tally.relation].value == "entity":
            against = self._phrase(tally.against, tally.relation)
        if not scope or not against:
            return None
        asked = wording.question("how many of them", against, plural=True)
        said = wording.statement(f"exactly {tally.answer}", against, plural=tally.answer != "1")
        text = f"{sentence(f'consider {scope}')} {question(asked)}"
        return self._case(tally, text, tally.answer, f"of {scope}, {said}")

    def _foremost(self, tally: Tally, wording: _Clauses) -> Case | None:
        scope, name = self._whole(tally), self._phrase(tally.answer, tally.relation)
        label, *accepted = self._proofs.all_names(tally.answer)
        rivals = [self._world.label(member) for member in tally.members if member != tally.answer]
        if not scope or not name or label in rivals:
            return None
        asked = wording.question("which of them", _OTHERS)
        text = f"{sentence(f'consider {scope}')} {question(asked)}"
        said = f"of {scope}, {wording.statement(name, _OTHERS)}"
        return self._case(tally, text, label, said, accepted=accepted, rivals=rivals)

    def _choice(self, tally: Tally, wording: _Clauses) -> Case | None:
        beaten = {step.fact[2]: step for step in tally.premises}
        others = self._random.sample(list(beaten), len(beaten))
        if not (names := self._names(tally, [tally.answer, *others])):
            return None
        position, options = self._positions.deal(len(names)), names[1:]
        options.insert(position, names[0])
        return self._case(
            tally,
            choice_question(question(wording.question("which of these", _OTHERS)), options),
            ascii_uppercase[position],
            f"of {_listed(options)}, {wording.statement(names[0], _OTHERS)}",
            options=options,
            refutations=[self._proofs.proof(beaten[other]) for other in others],
        )

    def _wording(self, tally: Tally) -> _Clauses | None:
        facts = [step.fact for step in tally.premises if step.fact[1] == tally.relation]
        for wording in self._relations[tally.relation].wordings:
            leads = wording.head == "{subject}" or _OF_THE_SUBJECT.fullmatch(wording.head)
            if leads and "{subject}" not in wording.tail and "{object}" not in wording.head:
                return _Clauses(wording, past=self._speaker.is_past(wording, facts))
        return None

    def _names(self, tally: Tally, members: list[str]) -> list[str]:
        """Empty unless each has a name of its own that gives nothing away."""
        names = [self._phrase(member, tally.relation).removesuffix(",") for member in members]
        label = self._world.label(tally.against)
        is_telling = label and any(contains(name, label) for name in names)
        return names if all(names) and len({*names}) == len(names) and not is_telling else []

    def _phrase(self, id_: str, relation: str) -> str:
        """Empty if there is none, or if its year or its number tells what is compared."""
        names, entry = self._speaker.names, self._relations[relation]
        is_compared = entry.before or entry.after
        if is_compared and not self._speaker.may_ask(id_, relation):
            return ""
        phrase = names.phrase(id_, names.hiding(relation)) or ""
        return "" if is_compared and holds_a_year(phrase) else phrase

    def _whole(self, tally: Tally) -> str:
        """ "Every product", or "the crew of Apollo 8"."""
        if len(tally.whole) == 1:
            return f"every {tally.whole[0]}"
        return self._of_the_owner(tally, self._relations[tally.whole[1]].group, self._noun(tally))

    def _of_the_owner(self, tally: Tally, template: str | None, noun: str) -> str:
        name = self._phrase(*tally.whole)
        if not name or not template or ("{noun}" in template and not noun):
            return ""
        return clause(template, {"subject": name, "noun": noun})

    def _noun(self, tally: Tally) -> str:
        """Empty unless all the members go by the same."""
        classes = self._world.catalogue.classes
        nouns = {
            next(filter(None, (classes[name].noun for name in self._world.profile(x).classes)), "")
            for x in tally.members
        }
        return nouns.pop() if len(nouns) == 1 else ""

    def _case(self, tally: Tally, text: str, answer: str, said: str, **more: object) -> Case:
        subject, id_, object_ = fact = tally.subject, tally.relation, tally.answer
        proof = Proof(
            rule="foremost" if tally.asks == "foremost" else "count",
            fact=fact,
            premises=tuple(map(self._proofs.proof, tally.premises)),
            statement=sentence(said),
            denial=sentence(f"it is false that {said}"),
        )
        form = "choice" if "options" in more else "open"
        return Case(
            family=short_hash(id_, tally.formula),
            form=form,
            variant=form,
            question=text,
            answer=answer,
            predicate=self._relations[id_].name,
            object=self._world.label(object_),
            claim=Claim(
                subject=subject, relation=id_, object=object_, holds=True, formula=tally.formula
            ),
            evidence=self._proofs.evidence(proof),
            proof=proof,
            names=self._proofs.names([proof]),
            depth=proof.depth,
            **more,
        )


def _listed(names: list[str]) -> str:
    comma = ";" if any("," in name or " and " in name for name in names) else ","
    return f"{f'{comma} '.join(names[:-1])}{comma.strip(',')} and {names[-1]}" if names else ""
