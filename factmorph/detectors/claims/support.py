"""The checker by words: what a reply says that its contexts do not. It needs no model."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from factmorph.detectors.claims.clashes import REASONS, Clash, clashes_of
from factmorph.detectors.claims.comparison import Comparison
from factmorph.detectors.claims.contexts import Contexts, contexts_of
from factmorph.detectors.claims.statements import statements
from factmorph.detectors.claims.terms import is_english, terms_of
from factmorph.records.claims import FLAGGED_FROM, CheckedAnswer, CheckedClaim, Label, Span
from factmorph.records.replies import Context
from factmorph.retrieval import Passage

CHECKER_VERSION = 2
"""Raise it with any change that can alter a risk: baselines store the share that was flagged."""
CHECKER = f"words {CHECKER_VERSION}"
WEIGHTS_FILE = Path(__file__).with_name("weights.json")
WEIGHTS = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
"""Written by perf/claims_fit.py, which must run again after a change to any signal."""
NOT_IN_THE_CONTEXTS = "not in the contexts"

_RISKIEST = 8
"""So many claims add up to the answer's risk. Length alone then flags nothing."""
_AT_FAULT_FROM = 0.35
_NEVER_SURE = 1e-4
_BRIEF = 15
"""In words of weight."""
_MOSTLY_UNSEEN = 0.25


class Evaluation(NamedTuple):
    """One statement, with all that words can tell of it."""

    compared: Comparison
    clashes: list[Clash]
    setting: Mapping[str, float]
    """The signals of the whole answer."""

    def signals(self, usual: Mapping[str, float] = WEIGHTS["usual"]) -> dict[str, float]:
        own = self.compared.signals(usual)
        # A long answer has a few new words by chance, so they tell more in a brief one.
        brief = self.setting["brief"]
        return {
            **own,
            **{clash.kind: 1.0 for clash in self.clashes},
            "brief_unseen": brief * own["unseen"],
            "brief_outside": brief * self.compared.share_outside(self.compared.support),
            "brief_clash": brief * bool(self.clashes),
            # An item of a list states a fact, where prose also links and frames.
            "listed_unseen": self.compared.statement.listed * own["unseen"],
            "retelling": self.setting["retelling"],
        }

    def risk(self) -> float:
        return chance(self.signals(), WEIGHTS["words"])


def check_support(
    answer: str, question: str, contexts: Iterable[Context | Passage | str] | None
) -> CheckedAnswer:
    """The answer's risk and the spans at fault. Contexts that hold no text give no estimate."""
    empty = CheckedAnswer(question=question, answer=answer, checker=CHECKER)
    given = contexts_of(
        Passage(x.source or str(number), x.title, x.text) if isinstance(x, Context) else x
        for number, x in enumerate(contexts or (), 1)
    )
    if problem := why_not(answer, given):
        return empty.model_copy(update={"problem": problem})
    found = evaluations(answer, question, given)
    return concluded(empty, found, [each.risk() for each in found])


def why_not(answer: str, contexts: Contexts) -> str:
    """Why words can give no estimate, if they cannot."""
    if not contexts.sentences:
        return "The contexts hold no text."
    return "" if contexts.is_english and is_english(answer) else "Only English is checked by words."


def evaluations(answer: str, question: str, contexts: Contexts) -> list[Evaluation]:
    asked, compared = terms_of(question), list[Comparison]()
    stated = statements(answer, question)
    contexts = contexts.narrowed(asked, [terms_of(each.said) for each in stated])
    for statement in stated:
        before = compared[-1].terms if compared else terms_of("")
        compared.append(Comparison(statement, contexts, asked, before))
    length = sum(word.weight for each in compared for word in each.terms.content)
    setting = {
        "brief": 1 / (1 + (length / _BRIEF) ** 2),
        # With no question it retells the contexts, and its length says little of its faults.
        "retelling": 0 if question.strip() else math.log(min(max(len(compared) / 3, 1), 4)),
    }
    return [Evaluation(each, clashes_of(each), setting) for each in compared]


