"""Re-checking a case: that its proof stands, and that its question and answer belong to it."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from string import ascii_uppercase

from factmorph.facts.catalogue import COMPLETE, INSTANCE_OF
from factmorph.facts.world import World
from factmorph.facts.world.hard import hardened
from factmorph.records.base import short_hash
from factmorph.records.cases import DRAFTED, HARD, Case, Claim, Proof
from factmorph.records.drafting import DraftedFact
from factmorph.rules.checker import TALLIES, Checker, SetQuestion, Unproved, by_year
from factmorph.rules.process import Prolog
from factmorph.rules.program import ANYTHING, Symbols, catalogue_clauses
from factmorph.rules.rule_files import load_rules
from factmorph.text.dates import year_in_words


class OwnRules:
    """Says whether one of a user's rules gives a step from its premises."""

    def __init__(self, prolog: Prolog, world: World, path: Path) -> None:
        self._prolog, self._world, self._atoms = prolog, world, Symbols().atoms
        prolog.load(catalogue_clauses(world, self._atoms))
        prolog.ask("prepare")
        load_rules(prolog, path, world, self._atoms)

    def follows(self, step: Proof) -> bool:
        premises = ",".join(self._term(p) for p in step.premises if p.fact[1] != COMPLETE)
        return bool(self._prolog.ask(f"follows({self._term(step)},[{premises}])") == "yes")

    def _term(self, step: Proof) -> str:
        subject, id_, object_ = by_year(step.fact, self._world)
        atoms, relation = self._atoms, self._world.catalogue.relations.get(id_)
        ends = ["anything" if end == ANYTHING else atoms.entity(end) for end in (subject, object_)]
        if id_ == INSTANCE_OF:
            return f"yes({ends[0]},instance_of,{atoms.class_(object_)})"
        if relation and relation.value == "year" and object_.lstrip("-").isdecimal():
            ends[1] = str(int(object_))
        return f"{'yes' if step.holds else 'no'}({ends[0]},{atoms.relation(id_)},{ends[1]})"


class Verifier:
    """Holds each case against the relations of its level of difficulty."""

    def __init__(self, world: World, own_rules: OwnRules | None) -> None:
        self._world, self._own_rules = world, own_rules
        self._standard = _CaseVerifier(world, own_rules)

    @cached_property
    def _hard(self) -> "_CaseVerifier":
        return _CaseVerifier(hardened(self._world).world, self._own_rules)

    def _of(self, case: Case) -> "_CaseVerifier":
        return self._hard if case.difficulty == HARD else self._standard

    def problem(self, case: Case) -> str:
        """Empty if the case stands."""
        return self._of(case).problem(case)

    def proof_stands(self, case: Case) -> bool:
        """Whatever became of the question and its answer."""
        return self._of(case).proof_stands(case)

    def aside_stands(self, case: Case) -> bool:
        return self._of(case).aside_stands(case)


