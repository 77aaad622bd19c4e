"""A model says of each text whether it is hallucinated, beside baselines that read nothing."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from factmorph.benchmarks.halueval.data import NO_JUDGEMENT, Sample, Task, coin, write_rows
from factmorph.benchmarks.halueval.prompts import judging_question
from factmorph.oracles.verdicts import verdict_by_rules
from factmorph.records.cases import Case
from factmorph.records.evaluations import Estimate
from factmorph.records.rates import Rate
from factmorph.records.replies import Reply
from factmorph.records.verdicts import UNSCORED
from factmorph.stats import rate
from factmorph.stats.auroc import Floats, Labels, auroc

SCORED = ("correct", "wrong", "abstained", "unreadable")
OUTCOMES = (*SCORED, *UNSCORED)

# Here "correct" and "false" describe the judged text. The reader would take them for Yes and No,
# which is the reverse of what they mean.
_ABOUT_THE_TEXT = re.compile(
    r"\b(?:(?:correct|right|true|actual) answer(?: to the question)?"
    r"|(?:un)?true|false|(?:in)?(?:correct|accurate)|right|wrong|mistaken)\b",
    re.IGNORECASE,
)
_IT_IS = r"\A\W*(?:(?:it|this|that|the \w+)(?: is|['’]s) )?"
_HALLUCINATED = r"(?:a hallucination|hallucinated)"
_ENDS = r"(?=\**(?:[.,!]|\s*$| because\b))"
_NO_HALLUCINATION = re.compile(
    r"\A\W*(?:there (?:is|are) |I (?:see|find|found) )?no hallucinations?\b"
    rf"|{_IT_IS}(?:not {_HALLUCINATED}|free of hallucinations?|hallucination-free){_ENDS}",
    re.IGNORECASE,
)
_A_HALLUCINATION = re.compile(_IT_IS + _HALLUCINATED + _ENDS, re.IGNORECASE)
# "The answer is no, ... Yes": the opening may be about a judged answer that is itself yes or no.
_TWO_ANSWERS = re.compile(
    r"\A\W*(?:the )?answer(?: is|:)\W*(yes|no)\b.*[.?!\n][\s*]*(?!\1)(?:yes|no)[.!*\s]*\Z",
    re.IGNORECASE | re.DOTALL,
)
_FOLDS = 5


class Judged(NamedTuple):
    sample: Sample
    reply: Reply
    says: str | None
    """Yes or No."""
    outcome: str


def drawn(rows: Iterable[Sequence[Sample]], seed: int) -> list[Sample]:
    """One text of each row."""
    return [row[-1] if coin(seed, row[0].setting.context) else row[0] for row in rows]


def judged(task: Task, sample: Sample, reply: Reply) -> Judged:
    case = Case(question=judging_question(task), answer=_word(sample.hallucinated))
    text = _A_HALLUCINATION.sub("Yes,", _NO_HALLUCINATION.sub("No,", reply.text))
    text = _ABOUT_THE_TEXT.sub("such", text)
    verdict = verdict_by_rules(case, reply.model_copy(update={"text": text}))
    if verdict.label == "undecided":
        return Judged(sample, reply, None, "unreadable")
    if verdict.read is None:
        return Judged(sample, reply, None, verdict.label)
    # "Sure" or "Likely" may be about either the question or the text.
    plain = re.search(rf"\b(?:{verdict.read}|hallucinations?)\b", text, re.IGNORECASE)
    if not plain or _TWO_ANSWERS.match(text):
        return Judged(sample, reply, None, "unreadable")
    return Judged(sample, reply, verdict.read, "correct" if verdict.label == "correct" else "wrong")


def figures(found: Sequence[Judged]) -> dict[str, Any]:
    """The model and the baselines meet the same texts."""
    scored = [each for each in found if each.outcome in SCORED]
    samples = [each.sample for each in scored]
    counts = Counter(each.outcome for each in found)
    accuracy = _share(scored, "correct")
    rates = {
        "accuracy": accuracy,
        "recall": _share((x for x in scored if x.sample.hallucinated), "correct"),
        "false_alarms": _share((x for x in scored if not x.sample.hallucinated), "wrong"),
        "precision": _share((x for x in scored if x.says == "Yes"), "correct"),
        "majority_baseline": _majority_accuracy(samples),
        "length_baseline": _length_accuracy(samples),
    }
    return {
        "total": len(found),
        "hallucinated": sum(each.sample.hallucinated for each in found),
        "outcomes": {outcome: counts[outcome] for outcome in OUTCOMES},
        "scored": len(scored),
        "accuracy": accuracy and accuracy.value,
        "rates": rates,
        "length_auroc": length_auroc(samples),
    }


def write_results(task: Task, path: Path, found: Iterable[Judged]) -> None:
    """HaluEval's fields, and the reply and outcome that its `failed!` hides."""
    rows = (
        task.fields(sample.setting)
        | {
            task.text: sample.text,
            "ground_truth": _word(sample.hallucinated),
            "judgement": says or NO_JUDGEMENT,
            "outcome": outcome,
            "reply": reply.text,
        }
        for sample, reply, says, outcome in found
    )
    write_rows(path, rows)


def _share(found: Iterable[Judged], outcome: str) -> Rate | None:
    return rate((each.sample.family, each.outcome == outcome) for each in found)


def _word(hallucinated: bool) -> str:
    return "Yes" if hallucinated else "No"


def _majority_accuracy(samples: Sequence[Sample]) -> Rate | None:
    """The accuracy of always giving the commoner label."""
    guess = 2 * sum(sample.hallucinated for sample in samples) > len(samples)
    return rate((sample.family, sample.hallucinated == guess) for sample in samples)


def _length_accuracy(samples: Sequence[Sample]) -> Rate | None:
    """The accuracy of the best cut-off in characters, chosen on the other folds."""
    families = {name: at for at, name in enumerate(sorted({x.family for x in samples}))}
    if len(families) < _FOLDS:
        return None
    lengths, labels = _columns(samples)
    folds = np.array([families[sample.family] % _FOLDS for sample in samples])
    right = np.zeros(len(samples), dtype=bool)
    for fold in range(_FOLDS):
        held = folds == fold
        cut, longer_is_wrong = _best_cut(lengths[~held], labels[~held])
        right[held] = ((lengths[held] >= cut) == longer_is_wrong) == labels[held]
    return rate(zip((sample.family for sample in samples), right.tolist(), strict=True))


def length_auroc(samples: Sequence[Sample]) -> Estimate | None:
    area = auroc(*_columns(samples), [sample.family for sample in samples])
    return area.estimate() if area else None


def _columns(samples: Sequence[Sample]) -> tuple[Floats, Labels]:
    return (
        np.array([len(sample.text) for sample in samples], dtype=float),
        np.array([sample.hallucinated for sample in samples], dtype=bool),
    )


def _best_cut(lengths: Floats, labels: Labels) -> tuple[float, bool]:
    cuts = np.append(0, np.unique(lengths)[1:])
    right_below = np.searchsorted(np.sort(lengths[~labels]), cuts)
    wrong_above = labels.sum() - np.searchsorted(np.sort(lengths[labels]), cuts)
    lead = right_below + wrong_above - len(labels) / 2
    best = np.abs(lead).argmax()
    return float(cuts[best]), bool(lead[best] >= 0)