def chance(signals: Mapping[str, float], weights: Mapping[str, float]) -> float:
    odds = weights["bias"] + sum(weights.get(name, 0) * x for name, x in signals.items())
    return min(max(round(1 / (1 + math.exp(-odds)), 4), _NEVER_SURE), 1 - _NEVER_SURE)


def joint_risk(risks: Iterable[float]) -> float:
    """The chance that at least one of the riskiest claims is unsupported."""
    return round(1 - math.prod(1 - risk for risk in sorted(risks)[-_RISKIEST:]), 4)


def concluded(
    answer: CheckedAnswer, found: Sequence[Evaluation], risks: Sequence[float]
) -> CheckedAnswer:
    """Only a flagged answer has claims at fault, and its riskiest is one."""
    risk = joint_risk(risks)
    bar = min(_AT_FAULT_FROM, max(risks)) if risk >= FLAGGED_FROM else math.inf
    claims = (claim_of(answer.answer, x, y, y >= bar) for x, y in zip(found, risks, strict=True))
    return answer.model_copy(update={"claims": tuple(claims), "risk": risk})


def claim_of(answer: str, found: Evaluation, risk: float, at_fault: bool) -> CheckedClaim:
    compared, statement = found.compared, found.compared.statement
    against = [clash.sentence for clash in found.clashes if clash.sentence is not None]
    label: Label = "SUPPORT" if not at_fault else "CONTRADICT" if against else "NEI"
    if all(x.kind == "unknown_field" for x in found.clashes) and at_fault:
        label = "NEI"
    shown = against if against and at_fault else compared.support
    return CheckedClaim(
        claim=statement.text,
        span=statement.span,
        label=label,
        evidence=compared.contexts.sentences[shown[0]].quote if shown else None,
        support=round(1 - risk, 4),
        contradiction=risk if label == "CONTRADICT" else 0,
        risk=risk,
        at_fault=_spans(answer, found) if at_fault else (),
    )


def span_of(answer: str, start: int, end: int, reason: str = NOT_IN_THE_CONTEXTS) -> Span:
    return Span(start=start, end=end, text=answer[start:end], reason=reason)


def _spans(answer: str, found: Evaluation) -> tuple[Span, ...]:
    """The clauses that are mostly unseen, and the clashes outside them. Failing those, all."""
    statement = found.compared.statement
    places = [(*place, NOT_IN_THE_CONTEXTS) for place in _unseen_clauses(found.compared)]
    for clash in sorted(found.clashes, key=lambda clash: (clash.start, -clash.end)):
        if not any(a < clash.end and clash.start < b for a, b, _ in places[:1] + places[-1:]):
            places.append((clash.start, clash.end, REASONS[clash.kind]))
    whole = len(statement.said) - len(statement.said.lstrip()), len(statement.said.rstrip())
    offset = statement.span[0]
    return tuple(
        span_of(answer, offset + start, offset + end, reason)
        for start, end, reason in sorted(places) or [(*whole, NOT_IN_THE_CONTEXTS)]
    )


def _unseen_clauses(compared: Comparison) -> list[tuple[int, int]]:
    """From the first such clause to the last."""
    lacking = [n for n, share in compared.lacking.items() if share >= _MOSTLY_UNSEEN]
    if not lacking:
        return []
    said, words = compared.statement.said, compared.terms.words
    starts = {n: next(group).start for n, group in groupby(words, lambda word: word.clause)}
    first = min(lacking) == min(compared.lacking)
    later = [n for n in compared.lacking if n > max(lacking)]
    start = len(said) - len(said.lstrip()) if first else starts[min(lacking)]
    if not later:
        return [(start, len(said.rstrip()))]
    return [(start, max(word.end for word in words if word.clause == max(lacking)))]
