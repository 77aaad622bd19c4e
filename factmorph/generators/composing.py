"""Turning each derivation into a family that the suite does not have yet."""

from collections import Counter
from collections.abc import Iterable
from random import Random

from factmorph.generators.balance import Ledger
from factmorph.generators.claims import Speaker
from factmorph.generators.drafts import Draft, draft
from factmorph.generators.families import FamilyWriter
from factmorph.generators.identity import claim_id, claim_of
from factmorph.generators.rotation import Written
from factmorph.generators.slices import Day, Slices
from factmorph.generators.unanswerable import CONTROL, UnanswerableWriter
from factmorph.records.base import short_hash
from factmorph.records.cases import UNANSWERABLE_KINDS, Case, Form, Unanswerable
from factmorph.rules.derivations import Derivation, Step

_FORMULAS_A_SUBJECT = 3


class Composer:
    def __init__(
        self, speaker: Speaker, slices: Slices, forms: tuple[Form, ...], since: Day, random: Random
    ) -> None:
        self._speaker, self._world, self._ledger = speaker, speaker.world, Ledger()
        self._slices, self._since, self._random = slices, since, random
        self._writer = FamilyWriter(speaker, forms, random)
        self._unanswerable = UnanswerableWriter(speaker, self._writer, random)
        self._asked: set[str] = set()
        self._avoided: set[str] = set()
        self._questions: set[str] = set()
        self._formulas: Counter[str] = Counter()
        self.room = 0
        """The most cases that the next family may have."""

    def avoid(self, cases: Iterable[Case]) -> None:
        for case in cases:
            self.keep([case])
            if case.claim:
                id_ = claim_id(case.claim, self._world.catalogue)
                self._asked.add(id_)
                self._avoided.add(id_)

    def keep(self, cases: Iterable[Case]) -> None:
        for case in cases:
            self._asked.add(case.family)
            self._questions.add(case.question)
            if case.claim and case.variant != CONTROL:
                self._asked.add(claim_id(case.claim, self._world.catalogue))

    def forget(self) -> None:
        self._asked.clear()
        self._questions.clear()

    def write(self, derived: Derivation, kind: str, category: str) -> Written:
        if kind in UNANSWERABLE_KINDS:
            return self._write_unanswerable(derived, kind, category)
        truth = self._id(derived.truth)
        if truth in self._asked:
            return "asked before"
        # With few spans, one of them would be in most formulas, and intervals be too narrow.
        if derived.truth.formula and self._formulas[derived.truth.fact[0]] >= _FORMULAS_A_SUBJECT:
            return "unusable"
        drafted = draft(derived, self._speaker, self._ledger, self._asked, self._random)
        if drafted is None or (kind == "negation" and drafted.pair is None):
            return "unusable"
        proof = self._writer.proofs.proof(derived.truth)
        day = self._slices.latest_day(proof)
        if day < self._since:
            return "unusable"
        askings = self._writer.askings(drafted, self.room, false_first=kind == "negation")
        questions = {asking.question for asking in askings}
        if (
            not askings
            or len(questions) < len(askings)
            or not self._questions.isdisjoint(questions)
        ):
            return "unusable"
        self._questions |= questions
        self._record(drafted)
        return self._writer.cases(
            askings,
            family=self._id(drafted.rivals[0].step) if kind == "negation" else truth,
            reasoning=kind,
            category=category,
            depth=proof.depth,
            popularity=self._slices.popularity(derived.truth.fact[0]),
            year=day[0] if day else None,
        )

    def _write_unanswerable(
        self, derived: Derivation, kind: Unanswerable, category: str
    ) -> Written:
        if self.room < 2 or self._id(derived.truth) in self._avoided:
            return "unusable"
        askings = self._unanswerable.askings(derived, kind)
        questions = {asking.question for asking in askings}
        if not askings or not self._questions.isdisjoint(questions):
            return "unusable"
        family = short_hash(kind, self._id(askings[0].step))
        if family in self._asked:
            return "unusable"
        self._asked.add(family)
        self._questions |= questions
        return self._writer.cases(
            askings, family=family, reasoning=kind, category=category, depth=1
        )

    def _record(self, drafted: Draft) -> None:
        self._formulas[drafted.derived.truth.fact[0]] += bool(drafted.derived.truth.formula)
        self._asked.add(self._id(drafted.derived.truth))
        if drafted.pair:
            self._asked.add(self._id(drafted.rivals[0].step))
            self._ledger.record(" ".join(drafted.ends), " ".join(drafted.rivals[0].ends))

    def _id(self, step: Step) -> str:
        return claim_id(claim_of(step), self._world.catalogue)
