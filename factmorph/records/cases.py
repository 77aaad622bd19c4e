"""A case: one question, its expected answer and the proof of that answer."""

from collections.abc import Iterator
from string import ascii_uppercase
from typing import Any, Literal, Self, get_args

from pydantic import Field, model_validator

from factmorph.records.base import Record, short_hash

SUITE_FORMAT = 1

Form = Literal["yes_no", "true_false", "choice", "open"]
FORMS: tuple[Form, ...] = get_args(Form)
REASONING_KINDS = ("direct", "transitive", "inverse", "negation", "composite", "temporal")
Unanswerable = Literal["nonexistent", "false_premise"]
UNANSWERABLE_KINDS: tuple[Unanswerable, ...] = get_args(Unanswerable)
ALL_KINDS = (*REASONING_KINDS, "comparison", *UNANSWERABLE_KINDS)
"""With those that need a user's own facts: amounts, or sets declared complete."""

Triple = tuple[str, str, str]

_CLOSED_FORMS = {"Yes": "yes_no", "No": "yes_no", "True": "true_false", "False": "true_false"}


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


class Claim(Record):
    """The proposition that a case asks about, before any negated wording."""

    subject: str
    relation: str
    object: str
    holds: bool
    formula: str | None = None
    year: int | None = None


class Case(Record):
    """One line of a suite. Only `question` and `answer` are needed."""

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
    evidence: tuple[Triple, ...] = ()
    proof: Proof | None = None
    refutations: tuple[Proof, ...] = ()
    """The proofs that the other options of a choice are wrong."""
    aside: Triple | None = None
    """The fact that a `distractor` puts in front of its question."""
    names: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """The label, then aliases, of each entity and relation in the proof, by id."""
    depth: int | None = None
    """The facts that the family's true claim rests on. By its own proof, a "No" would be deeper."""
    popularity: Literal["head", "tail", ""] = ""
    year: int | None = None
    """The latest year that the family's true claim rests on."""

    @model_validator(mode="before")
    @classmethod
    def _fill_in_what_follows(cls, given: Any) -> Any:
        if not isinstance(given, dict) or not isinstance(given.get("answer", ""), str):
            return given
        fields = {"answer": ""} | given
        answer, options = fields["answer"].strip(), fields.get("options") or ()
        word = answer.removesuffix(".").capitalize()
        form = fields.get("form") or ("choice" if options else _CLOSED_FORMS.get(word, "open"))
        fields.update(form=form, answer=answer if form in ("open", "choice") else word)
        if not fields.get("qid"):
            fields["qid"] = short_hash(fields.get("question"), options, fields["answer"])
        fields["family"] = fields.get("family") or fields["qid"]
        return fields

    @model_validator(mode="after")
    def _answer_fits_form(self) -> Self:
        if self.unanswerable and (self.form != "open" or not self.answer):
            raise ValueError("an unanswerable question is open, and its answer is a correction")
        if not self.answer:
            if self.accepted or self.proof:
                raise ValueError("answer is empty, though the case has accepted answers or a proof")
        elif self.form == "choice":
            if self.answer not in tuple(ascii_uppercase[: len(self.options)]):
                raise ValueError("the answer to a choice is the letter of one of its options")
        elif self.form != "open" and _CLOSED_FORMS.get(self.answer) != self.form:
            raise ValueError(f"{self.answer!r} is no answer to a {self.form} question")
        return self
