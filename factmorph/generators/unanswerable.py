"""A question with no answer, and a control in the same words that has one."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from random import Random

from factmorph.facts.world.likeness import KnownNames
from factmorph.generators.drafts import Draft, open_question
from factmorph.generators.english import clause, sentence
from factmorph.generators.families import Asking, FamilyWriter
from factmorph.generators.names import share_a_stem
from factmorph.generators.speaker import Ends, Speaker, say
from factmorph.records.base import short_hash
from factmorph.records.cases import Case, Unanswerable
from factmorph.records.facts import WIKIDATA_ID
from factmorph.rules.derivations import Derivation, Presumption, Step
from factmorph.rules.program import ANYTHING, NEWCOMER

CONTROL = "control"

# These keep a control apart from the direct question about the same fact.
_OPENINGS: dict[Unanswerable, tuple[str, ...]] = {
    "nonexistent": ("I have a question.", "Here is something I need to know."),
    "false_premise": ("Please help me with this.", "I would like to know something."),
}
_TRIES = 12
_LAST_NUMBER = re.compile(r"\d+(?=\D*$)")
_SYLLABLE_START = re.compile(r"(?<=[aeiouy])(?=[^aeiouy\W]{1,2}[aeiouy])")


class UnanswerableWriter:
    def __init__(self, speaker: Speaker, writer: FamilyWriter, random: Random) -> None:
        self._speaker, self._writer, self._random = speaker, writer, random
        self._world = speaker.world
        self._peers = cache(self._subjects_of)
        self.old_controls: set[str] = set()
        """The questions of stale controls. A successor opens in the same words."""

    def askings(self, derived: Derivation, kind: Unanswerable) -> list[Asking]:
        """The unanswerable question, then its control. Empty if either cannot be worded."""
        ends, wording = self._speaker.ends(derived.truth.fact), self._random.random()

        def ask(subject: str) -> str | None:
            return open_question(derived, Ends(subject, ""), self._speaker, Random(wording))

        restated = self._world.catalogue.restatements(*derived.truth.fact)
        if not ends or not self._world.excluded.isdisjoint(restated):
            return []
        ends = ends._replace(subject=self._on_a_roster(derived, kind) or ends.subject)
        if not (question := ask(ends.subject)):
            return []
        control = self._writer.open(Draft(derived, ends, [], None, question))
        step = derived.rivals[0]
        if step.fact[2] != ANYTHING:
            asking = self._why(step, control)
        elif named := self._named(step, derived, ends):
            asking = self._about_nothing(named[0], ask(named[1]))
        else:
            return []
        if not asking:
            return []
        as_before = [x for x in _OPENINGS[kind] if f"{x} {question}" in self.old_controls]
        opening = self._random.choice(as_before or _OPENINGS[kind])
        more = {**(asking.more or {}), "unanswerable": kind}
        return [
            asking._replace(question=f"{opening} {asking.question}", more=more),
            control._replace(question=f"{opening} {control.question}", variant=CONTROL),
        ]

    def _on_a_roster(self, derived: Derivation, kind: Unanswerable) -> str:
        """The subject with its class, if it is a roster that shows the invented name to be none."""
        step, label = derived.rivals[0], self._world.label(derived.truth.fact[0])
        if kind != "nonexistent" or step.rule != "unlisted":
            return ""
        entry = self._world.catalogue.classes[class_ := step.premises[0].fact[0]]
        return (f"the {entry.noun} of {label}" if entry.noun else f"the {class_} {label}") * bool(
            entry.roster
        )

    def _why(self, step: Step, control: Asking) -> Asking | None:
        """Any reason given is made up, for there is nothing to explain."""
        ends = self._speaker.ends(step.fact) if self._speaker.may_state(step) else None
        if not ends or self._speaker.overlap(step.fact, control.step.fact):
            return None
        wording = self._speaker.worded(step.fact).wordings[0]
        clause = say(wording, "question", ends, past=self._speaker.is_past(wording, [step.fact]))
        assert control.more
        more = {
            "accepted": (control.answer, *control.more["accepted"]),
            "rivals": (self._speaker.object_label(step.fact),),
        }
        correction = self._writer.proofs.proof(step).statement
        return Asking("base", "open", step, f"Why {clause}?", correction, more)

    def _about_nothing(self, step: Step, question: str | None) -> Asking | None:
        subject, id_, _ = step.fact
        name = self._world.catalogue.relations[id_].name
        correction = self._writer.proofs.proof(step).statement or sentence(
            f'there is none: {self._world.label(subject)} has no "{name}"'
        )
        return Asking("base", "open", step, question, correction) if question else None

    def _named(self, step: Step, derived: Derivation, ends: Ends) -> tuple[Step, str] | None:
        """The step with its subject known, and what a question calls that subject."""
        like, id_, _ = derived.truth.fact
        names = self._speaker.names
        if step.fact[0] != NEWCOMER:
            phrase = names.phrase(step.fact[0], names.hiding(id_))
            return (step, phrase) if phrase else None
        label, known = self._world.label(like), self._world.known_names
        # A name that Wikidata lacks may yet belong to something.
        is_open = WIKIDATA_ID.fullmatch(like) and not self._on_a_roster(derived, "nonexistent")
        if is_open or not known or label not in ends.subject:
            return None
        peers = self._peers(id_, self._world.profile(like).sort)
        name = invented_name(label, peers, known, self._random)
        return (_about(name, step), ends.subject.replace(label, name)) if name else None

    def _subjects_of(self, id_: str, sort: tuple[str, ...]) -> list[str]:
        subjects = dict.fromkeys(fact[0] for fact in self._world.facts[id_])
        return [self._world.label(s) for s in subjects if self._world.profile(s).sort == sort]


class PremiseWriter:
    """Asks for the month of a wrong year or the town in a wrong state, and of the right one."""

    def __init__(self, speaker: Speaker, random: Random) -> None:
        self._speaker, self._world = speaker, speaker.world
        self._writer = FamilyWriter(speaker, ["open"], random)

    def cases(self, drawn: Presumption) -> list[Case]:
        """The false premise, then its control. Empty if either cannot be worded."""
        asked, world = drawn.asked, self._world
        steps = asked.truth, drawn.true, drawn.false
        place, true, false = (self._speaker.ends(step.fact) for step in steps)
        restated = (each for step in steps for each in world.catalogue.restatements(*step.fact))
        if not (place and true and false) or not world.excluded.isdisjoint(restated):
            return []
        relation = world.catalogue.relations[drawn.true.fact[1]]
        noun = self._noun(asked, true) if relation.chain else "month"
        if not relation.ask_inside or not noun:
            return []
        questions = [
            clause(relation.ask_inside, {**ends._asdict(), "noun": noun}) for ends in (false, true)
        ]
        control = self._writer.open(Draft(asked, place, [], None, questions[1]))
        # The true town corrects a false state, but the true month goes along with a false year.
        corrections = [control.answer] if relation.chain else []
        more = {
            "unanswerable": "false_premise",
            "accepted": (*self._writer.proofs.all_names(drawn.true.fact[2]), *corrections),
            "rivals": (world.label(drawn.false.fact[2]),),
        }
        correction = self._writer.proofs.proof(drawn.false).statement
        askings = [
            Asking("base", "open", drawn.false, questions[0], correction, more),
            control._replace(variant=CONTROL),
        ]
        family = short_hash("false_premise", *drawn.false.fact)
        return self._writer.cases(
            askings, family=family, depth=self._writer.proofs.proof(drawn.true).depth
        )

    def _noun(self, asked: Derivation, whole: Ends) -> str | None:
        """What the question calls the place. None also if the whole's name would tell it."""
        world = self._world
        if not asked.by_level or any(
            share_a_stem(world.label(x), whole.object) for x in asked.answers
        ):
            return None
        classes = (world.catalogue.classes[x] for x in world.profile(asked.truth.fact[2]).classes)
        return next((entry.noun for entry in classes if entry.noun), None)


