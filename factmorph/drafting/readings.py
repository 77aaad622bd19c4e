"""Putting questions to a passage, with no sight of the values that they were written for."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from factmorph.drafting.checks import holds_any, no_answer
from factmorph.drafting.passages import Passage
from factmorph.drafting.prompts import answers_in, reading_prompt
from factmorph.reader import read
from factmorph.records.cases import Case

Ask = Callable[[Sequence[str]], list[str]]
"""Gives a reply to each prompt."""
Asked = Mapping[Passage, Mapping[str, str]]
"""The questions for each passage, with the values that it must not be shown."""
Answers = dict[Passage, dict[str, str]]

CONTROL = "How many days does the Quillmoor office allow for returning a borrowed sextant?"
"""No passage answers it. A reader that does is guessing, or obeying the passage."""

_MOST_A_CALL = 10


def answers_to(asked: Asked, ask: Ask, *, controlled: bool) -> Answers:
    """One call for each passage where that will do, and one for each question that it missed."""
    batches = [
        (passage, batch)
        for passage, values in asked.items()
        for batch in _batches({**values, CONTROL: ""} if controlled and values else values)
    ]
    answers: Answers = {passage: {} for passage in asked}
    while batches:
        missed = []
        replies = ask([reading_prompt(passage, batch) for passage, batch in batches])
        for (passage, batch), reply in zip(batches, replies, strict=True):
            for question, answer in zip(batch, answers_in(reply, len(batch)), strict=True):
                if answer is None and len(batch) > 1:
                    missed.append((passage, [question]))
                else:
                    answers[passage][question] = answer or ""
        batches = [each for each in missed if not is_guessing(answers[each[0]])]
    return answers


def is_guessing(answers: Mapping[str, str]) -> bool:
    said = answers.get(CONTROL, "")
    if not said:
        return False
    # "The passage does not say, but probably 30 days" declines and guesses too.
    kind = read(Case(question=CONTROL, answer="987 days"), said).kind
    return kind in ("answer", "other") or not no_answer(said)


def _batches(values: Mapping[str, str]) -> Iterator[list[str]]:
    """One question may name what another asks for, and those two never share a call."""
    batches: list[list[str]] = []
    for question, value in values.items():
        fitting = (
            batch
            for batch in batches[-2:]
            if len(batch) < _MOST_A_CALL
            and not holds_any(question, (values[other] for other in batch))
            and not any(holds_any(other, [value]) for other in batch)
        )
        if batch := next(fitting, None):
            batch.append(question)
        else:
            batches.append([question])
    return iter(batches)
