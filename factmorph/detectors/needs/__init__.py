"""What detectors share. Each need is computed for many answers at once, and only once."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from factmorph.detectors.needs import comparisons, families, probabilities, quizzes, votes
from factmorph.detectors.needs.probabilities import TOP_LOGPROBS, shows_inside
from factmorph.detectors.needs.samples import samples, sentences, texts
from factmorph.detectors.needs.workbench import Ask, Workbench
from factmorph.detectors.protocol import Answer, DetectorSettings
from factmorph.harness import Model

__all__ = ["TOP_LOGPROBS", "Ask", "Need", "needs_for", "sentences", "shows_inside", "texts"]


class Need(NamedTuple):
    compute: Callable[[Sequence[Answer], Workbench], Sequence[Any]]
    """A value or a `NoScore` for each answer. Raising `NoScore` fails them all."""
    rests_on: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()
    """The `Tools` to open first, so that a wrong name fails before any call."""


def needs_for(model: Model, settings: DetectorSettings, *, attention: bool) -> dict[str, Need]:
    """Each need stands after those that it rests on."""
    sampled, reworded = ("samples",), ("rewordings",)
    return {
        "trace": Need(partial(probabilities.trace, attention=attention)),
        "tokens": Need(probabilities.traced_tokens, ("trace",))
        if shows_inside(model)
        else Need(probabilities.asked_tokens),
        "samples": Need(samples),
        "self_check": Need(probabilities.self_check, sampled),
        "meanings": Need(comparisons.meanings, sampled, ("nli",)),
        "contradictions": Need(comparisons.contradictions, sampled, ("nli",)),
        "similarities": Need(comparisons.similarities, sampled, ("embedder",)),
        "similarities_in_context": Need(comparisons.in_context, sampled, ("embedder",)),
        "bertscores": Need(comparisons.bertscores, sampled, ("bertscorer",)),
        "support": Need(quizzes.support, sampled, ("helper",)),
        "quiz": Need(quizzes.quiz, sampled, ("helper",)),
        "rewordings": Need(votes.rewordings, (), ("helper",)),
        "sc2_votes": Need(votes.of_samples, (), ("checker",)),
        "q_votes": Need(votes.of_rewordings, reworded, ("checker",)),
        "m_votes": Need(votes.of_verifier, (), ("verifier", "checker")),
        "qm_votes": Need(votes.of_verifier_on_rewordings, reworded, ("verifier", "checker")),
        "family": Need(families.asked, (), ("checker",))
        if settings.ask_families
        else Need(families.stored),
    }
