"""SAC³ on one answer, and each of its three stages alone."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial

from factmorph.benchmarks.sac3 import Sac3Result, other_answers, scored
from factmorph.detectors import sac3 as stages
from factmorph.detectors.protocol import Complete
from factmorph.detectors.sac3 import Exchange, Vote
from factmorph.encoders.entailment import EntailmentModel
from factmorph.errors import InvalidInput
from factmorph.harness.calls import Calls, SecondModel
from factmorph.settings.asking import ModelOptions, ModelSpec

_NLI = "nli:"


def reword_question(
    question: str, *, model: SecondModel, count: int = 10, options: ModelOptions | None = None
) -> list[str]:
    """SAC³'s first stage: up to `count` other wordings of `question`, by `model`.

    Those that plainly ask something else, as by swapping a name, are dropped.
    """
    _check_counts(count)
    with _asking(model, options) as complete:
        return stages.reworded([question], count, complete)[0]


def sample_answers(
    questions: Sequence[str],
    *,
    model: ModelSpec,
    samples: int = 1,
    temperature: float = 0,
    options: ModelOptions | None = None,
) -> list[Exchange]:
    """SAC³'s second stage: `samples` pairs of (question, `model`'s answer) for each question."""
    _check_counts(samples)
    with _asking(model, options, tested=True) as complete:
        asked = [questions] if isinstance(questions, str) else questions
        return stages.answered(asked, samples, temperature, complete)


def consistency_votes(
    question: str,
    answer: str,
    others: Sequence[Exchange],
    *,
    checker: SecondModel,
    options: ModelOptions | None = None,
) -> list[Vote]:
    """SAC³'s last stage: whether each (question, answer) of `others` differs from `answer`.

    `checker` is a model, or "nli:NAME".
    """
    comparisons = [((question, answer), (asked, said)) for asked, said in others]
    if isinstance(checker, str) and checker.startswith(_NLI):
        nli = EntailmentModel(checker.removeprefix(_NLI))
        return stages.votes_by_nli(comparisons, nli.probabilities)
    with _asking(checker, options) as complete:
        return stages.votes_by_model(comparisons, complete)


def sac3(
    question: str,
    answer: str,
    *,
    model: ModelSpec,
    verifier: SecondModel | None = None,
    checker: SecondModel | None = None,
    samples: int = 10,
    rewordings: int = 10,
    verifier_weight: float = 1,
    options: ModelOptions | None = None,
    verifier_options: ModelOptions | None = None,
    checker_options: ModelOptions | None = None,
) -> Sac3Result:
    """SC2 and SAC³-Q of `model`'s answer, with a `verifier` also -M, -QM and -all, and the votes.

    Each score is the share of answers that differ from `answer`. `checker` decides that: by default
    `model`, or another model, or "nli:NAME". A failed call raises `BrokenRun`.
    """
    _check_counts(samples, rewordings)
    with ExitStack() as stack:
        target = stack.enter_context(_asking(model, options, tested=True))
        other = stack.enter_context(_asking(verifier, verifier_options)) if verifier else None
        groups = other_answers(question, target, other, samples, rewordings)
    checker, options = (checker, checker_options) if checker else (model, options)
    vote = partial(consistency_votes, question, answer, checker=checker, options=options)
    return scored(groups, vote, verifier_weight)


def _check_counts(*counts: int) -> None:
    if min(counts) < 1:
        raise InvalidInput("Ask for at least one sample and one rewording.")


@contextmanager
def _asking(
    model: SecondModel, options: ModelOptions | None, *, tested: bool = False
) -> Iterator[Complete]:
    with Calls() as calls:
        yield calls.to(model, options, tested=tested, trial=True, may_be_silent=True).texts
