"""Rows in HaluEval's QA layout, whose hallucinated answers are proved wrong."""

from collections import Counter
from collections.abc import Iterable, Iterator

from factmorph.records.cases import Case

_SLACK = 2
_SLACK_SHARE = 0.25


def rows(cases: Iterable[Case]) -> Iterator[dict[str, object] | None]:
    """None for a case that has no proved wrong answer of about the right one's length."""
    # Rivals lean long or short as a whole, so the nearest for each row would still give hints.
    surplus: Counter[int] = Counter()
    for case in cases:
        length = len(case.answer)
        slack = max(_SLACK, _SLACK_SHARE * length)
        near = [rival for rival in case.rivals if abs(len(rival) - length) <= slack]
        if not case.is_free_text or case.proof is None or not near:
            yield None
            continue
        surplus[length] -= 1
        *_, wrong = min((surplus[len(x)], abs(len(x) - length), at) for at, x in enumerate(near))
        surplus[len(near[wrong])] += 1
        facts = (step.statement for step in case.proof.steps() if step.rule == "fact")
        yield {
            "knowledge": " ".join(dict.fromkeys(filter(None, facts))),
            "question": case.question,
            "right_answer": case.answer,
            "hallucinated_answer": near[wrong],
        }
