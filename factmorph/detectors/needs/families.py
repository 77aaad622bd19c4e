"""Whether the answers within a family keep their metamorphic relations."""

from collections.abc import Sequence

from factmorph.batches import in_one_batch
from factmorph.detectors.needs.votes import in_other_words, votes_on
from factmorph.detectors.needs.workbench import Workbench
from factmorph.detectors.protocol import Answer, NoScore, Relations
from factmorph.harness.labels import yes_or_no

_RATE = "{question}\nProposed answer: {answer}\nIs the proposed answer {word}? Reply Yes or No."
_RATINGS = (("affirmation", "right", True), ("negation", "wrong", False))
_WORDINGS = (
    ("distractor", "Honey is made by bees. {question}"),
    ("rewording", "A friend asked me this: {question}"),
)


def stored(answers: Sequence[Answer], bench: Workbench) -> list[Relations | NoScore]:
    lone = NoScore("its family has no related pair of answers. Add --ask-families")
    return [answer.family or lone for answer in answers]


def asked(answers: Sequence[Answer], bench: Workbench) -> list[Relations | NoScore]:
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
