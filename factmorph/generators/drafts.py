"""What a derivation's family is about: its claims, true and false, and the words to ask them in."""

import re
from collections.abc import Container, Sequence
from random import Random
from string import ascii_uppercase
from typing import NamedTuple, Protocol

from factmorph.facts.catalogue import Catalogue
from factmorph.facts.catalogue.wording import Mood, Wording, fill, slots
from factmorph.facts.starter import is_general_knowledge
from factmorph.facts.world import World
from factmorph.generators.balance import Ledger
from factmorph.generators.english import capitalised, clause, question, sentence
from factmorph.generators.formulas import frame_of, say_formula
from factmorph.generators.names import contains, holds_a_year, share_a_stem
from factmorph.generators.speaker import Ends, Speaker, say
from factmorph.records.base import short_hash
from factmorph.records.cases import Claim, Triple
from factmorph.rules.derivations import Derivation, Step, formula_text, spans_in

OPTIONS = 4
FEWEST_OPTIONS = 3
_BLANK = "[blank]"
_GENERATION = re.compile(r" (Jr|Sr|Junior|Senior)\.?$")
_LOCATED_IN = "P131"


def claim_of(step: Step) -> Claim:
    subject, relation, object_ = step.fact
    return Claim(
        subject=subject,
        relation=relation,
        object=object_,
        holds=step.holds,
        formula=formula_text(step.formula) if step.formula else None,
        year=int(object_) if step.formula else None,
    )


def claim_id(claim: Claim, catalogue: Catalogue) -> str:
    """A family has the id of the claim that it was derived for."""
    if claim.formula or claim.relation not in catalogue.relations:
        return short_hash(claim.subject, claim.relation, claim.object, claim.formula)
    # "Kyoto's country is Japan" and "Japan contains Kyoto" both come down to "located in".
    stated = catalogue.restatements(claim.subject, claim.relation, claim.object)
    broadest = min(stated, key=lambda fact: (len(catalogue.entailed[fact[1]]), fact[1], fact))
    return short_hash(*broadest)


def own_wordings(fact: Triple, speaker: Speaker) -> Sequence[Wording]:
    """The wordings of a fact's relation, less those that its inverse has too.

    "{object} is the capital of {subject}" belongs to "capital of". Were both relations to use it,
    one question would be both `direct` and `inverse`.
    """
    catalogue, (subject, id_, object_) = speaker.world.catalogue, fact
    taken = {
        fill(wording.text, {"subject": "{object}", "object": "{subject}"})
        for other, flipped in {*catalogue.entailed[id_], *catalogue.readings[id_]}
        if flipped
        for wording in speaker.worded((object_, other, subject)).wordings
        if wording.leads_with_subject
    }
    wordings = speaker.worded(fact).wordings
    return [wording for wording in wordings if wording.text not in taken] or wordings


class Pair(Protocol):
    @property
    def negative(self) -> bool:
        """The claims are negations themselves, so they are never put as questions."""

    @property
    def variants(self) -> list[str]:
        """Those of negated, reworded, reversed and alias that can be made."""

    def texts(self, variant: str, mood: Mood) -> list[str]:
        """The true claim, then the false one, without capitals or end marks."""


class _Version(NamedTuple):
    wording: Wording
    ends: list[Ends]


class ClaimPair:
    negative = False

    def __init__(
        self, steps: Sequence[Step], ends: list[Ends], speaker: Speaker, random: Random
    ) -> None:
        self._facts, self._speaker = [step.fact for step in steps], speaker
        relation = speaker.world.catalogue.relations[self._facts[0][1]]
        own = own_wordings(self._facts[0], speaker)
        wordings = random.sample(own, len(own))
        base, *others = sorted(wordings, key=lambda wording: not wording.leads_with_subject)
        self._base = _Version(base, ends)
        self._versions = {"negated": self._base}
        # To turn a recorded fact round is a question of `inverse`.
        if relation.symmetric and not speaker.world.facts[self._facts[0][1]]:
            self._versions["reversed"] = _Version(base, [Ends(*reversed(each)) for each in ends])
        for wording in others:
            turned = wording.leads_with_subject != base.leads_with_subject
            self._versions.setdefault("reversed" if turned else "reworded", _Version(wording, ends))
        if renamed := self._renamed(ends, random):
            self._versions["alias"] = _Version(base, renamed)

    @property
    def variants(self) -> list[str]:
        return list(self._versions)

    def texts(self, variant: str, mood: Mood) -> list[str]:
        wording, ends = self._versions.get(variant, self._base)
        past = self._speaker.is_past(wording, self._facts)
        return [say(wording, mood, each, past=past) for each in ends]

    def _renamed(self, ends: list[Ends], random: Random) -> list[Ends] | None:
        """Only an entity of both claims gets its alias, or the alias would tell them apart."""
        true, false = (fact[::2] for fact in self._facts)
        for entity, other in (true, true[::-1]):
            aliases = self._speaker.names.aliases(entity) if entity in false else []
            others = [self._speaker.world.label(end) for end in {other, *false} - {entity}]
            aliases = [a for a in aliases if not any(share_a_stem(a, o) for o in others)]
            if aliases:
                alias = random.choice(aliases)
                return [
                    Ends(
                        *(
                            alias if end == entity else name
                            for end, name in zip(ids, named, strict=True)
                        )
                    )
                    for ids, named in zip((true, false), ends, strict=True)
                ]
        return None