class _CaseVerifier:
    def __init__(self, world: World, own_rules: OwnRules | None) -> None:
        self._world = world
        self._checker = Checker(world, own_rules.follows if own_rules else _no_rules)
        self._quoted = {(x.page, x.text) for x in world.quotations.values()}

    def problem(self, case: Case) -> str:
        try:
            self._verify(case)
        except Unproved as error:
            gone = [
                x for x in case.quotations if not x.drafted and (x.page, x.text) not in self._quoted
            ]
            return gone[0].gone if gone else str(error)
        return ""

    def proof_stands(self, case: Case) -> bool:
        try:
            if case.reasoning == DRAFTED:
                self._drafted_row(case)
            elif case.proof:
                self._checker.check(case.proof, case.claim.formula if case.claim else None)
        except Unproved:
            return False
        return True

    def aside_stands(self, case: Case) -> bool:
        return not case.aside or case.aside in self._world.facts.get(case.aside[1], ())

    def _verify(self, case: Case) -> None:
        claim, proof = case.claim, case.proof
        if not claim or not proof:
            raise Unproved("its claim or its proof is missing")
        if (proof.fact, proof.holds) != (
            (claim.subject, claim.relation, claim.object),
            claim.holds,
        ):
            raise Unproved("the proof is of another claim")
        if case.reasoning == DRAFTED:
            self._verify_drafted(case)
            return
        self._checker.check(proof, claim.formula)
        if not self.aside_stands(case):
            raise Unproved("the facts no longer support the sentence in front of the question")
        self._verify_answer(case, claim, proof)
        if case.qid != short_hash(case.question, case.options, case.answer):
            raise Unproved("the question, options or answer changed after the qid was made")
        if {fact[::2] for fact in case.evidence} != self._leaves(proof):
            raise Unproved("the evidence is not that of the proof")
        if not all(
            self._is_named(x, claim, case.question) for x in self._named(case, claim, proof)
        ):
            raise Unproved("the question does not name what the proof is about")

    def _verify_answer(self, case: Case, claim: Claim, proof: Proof) -> None:
        if case.unanswerable:
            self._verify_unanswerable(case, claim)
        elif proof.rule in TALLIES:
            self._verify_tally(case, claim, proof)
        elif case.is_choice:
            self._verify_options(case, claim)
        elif case.is_free_text:
            verify_open(case, claim, self._world, lambda id_: self._names(id_, claim))
        elif case.expects_yes != (claim.holds != case.is_negated):
            raise Unproved(f"the proof does not give the answer {case.answer}")

    def _named(self, case: Case, claim: Claim, proof: Proof) -> Sequence[str]:
        """What the question must name."""
        if proof.rule in TALLIES:
            _, against, whole, members = SetQuestion.of(claim.formula)
            is_flag = self._world.catalogue.relations[claim.relation].value == "flag"
            return [*(whole[:1] or members), *([against] if against and not is_flag else [])]
        relation = self._world.catalogue.relations.get(claim.relation)
        of_one_thing = case.is_free_text or not relation or relation.value == "flag"
        return [claim.subject] if of_one_thing or claim.formula else proof.fact[::2]

    def _drafted_row(self, case: Case) -> DraftedFact:
        usable, left_out = self._world.drafted
        if case.family in left_out:
            raise Unproved(f"its drafted row is left out: {left_out[case.family].problem}")
        if case.family not in usable:
            raise Unproved("its row is no longer in the table of drafted facts")
        if usable[case.family].value != case.object:
            raise Unproved(f"its drafted row now has the value {usable[case.family].value}")
        return usable[case.family]

    def _verify_drafted(self, case: Case) -> None:
        row = self._drafted_row(case)
        if case.right_answers != (row.value, *row.aliases):
            raise Unproved(f"its drafted row does not give the answer {case.answer}")
        if case.qid != short_hash(case.question, case.options, case.answer):
            raise Unproved("the question, options or answer changed after the qid was made")
        if case.variant != "paraphrased" and case.question not in row.questions:
            raise Unproved("its drafted row is now worded otherwise")

    def _verify_unanswerable(self, case: Case, claim: Claim) -> None:
        known = self._world.known_names
        if claim.holds:
            raise Unproved("the proof does not show that the question has no answer")
        if case.unanswerable == "nonexistent" and (not known or known.could_mean(claim.subject)):
            raise Unproved(f"{claim.subject} could now mean something that exists")
        values = self._world.values(claim.subject, claim.relation)
        values = [by_year((claim.subject, claim.relation, v), self._world)[2] for v in values]
        if not {self._names(value, claim)[0] for value in values} <= {*case.accepted}:
            raise Unproved("a true value is not among the accepted corrections")

    def _verify_tally(self, case: Case, claim: Claim, proof: Proof) -> None:
        names = self._names(claim.object, claim) if proof.rule == "foremost" else (claim.object,)
        if case.is_choice:
            members = SetQuestion.of(claim.formula).members
            is_right = self._is_named(claim.object, claim, case.lettered_options[case.answer])
            is_right &= len(case.options) == len(members) and {*case.refutations} <= {
                *proof.premises
            }
        else:
            is_right = case.answer == names[0] and {*case.accepted} <= {*names}
        if not is_right:
            raise Unproved(f"the proof does not give the answer {case.answer}")

    def _leaves(self, proof: Proof) -> set[tuple[str, ...]]:
        ends = (step.fact[::2] for step in proof.steps() if step.rule == "fact")
        return {tuple(self._world.label(end) or end for end in pair) for pair in ends}

    def _verify_options(self, case: Case, claim: Claim) -> None:
        wrong = list(case.options)
        right = wrong.pop(ascii_uppercase.index(case.answer))
        if claim.holds == case.is_negated or len(wrong) != len(case.refutations):
            raise Unproved("not every other option is proved wrong")
        for option, refutation in zip(wrong, case.refutations, strict=True):
            subject, id_, object_ = refutation.fact
            varied = (
                (claim.object, object_) if subject == claim.subject else (claim.subject, subject)
            )
            fits = id_ == claim.relation and (subject == claim.subject or object_ == claim.object)
            named = self._is_named(varied[0], claim, right) and self._is_named(
                varied[1], claim, option
            )
            if refutation.holds == claim.holds or not fits or not named:
                raise Unproved(f"the proofs do not give the answer {case.answer}")
            self._checker.check(refutation)

    def _is_named(self, id_: str, claim: Claim, text: str) -> bool:
        return any(name.casefold() in text.casefold() for name in self._names(id_, claim))

    def _names(self, id_: str, claim: Claim) -> tuple[str, ...]:
        relation = self._world.catalogue.relations.get(claim.relation)
        is_value = id_ != claim.subject and id_ not in self._world.things
        if relation and relation.value == "year" and is_value and id_.lstrip("-").isdecimal():
            return (year_in_words(int(id_)),)
        entity = self._world.entities.get(id_)
        others = (*entity.aliases, entity.phrase) if entity else ()
        return self._world.label(id_) or id_, *filter(None, others)


