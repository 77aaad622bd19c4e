"""A case's proof as an outline of sentences: the conclusion first, its premises beneath."""

from collections.abc import Iterator
from typing import NamedTuple

from factmorph.oracles.diagnosis import refutation_of
from factmorph.records.cases import Case, Proof
from factmorph.terminal import one_line, wrapped

# After a sentence, "[more]" would read as text that was cut off.
_RULE_WORDS = {"more": "compared", "less": "compared"}


class Step(NamedTuple):
    sentence: str
    rule: str
    premises: tuple["Step", ...] = ()


def outline(case: Case) -> tuple[Step, ...]:
    """The proof in printable words. A case from elsewhere may have only evidence, or nothing."""
    if case.proof:
        quoted = (Step(one_line(f'{x.place}: "{x.text}"'), "quoted") for x in case.quotations)
        return (_step(case.proof, case), *quoted)
    return tuple(Step(one_line(" / ".join(triple)), "evidence") for triple in case.evidence)


def refutation(case: Case, picked: str | None) -> tuple[Step, ...]:
    proof = refutation_of(case, picked)
    return (_step(proof, case),) if proof else ()


def proof_tree(case: Case, indent: str = "") -> str:
    """The proof as plain text. Empty if the case has neither proof nor evidence."""
    return drawn(outline(case), indent)


def drawn(steps: tuple[Step, ...], indent: str) -> str:
    return "\n".join(line for step in steps for line in _lines(step, indent, indent))


def _step(proof: Proof, case: Case) -> Step:
    premises = tuple(_step(premise, case) for premise in proof.premises)
    sentence = one_line(proof.statement or _bare_fact(proof, case))
    if [premise.sentence for premise in premises] == [sentence]:
        return premises[0]  # Taking the year of a date changes no word.
    return Step(sentence, _RULE_WORDS.get(proof.rule) or one_line(proof.rule), premises)


def _bare_fact(proof: Proof, case: Case) -> str:
    labels = ((case.names.get(part) or (part,))[0] for part in proof.fact if part)
    return ("" if proof.holds else "not: ") + " / ".join(labels)


def _lines(step: Step, first: str, below: str) -> Iterator[str]:
    yield wrapped(f"{step.sentence} [{step.rule}]", first, below)
    for number, premise in enumerate(step.premises, 1):
        last = number == len(step.premises)
        branch, trunk = ("`- ", "   ") if last else ("|- ", "|  ")
        yield from _lines(premise, below + branch, below + trunk)
