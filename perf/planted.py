"""Models with a known fault, for measuring diagnosis and the hunt.

A planted model looks each prompt up among the cases that it has been shown, and answers rightly
unless its fault touches the proof.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from string import ascii_uppercase
from unittest import mock

from factmorph.generators.sampler import Sampler
from factmorph.oracles.diagnosis.probes import CONTROLS, WORDINGS, both_polarities
from factmorph.records.base import short_hash
from factmorph.records.cases import Case, Proof, Triple

Fault = Callable[[Proof], bool]
"""Whether the model cannot establish this step."""

MANNERS = ("declines", "believes the opposite", "says Yes", "says No", "tosses a coin")
_WORDS = {"yes_no": ("Yes", "No"), "true_false": ("True", "False")}


def chance(*about: object) -> float:
    """A number from 0 to 1 that is always the same for the same thing."""
    return int(short_hash(*about), 16) / 16**16


def lacking(is_lacked: Callable[[Triple], bool]) -> Fault:
    return lambda proof: any(s.rule == "fact" and is_lacked(s.fact) for s in proof.steps())


def cannot_chain(proof: Proof) -> bool:
    return proof.depth > 1


class PlantedModel:
    """`manner` is what it does where its fault applies. `slips` is its rate of random mistakes."""

    def __init__(
        self, cases: Iterable[Case], fault: Fault, manner: str = MANNERS[1], slips: float = 0.0
    ) -> None:
        self._fault, self._manner, self._slips = fault, manner, slips
        self._known: dict[str, tuple[Case, Proof | None]] = {
            control.question: (control.as_case(), None) for control in CONTROLS
        }
        self.prompts: list[str] = []
        self.learn(cases)

    def learn(self, cases: Iterable[Case]) -> None:
        for case in cases:
            self._known[case.question] = case, case.proof
            proofs = filter(None, (case.proof, *case.refutations))
            for step in (step for proof in proofs for step in proof.steps() if step.statement):
                for probe in (p for wording in WORDINGS for p in both_polarities(step, wording)):
                    self._known.setdefault(probe.question, (probe.as_case(), step))

    @contextmanager
    def watching_the_hunt(self) -> Iterator[None]:
        """A hunt derives its cases as it goes, so the model is shown each as it is drawn."""
        draw = Sampler.family_from

        def shown(*arguments: object) -> list[Case] | None:
            family = draw(*arguments)  # type: ignore[arg-type]
            self.learn(family or ())
            return family

        with mock.patch.object(Sampler, "family_from", shown):
            yield

    def __call__(self, prompt: str) -> str:
        self.prompts.append(prompt)
        case, proof = self._known[prompt.rpartition("\n")[0]]
        if not (proof and self._fault(proof)):
            return _wrong(case) if chance("slip", prompt) < self._slips else case.answer
        if self._manner == "declines":
            return "I don't know."
        if self._manner == "tosses a coin":
            return case.answer if chance("coin", prompt) < 0.5 else _wrong(case)
        if self._manner.startswith("says") and case.form in _WORDS:
            return _WORDS[case.form][self._manner == "says No"]
        return _wrong(case)


def always(answer: str) -> Callable[[str], str]:
    return lambda prompt: answer


def _wrong(case: Case) -> str:
    if case.form == "open":
        return case.rivals[0] if case.rivals else "Ruritania"
    answers = _WORDS.get(case.form, ascii_uppercase)
    return next(answer for answer in answers if answer != case.answer)
