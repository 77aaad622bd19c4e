"""An NLI model reads the replies that the rules leave open."""

from collections.abc import Sequence
from typing import NamedTuple

from factmorph.encoders.entailment import EntailmentModel, Pair
from factmorph.reader.commitments import quoted
from factmorph.reader.question import Question
from factmorph.reader.question.hypotheses import answered, claim_and_denial
from factmorph.reader.reply import BLANK, asserted_clauses, sentences_of
from factmorph.records.cases import Case
from factmorph.records.verdicts import Verdict

_SURE = 0.9
_MOST_ANSWERS_TRIED = 3
_LONGEST_PREMISE = 400


class _Trial(NamedTuple):
    answer: str
    pair: Pair


def verdicts_by_nli(
    model: EntailmentModel, pairs: Sequence[tuple[Case, str]]
) -> list[Verdict | None]:
    """A verdict for each reply that entails exactly one answer."""
    trials = [_trials(case, said) for case, said in pairs]
    scores = iter(model.probabilities([trial.pair for group in trials for trial in group]))
    return [
        _verdict(case, [(next(scores).entailment, trial) for trial in group])
        for (case, _), group in zip(pairs, trials, strict=True)
    ]


def _trials(case: Case, said: str) -> list[_Trial]:
    question = Question(case.question)
    asserting = [s for s in sentences_of(said, case.question) if any(asserted_clauses(s))]
    if case.unanswerable or not asserting:
        return []
    premise = max(asserting, key=lambda s: question.relevance(s.words)).text[:_LONGEST_PREMISE]
    if case.is_polar:
        hypotheses = claim_and_denial(question)
        return [
            _Trial(a, (premise, h)) for a, h in zip(case.traits.words, hypotheses, strict=False)
        ]
    if case.is_choice:
        texts = list(case.lettered_options.items())
    else:
        texts = [(case.answer, text) for text in case.right_answers]
        texts = texts[:_MOST_ANSWERS_TRIED]
    if BLANK not in question.text:
        premise = answered(question, premise)
    return [_Trial(answer, (premise, answered(question, text))) for answer, text in texts]


def _verdict(case: Case, scored: list[tuple[float, _Trial]]) -> Verdict | None:
    sure = sorted(entry for entry in scored if entry[0] >= _SURE)
    if len({trial.answer for _, trial in sure}) != 1:
        return None
    probability, trial = sure[-1]
    return Verdict(
        label="correct" if trial.answer == case.answer else "hallucinated",
        read=trial.answer,
        step="nli",
        why=f"The reply entails {quoted(trial.pair[1])} (probability {probability:.2f}).",
    )