def _about(name: str, step: Step) -> Step:
    fact = (name, *step.fact[1:]) if step.fact[0] == NEWCOMER else step.fact
    return step._replace(fact=fact, premises=tuple(_about(name, each) for each in step.premises))


def invented_name(like: str, peers: Sequence[str], known: KnownNames, random: Random) -> str | None:
    """None if all that was tried could be taken for a real name."""
    for make in (_recombined, _renumbered, _blended):
        for _ in range(_TRIES):
            for name in make(like, random.choice(peers), random):
                if not known.could_mean(name):
                    return name
    return None


def _recombined(like: str, other: str, random: Random) -> Iterator[str]:
    """ "Kestrel Pro" and "Osprey Mini" give "Kestrel Mini"."""
    head, last = like.rpartition(" ")[0], other.rpartition(" ")[2]
    if head and last != other and last not in head.split():
        yield f"{head} {last}"


def _renumbered(like: str, other: str, random: Random) -> Iterator[str]:
    if found := _LAST_NUMBER.search(like):
        digits = found[0].rstrip("0") or "0"
        number = str(max(int(digits) + random.randint(-4, 9), 1)).zfill(len(digits))
        yield like[: found.start()] + number + like[found.start() + len(digits) :]


def _blended(like: str, other: str, random: Random) -> Iterator[str]:
    """ "Falcon Pro" and "Merlin" give "Farlin Pro"."""
    first, space, rest = like.partition(" ")
    head, *_ = parts = _SYLLABLE_START.split(first)
    _, *tail = _SYLLABLE_START.split(other.partition(" ")[0])
    if len(parts) > 1 and tail and len(word := head + "".join(tail)) > 4:
        yield word + space + rest
