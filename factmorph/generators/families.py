"""Writing a family: one derived fact, asked in a few ways that are drawn at random."""

from collections.abc import Collection, Iterator
from random import Random
from string import ascii_uppercase
from typing import Any, NamedTuple

from factmorph.facts.catalogue.wording import Mood
from factmorph.generators.balance import Positions
from factmorph.generators.drafts import (
    FEWEST_OPTIONS,
    OPTIONS,
    Draft,
    Option,
    choice_question,
    choice_stem,
    claim_of,
    fellows_of,
)
from factmorph.generators.english import question, sentence
from factmorph.generators.names import share_a_stem
from factmorph.generators.proofs import ProofWriter
from factmorph.generators.speaker import Ends, Speaker, say
from factmorph.records.cases import NEGATION, Case, Triple
from factmorph.records.forms import FORMS, Form
from factmorph.rules.derivations import Step

_TRIES = 10
FAMILY_SIZE = 6
# In a negation family the false claim is the base, so its counterpart is the true one.
_TRUE_COUNTERPART = {"false_object": "true_object", "false_subject": "true_subject"}


class Aside(NamedTuple):
    fact: Triple
    text: str


class Distractors:
    """True sentences that have nothing to do with a question."""

    def __init__(self, speaker: Speaker, random: Random) -> None:
        self._speaker, self._random = speaker, random
        relations = speaker.world.catalogue.relations
        recorded = {id_: list(facts) for id_, facts in speaker.world.facts.items() if facts}
        # What cannot change cannot have gone stale.
        lasting = [facts for id_, facts in recorded.items() if not relations[id_].changes]
        self._facts = lasting if len(lasting) > 1 else list(recorded.values())

    def draw(
        self, entities: Collection[str], relations: Collection[str], text: str
    ) -> Aside | None:
        """A sentence about other entities and another relation, with no name from `text`."""
        for _ in range(_TRIES):
            fact = self._random.choice(self._random.choice(self._facts))
            if fact[1] in relations or fact[0] in entities or fact[2] in entities:
                continue
            ends = self._speaker.may_mention(fact) and self._speaker.ends(fact)
            if ends and not any(share_a_stem(name, text) for name in ends):
                wording = self._speaker.worded(fact).wordings[0]
                past = self._speaker.is_past(wording, [fact])
                return Aside(
                    fact, sentence(say(wording, self._speaker.mood(fact), ends, past=past))
                )
        return None


class Asking(NamedTuple):
    """What sets one case of a family apart from the others."""

    variant: str
    form: Form
    step: Step
    question: str
    answer: str
    more: dict[str, Any] | None = None


