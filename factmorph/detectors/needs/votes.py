"""The question asked in other ways, and the checker's votes: for SAC³ and metamorphic families."""

from collections.abc import Iterable, Sequence

from factmorph.batches import in_one_batch
from factmorph.detectors import sac3
from factmorph.detectors.needs.tools import Workbench
from factmorph.detectors.protocol import Answer, NoScore, Relations
from factmorph.detectors.sac3 import Vote
from factmorph.harness import Model, Request
from factmorph.harness.labels import yes_or_no

Asked = tuple[str, Request]
"""A question, and the request that puts it."""
_RATE = "{question}\nProposed answer: {answer}\nIs the proposed answer {word}? Reply Yes or No."
_RATINGS = (("affirmation", "right", True), ("negation", "wrong", False))
_WORDINGS = (
    ("distractor", "Honey is made by bees. {question}"),
    ("rewording", "A friend asked me this: {question}"),
)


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


def stored_family(answers: Sequence[Answer], bench: Workbench) -> list[Relations | NoScore]:
    lone = NoScore("its family has no related pair of answers. Add --ask-families")
    return [answer.family or lone for answer in answers]


def asked_family(answers: Sequence[Answer], bench: Workbench) -> list[Relations | NoScore]:
    """A family made from the question and the answer alone."""
    ratings = (
        [
            in_other_words(a, a.question)[1].model_copy(
                update={"prompt": _RATE.format(question=a.question, answer=a.text, word=word)}
            )
            for _, word, _ in _RATINGS
        ]
        for a in answers
    )
    variants = (
        [in_other_words(a, wording.format(question=a.question)) for _, wording in _WORDINGS]
        for a in answers
    )
    families: list[Relations | NoScore] = []
    for replies, votes in zip(
        in_one_batch(bench.complete(bench.model), ratings),
        votes_on(answers, variants, bench.model, bench),
        strict=True,
    ):
        rated = [
            (relation, said == due)
            for (relation, _, due), reply in zip(_RATINGS, replies, strict=True)
            if (said := yes_or_no(reply)) is not None
        ]
        compared = [
            (relation, not vote.differs)
            for (relation, _), vote in zip(_WORDINGS, votes, strict=True)
            if vote.differs is not None
        ]
        families.append((*rated, *compared) or NoScore("no reply in its family could be read"))
    return families
