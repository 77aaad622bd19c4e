"""A case: one question, its expected answer and the proof of that answer."""

import re
from collections.abc import Collection, Iterator
from string import ascii_uppercase
from typing import Any, Literal, Self, get_args

from pydantic import (
    Field,
    JsonValue,
    TypeAdapter,
    ValidationError,
    field_validator,
    model_validator,
)

from factmorph.records.base import Record, SparseRecord, short_hash
from factmorph.records.forms import FORMS, POLAR_WORDS, Form, FormTraits
from factmorph.records.refutations import FactSheet

SUITE_FORMAT = 1

NEGATION = "negation"
REASONING_KINDS = ("direct", "transitive", "inverse", NEGATION, "composite", "temporal")
Unanswerable = Literal["nonexistent", "false_premise"]
UNANSWERABLE_KINDS: tuple[Unanswerable, ...] = get_args(Unanswerable)
DRAFTED = "drafted"
"""In place of a kind of reasoning, for a key that a model drew from prose and no rule proved."""
COUNT = "count"
ALL_KINDS = (*REASONING_KINDS, "comparison", COUNT, *UNANSWERABLE_KINDS, DRAFTED)
"""With those that need the hard level, or a user's amounts, complete sets or documents."""

STANDARD, HARD = "standard", "hard"
LEVELS = ("easy", STANDARD, "medium", HARD)
"""Of difficulty. `generate` writes the two above, and users' own files may have any."""

Triple = tuple[str, str, str]

_OTHER_ROLE_NAMES = {
    "user": ("human", "customer"),
    "assistant": ("ai", "bot", "chatbot", "model", "agent", "gpt"),
    "system": ("developer",),
}


class Turn(Record):
    """One earlier message of a conversation."""

    role: Literal["system", "user", "assistant"]
    content: str

    @field_validator("role", mode="before")
    @classmethod
    def _usual_name(cls, given: Any) -> Any:
        said = given.strip().lower() if isinstance(given, str) else given
        return next((role for role, names in _OTHER_ROLE_NAMES.items() if said in names), said)


_TURNS = TypeAdapter(tuple[Turn, ...])


def history_key(history: tuple[Turn, ...]) -> list[object]:
    """What a history adds to a hash: nothing if it is empty."""
    return [[turn.role, turn.content] for turn in history]


class Proof(Record):
    """Why `fact` holds, or does not. A recorded fact is a leaf whose rule is "fact"."""

    rule: str
    fact: Triple
    holds: bool = True
    premises: tuple["Proof", ...] = ()
    statement: str = ""
    """What this step establishes, as a true sentence. Empty for bookkeeping steps."""
    denial: str = ""
    """The opposite of `statement`, so that diagnosis can ask the step in both polarities."""

    def steps(self) -> Iterator["Proof"]:
        """Every step, premises before what follows from them."""
        for premise in self.premises:
            yield from premise.steps()
        yield self

    @property
    def depth(self) -> int:
        """The number of distinct recorded facts that the proof rests on."""
        return len({step.fact for step in self.steps() if step.rule == "fact"})


class Quotation(SparseRecord):
    """The words of a document from which a fact was taken."""

    left_out_if_empty = ("drafted",)

    page: str
    """The file's path inside its folder."""
    line: int = 0
    """0 where the file has no lines, as a PDF has none."""
    text: str
    drafted: bool = False
    """A model drew the fact from these words. Otherwise they are a table's row or a list's item."""

    @property
    def place(self) -> str:
        return f"{self.page}, line {self.line}" if self.line else self.page

    @property
    def gone(self) -> str:
        """As the reason why a case no longer stands."""
        return f'its quotation is gone from {self.page}: "{self.text}"'


class Claim(Record):
    """The proposition that a case asks about, before any negated wording."""

    subject: str
    relation: str
    object: str
    holds: bool
    formula: str | None = None
    year: int | None = None


