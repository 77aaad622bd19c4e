"""Turning each derivation into a family that the suite does not have yet."""

from collections import Counter
from collections.abc import Iterable
from enum import StrEnum
from random import Random

from factmorph.facts.catalogue.schema import Relation
from factmorph.facts.catalogue.wording import slots
from factmorph.facts.world.cells import Cell
from factmorph.generators.balance import Ledger
from factmorph.generators.drafts import Draft, claim_id, claim_of, draft, draft_with, open_questions
from factmorph.generators.families import Asking, FamilyWriter
from factmorph.generators.rotation import Written
from factmorph.generators.slices import Day, Slices
from factmorph.generators.speaker import Ends, Speaker
from factmorph.generators.unanswerable import CONTROL, UnanswerableWriter
from factmorph.records.base import short_hash
from factmorph.records.cases import NEGATION, UNANSWERABLE_KINDS, Case, Unanswerable
from factmorph.records.forms import POLAR_WORDS, Form
from factmorph.rules.derivations import Derivation, Step
from factmorph.rules.nearness import is_general

_FORMULAS_A_SUBJECT = 3


class Unasked(StrEnum):
    """Why a cell is not asked, in the words of the printed coverage. Screening has more reasons."""

    NAMELESS = "a name is missing or ambiguous"
    UNPROVED = "no answer is proved; declare ask_recorded, one_value or complete"
    REPEATED = "its question is that of another case"
    OTHER_FORM = "no question of this --form"
    FILTERED = "outside your filters"
    AVOIDED = "asked in a suite to --avoid"


def kind_of_cell(relation: Relation) -> str:
    """The reasoning that a cell's question takes. That of a joined table has two steps."""
    return "composite" if relation.chain else "direct"


class Wordings:
    """Keeps a cell's open question in the same words, by which the gate knows its successor."""

    def __init__(self, speaker: Speaker, random: Random) -> None:
        self._speaker, self._random = speaker, random
        self._used: dict[Cell, str] = {}

    def remember(self, cell: Cell, question: str) -> None:
        self._used.setdefault(cell, question)

    def used(self, derived: Derivation, ends: Ends) -> str | None:
        """The question that was asked before, if it still asks for the derived answers."""
        subject, id_, _ = derived.truth.fact
        question = self._used.get((subject, id_))
        if not question or not derived.answers:
            return None
        relation = self._speaker.world.catalogue.relations[id_]
        # "In which country" does not ask for a city.
        if derived.by_level or any("noun" in slots(x) for x in relation.ask + relation.ask_any):
            return question if question in open_questions(derived, ends, self._speaker) else None
        return question if ends.subject.casefold() in question.casefold() else None

    def for_cell(self, derived: Derivation, ends: Ends) -> str | None:
        """A cell is asked even if its row's name holds the answer: the model may still be wrong."""
        if used := self.used(derived, ends):
            return used
        questions = open_questions(derived, ends, self._speaker)
        if not questions and len(derived.answers) > 1 and not derived.by_level:
            one = derived._replace(answers=derived.truth.fact[2:])
            questions = [f"{text} Name one." for text in open_questions(one, ends, self._speaker)]
        return self._random.choice(questions) if questions else None


