"""What detectors share. Each need is computed for many answers at once, and only once."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import attrgetter, methodcaller
from typing import Any, NamedTuple

from factmorph.detectors.needs import evidence, probabilities, quizzes, samples, votes
from factmorph.detectors.needs.probabilities import TOP_LOGPROBS, shows_inside
from factmorph.detectors.needs.samples import sentences, texts
from factmorph.detectors.needs.tools import Tools, Workbench
from factmorph.detectors.protocol import Answer
from factmorph.harness import Model
from factmorph.records.tuning import Mode
from factmorph.settings.detectors import DetectorSettings

__all__ = ["TOP_LOGPROBS", "Need", "needs_for", "sentences", "shows_inside", "texts"]


class Need(NamedTuple):
    compute: Callable[[Sequence[Answer], Workbench], Sequence[Any]]
    """A value or a `NoScore` for each answer. Raising `NoScore` fails them all."""
    rests_on: tuple[str, ...] = ()
    opens: Callable[[Tools], object] = lambda tools: None
    """Called first, so that a wrong name fails before any call."""


def needs_for(model: Model, settings: DetectorSettings, *, attention: bool) -> dict[str, Need]:
    """Each need stands after those that it rests on."""
    sampled, reworded = ("samples",), ("rewordings",)
    return {
        "trace": Need(partial(probabilities.trace, attention=attention)),
        "tokens": Need(probabilities.traced_tokens, ("trace",))
        if shows_inside(model)
        else Need(probabilities.asked_tokens),
        "samples": Need(samples.samples),
        "self_check": Need(probabilities.self_check, sampled),
        "meanings": Need(samples.meanings, sampled, attrgetter("nli")),
        "contradictions": Need(samples.contradictions, sampled, attrgetter("nli")),
        "similarities": Need(samples.similarities, sampled, attrgetter("embedder")),
        "similarities_in_context": Need(samples.in_context, sampled, attrgetter("embedder")),
        "bertscores": Need(samples.bertscores, sampled, attrgetter("bertscorer")),
        "support": Need(quizzes.support, sampled, attrgetter("helper")),
        "quiz": Need(quizzes.quiz, sampled, attrgetter("helper")),
        "rewordings": Need(votes.rewordings, (), attrgetter("helper")),
        "sc2_votes": Need(votes.of_samples, (), attrgetter("checker")),
        "q_votes": Need(votes.of_rewordings, reworded, attrgetter("checker")),
        "m_votes": Need(votes.of_verifier, (), attrgetter("verifier", "checker")),
        "qm_votes": Need(
            votes.of_verifier_on_rewordings, reworded, attrgetter("verifier", "checker")
        ),
        "family": Need(votes.asked_family, (), attrgetter("checker"))
        if settings.ask_families
        else Need(votes.stored_family),
        **_of_evidence("q", "question_only"),
        **_of_evidence("qa", "question_answer"),
        "claims": Need(evidence.claims, (), attrgetter("retriever", "helper", "claim_labeller")),
    }


def _of_evidence(suffix: str, mode: Mode) -> dict[str, Need]:
    found = evidence.PASSAGES[mode]
    readers: dict[str, tuple[Callable[..., Sequence[Any]], Callable[[Tools], object]]] = {
        "llm_rating": (evidence.llm_ratings, attrgetter("helper")),
        "bert_rating": (evidence.bert_ratings, methodcaller("classifier", mode)),
        "nli_finding": (evidence.nli_findings, attrgetter("nli_reader")),
    }
    return {found: Need(partial(evidence.passages, mode=mode), (), attrgetter("retriever"))} | {
        f"{name}_{suffix}": Need(partial(compute, mode=mode), (found,), opens)
        for name, (compute, opens) in readers.items()
    }