class Case(SparseRecord):
    """One line of a suite. Only `question` and `answer` are needed."""

    left_out_if_empty = ("difficulty", "negated", "passage", "history", "columns", "quotations")

    format: int = Field(default=SUITE_FORMAT, le=SUITE_FORMAT)
    qid: str = ""
    family: str = ""
    variant: str = "base"
    form: Form = "open"
    category: str = ""
    reasoning: str = ""
    subject: str = ""
    predicate: str = ""
    object: str = ""
    description: str = ""
    question: str = Field(min_length=1)
    answer: str = ""
    """Empty for a keyless case, of whose replies detectors can give only estimates."""
    accepted: tuple[str, ...] = ()
    unanswerable: Unanswerable | None = None
    """Why the question has no answer. `answer` is then a correction, and `accepted` has the true
    values that would correct it too."""
    options: tuple[str, ...] = Field(default=(), max_length=len(ascii_uppercase))
    """The texts behind the letters of a choice. A generated `question` lists them too."""
    rivals: tuple[str, ...] = ()
    """Some answers to an open question that are proved wrong."""
    claim: Claim | None = None
    negated: bool = False
    """The question denies its claim, or asks which option does not hold. The variant `negated`
    says so by itself."""
    evidence: tuple[Triple, ...] = ()
    proof: Proof | None = None
    refutations: tuple[Proof, ...] = ()
    """The proofs that the other options of a choice are wrong: in an exclusion, that they hold."""
    aside: Triple | None = None
    """The fact that a `distractor` puts in front of its question."""
    names: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """The label, then aliases, of each entity and relation in the proof, by id."""
    depth: int | None = None
    """The facts that the family's true claim rests on. By its own proof, a "No" would be deeper."""
    difficulty: str = ""
    """One of `LEVELS`. A generated case without one is `STANDARD`."""
    popularity: Literal["head", "tail", ""] = ""
    year: int | None = None
    """The latest year that the family's true claim rests on."""
    passage: str = ""
    """A text that the question is about, sent in front of it."""
    history: tuple[Turn, ...] = ()
    """The turns before `question`, oldest first."""
    columns: dict[str, JsonValue] = Field(default_factory=dict)
    """The row's other cells by heading, never its key. They may be private, so they are no part
    of the qid, and are dropped unless a placeholder asks for them."""
    quotations: tuple[Quotation, ...] = ()
    """Where the proof's facts stand in the user's documents. No part of the qid."""
    sheet: FactSheet | None = Field(default=None, exclude=True, repr=False)
    """The user's facts, by which the rest of a reply is checked. A suite stores them once."""

    def __eq__(self, other: Any) -> bool:
        """A case stays the same when other rows of its table change."""
        return isinstance(other, Case) and vars(self) == vars(other.with_sheet(self.sheet))

    def with_sheet(self, sheet: FactSheet | None) -> Self:
        return self if sheet is self.sheet else self.model_copy(update={"sheet": sheet})

    @property
    def page(self) -> str:
        """The document that the answer comes from, if any."""
        return self.quotations[0].page if self.quotations else ""

    @property
    def setting(self) -> list[Any]:
        """What is sent besides the question, for a hash. Empty for most cases."""
        passage = [self.passage] if self.passage else []
        return [*history_key(self.history), *passage, *sorted(self.columns.items())]

    @property
    def setting_digest(self) -> str:
        return short_hash(*self.setting)[:8] if self.setting else ""

    def keeping(self, placeholders: Collection[str]) -> Self:
        """With only the columns that fill these placeholders, under the placeholders' names."""
        if not self.columns:
            return self
        cells = {_plain(heading): cell for heading, cell in self.columns.items()}
        kept = {
            name: self.columns.get(name, cells[_plain(name)])
            for name in sorted(placeholders)
            if _plain(name) in cells
        }
        return self.model_copy(update={"columns": kept})

    @property
    def traits(self) -> FormTraits:
        return FORMS[self.form]

    @property
    def is_polar(self) -> bool:
        return self.traits.answer_kind == "polar"

    @property
    def is_choice(self) -> bool:
        return self.traits.answer_kind == "letter"

    @property
    def is_free_text(self) -> bool:
        return self.traits.answer_kind == "text"

    @property
    def is_negated(self) -> bool:
        return self.negated or self.variant == "negated"

    @property
    def asks_for_any(self) -> bool:
        """Whether it reads like "Name a child of ...", which different names may rightly answer."""
        return self.question.startswith("Name ")

    @property
    def expects_yes(self) -> bool:
        """Whether the key is Yes or True, as the answer to a polar question."""
        return self.answer in self.traits.words[:1]

    @property
    def lettered_options(self) -> dict[str, str]:
        """The options by their letters. Empty unless the case is a choice."""
        return dict(zip(ascii_uppercase, self.options, strict=False)) if self.is_choice else {}

    @property
    def right_answers(self) -> tuple[str, ...]:
        return (self.answer, *self.accepted) if self.is_free_text else (self.answer,)

    @property
    def shown_answer(self) -> str:
        """The key, with the text of its option if it is a letter."""
        option = self.lettered_options.get(self.answer)
        return self.answer if option is None else f"{self.answer}. {option}"

    @model_validator(mode="before")
    @classmethod
    def _fill_in_what_follows(cls, given: Any) -> Any:
        if not isinstance(given, dict) or not isinstance(given.get("answer", ""), str):
            return given
        fields = {"answer": ""} | given
        answer, options = fields["answer"].strip(), fields.get("options") or ()
        word = answer.removesuffix(".").capitalize()
        form = fields.get("form") or ("choice" if options else POLAR_WORDS.get(word, "open"))
        fields.update(form=form, answer=word if form in POLAR_WORDS.values() else answer)
        if not fields.get("qid"):
            earlier = history_key(_turns(fields.get("history")))
            earlier += filter(None, [fields.get("passage")])
            fields["qid"] = short_hash(fields.get("question"), options, fields["answer"], *earlier)
        fields["family"] = fields.get("family") or fields["qid"]
        return fields

    @model_validator(mode="after")
    def _answer_fits_form(self) -> Self:
        if self.unanswerable and (self.form != "open" or not self.answer):
            raise ValueError("an unanswerable question is open, and its answer is a correction")
        if not self.answer:
            if self.accepted or self.proof:
                raise ValueError("answer is empty, though the case has accepted answers or a proof")
        elif self.is_choice and self.answer not in self.lettered_options:
            raise ValueError("the answer to a choice is the letter of one of its options")
        elif not re.fullmatch(self.traits.key, self.answer):
            raise ValueError(f"{self.answer!r} is no answer to a {self.form} question")
        return self


def _turns(given: object) -> tuple[Turn, ...]:
    try:
        return _TURNS.validate_python(given or ())
    except ValidationError:  # The field reports it, under its own name.
        return ()


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading.casefold())