class FormulaPair:
    def __init__(
        self, steps: Sequence[Step], names: list[str], speaker: Speaker, random: Random
    ) -> None:
        assert steps[0].formula
        self._formula, self._names = steps[0].formula, names
        self._years = [int(step.fact[2]) for step in steps]
        self._during = speaker.world.catalogue.relations[spans_in(self._formula)[0][1]].during
        self._ending = random.randrange(2)
        self.negative = frame_of(self._formula).negative
        self.variants = ["reworded"]

    def texts(self, variant: str, mood: Mood) -> list[str]:
        assert self._during
        ending = 1 - self._ending if variant == "reworded" else self._ending
        return [
            say_formula(self._formula, year, self._during, self._names, mood, ending)
            for year in self._years
        ]


def open_question(derived: Derivation, ends: Ends, speaker: Speaker, random: Random) -> str | None:
    """None if there is none, or if it would hold its answer."""
    if any(contains(ends.subject, speaker.world.label(x)) for x in derived.answers):
        return None
    questions = open_questions(derived, ends, speaker)
    return random.choice(questions) if questions else None


def open_questions(derived: Derivation, ends: Ends, speaker: Speaker) -> list[str]:
    """Each wording to which the derivation has every right answer."""
    world = speaker.world
    relation, object_ = speaker.worded(derived.truth.fact), derived.truth.fact[2]
    nouns = (world.catalogue.classes[name].noun for name in world.profile(object_).classes)
    noun = "" if speaker.names.is_metropolis(object_) else next(filter(None, nouns), "")
    if derived.by_level or len(derived.answers) == 1:
        templates = relation.ask or relation.ask_any
    else:
        templates = relation.ask_any
    # Without its level, "Where is Kyoto?" has right answers that no fact records.
    levelled = [template for template in templates if "noun" in slots(template)]
    if noun and (derived.by_level or not relation.ask):
        templates = tuple(levelled) or templates
    else:
        templates = tuple(template for template in templates if template not in levelled)
    labels = [world.label(answer) for answer in derived.answers]
    classes = (*relation.object, *world.profile(object_).classes)
    divided = filter(None, (world.catalogue.classes[name].divided for name in classes))
    if not labels or (len(labels) == 1 and any(pattern.search(labels[0]) for pattern in divided)):
        return []
    if speaker.names.has_unlisted_names(object_):
        return []
    return [_filled(template, ends.subject, noun) for template in templates]


def _filled(template: str, subject: str, noun: str) -> str:
    text = clause(template.removesuffix("."), {"subject": subject, "noun": noun})
    return sentence(text) if template.endswith(".") else capitalised(text)


class Option(NamedTuple):
    """A claim, true or false, with the names to ask it by."""

    step: Step
    ends: Ends


def choice_stem(
    options: Sequence[Option], gap: str, mood: Mood, speaker: Speaker, random: Random
) -> str:
    """Such as "Which of these was born in Paris?". Failing that, a statement with a gap."""
    facts = [option.step.fact for option in options]
    wordings = own_wordings(facts[0], speaker)
    leading = [wording for wording in wordings if wording.head == f"{{{gap}}}"]
    wording = random.choice(leading or wordings)
    ends = options[0].ends._replace(**{gap: "which of these" if leading else _BLANK})
    text = say(wording, mood, ends, past=speaker.is_past(wording, facts))
    return (
        question(text) if leading else f"Which option makes this statement true? {sentence(text)}"
    )


def choice_question(stem: str, options: Sequence[str]) -> str:
    lines = (
        f"{letter}. {option}" for letter, option in zip(ascii_uppercase, options, strict=False)
    )
    return "\n".join([stem, *lines])


