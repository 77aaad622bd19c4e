"""The fields of a catalogue file: classes of entities, and relations with logic and wordings."""

import re
from typing import Literal, Self

from pydantic import ConfigDict, Field, ValidationInfo, field_validator, model_validator

from factmorph.facts.catalogue.wording import Wording, check_question, slots
from factmorph.records.base import Record

TimeRule = Literal[
    "object_born_in_time",  # not after the subject ended, died or came out
    "subject_born_in_time",
    "object_born_first",
    "same_generation",
]

Value = Literal["entity", "year", "text", "amount", "date", "flag"]
MEASURED: tuple[Value, ...] = ("amount", "date")

YES, NO = "yes", "no"
FLAGS = {
    **dict.fromkeys(("yes", "y", "true", "✓", "✔"), YES),
    **dict.fromkeys(("no", "n", "false", "✗", "✘"), NO),
}
"""The spellings of a flag's two values."""

REFERENCES = (
    *("inverse", "implies", "within", "inside", "until"),
    *("shared", "before", "after", "overlaps", "less", "more"),
)
"""The fields of a relation that name one other."""


class _Entry(Record):
    model_config = ConfigDict(extra="forbid")


class EntityClass(_Entry):
    """Who belongs to a class, and how its members are named.

    An entity also belongs to a class if it is an "instance of" a plain label equal to its name.
    """

    is_a: tuple[str, ...] = ()
    """Broader classes."""
    wikidata: tuple[str, ...] = ()
    """Wikidata classes whose instances belong, subclasses included unless `exact`."""
    exact: bool = False
    members: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    """Wikidata items that belong, and that do not, whatever their classes."""
    unless: tuple[str, ...] = ()
    """Classes whose members never belong."""
    subject_of: tuple[str, ...] = ()
    object_of: tuple[str, ...] = ()
    described: re.Pattern[str] | None = None
    """With the two above: hints for an entity that has no recorded class, and for markers."""

    if_described: re.Pattern[str] | None = None
    """A member of the classes in `is_a` also belongs if its description matches."""

    complete: bool = False
    """Every member is recorded, so a thing of another name does not exist."""

    roster: tuple[str, ...] = ()
    """The names of all members, whichever of them the facts hold. No other name is one."""

    apart: Literal["always", "siblings"] | None = None
    """Two members never overlap: at all, or when one place or group holds both."""
    vast: bool = False
    """Two members differ so widely that one is no near miss for another."""
    passes_for: str | None = None
    """A class that people also call these members by, as England passes for a country."""
    alike: str | None = None
    """A relation on which a false object must agree with the true one."""
    category: str | None = None
    """Overrides the category of a relation whose subject has this class."""

    noun: str | None = None
    """What an open question calls a member. Without it, `{noun}` cannot be asked."""
    phrase: str | None = None
    """A member's name inside a sentence: "the {label} office"."""
    plain_if: re.Pattern[str] | None = None
    """Labels that need no `phrase`, because they say what they are."""
    qualifiers: tuple[str, ...] = ()
    """Ways to tell a member from its namesakes; the first that works is used."""
    qualify_if: re.Pattern[str] | None = None
    """Wikidata labels that need a qualifier even if the facts hold no namesake."""
    introductions: dict[str, str | tuple[str, ...]] = Field(default_factory=dict)
    """By relation: how its questions name a Wikidata member that is not famous."""
    vague_in: tuple[str, ...] = ()
    """Relations whose questions cannot name such a member, since unseen namesakes abound."""
    distinct_if: re.Pattern[str] | None = None
    """Labels that need no introduction and are never vague. An entity's first class decides."""
    needs_description: bool = False
    """No label is distinct without one, since only the most obscure members have none."""
    borrowed: bool = False
    """Places of the "new world" took the names of these members."""
    description_parts: re.Pattern[str] | None = None
    """Its named groups are further slots for qualifiers and introductions."""
    dominant: bool = False
    """The bare name means this member, unless a namesake is a present region or big city."""
    unnameable: re.Pattern[str] | None = None
    """Labels that no wording suits."""
    divided: re.Pattern[str] | None = None
    """Labels whose parts go by the same `noun`, so that an open question needs the part too."""

    @field_validator("phrase")
    @classmethod
    def _holds_only_the_label(cls, phrase: str | None) -> str | None:
        if phrase and slots(phrase) != ["label"]:
            raise ValueError(f"{phrase!r} must hold {{label}} once, and nothing else in braces")
        return phrase


