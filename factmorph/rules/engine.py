"""The Prolog engine, loaded with one world."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from factmorph.facts.world import World
from factmorph.records.cases import Triple
from factmorph.rules.derivations import (
    Derivation,
    Drawn,
    Formula,
    Presumption,
    Step,
    Stratum,
    Tally,
    spans_in,
)
from factmorph.rules.nearness import nearness_clauses
from factmorph.rules.process import Prolog
from factmorph.rules.program import Symbols, catalogue_clauses, fact_ends, profile_clauses
from factmorph.rules.rule_files import load_rules
from factmorph.text.dates import year_of

Outcome = Drawn | Literal["missed", "spent"]


class Engine:
    def __init__(
        self, prolog: Prolog, world: World, rules: Path | None, nameable: Callable[[str], bool]
    ) -> None:
        self._prolog, self._symbols = prolog, Symbols()
        self._relations = world.catalogue.relations
        self._atoms = atoms = self._symbols.atoms
        prolog.load(catalogue_clauses(world, atoms))
        prolog.ask("prepare")
        prolog.load(self._facts(world))
        prolog.load(profile_clauses(world, atoms))
        prolog.load(nearness_clauses(world, atoms))
        prolog.load(f"unnamed({atoms.entity(id_)}).\n" for id_ in world.things if not nameable(id_))
        if rules:
            load_rules(prolog, rules, world, atoms)

    def _facts(self, world: World) -> Iterator[str]:
        for id_ in world.facts:
            predicate = self._atoms.relation(id_)
            for subject, object_ in fact_ends(world, id_, self._atoms):
                yield f"{predicate}({subject},{object_}).\n"

    def strata(self) -> list[Stratum]:
        name = self._symbols.name
        return [Stratum(kind, name(id_), way) for kind, id_, way in self._prolog.ask("strata")]

    def subjects(self, relation: str) -> list[str]:
        """The entities worth trying as subjects of a relation."""
        found = self._prolog.ask(f"subjects({self._atoms.relation(relation)})")
        return list(map(self._symbols.name, found))

    def draw(
        self, stratum: Stratum, subjects: Sequence[str], *, seed: int, open_only: bool = False
    ) -> Callable[[], list[Outcome]]:
        """Start on one untried claim for each subject. The function waits for them."""
        listed = ",".join(map(self._atoms.entity, subjects))
        relation, need = self._atoms.relation(stratum.relation), "open" if open_only else "any"
        request = f"draw({seed},{stratum.kind},{relation},{stratum.way},{need},[{listed}])"
        wait = self._prolog.order(request)
        return lambda: list(map(self._outcome, wait()))

    def know_sets(self, classes: Mapping[str, Sequence[str]], groupings: Iterable[str]) -> None:
        """The complete classes with their members, and the relations whose values form a set."""
        atoms = self._atoms
        self._prolog.load(f"grouping({atoms.relation(id_)}).\n" for id_ in groupings)
        self._prolog.load(
            f"whole_class({atoms.class_(name)},[{','.join(map(atoms.entity, members))}]).\n"
            for name, members in classes.items()
        )

    def know_candidates(self, relation: str, subjects: Iterable[str]) -> None:
        """Those that a count or a superlative over the relation may list."""
        id_, atom = self._atoms.relation(relation), self._atoms.entity
        self._prolog.load(f"candidate({id_},{atom(subject)}).\n" for subject in subjects)

    def draw_hard(
        self, stratum: Stratum, subjects: Sequence[str], *, seed: int, open_only: bool
    ) -> Callable[[], list[Outcome]]:
        """As `draw`, for the ways of hard.pl."""
        listed = ",".join(map(self._atoms.entity, subjects))
        relation, need = self._atoms.relation(stratum.relation), "open" if open_only else "any"
        wait = self._prolog.order(f"draw_hard({seed},{stratum.way},{relation},{need},[{listed}])")
        return lambda: [
            self._hard_outcome(term, subject, stratum.relation)
            for subject, term in zip(subjects, wait(), strict=True)
        ]

    def _hard_outcome(self, term: Any, subject: str, relation: str) -> Outcome:
        name = self._symbols.name
        match term:
            case ["presumed", family, true, false]:
                return Presumption(self._derivation(family), self._step(true), self._step(false))
            case ["tally", ask, whole, members, answer, premises]:
                asks, *against = ask if isinstance(ask, list) else [ask]
                return Tally(
                    asks=asks,
                    subject=subject,
                    relation=relation,
                    against="".join(map(name, against)),
                    whole=() if whole == "listed" else tuple(map(name, whole[1:])),
                    members=tuple(map(name, members)),
                    answer=name(answer),
                    premises=tuple(map(self._step, premises)),
                )
        return self._outcome(term)

    def cells(self, relation: str, subjects: Sequence[str], *, seed: int) -> list[Outcome]:
        """What is recorded of each subject, whether or not it was drawn before."""
        listed = ",".join(map(self._atoms.entity, subjects))
        found = self._prolog.ask(f"cells({seed},{self._atoms.relation(relation)},[{listed}])")
        return list(map(self._outcome, found))

    def prove(self, fact: Triple) -> Step | None:
        """A proof that the fact holds or that it does not, if there is one."""
        subject, id_, object_ = fact
        atoms, dated = self._atoms, self._relations[id_].value == "year"
        value = str(year_of(object_)) if dated else atoms.entity(object_)
        found = self._prolog.ask(f"prove({atoms.entity(subject)},{atoms.relation(id_)},{value})")
        return None if found == "unknown" else self._step(found)

    def _outcome(self, term: Any) -> Outcome:
        if isinstance(term, str):
            return "spent" if term == "spent" else "missed"
        return self._derivation(term)

    def _derivation(self, term: Any) -> Derivation:
        _, truth, counterpart, others, answers = term
        steps = list(map(self._step, others))
        scope, values = ("all", []) if answers == "none" else answers
        return Derivation(
            truth=self._step(truth),
            counterpart=counterpart,
            rivals=tuple(step for step in steps if not step.holds),
            answers=tuple(map(self._symbols.name, values)),
            by_level=scope == "named",
            fellows=tuple(step for step in steps if step.holds),
        )

    def _step(self, term: Any) -> Step:
        _, rule, (answer, subject, relation, object_), given = term
        name, premises = self._symbols.name, tuple(map(self._step, given))
        if rule == "formula":
            formula = self._formula(subject)
            fact = spans_in(formula)[0][0], formula[0], name(object_)
            return Step(rule, fact, answer == "yes", premises, formula)
        return Step(rule, (name(subject), name(relation), name(object_)), answer == "yes", premises)

    def _formula(self, term: Any) -> Formula:
        operator, *operands = term
        if operator == "during":
            return operator, *map(self._symbols.name, operands)
        return operator, *(self._formula(x) if isinstance(x, list) else x for x in operands)
