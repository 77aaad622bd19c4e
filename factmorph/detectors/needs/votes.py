"""SAC³'s other answers, and the checker's votes on them."""

from collections.abc import Iterable, Sequence

from factmorph.batches import in_one_batch
from factmorph.detectors import sac3
from factmorph.detectors.needs.workbench import Workbench
from factmorph.detectors.protocol import Answer, NoScore
from factmorph.detectors.sac3 import Vote
from factmorph.harness import Model, Request

Asked = tuple[str, Request]
"""A question, and the request that puts it."""


def rewordings(answers: Sequence[Answer], bench: Workbench) -> list[list[str] | NoScore]:
    settings = bench.settings
    found = sac3.reworded(
        [answer.question for answer in answers],
        settings.rewordings,
        bench.complete(bench.tools.helper),
        seed=settings.seed,
        max_tokens=settings.helper_max_tokens,
    )
    return [kept or NoScore("no rewording kept the question's names and sense") for kept in found]


def of_samples(answers: Sequence[Answer], bench: Workbench) -> list[list[Vote]]:
    decoding = {"temperature": 1.0, "top_p": None, "seed": bench.settings.seed}
    draws = range(1, bench.settings.sc2_samples + 1)
    asked = (
        [(a.question, a.request.model_copy(update={**decoding, "sample": n})) for n in draws]
        for a in answers
    )
    return votes_on(answers, asked, bench.model, bench)


def of_rewordings(answers: Sequence[Answer], bench: Workbench) -> list[list[Vote]]:
    asked = ([in_other_words(a, wording) for wording in a["rewordings"]] for a in answers)
    return votes_on(answers, asked, bench.model, bench)


def of_verifier(answers: Sequence[Answer], bench: Workbench) -> list[list[Vote]]:
    asked = ([in_other_words(answer, answer.question)] for answer in answers)
    return votes_on(answers, asked, bench.tools.verifier, bench)


def of_verifier_on_rewordings(answers: Sequence[Answer], bench: Workbench) -> list[list[Vote]]:
    asked = ([in_other_words(a, wording) for wording in a["rewordings"]] for a in answers)
    return votes_on(answers, asked, bench.tools.verifier, bench)


def in_other_words(answer: Answer, wording: str) -> Asked:
    """The answer's own prompt around another wording, decoded greedily."""
    prompt = answer.request.prompt.replace(answer.question, wording)
    greedy = {"prompt": prompt, "temperature": 0.0, "top_p": None, "seed": None}
    return wording, answer.request.model_copy(update=greedy)


def votes_on(
    answers: Sequence[Answer], asked: Iterable[list[Asked]], model: Model, bench: Workbench
) -> list[list[Vote]]:
    """Whether what `model` says to each request differs from the answer."""
    groups = list(asked)
    said = in_one_batch(bench.complete(model), ([request for _, request in x] for x in groups))
    comparisons = (
        [
            ((answer.question, answer.text), (question, text))
            for (question, _), text in zip(group, replies, strict=True)
        ]
        for answer, group, replies in zip(answers, groups, said, strict=True)
    )
    checker = bench.tools.checker
    if isinstance(checker, Model):
        complete, limit = bench.complete(checker), bench.settings.helper_max_tokens
        return in_one_batch(lambda each: sac3.votes_by_model(each, complete, limit), comparisons)
    return in_one_batch(lambda each: sac3.votes_by_nli(each, checker), comparisons)