class Composer:
    def __init__(
        self,
        speaker: Speaker,
        slices: Slices,
        forms: tuple[Form, ...],
        since: Day,
        random: Random,
        *,
        negates: bool,
    ) -> None:
        self._speaker, self._world = speaker, speaker.world
        # A word of a true claim leans to Yes in one, and to False in the other.
        strict = is_general(self._world)
        self._ledger, self._negative_ledger = Ledger(strict=strict), Ledger(strict=strict)
        self._slices, self._since, self._random = slices, since, random
        self._forms, self._wordings = forms, Wordings(speaker, random)
        self._writer = FamilyWriter(speaker, forms, random, negates=negates)
        self._unanswerable = UnanswerableWriter(speaker, self._writer, random)
        self._asked: set[str] = set()
        self._avoided: set[str] = set()
        self._questions: set[str] = set()
        self._kinds: dict[str, str] = {}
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
            self._kinds.setdefault(case.family, case.reasoning)
            if case.claim and case.variant != CONTROL:
                self._asked.add(claim_id(case.claim, self._world.catalogue))

    def keep_wordings(self, cases: Iterable[Case]) -> None:
        """Where their open questions are asked again, use the same words."""
        for case in cases:
            if case.claim and case.variant == "open":
                self._wordings.remember((case.claim.subject, case.claim.relation), case.question)
            elif case.variant == CONTROL:
                self._unanswerable.old_controls.add(case.question)

    def forget(self) -> None:
        self._asked.clear()
        self._questions.clear()
        self._kinds.clear()

    def write(self, derived: Derivation, kind: str, category: str) -> Written:
        if kind in UNANSWERABLE_KINDS:
            return self._write_unanswerable(derived, kind, category)
        truth = self._id(derived.truth)
        if truth in self._asked:
            return "asked before"
        # With few spans, one of them would be in most formulas, and intervals be too narrow.
        if derived.truth.formula and self._formulas[derived.truth.fact[0]] >= _FORMULAS_A_SUBJECT:
            return "unusable"
        negative = kind == NEGATION
        ledger = self._negative_ledger if negative else self._ledger
        drafted = draft(derived, self._speaker, ledger, self._asked, self._random)
        if drafted is None or (negative and drafted.pair is None):
            return "unusable"
        if self._day(derived) < self._since:
            return "unusable"
        askings = self._askings(drafted, negative=negative)
        if not self._are_new(askings):
            return "unusable"
        self._record(drafted, ledger)
        family = self._id(drafted.rivals[0].step) if negative else truth
        return self._cases(askings, derived, family, kind, category)

    def write_cell(self, derived: Derivation, category: str, *, openly: bool) -> list[Case] | str:
        """A cell's open question, or unless `openly` its closed ones. Else, why there are none.

        An open question leaves its claim free, so that `write` can add other wordings later.
        """
        subject, id_, _ = derived.truth.fact
        if not (ends := self._speaker.telling_ends(derived.truth.fact)):
            return Unasked.NAMELESS
        if self._day(derived) < self._since:
            return Unasked.FILTERED
        # A flag that is no is asked as the claim that it is yes.
        is_flag = self._world.catalogue.relations[id_].value == "flag"
        step = derived.rivals[0] if is_flag and derived.rivals else derived.truth
        if self._id(step) in self._avoided:
            return Unasked.AVOIDED
        drafted = draft_with(ends, derived, self._speaker, self._ledger, self._asked, self._random)
        question = self._wordings.for_cell(derived, ends)
        drafted = drafted._replace(open_question=question)
        if question and "open" in self._forms and question not in self._questions:
            self._wordings.remember((subject, id_), question)
            askings = [self._writer.open(drafted)]
        else:
            askings = [] if openly else self._closed_askings(drafted, step)
            if not askings:
                if question in self._questions:
                    return Unasked.REPEATED
                is_askable = question or drafted.pair or is_flag or self._stands_alone(id_)
                return Unasked.OTHER_FORM if is_askable else Unasked.UNPROVED
            if not self._are_new(askings):
                return Unasked.REPEATED
            self._record(drafted, self._ledger)
        kind = kind_of_cell(self._world.catalogue.relations[id_])
        return self._cases(askings, derived, self._id(derived.truth), kind, category)

    def _closed_askings(self, drafted: Draft, step: Step) -> list[Asking]:
        is_flag = self._world.catalogue.relations[step.fact[1]].value == "flag"
        if is_flag or (not drafted.pair and self._stands_alone(step.fact[1])):
            return self._writer.lone(step, drafted.ends, self.room)
        is_choice = {*POLAR_WORDS.values()}.isdisjoint(self._forms)
        room = self.room if is_choice else max(self.room, 2)
        found = self._writer.askings(drafted, room)
        return [asking for asking in found if asking.form != "open"]

    def _stands_alone(self, id_: str) -> bool:
        """Whether a "No" could be proved, and is lacking only where all rows have one value."""
        relation = self._world.catalogue.relations[id_]
        is_own = id_ in self._world.catalogue.own
        return is_own and (relation.one_value or relation.complete)

    def _askings(self, drafted: Draft, *, negative: bool) -> list[Asking]:
        """Without the open question, if its cell has that already."""
        used = self._wordings.used(drafted.derived, drafted.ends)
        drafted = drafted._replace(open_question=used or drafted.open_question)
        if negative or used not in self._questions:
            return self._writer.askings(drafted, self.room, negative=negative)
        found = self._writer.askings(drafted, self.room + 1)
        found = [asking for asking in found if asking.form != "open"]
        return found if len(found) <= self.room else []

    def _are_new(self, askings: list[Asking]) -> bool:
        questions = {asking.question for asking in askings}
        return 0 < len(askings) == len(questions) and self._questions.isdisjoint(questions)

    def _day(self, derived: Derivation) -> Day:
        return self._slices.latest_day(self._writer.proofs.proof(derived.truth))

    def _cases(
        self, askings: list[Asking], derived: Derivation, family: str, kind: str, category: str
    ) -> list[Case]:
        # A cell and its inverse are one claim, and a family has one kind of reasoning.
        if self._kinds.setdefault(family, kind) != kind:
            family = short_hash(kind, family)
        self._questions.update(asking.question for asking in askings)
        day = self._day(derived)
        return self._writer.cases(
            askings,
            family=family,
            reasoning=kind,
            category=category,
            depth=self._writer.proofs.proof(derived.truth).depth,
            popularity=self._slices.popularity(derived.truth.fact[0]),
            year=day[0] if day else None,
        )

    def _write_unanswerable(
        self, derived: Derivation, kind: Unanswerable, category: str
    ) -> Written:
        if self.room < 2 or self._id(derived.truth) in self._avoided:
            return "unusable"
        askings = self._unanswerable.askings(derived, kind)
        if not self._are_new(askings):
            return "unusable"
        family = short_hash(kind, self._id(askings[0].step))
        if family in self._asked:
            return "unusable"
        self._asked.add(family)
        self._questions.update(asking.question for asking in askings)
        return self._writer.cases(
            askings, family=family, reasoning=kind, category=category, depth=1
        )

    def _record(self, drafted: Draft, ledger: Ledger) -> None:
        self._formulas[drafted.derived.truth.fact[0]] += bool(drafted.derived.truth.formula)
        self._asked.add(self._id(drafted.derived.truth))
        if drafted.pair:
            self._asked.add(self._id(drafted.rivals[0].step))
            ledger.record(" ".join(drafted.ends), " ".join(drafted.rivals[0].ends))

    def _id(self, step: Step) -> str:
        return claim_id(claim_of(step), self._world.catalogue)
