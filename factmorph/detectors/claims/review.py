"""Checking answers by words first, and by a model where words leave doubt."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from factmorph.batches import in_one_batch
from factmorph.detectors.claims import ClaimChecker, ToCheck, query_for
from factmorph.detectors.claims.contexts import Contexts, contexts_of
from factmorph.detectors.claims.evidence import coverage
from factmorph.detectors.claims.marked_tokens import Marker, marked_claims
from factmorph.detectors.claims.nli_verifier import Nli
from factmorph.detectors.claims.statements import statements
from factmorph.detectors.claims.support import (
    CHECKER,
    NOT_IN_THE_CONTEXTS,
    WEIGHTS,
    Evaluation,
    chance,
    claim_of,
    concluded,
    evaluations,
    span_of,
    why_not,
)
from factmorph.encoders.entailment import Entailment, Pair
from factmorph.encoders.windows import ClaimTooLong, windows
from factmorph.records.claims import FLAGGED_FROM, CheckedAnswer, CheckedClaim

_DOUBTED_FROM = 0.1
_SAME_TOPIC = 0.5
_SUREST = 1e-3


class _Draft(NamedTuple):
    asked: ToCheck
    empty: CheckedAnswer
    contexts: Contexts
    found: list[Evaluation]
    risks: list[float]


@dataclass(frozen=True)
class SupportChecker:
    """Gives each answer a risk. With no model in `labeller` and no `marker`, words alone do.

    An NLI model by itself is weighed together with the words. Any other model's label stands.
    """

    labeller: ClaimChecker
    marker: Marker | None = None
    model_name: str = ""
    every_claim: bool = False
    """The model reads all the claims, and words play no part."""

    def check(self, answers: Sequence[ToCheck]) -> list[CheckedAnswer]:
        """A failed call gives its answer an `error`. A failed search raises."""
        has_model = bool(self.labeller.nli or self.labeller.ask)
        if self.every_claim and has_model:
            return self._by_model_alone(answers)
        drafts = list(map(self._draft, self._with_hits(answers)))
        if self.marker:
            return [self._marked(draft, self.marker) for draft in drafts]
        usable = {at: x for at, x in enumerate(drafts) if not x.empty.problem}
        checked = dict(zip(usable, self._by_words_first(list(usable.values())), strict=True))
        if has_model:
            rest = [at for at, x in enumerate(drafts) if at not in usable and x.contexts.sentences]
            checked |= zip(rest, self._by_model_alone([answers[at] for at in rest]), strict=True)
        return [checked.get(at, draft.empty) for at, draft in enumerate(drafts)]

    def _by_words_first(self, drafts: Sequence[_Draft]) -> list[CheckedAnswer]:
        labeller = self.labeller
        if labeller.ask or labeller.by_chunks or labeller.sentences is not None:
            return self._labelled(drafts)
        if labeller.nli:
            return _weighed(drafts, labeller.nli)
        return [concluded(draft.empty, draft.found, draft.risks) for draft in drafts]

    def _with_hits(self, answers: Sequence[ToCheck]) -> Iterable[ToCheck]:
        """An answer's own evidence, and the index's hits for each of its statements."""
        retriever = self.labeller.retriever
        if retriever is None:
            return answers
        stated = ((x.question, statements(x.answer, x.question)) for x in answers)
        queries = [[query_for(asked, said[0], x) for x in said] for asked, said in stated]
        found = in_one_batch(lambda some: retriever.search(some, self.labeller.hits), queries)
        return (
            each._replace(evidence=[*each.evidence, *{x.id: x for y in group for x in y}.values()])
            for each, group in zip(answers, found, strict=True)
        )

    def _draft(self, asked: ToCheck) -> _Draft:
        contexts = contexts_of(asked.evidence)
        # A search that finds nothing is a result: nothing supports the answer.
        searched = self.labeller.retriever is not None and not contexts.sentences
        empty = CheckedAnswer(
            id=asked.id,
            question=asked.question,
            answer=asked.answer,
            problem="" if searched else why_not(asked.answer, contexts),
            checker=" + ".join(filter(None, [CHECKER, self.model_name])),
        )
        found = evaluations(asked.answer, asked.question, contexts)
        return _Draft(asked, empty, contexts, found, [each.risk() for each in found])

    def _by_model_alone(self, answers: Sequence[ToCheck]) -> list[CheckedAnswer]:
        readable = [x._replace(evidence=contexts_of(x.evidence).passages) for x in answers]
        return [
            _with_claims(each, [_rated(each.answer, x) for x in each.claims], self.model_name)
            for each in self.labeller.check(readable)
        ]

    def _labelled(self, drafts: Sequence[_Draft]) -> list[CheckedAnswer]:
        # These models are far better than words, so half the risk is enough.
        doubted = [
            {x.compared.statement.span for x in draft.found if in_doubt(x, 2 * x.risk())}
            for draft in drafts
        ]
        asked = [x.asked._replace(evidence=x.contexts.passages) for x in drafts]
        labelled = replace(self.labeller, retriever=None).check(asked, only=doubted)
        return [
            _with_claims(found, list(_merged(draft, found)), draft.empty.checker)
            for draft, found in zip(drafts, labelled, strict=True)
        ]

    def _marked(self, draft: _Draft, marker: Marker) -> CheckedAnswer:
        if not draft.contexts.sentences and draft.empty.problem:
            return draft.empty
        claims = marked_claims(draft.asked, draft.found, marker)
        return _with_claims(draft.empty.model_copy(update={"problem": ""}), claims, self.model_name)


def in_doubt(found: Evaluation, risk: float) -> bool:
    """Words cannot see a changed relation, so a brief answer is read unless it is copied."""
    brief = found.setting["brief"] >= 0.5
    return risk >= _DOUBTED_FROM or (brief and not found.compared.is_copied)


def pairs_for(found: Evaluation, nli: Nli) -> list[Pair]:
    """The claim after the sentences that come closest to it, read together."""
    contexts, claim = found.compared.contexts, found.compared.statement.text
    close = [*found.compared.support, *(x.sentence for x in found.clashes[:1])]
    chosen = sorted({at for x in close if x is not None for at in (contexts.antecedent(x), x)})
    texts = [contexts.sentences[at].alone for at in chosen]
    try:
        return [(x.text, claim) for x in windows(texts, claim, nli.count_tokens, nli.max_tokens)]
    except ClaimTooLong:
        return []


def nli_signals(
    found: Evaluation, risk: float, pairs: Sequence[Pair], read: Sequence[Entailment]
) -> dict[str, float]:
    """The words' risk, and what the model made of the most favourable premise."""
    (premise, claim), best = max(zip(pairs, read, strict=True), key=lambda x: x[1].entailment)
    # NLI models call a text about something else a contradiction.
    against = best.contradiction if coverage(claim, premise) >= _SAME_TOPIC else 0.0
    brief = found.setting["brief"]
    return {
        "words": _log_odds(risk),
        "not_entailed": -_log_odds(best.entailment) / 5,
        "contradicted": against,
        "brief_not_entailed": brief * (0.5 - best.entailment),
        "brief_contradicted": brief * against,
    }


