"""Keeping a cell's open question in the same words, by which the gate knows its successor."""

from random import Random

from factmorph.facts.catalogue.wording import slots
from factmorph.facts.world.cells import Cell
from factmorph.generators.claims import Ends, Speaker
from factmorph.generators.picks import open_questions
from factmorph.rules.derivations import Derivation


class Wordings:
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