class FamilyWriter:
    def __init__(
        self, speaker: Speaker, forms: Collection[Form], random: Random, *, negates: bool = True
    ) -> None:
        """Unless it `negates`, no family of another kind gets the negations of its statements."""
        self._speaker, self._forms, self._random = speaker, forms, random
        self._negates = negates
        self._world = speaker.world
        self.proofs = ProofWriter(speaker)
        self._positions = Positions(random)
        self._distractors = Distractors(speaker, random)

    def askings(self, draft: Draft, room: int, *, negative: bool = False) -> list[Asking]:
        """At most `room` cases. Each wording comes once with each answer.

        In a `negative` family every case holds a negation, and the false claim comes first.
        """
        form = self._closed_form(draft, negative)
        found = self._pair(draft, "base", form, negative) if form else []
        if len(found) > room:
            return []
        size = min(room, FAMILY_SIZE)
        for variant in self._shuffled_variants(draft, form, negative):
            left = size - len(found)
            if variant == "open" and left:
                found.append(self.open(draft))
            elif variant in ("choice", "exclusion") and left:
                found += self._choices(draft, variant, min(left, self._random.randint(1, 2)))
            elif form and left > 1:
                found += self._pair(draft, variant, form, negative)
            if len(found) >= FAMILY_SIZE - 1:
                break
        return found

    def lone(self, step: Step, ends: Ends, room: int) -> list[Asking]:
        """A claim that has no counterpart: its question, then a statement and its negation."""
        wording = self._speaker.worded(step.fact).wordings[0]
        past = self._speaker.is_past(wording, [step.fact])
        ways: list[tuple[str, Form, Mood]] = [
            ("base", "yes_no", "question"),
            ("true_false" if "yes_no" in self._forms else "base", "true_false", "statement"),
            ("negated", "true_false", "negation"),
        ]
        found = [
            Asking(
                variant,
                form,
                step,
                _closed_question(say(wording, mood, ends, past=past), form),
                FORMS[form].words[step.holds == (mood == "negation")],
                {"reasoning": NEGATION} if mood == "negation" else None,
            )
            for variant, form, mood in ways
            if form in self._forms and (self._negates or mood != "negation")
        ]
        return found if len(found) <= room else found[:1]

    def cases(self, askings: list[Asking], **shared: Any) -> list[Case]:
        about = {step: self._about(step) for step in dict.fromkeys(each.step for each in askings)}
        return [
            Case(
                variant=each.variant,
                form=each.form,
                question=each.question,
                answer=each.answer,
                **{**shared, **about[each.step], **(each.more or {})},
            )
            for each in askings
        ]

    def _closed_form(self, draft: Draft, negative: bool) -> Form | None:
        if draft.pair is None:
            return None
        # "Is Lyon not in Spain?" can be answered "No" in both senses.
        if "yes_no" in self._forms and not (negative or draft.pair.negative):
            return "yes_no"
        return "true_false" if "true_false" in self._forms else None

    def _shuffled_variants(self, draft: Draft, form: Form | None, negative: bool) -> list[str]:
        variants = [*draft.pair.variants, "distractor"] if draft.pair and form else []
        if negative or not self._negates or "true_false" not in self._forms:
            variants = [variant for variant in variants if variant != "negated"]
        if form == "yes_no" and "true_false" in self._forms:
            variants.append("true_false")
        varies_a_name = draft.pair and draft.derived.counterpart in _TRUE_COUNTERPART
        has_options = "choice" in self._forms and varies_a_name
        if has_options and not negative and len(draft.rivals) + 1 >= FEWEST_OPTIONS:
            variants += ["choice"] * 2
        self._random.shuffle(variants)
        # Few facts allow these, so they come first. An open question cannot be guessed.
        if negative and has_options:
            variants.insert(0, "exclusion")
        elif not negative and "open" in self._forms and draft.open_question:
            variants.insert(0, "open")
        return list(dict.fromkeys(variants))

    def _pair(self, draft: Draft, variant: str, form: Form, negative: bool) -> list[Asking]:
        assert draft.pair
        if variant in ("true_false", "negated"):
            form = "true_false"
        mood: Mood = "question" if form == "yes_no" else "statement"
        is_negated = negative or variant == "negated"
        texts = draft.pair.texts(variant, "negation" if is_negated else mood)
        texts = [_closed_question(text, form) for text in texts]
        # A negated statement tests negation, whatever its family is about.
        more: dict[str, Any] = {"reasoning": NEGATION, "negated": negative} if is_negated else {}
        if variant == "distractor":
            aside = self._aside(draft, texts)
            texts = [f"{aside.text} {text}" for text in texts if aside]
            more["aside"] = aside and aside.fact
        answers = FORMS[form].words[:: -1 if is_negated else 1]
        steps = draft.derived.truth, draft.rivals[0].step
        pair = [
            Asking(variant, form, *each, more) for each in zip(steps, texts, answers, strict=False)
        ]
        if negative:
            pair.reverse()
        if variant == "base":
            counterpart: str = draft.derived.counterpart
            if negative:
                counterpart = _TRUE_COUNTERPART.get(counterpart, counterpart)
            pair[1] = pair[1]._replace(variant=counterpart)
        return pair

    def _aside(self, draft: Draft, texts: list[str]) -> Aside | None:
        steps = [*draft.derived.truth.steps(), *draft.rivals[0].step.steps()]
        entities = {end for step in steps for end in step.fact[::2]}
        return self._distractors.draw(entities, {step.fact[1] for step in steps}, " ".join(texts))

    def open(self, draft: Draft) -> Asking:
        assert draft.open_question
        truth = draft.derived.truth
        answer = self._speaker.object_label(truth.fact)
        rivals = []
        if draft.derived.counterpart == "false_object":
            rivals = [self._speaker.object_label(rival.step.fact) for rival in draft.rivals]
        dated = self._world.catalogue.relations[truth.fact[1]].value == "year"
        names = (
            name
            for value in draft.derived.answers
            for name in (
                [self._speaker.object_label((*truth.fact[:2], value))]
                if dated
                else self.proofs.all_names(value)
            )
        )
        accepted = tuple(name for name in dict.fromkeys(names) if name not in (answer, *rivals))
        more = {"accepted": accepted, "rivals": tuple(name for name in rivals if name != answer)}
        return Asking("open", "open", truth, draft.open_question, answer, more)

    def _choices(self, draft: Draft, kind: str, count: int) -> Iterator[Asking]:
        """One true option among false ones, or for an exclusion, one false among true ones."""
        excludes, position = kind == "exclusion", None
        key, others = Option(draft.derived.truth, draft.ends), draft.rivals[: OPTIONS - 1]
        if excludes:
            key, others = draft.rivals[0], fellows_of(draft, self._speaker)[: OPTIONS - 1]
        if len(others) + 1 < FEWEST_OPTIONS:
            return
        gap = "subject" if draft.derived.counterpart == "false_subject" else "object"
        stem = draft.open_question if gap == "object" and not excludes else None
        mood: Mood = "negation" if excludes else "statement"
        stem = stem or choice_stem([key, *others], gap, mood, self._speaker, self._random)
        for variant in (kind, "reordered")[:count]:
            self._random.shuffle(others)
            position = self._positions.deal(len(others) + 1, unlike=position)
            listed = [*others[:position], key, *others[position:]]
            options = [getattr(option.ends, gap).removesuffix(",") for option in listed]
            refutations = tuple(self.proofs.proof(other.step) for other in others)
            more = {
                "options": tuple(options),
                "refutations": refutations,
                "negated": excludes,
                "names": self.proofs.names([self.proofs.proof(key.step), *refutations]),
            }
            text, letter = choice_question(stem, options), ascii_uppercase[position]
            yield Asking(variant, "choice", key.step, text, letter, more)

    def _about(self, step: Step) -> dict[str, Any]:
        subject, id_, object_ = step.fact
        proof, entity = self.proofs.proof(step), self._world.entities.get(subject)
        return {
            "subject": self._world.label(subject),
            "predicate": id_ if step.formula else self._world.catalogue.relations[id_].name,
            "object": object_ if step.formula else self._speaker.object_label(step.fact),
            "description": entity.description if entity else "",
            "claim": claim_of(step),
            "evidence": self.proofs.evidence(proof),
            "proof": proof,
            "names": self.proofs.names([proof]),
        }


def _closed_question(clause: str, form: Form) -> str:
    return question(clause) if form == "yes_no" else f"True or false: {sentence(clause)}"