class Wordings(_Entry):
    wordings: tuple[Wording, ...] = Field(min_length=1)
    ask: tuple[str, ...] = ()
    """Without it, the relation's own."""

    @field_validator("ask")
    @classmethod
    def _name_the_subject(cls, questions: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(map(check_question, questions))


class Relation(_Entry):
    name: str = ""
    also: tuple[str, ...] = ()
    """Other spellings of the relation in a fact table."""
    category: str = "other"
    subject: tuple[str, ...] = ()
    object: tuple[str, ...] = ()
    """The classes of the two ends. Empty means any."""
    value: Value = "entity"

    changes: bool = True
    """It can stop being true, so ended statements and dissolved entities are not used."""
    needs_start: bool = False
    """It changes so often that an undated Wikidata statement is likely to be stale."""
    one_value: bool = False
    complete: bool = False
    symmetric: bool = False
    transitive: bool = False
    acyclic: bool = False
    nests: bool = False
    """Wholes within wholes: acyclic, and transitive through steps that have one value."""
    inverse: str | None = None
    implies: str | None = None
    within: str | None = None
    """Values nest by this relation, so only a value that lies apart is excluded."""
    inside: str | None = None
    """The object lies inside the subject, by this relation."""
    time: tuple[TimeRule, ...] = ()
    """Which dates of its two ends rule it out, and so prove a "No"."""

    at_most: int | None = Field(default=None, ge=1)
    """A Wikidata item with more values than this has some that the wordings do not mean."""
    elder: bool = False
    """Wikidata often has it reversed, so the object must be known to be the elder."""
    least_age: int | None = Field(default=None, ge=0)
    """Of the object, when the subject came out. Less casts doubt on a Wikidata date of birth."""
    at_home: bool = False
    """The value lies where the subject's description and its own country put the subject."""
    must_describe: tuple[str, ...] = ()
    """With `at_home`: classes whose members' descriptions must name the value."""
    leeway: int = Field(default=0, ge=0)
    """Historians differ on such a year, so no year within so many of it is called false."""
    doubt_if: re.Pattern[str] | None = None
    """A Wikidata fact is left out if the description of either end matches."""
    described: re.Pattern[str] | None = None
    """How a description states it. A group called `subject` or `object` names the other end."""
    wider: tuple[str, ...] = ()
    """Relations that Wikidata uses more widely than the wordings allow. No case rests on them."""
    personal: bool = False
    """Nothing false of this kind is said about a real person who may be alive."""

    earliest: bool = False
    """Of several dates the first counts."""
    marks: Literal["birth", "end"] | None = None
    """What this date means to the `time` rules."""
    until: str | None = None
    during: Wording | None = None
    """This date starts a span that `until` ends; `during` says that the span is running."""

    chain: tuple[str, str] | None = None
    definite: bool = True
    """The middle of the chain must be the only one, as in "the author of"."""
    shared: str | None = None
    shared_class: str | None = None
    """Two subjects have the same value of the relation `shared`, and it is of this class."""
    before: str | None = None
    after: str | None = None
    overlaps: str | None = None
    """With the two above: compares two subjects' years or spans under this relation."""
    less: str | None = None
    more: str | None = None
    """The subject's amount or date is less, or more, than the object's."""

    wordings: tuple[Wording, ...] = Field(min_length=1)
    ask: tuple[str, ...] = ()
    ask_any: tuple[str, ...] = ()
    """Open questions, for when there is one right answer and for when there are several."""
    ask_recorded: bool = False
    """Open questions accept the recorded values alone, though those may not be all."""
    for_class: dict[str, Wordings] = Field(default_factory=dict)
    """Other words for the subjects of a class: a moon is discovered, and a machine invented."""

    # The rest is for `--difficulty hard`.
    role: str | None = None
    """What a longer question calls the only value: "the father of {subject}".

    By default, such a phrase in the wordings.
    """
    group: str | None = None
    """What it calls all the values, where they are complete: "the crew of {subject}"."""
    ask_count: str | None = None
    ask_day: str | None = None
    """Open questions for the number of values, with {noun} in the plural, and for a full date."""
    ask_inside: str | None = None
    """Presumes the year or the whole in {object}, and asks for the month or the place within it."""
    only_if_described: re.Pattern[str] | None = None
    """A value is the only one if the subject's description matches, with @ for its name."""
    approximate: bool = False
    """Sources often give a neighbouring value, so only the wholes around it are asked."""
    day_of: str | None = None
    """This relation has the days or the months behind the years of that one."""

    @property
    def sources(self) -> tuple[str, ...]:
        """The relations that this one is derived from; empty if it is recorded."""
        base = self.shared or self.before or self.after or self.overlaps or self.less or self.more
        base = base or self.day_of
        return self.chain or ((base,) if base else ())

    @field_validator("wordings")
    @classmethod
    def _name_both_ends(
        cls, wordings: tuple[Wording, ...], info: ValidationInfo
    ) -> tuple[Wording, ...]:
        is_flag = info.data.get("value") == "flag"
        for wording in wordings:
            if is_flag and "{object}" in wording.text:
                raise ValueError(
                    f"{wording.text!r} has {{object}}, but a flag is said of one thing"
                )
            if not is_flag and "{object}" not in wording.text:
                raise ValueError(f"{wording.text!r} lacks {{object}}")
        return wordings

    @field_validator("ask", "ask_any")
    @classmethod
    def _name_the_subject(cls, questions: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(map(check_question, questions))

    @field_validator("role", "group", "ask_count", "ask_day")
    @classmethod
    def _names_the_subject(cls, text: str | None) -> str | None:
        return text and check_question(text)

    @field_validator("ask_inside")
    @classmethod
    def _names_subject_and_object(cls, text: str | None) -> str | None:
        if text and set(slots(text)) - {"noun"} != {"subject", "object"}:
            raise ValueError(f"{text!r} must name its ends {{subject}} and {{object}}")
        return text

    @model_validator(mode="after")
    def _logic_is_coherent(self) -> Self:
        comparisons = (self.before, self.after, self.overlaps, self.less, self.more)
        definitions = (self.chain, self.shared, *comparisons)
        is_closure = self.transitive or self.nests
        clashes = {
            "give only one of chain, shared, before, after, overlaps, less and more": (
                sum(map(bool, definitions)) > 1
            ),
            "a transitive relation has many values: drop one_value, or declare the single step "
            "as a relation of its own that `implies` this one": is_closure and self.one_value,
            "a symmetric relation cannot be acyclic, nest or have an inverse": (
                self.symmetric and (self.acyclic or self.nests or self.inverse)
            ),
            "a derived relation cannot be complete, transitive, or imply or invert another": (
                self.sources and (self.complete or is_closure or self.implies or self.inverse)
            ),
            "a value that is no entity has no inverse and forms no order": self.value != "entity"
            and (self.inverse or self.symmetric or self.acyclic or is_closure),
            "`during` says something of {subject} alone": self.during
            and "object" in slots(self.during.text),
            "a flag is yes or no, and has no open question": self.value == "flag"
            and (self.ask or self.ask_any),
            "`described` needs a group called subject or object": self.described
            and not {"subject", "object"} & self.described.groupindex.keys(),
            "`until` and `during` go together": bool(self.until) != bool(self.during),
        }
        for message, clash in clashes.items():
            if clash:
                raise ValueError(message)
        return self


class CatalogueFile(_Entry):
    classes: dict[str, EntityClass] = Field(default_factory=dict)
    relations: dict[str, Relation] = Field(default_factory=dict)
