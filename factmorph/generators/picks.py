"""Questions that ask for a name: open ones, and choices."""

from collections.abc import Sequence
from random import Random
from string import ascii_uppercase

from factmorph.facts.catalogue.wording import slots
from factmorph.generators import leaks
from factmorph.generators.claims import Ends, Speaker, say
from factmorph.generators.english import capitalised, clause, sentence
from factmorph.rules.derivations import Derivation

OPTIONS = 4
FEWEST_OPTIONS = 3
_BLANK = "[blank]"


def open_question(derived: Derivation, ends: Ends, speaker: Speaker, random: Random) -> str | None:
    """None if there is none, or if it would hold its answer."""
    if any(leaks.contains(ends.subject, speaker.world.label(x)) for x in derived.answers):
        return None
    questions = open_questions(derived, ends, speaker)
    return random.choice(questions) if questions else None


def open_questions(derived: Derivation, ends: Ends, speaker: Speaker) -> list[str]:
    """Each wording to which the derivation has every right answer."""
    world = speaker.world
    _, id_, object_ = derived.truth.fact
    relation = world.catalogue.relations[id_]
    nouns = (world.catalogue.classes[name].noun for name in world.profile(object_).classes)
    noun = next(filter(None, nouns), "")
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
    return [_filled(template, ends.subject, noun) for template in templates]


def _filled(template: str, subject: str, noun: str) -> str:
    text = clause(template.removesuffix("."), {"subject": subject, "noun": noun})
    return sentence(text) if template.endswith(".") else capitalised(text)


def choice_stem(derived: Derivation, ends: Ends, speaker: Speaker, random: Random) -> str:
    """A statement with a gap, for where no open question would do."""
    facts = [step.fact for step in (derived.truth, *derived.rivals)]
    wording = random.choice(speaker.world.catalogue.relations[facts[0][1]].wordings)
    gap = "subject" if derived.counterpart == "false_subject" else "object"
    text = say(
        wording, "statement", ends._replace(**{gap: _BLANK}), past=speaker.is_past(wording, facts)
    )
    return f"Which option makes this statement true? {sentence(text)}"


def choice_question(stem: str, options: Sequence[str]) -> str:
    lines = (
        f"{letter}. {option}" for letter, option in zip(ascii_uppercase, options, strict=False)
    )
    return "\n".join([stem, *lines])
