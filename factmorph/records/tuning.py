"""What a fine-tuned verifier's folder says of itself."""

import unicodedata
from typing import Literal

from pydantic import Field

from factmorph.records.base import Record, short_hash
from factmorph.records.rates import Difference
from factmorph.settings.papers import TuningPlan

TUNING_FORMAT = 1

Mode = Literal["question_only", "question_answer"]
"""What BERT-FV's evidence is searched for."""


class Figures(Record):
    accuracy: float
    macro_f1: float
    auroc: float | None = None
    """Only where there are two labels."""

    @property
    def merit(self) -> float:
        """The figure that chooses the epoch."""
        return self.macro_f1 if self.auroc is None else self.auroc


class HeldOut(Record):
    """The starting point and the tuned model on the same examples, none of them trained on."""

    examples: int
    sharing_a_source: int
    """How many have a premise, abstract or claim that a training example has too."""
    seen_by_base: int = 0
    """How many have a question or hypothesis from an earlier tuning of the starting point."""
    majority: Figures
    """Of always giving the commonest label in training."""
    before: Figures
    after: Figures
    accuracy_change: Difference


class Tuned(Record):
    format: int = Field(default=TUNING_FORMAT, le=TUNING_FORMAT)
    base: str
    mode: Mode | None = None
    """None for an NLI model."""
    plan: TuningPlan
    new_head: bool
    """The starting point's classifier was random, so it scored by chance."""
    sources: tuple[str, ...]
    trained_on: dict[str, int]
    """How many examples of each label."""
    left_out: dict[str, int]
    """How many examples were not used, by reason."""
    epochs: tuple[Figures, ...]
    """On the validation examples."""
    epoch: int
    """The one whose weights were kept, counted from 1."""
    validation: HeldOut
    """These examples chose the epoch, so they flatter it a little."""
    test: HeldOut | None = None
    misjudges: tuple[str, ...] = ()
    """The labels whose plain case it gets wrong. An NLI model with any is refused at load."""
    seen: tuple[str, ...] = Field(repr=False)
    """The `fingerprint` of each question or hypothesis in this or an earlier tuning."""


class VerifierData(Record):
    correct: int
    hallucinated: int
    left_out: dict[str, int]


def fingerprint(text: str) -> str:
    """The same whatever the case, the spaces and the closing punctuation."""
    plain = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return short_hash(plain.rstrip(".?! "))