def _no_rules(_: Proof) -> bool:
    raise Unproved("a step uses a rule of your own; pass the --rules file")


def verify_open(
    case: Case, claim: Claim, world: World, names_of: Callable[[str], tuple[str, ...]]
) -> None:
    relation = world.catalogue.relations.get(claim.relation)
    if not relation or not claim.holds or case.answer != names_of(claim.object)[0]:
        raise Unproved(f"the proof does not give the answer {case.answer}")
    listed, right = {case.answer, *case.accepted}, {claim.object}
    if relation.value != "year":
        right |= _reached(claim.subject, claim.relation, world)
    names = {name for value in right for name in names_of(value)}
    if strays := sorted((listed - names) | (listed & set(case.rivals))):
        raise Unproved(f"{strays[0]} is listed on the wrong side")
    # A question that names a level leaves out the places above and below it.
    level = _nouns(claim.object, world) if _is_spatial(claim.relation, world) else set()
    direct = _last_values(claim.subject, claim.relation, world)
    for value in sorted(right - {claim.object}):
        if (value in direct or level & _nouns(value, world)) and names_of(value)[0] not in listed:
            raise Unproved(f"{names_of(value)[0]} is now a right answer too")


def _last_values(subject: str, id_: str, world: World) -> list[str]:
    """The recorded values of the relation, or of the last step of a chain, unless they nest."""
    relations = world.catalogue.relations
    if not (chain := relations[id_].chain):
        return [] if relations[id_].nests else world.values(subject, id_)
    middles = _last_values(subject, chain[0], world)
    if len(middles) > 1 and relations[chain[0]].ask_recorded:
        raise Unproved(f"there is now a second {relations[chain[0]].name}")
    return _last_values(middles[0], chain[1], world) if len(middles) == 1 else []


def _is_spatial(id_: str, world: World) -> bool:
    relation = world.catalogue.relations[id_]
    if relation.chain:
        return _is_spatial(relation.chain[1], world)
    return relation.nests or bool(relation.within)


def _reached(subject: str, id_: str, world: World) -> set[str]:
    """Every recorded value, and all that lies above one."""
    relation = world.catalogue.relations[id_]
    if relation.chain:
        first, second = relation.chain
        middles = set(world.values(subject, first)) or _reached(subject, first, world)
        own = middles if world.catalogue.relations[second].nests else set()
        return own.union(*(_reached(middle, second, world) for middle in middles))
    found = list(world.values(subject, id_))
    if upward := id_ if relation.transitive or relation.nests else relation.within:
        found += world.values(subject, upward) if upward == relation.implies else ()
        for value in found:
            found += (whole for whole in world.values(value, upward) if whole not in found)
    return set(found)


def _nouns(id_: str, world: World) -> set[str]:
    classes = world.catalogue.classes
    entries = [classes[name] for name in world.profile(id_).classes]
    entries += [classes[entry.passes_for] for entry in entries if entry.passes_for]
    return {entry.noun for entry in entries if entry.noun}