def _weighed(drafts: Sequence[_Draft], nli: Nli) -> list[CheckedAnswer]:
    every = [pair for x in drafts for pair in zip(x.found, x.risks, strict=True)]
    pairs = [pairs_for(x[0], nli) if in_doubt(*x) else [] for x in every]
    signals = iter(
        nli_signals(*x, own, read) if own else {}
        for x, own, read in zip(every, pairs, in_one_batch(nli.probabilities, pairs), strict=True)
    )
    return [_with_nli(draft, [next(signals) for _ in draft.found]) for draft in drafts]


def _with_nli(draft: _Draft, signals: Sequence[dict[str, float]]) -> CheckedAnswer:
    both = zip(signals, draft.risks, strict=True)
    risks = [chance(x, WEIGHTS["nli"]) if x else risk for x, risk in both]
    answer = concluded(draft.empty, draft.found, risks)
    claims = (
        claim.model_copy(update={"label": "CONTRADICT", "contradiction": x["contradicted"]})
        if claim.label == "NEI" and x.get("contradicted", 0) > 0.5
        else claim
        for claim, x in zip(answer.claims, signals, strict=True)
    )
    return answer.model_copy(update={"claims": tuple(claims)})


def _merged(draft: _Draft, labelled: CheckedAnswer) -> Iterator[CheckedClaim]:
    """Where the model gave no label, the words' risk stays."""
    for found, risk in zip(draft.found, draft.risks, strict=True):
        by_words = claim_of(labelled.answer, found, risk, risk >= FLAGGED_FROM)
        read = [claim for claim in labelled.claims if claim.span == by_words.span]
        kept = {"risk": risk, "at_fault": by_words.at_fault}
        for claim in read:
            yield _rated(labelled.answer, claim) if claim.label else claim.model_copy(update=kept)
        if not read:
            yield by_words


def _rated(answer: str, claim: CheckedClaim) -> CheckedClaim:
    if claim.label is None:
        return claim
    reason = "the contexts contradict it" if claim.label == "CONTRADICT" else NOT_IN_THE_CONTEXTS
    at_fault = () if claim.label == "SUPPORT" else (span_of(answer, *claim.span, reason),)
    risk = math.floor((1 - (claim.support or 0)) * 1e4) / 1e4
    return claim.model_copy(update={"risk": risk, "at_fault": at_fault})


def _with_claims(
    answer: CheckedAnswer, claims: Sequence[CheckedClaim], checker: str
) -> CheckedAnswer:
    """A model's labels stand, so the answer is as risky as its riskiest claim."""
    if answer.error:
        return answer
    risk = max((claim.risk or 0.0 for claim in claims), default=0.0)
    unread = [claim.problem for claim in claims if claim.risk is None]
    found = {"problem": unread[0]} if unread and risk < FLAGGED_FROM else {"risk": risk}
    return answer.model_copy(update={"claims": tuple(claims), "checker": checker, **found})


def _log_odds(share: float) -> float:
    share = min(max(share, _SUREST), 1 - _SUREST)
    return math.log(share / (1 - share))
