"""The checker by words: what a reply says that its contexts do not. It needs no model."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from factmorph.detectors.claims.contexts import contexts_of
from factmorph.detectors.claims.signals import Comparison
from factmorph.detectors.claims.statements import statements
from factmorph.detectors.claims.terms import Terms, is_english, terms_of
from factmorph.records.claims import FLAGGED_FROM, CheckedAnswer, CheckedClaim, Label, Span
from factmorph.records.replies import Context
from factmorph.retrieval import Passage

CHECKER_VERSION = 1
"""Raise it with any change that can alter a risk: baselines store the share that was flagged."""
CHECKER = f"words {CHECKER_VERSION}"

WEIGHTS = json.loads(Path(__file__).with_name("weights.json").read_text(encoding="utf-8"))


def check_support(
    answer: str, question: str, contexts: Iterable[Context | Passage | str] | None
) -> CheckedAnswer:
    """The answer's risk and the spans at fault. Contexts that hold no text give no estimate."""
    empty = CheckedAnswer(question=question, answer=answer, checker=CHECKER)
    given = contexts_of(
        Passage(x.source or str(number), x.title, x.text) if isinstance(x, Context) else x
        for number, x in enumerate(contexts or (), 1)
    )
    if not given.sentences:
        return empty.model_copy(update={"problem": "The contexts hold no text."})
    if not (given.is_english and is_english(answer)):
        return empty.model_copy(update={"problem": "Only English is checked by words."})
    asked = terms_of(question)
    before: list[Terms] = []
    claims = []
    for statement in statements(answer, question):
        compared = Comparison(statement, given, asked, before[-2:])
        before.append(compared.terms)
        claims.append(_claim(answer, compared, risk_of(compared.signals(), WEIGHTS["words"])))
    risk = max((claim.risk or 0.0 for claim in claims), default=0.0)
    return empty.model_copy(update={"claims": tuple(claims), "risk": risk})


def risk_of(signals: Mapping[str, float], weights: Mapping[str, float]) -> float:
    odds = weights["bias"] + sum(weights.get(name, 0) * x for name, x in signals.items())
    return round(1 / (1 + math.exp(-odds)), 4)


def _claim(answer: str, compared: Comparison, risk: float) -> CheckedClaim:
    statement = compared.statement
    against: Sequence[int] = [x.sentence for x in compared.clashes if x.sentence is not None]
    label: Label = "SUPPORT" if risk < FLAGGED_FROM else "CONTRADICT" if against else "NEI"
    shown = against if label == "CONTRADICT" else compared.support
    start, end = statement.span
    span = Span(start=start, end=end, text=answer[start:end], reason="not in the contexts")
    return CheckedClaim(
        claim=statement.text,
        span=statement.span,
        label=label,
        evidence=compared.contexts.sentences[shown[0]].quote if shown else None,
        support=round(1 - risk, 4),
        contradiction=risk if against else 0,
        risk=risk,
        at_fault=() if label == "SUPPORT" else (span,),
    )