class Draft(NamedTuple):
    derived: Derivation
    ends: Ends
    rivals: list[Option]
    """The first is the counterpart of the true claim."""
    pair: Pair | None
    open_question: str | None


def draft(
    derived: Derivation, speaker: Speaker, ledger: Ledger, asked: Container[str], random: Random
) -> Draft | None:
    """None if the true claim cannot be put into words. No rival is a claim that was `asked`."""
    ends = _ends(derived.truth, speaker)
    return draft_with(ends, derived, speaker, ledger, asked, random) if ends else None


def draft_with(
    ends: Ends,
    derived: Derivation,
    speaker: Speaker,
    ledger: Ledger,
    asked: Container[str],
    random: Random,
) -> Draft:
    """As `draft`, with the names of the true claim given."""
    truth, catalogue = derived.truth, speaker.world.catalogue
    rivals = [
        Option(step, named)
        for step in derived.rivals
        if (named := _ends(step, speaker))
        and named != ends
        and not _may_hold(step, truth, speaker)
        and not _is_refuted_by_a_name(step, speaker.world)
    ]
    # The nearest comes first, and gives way only to one that evens out the words.
    cost = {
        rival.ends: 2 * place + ledger.imbalance(" ".join(ends), " ".join(rival.ends))
        for place, rival in enumerate(rivals)
    }
    rivals.sort(key=lambda rival: cost[rival.ends])
    even = (x for x in rivals if ledger.allows(" ".join(ends), " ".join(x.ends)))
    fresh = next((x for x in even if claim_id(claim_of(x.step), catalogue) not in asked), None)
    pair: Pair | None = None
    if fresh:
        rivals = [fresh, *(rival for rival in rivals if rival.ends != fresh.ends)]
        steps = truth, fresh.step
        if truth.formula:
            pair = FormulaPair(steps, _span_names(truth, speaker) or [], speaker, random)
        else:
            pair = ClaimPair(steps, [ends, fresh.ends], speaker, random)
    asked_openly = None if truth.formula else open_question(derived, ends, speaker, random)
    return Draft(derived, ends, rivals, pair, asked_openly)


def _may_hold(rival: Step, truth: Step, speaker: Speaker) -> bool:
    """Whether a text that is true takes in the rival's: what is "dark red" is also "red"."""
    true = (step.fact for step in (truth, *rival.steps()) if step.holds)
    return any(fact[1] == rival.fact[1] and speaker.overlap(rival.fact, fact) for fact in true)


def _is_refuted_by_a_name(rival: Step, world: World) -> bool:
    """Whether its names rule it out: Ohio University is not in Ottawa, nor Junior a father."""
    if not is_general_knowledge(rival.fact[0]):
        return False
    ends = rival.fact[::2]
    labels = [world.label(end) for end in ends]
    if rival.rule in ("order", "contrapositive") and any(map(_GENERATION.search, labels)):
        return True
    cited = {step.fact for step in rival.steps() if step.rule == "fact"}
    own = {o for s, _, o in cited if s in ends and "place" in world.profile(o).classes}
    places = [*own, *ends]
    for place in places:
        places += (whole for whole in world.values(place, _LOCATED_IN) if whole not in places)
    places = [place for place in places if place not in ends]
    names = [world.label(place) for place in places]
    names += (name for x in places if x in world.entities for name in world.entities[x].aliases)
    return any(
        name in label and contains(label, name) for name in filter(None, names) for label in labels
    )


def fellows_of(draft: Draft, speaker: Speaker) -> list[Option]:
    """The true claims that can stand beside the first false one, as options of an exclusion."""
    named = {ends: step for step in draft.derived.fellows if (ends := _ends(step, speaker))}
    fellows = [Option(step, ends) for ends, step in named.items() if ends != draft.ends]
    odd = draft.rivals[0]
    usable = (x for x in fellows if x.ends != odd.ends and not _may_hold(odd.step, x.step, speaker))
    return [Option(draft.derived.truth, draft.ends), *usable]


def _ends(step: Step, speaker: Speaker) -> Ends | None:
    world = speaker.world
    if step.formula:
        names = _span_names(step, speaker)
        return Ends(names[0], step.fact[2]) if names else None
    if not world.excluded.isdisjoint(world.catalogue.restatements(*step.fact)):
        return None
    return speaker.ends(step.fact) if speaker.may_state(step) else None


def _span_names(step: Step, speaker: Speaker) -> list[str] | None:
    assert step.formula
    spans = spans_in(step.formula)
    found = (speaker.names.phrase(entity, speaker.names.hiding(start)) for entity, start in spans)
    names = [name for name in found if name and not holds_a_year(name)]
    return names if len(names) == len(spans) else None
